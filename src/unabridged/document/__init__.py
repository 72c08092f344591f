"""The objects that callers hold."""
