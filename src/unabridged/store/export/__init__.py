"""Exports a store as chunks, NDJSON or landing pages. The same files always give the same bytes."""
