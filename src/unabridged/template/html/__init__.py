"""A web page as a `Report`."""
