"""What the readers of workbooks share: number formats, formulas, regions of cells, notes and drawings."""
