"""The ledger: what the source holds, what came out, and what is missing."""
