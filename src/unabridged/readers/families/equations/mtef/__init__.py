"""Converts the equations of Equation Editor 3 and MathType to LaTeX, from the tree that `records` parses.

The rules are those of Design Science's "MathType MTEF v.3" and "MathType MTEF v.5". `_TEMPLATES` has a function for
each construct of version 5, and those of version 3 are mapped to them.
"""

import itertools
import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple, cast

from unabridged.latex import (
    ATOM,
    FUNCTIONS,
    TEXT_ESCAPES,
    environment,
    joined,
    plain_letter,
    root,
    scripts,
    slashed,
    symbol,
)
from unabridged.parsers.symbol_fonts import is_symbol_font, symbol_glyph
from unabridged.readers.families.equations.mtef.records import (
    Character,
    Line,
    Matrix,
    Node,
    NotUnderstoodError,
    Template,
    parse,
)
from unabridged.runs import runs_of

LEFT, RIGHT = 0x01, 0x02  # of fences, bra-kets and vectors
SLASH, TOP, PRECEDES, LOOP, UNDER = 0x02, 0x01, 0x01, 0x04, 0x04
POINTS_LEFT, POINTS_RIGHT = 0x10, 0x20
_DOUBLE, _HARPOONS, _HARPOON = 0x01, 0x02, 0x08
_LOOPS, _SIGN_COUNT, _DIRECTED_LOOP = 0x0C, 0x03, 0x08
_ALL_SIDES = 0x1E

_FENCES = (
    (r"\langle", r"\rangle"),
    ("(", ")"),
    (r"\{", r"\}"),
    ("[", "]"),
    ("|", "|"),
    (r"\Vert", r"\Vert"),
    (r"\lfloor", r"\rfloor"),
    (r"\lceil", r"\rceil"),
    (r"\llbracket", r"\rrbracket"),
)
_INTERVAL_ENDS = "()[]"

_LETTERS_AS_OPERATORS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_ARROWS = {POINTS_LEFT: "left", POINTS_RIGHT: "right", POINTS_LEFT | POINTS_RIGHT: "leftright"}
_VECTORS = {LEFT: "left", RIGHT: "right", LEFT | RIGHT: "leftright"}
_STRIKES = {0x02: r"\cancel", 0x04: r"\bcancel", 0x06: r"\xcancel"}

_SIDES = (LEFT | RIGHT, LEFT, RIGHT)
_DIRECTIONS = (LEFT, RIGHT, LEFT | RIGHT)
_LABEL_BELOW = 1

#: An "Equation Native" stream starts with a header that gives its own length, and that of the equation.
_HEADER_BYTES = 28

_SCRIPT_STARTS = ("_", "^", "'")

_SLOTS_BEFORE_SIGN = 3
#: LibreOffice writes |x| as parentheses that are drawn with bars, and an absent fence as the character 0.
_DRAWN_FENCES = {ord(sign): sign for sign in "()[]|"} | {ord("{"): r"\{", ord("}"): r"\}", 0: "."}

_TEXT, _FUNCTION, _VECTOR, _EAST_ASIAN_TEXT, _MARKER, _SPACE = 1, 2, 7, 12, 23, 24
_SYMBOL_STYLES = (4, 5, 6)  # small Greek, capital Greek, and symbols
_NO_MEANING = ("Cc", "Cn", "Co", "Cs")
#: By the low byte of a spacing character's code. Any other is a thin space.
_SPACES = {0x00: "", 0x01: "", 0x04: r"\;", 0x05: r"\quad", 0x06: r"\qquad", 0x08: ""}
_SPACING_CODES = range(0xEF00, 0xEF09)
#: MTCode's private characters that Unicode has since taken in.
_PRIVATE = {0xE98F: "⋅", 0xED10: "d", 0xED11: "e", 0xED12: "i", 0xED13: "j", 0xED16: "D"}
_PRIVATE_LETTERS = {
    first + index: (command, letter)
    for first, command in ((0xF000, r"\mathfrak"), (0xF080, r"\mathbb"), (0xF100, r"\mathcal"))
    for index, letter in enumerate(string.ascii_uppercase + string.ascii_lowercase)
}

