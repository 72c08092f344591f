"""The store: one SQLite file of documents, their fragments and their ledgers."""
