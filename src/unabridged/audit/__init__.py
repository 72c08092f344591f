"""`check`: measures how much of a document a text holds, whichever tool made the text."""

from unabridged.audit.comparison import check, compare
from unabridged.audit.report import MINIMUM, Changed, Invented, Missing, Report, Share

__all__ = ["MINIMUM", "Changed", "Invented", "Missing", "Report", "Share", "check", "compare"]
