"""Checks a store, or a folder of landing pages, against itself."""
