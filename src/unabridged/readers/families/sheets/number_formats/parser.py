"""Parses a format code, such as `#,##0.00;[Red](#,##0.00)`, into sections of tokens."""

import operator
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

#: Excel allows a code 255 characters. One that is made from an OpenDocument style may have more.
_LONGEST_CODE = 1024
_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)"? | (?:\\|!(?=\.))(?P<escaped>.) | _(?P<padding>.?) | \*(?P<fill>.?) | \[(?P<bracket>[^\]]*)\]?
  | (?P<general>General|G/[^\W\d]+|Standard) | (?P<exponent>E[-+]) | (?P<date>AM/PM|A/P|aaa+) | (?P<other>.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_CONDITION = r"\s*(<=|>=|<>|<|>|=)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*"
_TESTS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq, "<>": operator.ne, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip
#: In the order of the palette, so that `[Color2]` is `[White]`.
_COLOURS = ("black", "white", "red", "green", "blue", "yellow", "magenta", "cyan")

# Symbols beside the format language's own characters.
LITERAL, GENERAL, EXPONENT, FILL = "'", "G", "^", "*"
PLACEHOLDERS = ("0", "#", "?")


class Token(NamedTuple):
    """One character or keyword of a format code."""

    symbol: str  # in lower case, or one of the names above
    text: str  # what is shown where the symbol has no meaning


class Condition(NamedTuple):
    """A test that chooses a section, such as `[>=1000]`."""

    test: str
    bound: float

    def holds(self, number: float) -> bool:
        return _TESTS[self.test](number, self.bound)


class Section(NamedTuple):
    """The part of a format code between two semicolons."""

    tokens: tuple[Token, ...] = ()
    condition: Condition | None = None
    colour: int = 0  # its place in the palette, from 1

    @property
    def symbols(self) -> str:
        return "".join(token.symbol for token in self.tokens)


class FormatCode(NamedTuple):
    """A parsed format code: its sections for numbers, and the one for text."""

    #: A number takes the first whose condition holds. The last has none.
    numbers: Sequence[Section]
    text: Section | None
    #: Whether the code states no condition, so that a number's sign alone chooses.
    by_sign: bool

    def choice(self, number: float) -> int:
        """The index of the section that shows this number."""
        return next(at for at, one in enumerate(self.numbers) if not one.condition or one.condition.holds(number))

    def around_text(self) -> tuple[str, ...]:
        """What stands before and after a cell's text, or the one string that stands in its place."""
        tokens = (Token("@", ""),) if self.text is None else self.text.tokens
        cuts = [at for at, token in enumerate(tokens) if token.symbol in ("@", GENERAL)]
        if not cuts:
            return (trimmed(literal(tokens)),)
        return literal(tokens[: cuts[0]]).lstrip(), literal(tokens[cuts[-1] + 1 :]).rstrip()

    def writes_minus(self, at: int) -> bool:
        """Whether a negative number needs a minus in the section at this index.

        A section that only negative numbers take shows their sign in its own way, such as by parentheses.
        """
        section, positive = self.numbers[at], self.numbers[self.choice(1)]
        bounds = [one.condition.bound for one in self.numbers if one.condition]
        probes = [1e-300, 1e300, *(bound * factor for bound in bounds if bound > 0 for factor in (1, 1 + 1e-9))]
        if at in map(self.choice, probes + [0] * bool(section.condition)):
            return True
        # Where that way is only a colour, the minus must stand for it.
        return section.colour != positive.colour and _signs(section) <= _signs(positive)


def _signs(section: Section) -> set[str]:
    return set("".join(text for symbol, text in section.tokens if symbol == LITERAL)) - {" "}


@lru_cache(maxsize=1024)
def parse(code: str) -> FormatCode:
    sections = _sections(code[:_LONGEST_CODE])
    text = sections[3] if len(sections) > 3 else next((one for one in sections if "@" in one.symbols), None)
    numbers = [one for one in sections[:3] if "@" not in one.symbols]
    by_sign = not any(one.condition for one in numbers)
    defaults = [Condition(">" if len(numbers) == 3 else ">=", 0), Condition("<", 0)]
    for at, section in enumerate(numbers[:-1]):
        numbers[at] = section._replace(condition=section.condition or defaults[at])
    if not numbers or numbers[-1].condition:
        numbers.append(Section((Token(GENERAL, ""),)))
    return FormatCode(numbers, text, by_sign)


def _sections(code: str) -> list[Section]:
    sections = [Section()]
    for found in _TOKEN.finditer(code):
        kind, last = found.lastgroup or "", sections[-1]
        text = found[kind]
        if kind == "other" and text == ";":
            sections.append(Section())
        else:
            sections[-1] = _with_bracket(last, text) if kind == "bracket" else _with(last, _token(kind, text))
    if len(sections) == 1 and not sections[0].tokens:  # such as `[Red]` alone
        return [_with(sections[0], Token(GENERAL, ""))]
    return [_with(one, Token(GENERAL, "")) if one.colour and not one.tokens else one for one in sections]


def _with(section: Section, token: Token) -> Section:
    return section._replace(tokens=(*section.tokens, token))


def _with_bracket(section: Section, text: str) -> Section:
    """The section with the condition, colour, elapsed time or currency that stands in square brackets.

    Locales and systems of numerals, such as `[$-409]` and `[DBNum1]`, change no meaning.
    """
    lower = text.lower()
    if condition := re.fullmatch(_CONDITION, text):
        return section._replace(condition=Condition(condition[1], float(condition[2])))
    if lower in _COLOURS:
        return section._replace(colour=_COLOURS.index(lower) + 1)
    if colour := re.fullmatch(r"color ?(\d\d?)", lower):
        return section._replace(colour=int(colour[1]))
    if re.fullmatch("h+|m+|s+", lower):
        return _with(section, Token("[" + lower[0], ""))
    currency = text[1:].partition("-")[0] if text.startswith("$") else ""
    return _with(section, Token(LITERAL, currency)) if currency else section


def _token(kind: str, text: str) -> Token:
    if kind == "other" and text.lower() in "0#?.,/%@ymdhse":
        return Token(text.lower(), text)
    special = {
        "general": Token(GENERAL, ""),
        "exponent": Token(EXPONENT, text),
        "date": Token("h" if "/" in text else "d", text),
        "padding": Token(LITERAL, " "),
        "fill": Token(FILL, ""),
    }
    return special.get(kind, Token(LITERAL, text))


def literal(tokens: Sequence[Token]) -> str:
    """The tokens as text. A fill has no width here, but it still parts a word from the digits."""
    text = ""
    for at, token in enumerate(tokens):
        beside = text[-1:] + "".join(after.text[:1] for after in tokens[at + 1 : at + 2])
        text += " " if token.symbol == FILL and any(map(str.isalpha, beside)) else token.text
    return text


def trimmed(text: str) -> str:
    """The text without the spaces that only align it."""
    return " ".join(filter(None, text.split(" "))).strip()
