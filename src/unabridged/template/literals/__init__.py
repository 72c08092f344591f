"""Finds literals (amounts, dates, periods and names) in text, reads them, and writes new values in their form."""

from unabridged.template.literals.context import is_unit_label, revised
from unabridged.template.literals.conventions import Conventions
from unabridged.template.literals.detection import find, is_one, loose_digits, scan
from unabridged.template.literals.forms import as_shown, check_move, has_scale, in_form_of, quantity, typed, unscaled
from unabridged.template.literals.periods import When, moved, when
from unabridged.template.literals.scales import Scaled, check_median
from unabridged.template.literals.vocabulary import Direction, direction_words

__all__ = [
    "Conventions",
    "Direction",
    "Scaled",
    "When",
    "as_shown",
    "check_median",
    "check_move",
    "direction_words",
    "find",
    "has_scale",
    "in_form_of",
    "is_one",
    "is_unit_label",
    "loose_digits",
    "moved",
    "quantity",
    "revised",
    "scan",
    "typed",
    "unscaled",
    "when",
]
