"""Excel's binary records. `stream` has those of .xls ([MS-XLS] 2.1.4), and `parts` those of .xlsb ([MS-XLSB] 2.1.4)."""
