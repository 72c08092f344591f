"""Puts new values into a report, and leaves all its other bytes alone."""

from unabridged.template.refreshing.planning import Plan, ValuesError, plan
from unabridged.template.refreshing.writing import Refreshed, refresh

__all__ = ["Plan", "Refreshed", "ValuesError", "plan", "refresh"]
