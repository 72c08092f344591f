"""Finds a phrase in a document, and gives the address that shows it."""

from unabridged.search.index import Index
from unabridged.search.results import Match, Matches

__all__ = ["Index", "Match", "Matches"]
