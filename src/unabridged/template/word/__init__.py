"""A Word file as a `Report`."""
