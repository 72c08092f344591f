"""Loaders for retrieval frameworks. Each needs its own extra."""
