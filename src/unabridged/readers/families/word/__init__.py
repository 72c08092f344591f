"""What the readers of word processors' formats (.docx, .doc, .rtf and .odt) share."""
