"""Builds the small files that the tests read."""
