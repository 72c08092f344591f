"""Data-shaped literals: where they are in a text, what they mean, and how a new value takes their form."""

from unabridged.template.literals.conventions import Conventions
from unabridged.template.literals.detection import find, is_one
from unabridged.template.literals.directions import Direction, direction_words
from unabridged.template.literals.forms import Formed, in_form_of, quantity, typed

__all__ = [
    "Conventions",
    "Direction",
    "Formed",
    "direction_words",
    "find",
    "in_form_of",
    "is_one",
    "quantity",
    "typed",
]
