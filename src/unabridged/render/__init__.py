"""The outputs. Each is made from the model alone."""
