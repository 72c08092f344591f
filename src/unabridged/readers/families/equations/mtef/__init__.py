"""The equations of Equation Editor 3 and MathType as LaTeX.

The rules are those of Design Science's "MathType MTEF v.3" and "MathType MTEF v.5".
"""

from unabridged.readers.families.equations.mtef.latex import latex_of
from unabridged.readers.families.equations.mtef.records import NotUnderstoodError, parse

__all__ = ["NotUnderstoodError", "equation"]

#: An "Equation Native" stream starts with a header that gives its own length, and that of the equation.
_HEADER_BYTES = 28


def equation(native: bytes) -> str:
    """Converts MTEF to LaTeX.

    Empty for an empty equation. Raises DamagedError or NotUnderstoodError rather than give a part of one.
    """
    if int.from_bytes(native[:2], "little") == _HEADER_BYTES:
        native = native[_HEADER_BYTES:][: int.from_bytes(native[8:12], "little")]
    latex = latex_of(parse(native))
    return " ".join(filter(None, latex.split(" ")))  # authors pad with spaces
