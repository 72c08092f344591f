"""Refreshes a finished Word or HTML report with new values, and proves that nothing else changed."""
