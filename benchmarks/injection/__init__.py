"""Fault injection: makes a reader or the renderer lose content, and sees whether anything notices."""
