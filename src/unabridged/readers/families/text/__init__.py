"""What the readers of plain text, code and data share."""
