"""What Word shows for SEQ, STYLEREF, REF, AUTONUM and LISTNUM fields (ECMA-376 Part 1, 17.16.5; Part 4, 14.10.4)."""

import re
from collections.abc import Callable, Hashable, Mapping

from unabridged.readers.families.word.fields import Instruction, ReferenceTarget
from unabridged.readers.families.word.numbering import (
    WORDS,
    Language,
    ListCounters,
    ListLevel,
    ListNumber,
    format_number,
)

_LEVELS = 9
#: 17.16.4.3.1, by the switch's argument in lower case.
_FORMATS = {
    "alphabetic": "lowerLetter", "roman": "lowerRoman", "arabic": "decimal", "arabicdash": "numberInDash", "hex": "hex",
    "cardtext": "cardinalText", "ordtext": "ordinalText", "ordinal": "ordinal", "circlenum": "decimalEnclosedCircle",
    "aiueo": "aiueoFullWidth", "iroha": "irohaFullWidth", "dbchar": "decimalFullWidth", "sbchar": "decimal",
    "arabicabjad": "arabicAbjad", "arabicalpha": "arabicAlpha", "hebrew1": "hebrew1", "hebrew2": "hebrew2",
    "chinesenum1": "chineseCounting", "chinesenum2": "chineseLegalSimplified", "chinesenum3": "chineseCountingThousand",
    "dbnum1": "ideographDigital", "dbnum2": "koreanCounting", "dbnum3": "japaneseLegal",
    "dbnum4": "japaneseDigitalTenThousand", "kanjinum1": "koreanDigital", "kanjinum2": "japaneseCounting",
    "kanjinum3": "japaneseLegal", "chosung": "chosung", "ganada": "ganada", "gb1": "decimalEnclosedFullstop",
    "gb2": "decimalEnclosedParen", "gb3": "decimalEnclosedCircleChinese", "gb4": "ideographEnclosedCircle",
    "hindiarabic": "hindiNumbers", "hindicardtext": "hindiCounting", "hindiletter1": "hindiVowels",
    "hindiletter2": "hindiConsonants", "thaiarabic": "thaiNumbers", "thaicardtext": "thaiCounting",
    "thailetter": "thaiLetters", "vietcardtext": "vietnameseCounting", "zodiac1": "ideographTraditional",
    "zodiac2": "ideographZodiac", "zodiac3": "ideographZodiacTraditional",
}  # fmt: skip
_CASES: dict[str, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "caps": lambda text: re.sub(r"(?<!\S)\w", lambda letter: letter[0].upper(), text),
    "firstcap": lambda text: text[:1].upper() + text[1:],
}
#: A heading's style, by its level alone or by its name in the language of Word's menus.
_HEADING = (
    r"(?i)(?:heading|überschrift|titre|título|titolo|kop|rubrik|overskrift|otsikko|nagłówek|nadpis|címsor|başlık"
    r"|заголовок|标题|標題|見出し|제목)? ?([1-9])"
)
_SAMPLES = {"1": "decimal", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def _levels(samples: str) -> dict[int, ListLevel]:
    """List levels, made from a sample of each one's first label."""
    signs = [(sample, sample.strip("().")) for sample in samples.split()]
    return {
        at: ListLevel(_SAMPLES[sign], sample.replace(sign, f"%{at + 1}")) for at, (sample, sign) in enumerate(signs)
    }


_LISTS = {
    "numberdefault": _levels("1) a) i) (1) (a) (i) 1. a. i."),
    "outlinedefault": _levels("I. A. 1. a) (1) (a) (i) (a) (i)"),
    "legaldefault": {at: ListLevel(text="".join(f"%{n + 1}." for n in range(at + 1))) for at in range(_LEVELS)},
}
_PARAGRAPH_NUMBERS = {
    "AUTONUM": _levels("1. " * _LEVELS),
    "AUTONUMLGL": _LISTS["legaldefault"],
    "AUTONUMOUT": _LISTS["outlinedefault"],
}


class FieldValues:
    """Computes the values of one story's fields, which it must be given in their order."""

    def __init__(
        self,
        counters: ListCounters,
        headings: Mapping[int, tuple[int, ReferenceTarget]],
        bookmarks: Callable[[], Mapping[str, ReferenceTarget]],
    ) -> None:
        self._counters = counters
        self._headings = headings
        self._bookmarks = bookmarks
        #: By name: the latest number, and how many headings came before it.
        self._sequences: dict[str, tuple[int, int]] = {}
        #: The AUTONUM fields count apart from the lists. Body text stands under the last heading that has one.
        self._paragraphs = ListCounters()
        self._body_depth = 0
        self.start_paragraph(0, None, str)

    def start_paragraph(self, level: int, number: ListNumber | None, language: Language) -> None:
        self._level = level
        self._number = number
        self._language = language
        self._is_counted = False

    def of(self, field: Instruction, is_first: bool) -> str | None:
        """What a field shows, or None when we can't tell. `is_first` says that it starts its paragraph."""
        if field.name in _PARAGRAPH_NUMBERS:
            return self._paragraph_number(field)
        if field.name == "LISTNUM":
            return self._list_number(field, is_first)
        name = "".join(field.arguments[:1])
        value = None
        if field.name == "SEQ" and name and len(field.arguments) == 1:
            value = str(self._sequence(name.lower(), field.switches))
        elif field.name == "STYLEREF" and (level := re.fullmatch(_HEADING, name)) and int(level[1]) in self._headings:
            value = _referred(self._headings[int(level[1])][1], field.switches)
        elif field.name == "REF" and (target := self._bookmarks().get(name.lower())):
            value = _referred(target, field.switches)
        return value and self._formatted(value, field)

    def _sequence(self, name: str, switches: Mapping[str, str]) -> int:
        number, counted_at = self._sequences.get(name, (0, 0))
        level = _integer(switches.get("s")) or 0
        if any(place > counted_at for at, (place, _) in self._headings.items() if at <= level):
            number = 0
        restart = _integer(switches.get("r"))
        number = number + ("c" not in switches) if restart is None else restart
        self._sequences[name] = number, max((place for place, _ in self._headings.values()), default=0)
        return number

    def _paragraph_number(self, field: Instruction) -> str:
        """The value of an AUTONUM field. All those of one paragraph show the same number."""
        levels = _PARAGRAPH_NUMBERS[field.name]
        if not self._is_counted:
            self._is_counted = True
            self._paragraphs.advance("", levels, min(self._level - 1 if self._level else self._body_depth, _LEVELS - 1))
            self._body_depth = self._level or self._body_depth
        assert self._paragraphs.last
        label = self._paragraphs.last._replace(levels=levels).label
        if field.name == "AUTONUM":
            label = self._formatted(label[:-1], field) + "."
        label = label.removesuffix(".") if "e" in field.switches else label
        return label.replace(".", field.switches.get("s", "")[:1] or ".")

    def _list_number(self, field: Instruction, is_first: bool) -> str | None:
        """The value of a LISTNUM field.

        Without a name it carries on the latest list, and without a level it stands under its paragraph's number.
        """
        name, last = "".join(field.arguments[:1]).lower(), self._counters.last
        key: Hashable
        if name in self._counters.named:
            key, levels = self._counters.named[name]
        elif last and not name:
            key, levels = last.key, last.levels
        else:
            key = name = name or "numberdefault"
            levels = _LISTS.get(name, {})
        if level := _integer(field.switches.get("l")):
            depth = level - 1
        elif self._number and self._number.key == key:
            depth = min(self._number.depth + 1, _LEVELS - 1)
        else:
            depth = last.depth if last and last.key == key and not is_first else 0
        if depth not in levels:
            return None
        label = self._counters.advance(key, levels, depth, _integer(field.switches.get("s")), self._language)
        if is_first and self._number is None:
            self._number = self._counters.last
        return label

    def _formatted(self, value: str, field: Instruction) -> str:
        """Applies a field's numeric picture, such as `\\# 00`, and switches such as `\\* ROMAN` (17.16.4)."""
        picture = re.fullmatch(r"([^0#]*)([0#]+)([^0#]*)", field.switches.get("#", ""))
        if picture and (digits := re.search(r"\d+(?:\.\d+)?", value)):
            value = (picture[1] + digits[0].zfill(picture[2].count("0")) + picture[3]).replace("'", "")
        for written in re.findall(r'\\\*\s*"?(\w+)', field.rest):
            style, number = _FORMATS.get(written.lower()), _integer(value)
            if style and number is not None:
                value = format_number(number, style, self._language)
                if style in WORDS:
                    value = value.lower()
                elif style.startswith("lower") and written[0].isupper():
                    value = value.upper()
            elif case := _CASES.get(written.lower()):
                value = case(value)
        return value


def _referred(target: ReferenceTarget, switches: Mapping[str, str]) -> str | None:
    """What a reference shows: its target's text, or with some switches that paragraph's number (0 for none)."""
    if "p" in switches:
        return None  # "above" or "below", in the language of Word's menus
    if switches.keys().isdisjoint("nrws"):
        return target.text
    number, label = target.number, target.label
    if "s" in switches or "t" in switches:
        label = number.bare if number else label.rpartition(" ")[2]
    elif number and "n" not in switches:
        label = number.full
    return label.rstrip(".") or "0"


def _integer(written: str | None) -> int | None:
    return int(written) if written and written.isdecimal() and len(written) < 10 else None
