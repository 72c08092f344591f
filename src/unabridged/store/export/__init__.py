"""What leaves a store: chunks, NDJSON and landing pages. The same files always give the same bytes."""
