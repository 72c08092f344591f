"""Extraction on a Dask cluster. The host still captures, validates and commits."""
