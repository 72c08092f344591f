"""Data-shaped literals: where they are in a text, what they mean, and how a new value takes their form."""

from unabridged.template.literals.conventions import Conventions
from unabridged.template.literals.detection import find, is_one
from unabridged.template.literals.directions import Direction, direction_words
from unabridged.template.literals.forms import (
    Formed,
    as_shown,
    check_move,
    has_scale,
    in_form_of,
    quantity,
    typed,
    unscaled,
)
from unabridged.template.literals.scales import Scaled, check_median

__all__ = [
    "Conventions",
    "Direction",
    "Formed",
    "Scaled",
    "as_shown",
    "check_median",
    "check_move",
    "direction_words",
    "find",
    "has_scale",
    "in_form_of",
    "is_one",
    "quantity",
    "typed",
    "unscaled",
]
