"""Sequence numbers and references (7.4.13 and 7.7) that store no text, as the fields of Word that they match."""

import re

from unabridged.model import spans
from unabridged.parsers.odf import STYLE, TEXT
from unabridged.parsers.xml import Element
from unabridged.readers.families.word.fields import Instruction
from unabridged.readers.odf.inline import Line, Scope

_FORMATS = {"I": "ROMAN", "i": "roman", "A": "ALPHABETIC", "a": "alphabetic"}
#: 19.860: the formats of a reference that give its paragraph's number.
_NUMBERS = {"number": "r", "number-no-superior": "n", "number-all-superior": "w"}


def read_sequence(line: Line, field: Element, scope: Scope) -> None:
    story, name, start = line.story, field.get(TEXT + "name", ""), line.length
    level, separator = story.sequences.get(name, (0, "."))
    formula = field.get(TEXT + "formula", "").rpartition(":")[2].replace(" ", "")
    switches = {"s": str(level)} | ({"r": formula} if formula.isdecimal() else {"c": ""} if formula == name else {})
    is_known = formula.isdecimal() or re.fullmatch(r"[^-+*/]*(?:\+1)?", formula)
    sequence = Instruction("SEQ", [name] if is_known else [], switches, "")
    if field.text or len(field):
        story.numbers.count(line, sequence)
        line.read(field, scope)
    else:
        if level:
            _write(line, Instruction("STYLEREF", [str(level)], {"s": ""}, ""), scope)
            line.write(separator, scope, spans.GENERATED)
        _write(line, sequence._replace(rest="\\* " + _FORMATS.get(field.get(STYLE + "num-format", ""), "")), scope)
    if target := field.get(TEXT + "ref-name"):
        for format, at in (("value", start), ("category-and-value", 0), ("text", 0)):
            story.numbers.start_bookmark(line, f"{target}/{format}", at)
            story.numbers.end_bookmark(line, f"{target}/{format}", to_the_end=format == "text")


def read_reference(line: Line, field: Element, scope: Scope) -> None:
    """One that stores no text."""
    name, format = field.get(TEXT + "ref-name", ""), field.get(TEXT + "reference-format", "text")
    if field.tag == TEXT + "sequence-ref" and format != "page":
        _write(line, Instruction("REF", [f"{name}/{format}"], {}, ""), scope)
    elif format != "page":
        _write(line, Instruction("REF", [name], {} if format == "text" else {_NUMBERS.get(format, "p"): ""}, ""), scope)


def _write(line: Line, field: Instruction, scope: Scope) -> None:
    changes = line.story.open_changes
    if not (changes and next(reversed(changes.values())).deletes):
        line.write(line.story.numbers.placeholder(line, field), scope, spans.GENERATED)
