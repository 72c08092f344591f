"""Reads and patches Word files. `report.WordReport` is the way in."""
