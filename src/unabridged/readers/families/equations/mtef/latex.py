"""Converts a tree of MTEF's records to LaTeX: lines, matrices, and characters with their embellishments."""

import itertools
import string
import unicodedata
from collections.abc import Iterable, Iterator
from typing import cast

from unabridged.parsers.symbol_fonts import is_symbol_font, symbol_glyph
from unabridged.readers.families.equations.latex import (
    FUNCTIONS,
    TEXT_ESCAPES,
    environment,
    joined,
    plain_letter,
    symbol,
)
from unabridged.readers.families.equations.mtef.records import (
    Character,
    Line,
    Matrix,
    Node,
    NotUnderstoodError,
    Template,
)
from unabridged.readers.families.equations.mtef.templates import (
    TEMPLATES,
    FilledTemplate,
    TemplateKind,
    between,
    from_version3,
)

_SCRIPT_STARTS = ("_", "^", "'")
_OWN_SIGN = (TemplateKind.INTEGRAL_STYLE, TemplateKind.SUM_STYLE)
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


def latex_of(node: Node) -> str:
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
    if template.selector < TemplateKind.INTERVAL and len(slots) == 1 and len(drawn) == 2 and all(drawn):
        return between(drawn[0], slots[0], drawn[1])
    filled = FilledTemplate(template.selector, template.variation, slots)
    name = f"its template {template.selector}, variation {template.variation},"
    try:
        filled = from_version3(filled) if template.version == 3 else filled
        count, write = TEMPLATES[filled.selector]
        slots = filled.slots + [""] * (count - len(filled.slots))
        if any(slots[count:]):
            raise NotUnderstoodError(f"{name} has more parts than it should")
        if filled.selector in _OWN_SIGN and not slots[_SLOTS_BEFORE_SIGN]:
            slots[_SLOTS_BEFORE_SIGN] = _characters_latex(signs)
        return write(filled._replace(slots=slots))
    except LookupError:
        raise NotUnderstoodError(f"{name} has no known meaning") from None


def _characters_latex(characters: Iterable[Character]) -> str:
    return joined(_embellished(_word(word), word[0].embellishments) for word in _words(characters))


def _words(characters: Iterable[Character]) -> Iterator[list[Character]]:
    """Groups characters into words: a run of text, a function's name, or any other single character."""
    word: list[Character] = []
    for character in characters:
        if word and not _continues(word[-1], character):
            yield word
            word = []
        word.append(character)
    if word:
        yield word


def _continues(last: Character, next: Character) -> bool:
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
