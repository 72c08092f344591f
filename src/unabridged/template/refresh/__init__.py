"""Puts new values into a report, and leaves all its other bytes alone."""

from unabridged.template.refresh.planning import Plan, ValuesError, plan
from unabridged.template.refresh.writing import Refreshed, refresh

__all__ = ["Plan", "Refreshed", "ValuesError", "plan", "refresh"]
