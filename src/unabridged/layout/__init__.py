"""From words with places to blocks, for PDF text and OCR alike, in steps that take and return plain values."""
