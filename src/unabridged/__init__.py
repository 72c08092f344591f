"""Read any document for agents and pipelines, and prove how much of it was read."""

from unabridged.api import extract, open
from unabridged.errors import UnabridgedError
from unabridged.limits import Limits

__all__ = ["Limits", "UnabridgedError", "extract", "open"]
