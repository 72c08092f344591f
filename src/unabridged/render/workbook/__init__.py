"""A workbook's structure, told from its cells and never from the names of its sheets."""
