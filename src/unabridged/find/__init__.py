"""Finds a phrase in a document, and gives the address that shows it."""

from unabridged.find.index import Index
from unabridged.find.results import Match, Matches

__all__ = ["Index", "Match", "Matches"]
