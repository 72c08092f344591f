"""Word's field instructions (ECMA-376 Part 1, 17.16), which .docx, .doc and .rtf files write alike."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from unabridged.parsers.symbol_fonts import symbol_glyph

if TYPE_CHECKING:
    from unabridged.readers.families.word.numbering import ListNumber

_TOKEN = r'"(?P<quoted>(?:\\.|[^"\\])*+\\?)"?|\\(?P<switch>[^\s\\])|(?P<word>[^\s"]+)'
_ESCAPE = r'\\([\\"])'
_FORMATTING_SWITCHES = "*#@"
_SWITCHES_WITH_ARGUMENT = {
    "HYPERLINK": "lot",
    "SYMBOL": "fs",
    "SEQ": "rs",
    "LISTNUM": "ls",
    "AUTONUM": "s",
    "AUTONUMLGL": "s",
}
# Word's older form of ruby: the hint is raised over the base, by overstriking.
_RUBY = r"\\o\s*(?:\\a[a-z]\s*)?\(\s*\\s\s*\\(?:up|do)\s*\d+\s*\([^()]*\)\s*[,;](.*)\)"


class Instruction(NamedTuple):
    """A field's instruction, parsed."""

    name: str  # in capitals
    arguments: Sequence[str]
    switches: Mapping[str, str]  # by letter, in lower case
    rest: str  # all that follows the name, as written


class ReferenceTarget(NamedTuple):
    """What a field may refer to: a heading, or the text under a bookmark."""

    text: str | None  # None when it can't be repeated
    label: str = ""  # of its paragraph
    number: "ListNumber | None" = None


def parse_instruction(code: str) -> Instruction:
    tokens = re.finditer(_TOKEN, code, re.DOTALL)
    first = next(tokens, None)
    if first is None:
        return Instruction("", (), {}, "")
    name = first[0].upper()
    with_argument = _FORMATTING_SWITCHES + _SWITCHES_WITH_ARGUMENT.get(name, "")
    arguments, switches = [], {}
    for token in tokens:
        if switch := (token["switch"] or "").lower():
            switches[switch] = _value(next(tokens, None)) if switch in with_argument else ""
        else:
            arguments.append(_value(token))
    return Instruction(name, arguments, switches, code[first.end() :].strip())


def link_of(code: str) -> str:
    """Where the result of a field with this instruction leads, if that is outside the document."""
    if "HYPERLINK" not in code.upper():
        return ""
    instruction = parse_instruction(code)
    if instruction.name != "HYPERLINK" or not instruction.arguments:
        return ""
    return external_target(instruction.arguments[0], instruction.switches.get("l", ""))


def external_target(address: str, anchor: str) -> str:
    if not address or address.startswith("#"):
        return ""
    return f"{address}#{anchor}" if anchor and "#" not in address else address


def shown_text(instruction: Instruction) -> str:
    """The text of a field that stores no result, because what it shows is in its instruction."""
    shown = _SHOWN.get(instruction.name)
    return shown(instruction) if shown else ""


def _value(token: re.Match[str] | None) -> str:
    written = (token["quoted"] or token["word"] or "") if token else ""
    return re.sub(_ESCAPE, r"\1", written) if "\\" in written else written


def _button(instruction: Instruction) -> str:
    return "".join(instruction.rest.split(maxsplit=1)[1:])


def _symbol(instruction: Instruction) -> str:
    written = "".join(instruction.arguments[:1]).lower()
    if not re.fullmatch(r"0x[0-9a-f]{1,6}|[0-9]{1,7}", written):
        return ""
    return symbol_glyph(int(written, 16 if "x" in written else 10), instruction.switches.get("f", ""))


def _equation(instruction: Instruction) -> str:
    ruby = re.search(_RUBY, instruction.rest, re.DOTALL)
    return ruby[1] if ruby else instruction.rest


_SHOWN: Mapping[str, Callable[[Instruction], str]] = {
    "MACROBUTTON": _button,
    "GOTOBUTTON": _button,
    "SYMBOL": _symbol,
    "EQ": _equation,
}
