"""What the readers of spreadsheets share.

A reader takes each cell's stored value and style from its format. `cell_styles` and `number_formats` turn the two
into the text that the cell shows, and `regions` cuts the rows into tables. The other modules add what lies on or
beside the cells.
"""