_PRIMES = {5: "'", 6: "''", 18: "'''"}
_BACK_PRIME = 7
_ACCENTS = {
    2: r"\dot",
    3: r"\ddot",
    4: r"\dddot",
    8: r"\tilde",
    9: r"\hat",
    10: r"\not",
    11: r"\vec",
    12: r"\overleftarrow",
    13: r"\overleftrightarrow",
    14: r"\overset{\rightharpoonup}",
    15: r"\overset{\leftharpoonup}",
    16: r"\sout",
    17: r"\bar",
    19: r"\overset{\frown}",
    20: r"\overset{\smile}",
    21: r"\xcancel",
    22: r"\cancel",
    23: r"\bcancel",
    24: r"\ddddot",
    25: r"\underset{.}",
    26: r"\underset{..}",
    27: r"\underset{...}",
    28: r"\underset{....}",
    29: r"\underline",
    30: r"\underset{\sim}",
    31: r"\underset{\frown}",
    32: r"\underset{\smile}",
    33: r"\underrightarrow",
    34: r"\underleftarrow",
    35: r"\underleftrightarrow",
    36: r"\underset{\rightharpoondown}",
    37: r"\underset{\leftharpoondown}",
}


class _TemplateKind(IntEnum):
    """A template's selector in version 5. Those from 0 to 8 are the fences."""

    INTERVAL = 9
    ROOT = 10
    FRACTION = 11
    UNDERBAR = 12
    OVERBAR = 13
    ARROW = 14
    INTEGRAL = 15
    SUM = 16
    PRODUCT = 17
    COPRODUCT = 18
    UNION = 19
    INTERSECTION = 20
    INTEGRAL_STYLE = 21
    SUM_STYLE = 22
    LIMIT = 23
    BRACE = 24
    BRACKET = 25
    LONG_DIVISION = 26
    SUBSCRIPT = 27
    SUPERSCRIPT = 28
    BOTH_SCRIPTS = 29
    DIRAC = 30
    VECTOR = 31
    TILDE = 32
    HAT = 33
    ARC = 34
    STRIKE = 36
    BOX = 37


class _FilledTemplate(NamedTuple):
    """A template whose slots are LaTeX already. There are at least as many as its kind has."""

    selector: int
    variation: int
    slots: list[str]


_OPERATORS: dict[int, str] = {
    _TemplateKind.SUM: r"\sum",
    _TemplateKind.PRODUCT: r"\prod",
    _TemplateKind.COPRODUCT: r"\coprod",
    _TemplateKind.UNION: r"\bigcup",
    _TemplateKind.INTERSECTION: r"\bigcap",
}


def _between(opening: str, content: str, closing: str) -> str:
    return joined([r"\left" + opening, content, r"\right" + closing])


def _fence(template: _FilledTemplate) -> str:
    opening, closing = _FENCES[template.selector]
    variation = template.variation
    return _between(opening if variation & LEFT else ".", template.slots[0], closing if variation & RIGHT else ".")


def _interval(template: _FilledTemplate) -> str:
    variation = template.variation
    return _between(_INTERVAL_ENDS[variation & 3], template.slots[0], _INTERVAL_ENDS[variation >> 4 & 3])


def _root(template: _FilledTemplate) -> str:
    return root(*template.slots[:2])


def _fraction(template: _FilledTemplate) -> str:
    top, bottom = template.slots[:2]
    if template.variation & SLASH:
        return slashed(top, bottom)
    return rf"\frac{{{top}}}{{{bottom}}}"


def _bar(template: _FilledTemplate) -> str:
    command = r"\overline" if template.selector == _TemplateKind.OVERBAR else r"\underline"
    latex = f"{command}{{{template.slots[0]}}}"
    return f"{command}{{{latex}}}" if template.variation & _DOUBLE else latex


