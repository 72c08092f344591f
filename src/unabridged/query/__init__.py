"""A document's tables as typed data, and SQL over them."""
