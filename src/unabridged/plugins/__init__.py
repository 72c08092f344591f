"""Readers by name and version: ours, and those that other packages add."""
