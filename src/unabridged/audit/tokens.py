"""Splits a text into words and numbers, and works out each number's value and sign."""

import re
from array import array
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

from unabridged.audit.normalize import UNSPACED

#: Before digits, it makes them one word. Such a word stands for a line that needs no comparing.
PLACEHOLDER = "\x01"

_TOKEN = re.compile(
    rf"""[^\W\d_{UNSPACED}]++ | [^\W\d_] | {PLACEHOLDER}\d++
    | \d++(?: (?:[-/]\d++){{2,}}+(?![.,]\d)(?:t\d\d:[\d:]++)? | (?::\d++)++ )  # a date or a time
    | (?P<numeral> (?:\d++|(?<![\w.,)])\.\d++) (?:[.,'’]\d++)*+ (?:[eE][-+−]?\d{{1,2}}(?!\w))? )""",
    re.VERBOSE,
)
_NOT_DIGITS = re.compile(r"e.*|\D")
_SPACED = re.compile(r"\d{1,3}(?: \d{3}){1,5}(?:[.,]\d+)?(?!\d)")
_WITH_POINT = re.compile(r"(?:\d{0,30}|[1-9]\d{0,2}(?:[,'’ ]\d{2,3}){0,9}[,'’ ]\d{3})(?:\.\d{1,30})?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_SHOWS_POINT = re.compile(r"(?<![\d.,])(?:\d++\.(?:\d\d?|\d{4,}+)|\d{1,3}(?:,\d{3})++[.,]\d++)(?![.,]?\d)")
_SHOWS_COMMA = re.compile(r"(?<![\d.,])(?:\d++,(?:\d\d?|\d{4,}+)|\d{1,3}(?:\.\d{3})++[.,]\d++)(?![.,]?\d)")

_DASH = "[-‐‒–—−]"
_CURRENCY = r"(?:[a-z]{0,2}[$£¥\u20a0-\u20c0]|usd|eur|gbp|chf|jpy|cad|aud|cny|inr|sek|nok|dkk|kr|rs)"
_BEFORE = re.compile(rf"(?P<mark>{_DASH}|[(△▲▼]|minus|negative)(?P<gap>[ ]*)(?:{_CURRENCY}[ ]*)?(?P<inner>{_DASH})?\Z")
_OPENS_CELL = re.compile(rf"[\t\n|][ ]*(?:{_CURRENCY}[ ]*)?\Z")
_OPENS_LINE = re.compile(r"\n[ >]*\Z")
_LEADS_TO_AMOUNT = re.compile(rf"(?:\b(?:of|was|were|is|to|from|at|by)[ ]|{_CURRENCY}[ ]?)\Z")
_SCALES = {"%": 1e-2, "‰": 1e-3, "k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "mm": 1e6, "million": 1e6}
_SCALES |= {"b": 1e9, "bn": 1e9, "billion": 1e9}
_AFTER = re.compile(
    rf"""(?P<early>[ ]?\))? (?:[ ]?(?P<scale>[%‰]|(?:{"|".join(filter(str.isalpha, _SCALES))})\b))?
    (?:[ ]?{_CURRENCY}(?![ ]?\w))? (?P<close>[ ]?\))? (?P<dash>{_DASH})?
    (?: (?P<last>[ ]*[\t\n|]) | (?P<figure>[ ]+[-−($]*\d) )?""",
    re.VERBOSE,
)
_LABEL_OR_YEAR = re.compile(r"\d\d?|(?:19|20)\d\d")
#: How many characters before a number are looked at for its sign, and after it.
_REACH = 12


class Number(NamedTuple):
    """One way to read a numeral: its value, precision and sign."""

    size: float  # as written, without sign or scale
    step: float  # of its last digit
    sign: int  # 0 where a dash or a bracket may or may not be a minus
    scale: float  # 0.01 before a per cent sign
    length: int  # in tokens: "1 234 567" has three
    span: tuple[int, int]  # in the text, with its sign and scale


class Tokens:
    """A text as a list of words and numbers.

    The text's cells end in a tab or a pipe, and it starts and ends with a line break. Two texts are aligned by their
    `symbols`, which for a number are its significant digits.
    """

    def __init__(self, text: str, decimal_mark: str) -> None:
        self.written = text
        self.text = text.lower() if text.isascii() else "".join(letter.lower()[0] for letter in text)
        self._decimal_mark = decimal_mark
        self._readings: dict[int, list[Number]] = {}
        self.symbols: list[str] = []
        self.starts, self.ends = array("q"), array("q")
        self.is_numeral = bytearray()
        for found in _TOKEN.finditer(self.text):
            word, is_numeral = found[0], bool(found.lastgroup)
            if is_numeral:
                word = (word if word.isdecimal() else _NOT_DIGITS.sub("", word)).strip("0") or "0"
            self.symbols.append(word)
            self.starts.append(found.start())
            self.ends.append(found.end())
            self.is_numeral.append(is_numeral)

    def __len__(self) -> int:
        return len(self.symbols)

    def at(self, offset: int) -> int:
        """The first token from this place in the text on."""
        return bisect_left(self.starts, offset)

    def word(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def gap(self, index: int) -> str:
        """The text between this token and the one before it."""
        return self.text[self.ends[index - 1] if index else 0 : self.starts[index] if index < len(self) else None]

    def digits(self, index: int) -> str:
        return _NOT_DIGITS.sub("", self.word(index)) if 0 <= index < len(self) else ""

    def line_start(self, index: int) -> int:
        """The offset at which this token's line starts."""
        return self._line_ends[bisect_left(self._line_ends, self.starts[index]) - 1] + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    def signs_around(self, index: int) -> tuple[str, ...]:
        """The characters around a number that may give it a sign. Two numbers with the same need no closer look."""
        start = self.starts[index]
        before = _BEFORE.search(self.text, max(start - _REACH, 0), start)
        after = _AFTER.match(self.text, self.ends[index])
        lead = self.text[before.start() - 1 : start].replace("\t", " ").replace("|", " ") if before else ""
        return lead, after["dash"] if after else ""

    def readings(self, index: int) -> list[Number]:
        """The ways to read a token as a number: none for a word, and two where a space may group digits."""
        if not self.is_numeral[index]:
            return []
        if index not in self._readings:
            start = self.starts[index]
            spaced = _SPACED.match(self.text, start)
            ends = [spaced.end(), self.ends[index]] if spaced else [self.ends[index]]
            self._readings[index] = [number for end in ends if (number := self._number(start, end))]
        return self._readings[index]

    def _number(self, start: int, end: int) -> Number | None:
        numeral, _, exponent = self.text[start:end].replace("−", "-").partition("e")
        forms = [numeral, numeral.translate(_SWAP_MARKS)]
        form = next(filter(_WITH_POINT.fullmatch, forms if self._decimal_mark == "." else forms[::-1]), None)
        if form is None:  # wrongly grouped, as where a point is lost; or else a version or a date
            form = re.sub("[,'’ ]", "", forms[self._decimal_mark != "."])
            if not _WITH_POINT.fullmatch(form):
                return None
        step = 10.0 ** (int(exponent or 0) - len(form.partition(".")[2]))
        after = _AFTER.match(self.text, end)
        assert after is not None  # it may be empty
        before = _BEFORE.search(self.text, max(start - _REACH, 0), start)
        sign = self._sign(before, numeral, after)
        marks = ("scale", "early", "close", "dash") if sign < 0 else ("scale",)
        span = before.start() if before and sign < 0 else start, max(end, *map(after.end, marks))
        size = int(_NOT_DIGITS.sub("", form)) * step
        return Number(size, step, sign, _SCALES.get(after["scale"], 1), numeral.count(" ") + 1, span)

    def _sign(self, before: re.Match[str] | None, numeral: str, after: re.Match[str]) -> int:
        """-1, 1, or 0 if unsure. A dash may be a hyphen, a bullet or a range, and brackets may hold an aside."""
        if before:
            lead = self.text[max(before.start() - _REACH, 0) : before.start()]
            is_alone = bool(after["last"] and _OPENS_CELL.search(lead))
            if before["inner"]:
                return -1 if before["mark"] == "(" else 0
            if before["mark"] == "(":
                if after["early"] or after["close"]:
                    stands_as_amount = after["last"] or after["figure"] or _LEADS_TO_AMOUNT.search(lead)
                    return -1 if is_alone or (stands_as_amount and not _LABEL_OR_YEAR.fullmatch(numeral)) else 0
                if after["last"]:  # filings put the closing bracket in a cell of its own
                    return -is_alone
            elif before["mark"] not in "-‐‒–−":
                return 0
            elif not before["gap"]:
                is_joined = (lead[-1].isalnum() or lead[-1] in "-–.%)/") and not _LEADS_TO_AMOUNT.search(lead)
                is_framed = after["dash"] and is_alone  # a page's number: "-8-"
                return 0 if is_joined or is_framed else -1
            elif before["mark"] != "-" or not _OPENS_LINE.search(lead):
                return -(is_alone and not self.text.startswith(" -", after.start()))
        if after["dash"]:
            ends_word = self.text[after.end("dash")] in " .,;" and not _LABEL_OR_YEAR.fullmatch(numeral)
            return -1 if after["last"] or after["figure"] or ends_word else 0
        return 1


def decimal_mark(text: str, default: str = ".") -> str:
    """The decimal mark that most of a text's numbers use. It settles whether "1.250" has decimals or thousands."""
    commas = len(_SHOWS_COMMA.findall(text))
    if not commas and default == ".":
        return default
    points = len(_SHOWS_POINT.findall(text))
    return default if commas == points else "," if commas > points else "."
