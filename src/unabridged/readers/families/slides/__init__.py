"""What the readers of slides (.pptx, .ppt and .odp) share. Positions and sizes are in EMU, 12,700 a point."""