def _arrow(template: _FilledTemplate) -> str:
    above, below = template.slots[:2]
    if template.variation & (_DOUBLE | _HARPOONS):
        sign = r"\rightleftharpoons" if template.variation & _HARPOONS else r"\rightleftarrows"
        return _stacked(sign, below, above)
    direction = _ARROWS[template.variation & (POINTS_LEFT | POINTS_RIGHT)]
    return rf"\x{direction}arrow" + (f"[{{{below}}}]" if below else "") + f"{{{above}}}"


def _operator(template: _FilledTemplate) -> str:
    """A large operator with its limits. The specification lists the upper limit first, but files have the lower."""
    body, below, above, own_sign = template.slots[:4]
    own_sign = own_sign.removesuffix(r"\;")  # LibreOffice writes "lim" as such a sign, with a space
    own_sign = _LETTERS_AS_OPERATORS.get(own_sign, own_sign)
    sign = (
        _integral(template.variation)
        if template.selector == _TemplateKind.INTEGRAL
        else _OPERATORS.get(template.selector)
    )
    sign = sign or (own_sign if ATOM.fullmatch(own_sign) else rf"\mathop{{{own_sign}}}")
    return f"{sign}{scripts(below, above)} {body}".rstrip()


def _integral(variation: int) -> str:
    if variation & _DIRECTED_LOOP:
        return r"\ointctrclockwise" if variation & LOOP else r"\varointclockwise"
    return "\\" + ("o" if variation & _LOOPS else "") + "i" * (variation & _SIGN_COUNT or 1) + "nt"


def _limit(template: _FilledTemplate) -> str:
    base, below, above = template.slots[:3]
    name = base.removeprefix("\\")
    return "\\" + name + scripts(below, above) if name in FUNCTIONS else _stacked(base, below, above)


def _stacked(base: str, below: str, above: str) -> str:
    base = rf"\underset{{{below}}}{{{base}}}" if below else base
    return rf"\overset{{{above}}}{{{base}}}" if above else base


def _brace(template: _FilledTemplate) -> str:
    base, label = template.slots[:2]
    shape = "brace" if template.selector == _TemplateKind.BRACE else "bracket"
    if template.variation & TOP:
        return rf"\over{shape}{{{base}}}" + scripts("", label)
    return rf"\under{shape}{{{base}}}" + scripts(label, "")


def _script(template: _FilledTemplate) -> str:
    latex = scripts(*template.slots[:2])
    return "{}" + latex if latex and template.variation & PRECEDES else latex


def _dirac(template: _FilledTemplate) -> str:
    bra, ket = template.slots[:2]
    has_bra, has_ket = template.variation & LEFT, template.variation & RIGHT
    content = joined([bra, r"\middle|" if has_bra and has_ket else "", ket])
    return _between(r"\langle" if has_bra else "|", content, r"\rangle" if has_ket else "|")


def _vector(template: _FilledTemplate) -> str:
    side = "under" if template.variation & UNDER else "over"
    direction = _VECTORS[template.variation & (LEFT | RIGHT) or RIGHT]
    if template.variation & _HARPOON and direction != "leftright":
        return rf"\{side}set{{\{direction}harpoonup}}{{{template.slots[0]}}}"
    return rf"\{side}{direction}arrow{{{template.slots[0]}}}"


def _strike(template: _FilledTemplate) -> str:
    command = r"\sout" if template.variation & 1 else _STRIKES[template.variation]
    return f"{command}{{{template.slots[0]}}}"


def _box(template: _FilledTemplate) -> str:
    """A boxed expression. A box that lacks sides is notation of its own, such as an annuity's angle."""
    latex, variation = template.slots[0], template.variation
    if variation & _ALL_SIDES == _ALL_SIDES:
        return rf"\boxed{{{latex}}}"
    left, right, top, bottom = (variation & 2 << side for side in range(4))
    latex = _between("|" if left else ".", latex, "|" if right else ".") if left or right else latex
    latex = rf"\overline{{{latex}}}" if top else latex
    return rf"\underline{{{latex}}}" if bottom else latex


