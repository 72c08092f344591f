"""The old home of `Part`."""

from unabridged.document.document import Part

__all__ = ["Part"]
