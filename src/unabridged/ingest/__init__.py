"""Reads folders into a store."""