def _under(command: str) -> Callable[[_FilledTemplate], str]:
    return lambda template: f"{command}{{{template.slots[0]}}}"


#: How many slots each has, and how it is written. A variation with no meaning raises KeyError.
_TEMPLATES: dict[int, tuple[int, Callable[[_FilledTemplate], str]]] = {
    **dict.fromkeys(range(len(_FENCES)), (1, _fence)),
    **dict.fromkeys(range(_TemplateKind.INTEGRAL, _TemplateKind.LIMIT), (4, _operator)),
    **dict.fromkeys((_TemplateKind.SUBSCRIPT, _TemplateKind.SUPERSCRIPT, _TemplateKind.BOTH_SCRIPTS), (2, _script)),
    **dict.fromkeys((_TemplateKind.UNDERBAR, _TemplateKind.OVERBAR), (1, _bar)),
    **dict.fromkeys((_TemplateKind.BRACE, _TemplateKind.BRACKET), (2, _brace)),
    _TemplateKind.INTERVAL: (1, _interval),
    _TemplateKind.ROOT: (2, _root),
    _TemplateKind.FRACTION: (2, _fraction),
    _TemplateKind.ARROW: (2, _arrow),
    _TemplateKind.LIMIT: (3, _limit),
    _TemplateKind.LONG_DIVISION: (
        2,
        lambda template: _stacked(rf"\overline{{){template.slots[0]}}}", "", template.slots[1]),
    ),
    _TemplateKind.DIRAC: (2, _dirac),
    _TemplateKind.VECTOR: (1, _vector),
    _TemplateKind.TILDE: (1, _under(r"\widetilde")),
    _TemplateKind.HAT: (1, _under(r"\widehat")),
    _TemplateKind.ARC: (1, _under(r"\overset{\frown}")),
    _TemplateKind.STRIKE: (1, _strike),
    _TemplateKind.BOX: (1, _box),
}


#: By selector: the new selector, and the new variation for each old one, or for them all.
_VERSION3_TEMPLATES: dict[int, tuple[int, int | tuple[int, ...]]] = {
    **{fence: (fence, _SIDES) for fence in range(8)},
    8: (_TemplateKind.INTERVAL, 0x22),  # [a[
    9: (_TemplateKind.INTERVAL, 0x33),  # ]a]
    10: (_TemplateKind.INTERVAL, 0x23),  # ]a[
    11: (_TemplateKind.INTERVAL, 0x12),  # [a)
    12: (_TemplateKind.INTERVAL, 0x30),  # (a]
    13: (_TemplateKind.ROOT, 0),
    14: (_TemplateKind.FRACTION, 0),
    15: (_TemplateKind.BOTH_SCRIPTS, 0),
    16: (_TemplateKind.UNDERBAR, (0, 1)),
    17: (_TemplateKind.OVERBAR, (0, 1)),
    18: (_TemplateKind.ARROW, POINTS_LEFT),
    19: (_TemplateKind.ARROW, POINTS_RIGHT),
    20: (_TemplateKind.ARROW, POINTS_LEFT | POINTS_RIGHT),
    21: (_TemplateKind.INTEGRAL, (1, 1, 1, 1 | LOOP, 1 | LOOP)),
    22: (_TemplateKind.INTEGRAL, (2, 2, 2 | LOOP, 2 | LOOP)),
    23: (_TemplateKind.INTEGRAL, (3, 3, 3 | LOOP, 3 | LOOP)),
    24: (_TemplateKind.INTEGRAL, (1, 1, 1 | LOOP)),
    25: (_TemplateKind.INTEGRAL, (2 | LOOP, 2)),
    26: (_TemplateKind.INTEGRAL, (3 | LOOP, 3)),
    27: (_TemplateKind.BRACE, TOP),
    28: (_TemplateKind.BRACE, 0),
    **dict.fromkeys((29, 30), (_TemplateKind.SUM, 0)),
    **dict.fromkeys((31, 32), (_TemplateKind.PRODUCT, 0)),
    **dict.fromkeys((33, 34), (_TemplateKind.COPRODUCT, 0)),
    **dict.fromkeys((35, 36), (_TemplateKind.UNION, 0)),
    **dict.fromkeys((37, 38), (_TemplateKind.INTERSECTION, 0)),
    39: (_TemplateKind.LIMIT, 0),
    40: (_TemplateKind.LONG_DIVISION, 0),
    41: (_TemplateKind.FRACTION, SLASH),
    42: (_TemplateKind.INTEGRAL_STYLE, 0),
    43: (_TemplateKind.SUM_STYLE, 0),
    44: (_TemplateKind.BOTH_SCRIPTS, PRECEDES),
    45: (_TemplateKind.DIRAC, _SIDES),
    46: (_TemplateKind.VECTOR, tuple(direction | UNDER for direction in _DIRECTIONS)),
    47: (_TemplateKind.VECTOR, _DIRECTIONS),
    48: (_TemplateKind.ARC, 0),
}


