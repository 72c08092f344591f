"""From words with places to blocks, for PDF text and OCR alike. Each step takes plain values and returns plain values."""
