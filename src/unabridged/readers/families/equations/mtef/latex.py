"""A tree of MTEF's records as LaTeX."""

import itertools
from collections.abc import Iterator
from typing import cast

from unabridged.readers.families.equations.latex import environment, joined
from unabridged.readers.families.equations.mtef.characters import characters_latex
from unabridged.readers.families.equations.mtef.records import (
    Character,
    Line,
    Matrix,
    Node,
    NotUnderstoodError,
    Template,
)
from unabridged.readers.families.equations.mtef.templates import TEMPLATES, Filled, Kind, between
from unabridged.readers.families.equations.mtef.version3 import upgraded

_SCRIPT_STARTS = ("_", "^", "'")
_OWN_SIGN = (Kind.INTEGRAL_STYLE, Kind.SUM_STYLE)
_SLOTS_BEFORE_SIGN = 3
#: LibreOffice writes |x| as parentheses that are drawn with bars, and an absent fence as the character 0.
_DRAWN_FENCES = {ord(sign): sign for sign in "()[]|"} | {ord("{"): r"\{", ord("}"): r"\}", 0: "."}


def latex_of(node: Node) -> str:
    if isinstance(node, Line):
        return _line(node)
    if isinstance(node, Template):
        return _template(node)
    return _matrix(node) if isinstance(node, Matrix) else characters_latex([node])


def _line(line: Line) -> str:
    """A script belongs to whatever precedes it. LaTeX needs that to be something, and to have no script yet."""
    pieces: list[str] = []
    for piece in filter(None, _pieces(line)):
        lacks_base = pieces[-1].startswith(("_", "^", "{}")) if pieces else piece[0] != "'"
        pieces.append("{}" + piece if lacks_base and piece.startswith(_SCRIPT_STARTS) else piece)
    return joined(pieces).strip()


def _pieces(line: Line) -> Iterator[str]:
    for are_characters, nodes in itertools.groupby(line.items, lambda node: isinstance(node, Character)):
        if are_characters:
            yield characters_latex(cast(Iterator[Character], nodes))
        else:
            yield from map(latex_of, nodes)


def _matrix(matrix: Matrix) -> str:
    cells = [latex_of(cell) for cell in matrix.cells]
    if len(cells) == 1 or not any(cells):
        return "".join(cells)
    starts = range(0, len(cells), matrix.columns)
    return environment("matrix", (" & ".join(cells[start : start + matrix.columns]) for start in starts))


def _template(template: Template) -> str:
    slots = [latex_of(item) for item in template.items if not isinstance(item, Character)]
    signs = [item for item in template.items if isinstance(item, Character)]
    drawn = [_DRAWN_FENCES.get(sign.code, "") for sign in signs]
    if template.selector < Kind.INTERVAL and len(slots) == 1 and len(drawn) == 2 and all(drawn):
        return between(drawn[0], slots[0], drawn[1])
    filled = Filled(template.selector, template.variation, slots)
    name = f"its template {template.selector}, variation {template.variation},"
    try:
        filled = upgraded(filled) if template.version == 3 else filled
        count, write = TEMPLATES[filled.selector]
        slots = filled.slots + [""] * (count - len(filled.slots))
        if any(slots[count:]):
            raise NotUnderstoodError(f"{name} has more parts than it should")
        if filled.selector in _OWN_SIGN and not slots[_SLOTS_BEFORE_SIGN]:
            slots[_SLOTS_BEFORE_SIGN] = characters_latex(signs)
        return write(filled._replace(slots=slots))
    except LookupError:
        raise NotUnderstoodError(f"{name} has no known meaning") from None