def _from_version3(template: _FilledTemplate) -> _FilledTemplate:
    """A template of version 3 as one of version 5. Raises LookupError for one that version 3 does not have."""
    selector, variations = _VERSION3_TEMPLATES[template.selector]
    slots = template.slots
    if selector == _TemplateKind.ARROW and template.variation == _LABEL_BELOW and not any(slots[1:]):
        slots = ["", *slots[:1]]
    return _FilledTemplate(
        selector, variations if isinstance(variations, int) else variations[template.variation], slots
    )


__all__ = ["NotUnderstoodError", "equation"]


_OWN_SIGN = (_TemplateKind.INTEGRAL_STYLE, _TemplateKind.SUM_STYLE)


def equation(native: bytes) -> str:
    """Converts MTEF to LaTeX.

    Empty for an empty equation. Raises DamagedError or NotUnderstoodError rather than give a part of one.
    """
    if int.from_bytes(native[:2], "little") == _HEADER_BYTES:
        native = native[_HEADER_BYTES:][: int.from_bytes(native[8:12], "little")]
    latex = _latex_of(parse(native))
    return " ".join(filter(None, latex.split(" ")))  # authors pad with spaces


def _latex_of(node: Node) -> str:
    if isinstance(node, Line):
        return _line(node)
    if isinstance(node, Template):
        return _template(node)
    return _matrix(node) if isinstance(node, Matrix) else _characters_latex([node])


def _line(line: Line) -> str:
    """A line as LaTeX. A script needs something before it that has no script yet, so that is added where it lacks."""
    pieces: list[str] = []
    for piece in filter(None, _pieces(line)):
        lacks_base = pieces[-1].startswith(("_", "^", "{}")) if pieces else piece[0] != "'"
        pieces.append("{}" + piece if lacks_base and piece.startswith(_SCRIPT_STARTS) else piece)
    return joined(pieces).strip()


def _pieces(line: Line) -> Iterator[str]:
    for are_characters, nodes in itertools.groupby(line.items, lambda node: isinstance(node, Character)):
        if are_characters:
            yield _characters_latex(cast(Iterator[Character], nodes))
        else:
            yield from map(_latex_of, nodes)


def _matrix(matrix: Matrix) -> str:
    cells = [_latex_of(cell) for cell in matrix.cells]
    if len(cells) == 1 or not any(cells):
        return "".join(cells)
    starts = range(0, len(cells), matrix.columns)
    return environment("matrix", (" & ".join(cells[start : start + matrix.columns]) for start in starts))


