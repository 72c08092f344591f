"""The outputs: Markdown, windows, outlines and JSON. Each is made from the model alone."""