def _template(template: Template) -> str:
    slots = [_latex_of(item) for item in template.items if not isinstance(item, Character)]
    signs = [item for item in template.items if isinstance(item, Character)]
    drawn = [_DRAWN_FENCES.get(sign.code, "") for sign in signs]
    if template.selector < _TemplateKind.INTERVAL and len(slots) == 1 and len(drawn) == 2 and all(drawn):
        return _between(drawn[0], slots[0], drawn[1])
    filled = _FilledTemplate(template.selector, template.variation, slots)
    name = f"its template {template.selector}, variation {template.variation},"
    try:
        filled = _from_version3(filled) if template.version == 3 else filled
        count, write = _TEMPLATES[filled.selector]
        slots = filled.slots + [""] * (count - len(filled.slots))
        if any(slots[count:]):
            raise NotUnderstoodError(f"{name} has more parts than it should")
        if filled.selector in _OWN_SIGN and not slots[_SLOTS_BEFORE_SIGN]:
            slots[_SLOTS_BEFORE_SIGN] = _characters_latex(signs)
        return write(filled._replace(slots=slots))
    except LookupError:
        raise NotUnderstoodError(f"{name} has no known meaning") from None


def _characters_latex(characters: Iterable[Character]) -> str:
    return joined(_embellished(_word(word), word[0].embellishments) for word in runs_of(characters, _continues))


def _continues(last: Character, next: Character) -> bool:
    """Whether two characters are of one word: a run of text, or a function's name."""
    if last.embellishments or next.embellishments:
        return False
    if _is_text(last):
        return _is_text(next)
    return _is_in_name(last) and _is_in_name(next) and not next.starts_function


def _is_text(character: Character) -> bool:
    """Whether a character is text. Greek letters and signs in the Text style are mathematics all the same."""
    if character.style not in (_TEXT, _EAST_ASIAN_TEXT) or character.is_position:
        return False
    sign = chr(character.code)
    return unicodedata.category(sign) not in _NO_MEANING and (sign.isascii() or symbol(sign) == sign)


def _is_in_name(character: Character) -> bool:
    return character.style == _FUNCTION and not character.is_position and chr(character.code).isalpha()


def _word(word: list[Character]) -> str:
    text = "".join(chr(character.code) for character in word)
    if _is_in_name(word[0]) or _is_text(word[0]):
        if text in FUNCTIONS:
            return "\\" + text
        if _is_in_name(word[0]) and text.isascii():
            return rf"\mathrm{{{text}}}"
        if _is_text(word[0]) and any(map(str.isalpha, text)):
            return rf"\text{{{text.translate(TEXT_ESCAPES)}}}"
    return joined(map(_character, word))


def _character(character: Character) -> str:
    if character.style == _MARKER or character.code == ord("\t"):
        return ""
    if character.style == _SPACE or character.code in _SPACING_CODES:
        return _SPACES.get(character.code & 0xFF, r"\,")
    alphabet, sign = _letter(character)
    if unicodedata.category(sign) in _NO_MEANING:
        raise NotUnderstoodError(f"its character {character.code:04X} has no known meaning")
    if not alphabet and sign.isalnum() and (character.style == _VECTOR or character.font.bold):
        alphabet = r"\mathbf" if sign.isascii() else r"\boldsymbol"
    return f"{alphabet}{{{symbol(sign)}}}" if alphabet else symbol(sign)


def _letter(character: Character) -> tuple[str, str]:
    """An alphabet's command, if any, and the character in Unicode."""
    code = character.code
    font = "Symbol" if character.style in _SYMBOL_STYLES and character.is_position else character.font.name
    if is_symbol_font(font) and (character.is_position or chr(code) in string.ascii_letters):
        return "", symbol_glyph(code, font)
    if character.is_position:
        raise NotUnderstoodError(f"a character is given only by its place in {font or 'a font'}")
    return _PRIVATE_LETTERS.get(code) or plain_letter(_PRIVATE.get(code, chr(code)), "")


def _embellished(latex: str, embellishments: list[int]) -> str:
    for number in embellishments:
        if number in _ACCENTS:
            latex = f"{_ACCENTS[number]}{{{latex}}}"
        elif number != _BACK_PRIME and number not in _PRIMES:
            raise NotUnderstoodError(f"its accent {number} has no known meaning")
    before = r"{}^{\backprime}" if _BACK_PRIME in embellishments else ""
    return before + latex + "".join(_PRIMES.get(number, "") for number in embellishments)
