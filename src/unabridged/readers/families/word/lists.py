"""List markers: how they nest, what their bullets say, and the codes that define them in .doc and .rtf."""

from typing import NamedTuple

from unabridged.parsers.symbol_fonts import CHECK_BOXES

_LEVELS = 9
#: The least indent, in twips, that reads as a deeper level: half a centimetre.
_INDENT_STEP = 280

#: In a level's text, the characters 0 to 8 stand for the numbers of the levels.
PLACEHOLDERS = {depth: f"%{depth + 1}" for depth in range(9)}

# [MS-OSHARED] 2.2.1.3
_NAMES = """
    decimal upperRoman lowerRoman upperLetter lowerLetter ordinal cardinalText ordinalText hex chicago
    ideographDigital japaneseCounting aiueo iroha decimalFullWidth decimalHalfWidth japaneseLegal
    japaneseDigitalTenThousand decimalEnclosedCircle decimalFullWidth2 aiueoFullWidth irohaFullWidth decimalZero bullet
    ganada chosung decimalEnclosedFullstop decimalEnclosedParen decimalEnclosedCircleChinese ideographEnclosedCircle
    ideographTraditional ideographZodiac ideographZodiacTraditional taiwaneseCounting ideographLegalTraditional
    taiwaneseCountingThousand taiwaneseDigital chineseCounting chineseLegalSimplified chineseCountingThousand decimal
    koreanDigital koreanCounting koreanLegal koreanDigital2 hebrew1 arabicAlpha hebrew2 arabicAbjad hindiVowels
    hindiConsonants hindiNumbers hindiCounting thaiLetters thaiNumbers thaiCounting vietnameseCounting numberInDash
    russianLower russianUpper
    """
NUMBER_FORMATS = dict(enumerate(_NAMES.split())) | {0xFF: "none"}


class ListMarker(NamedTuple):
    """The number or bullet of a list item, and its depth."""

    depth: int
    label: str  # empty for a bullet
    list_id: str = ""
    indent: int | None = None  # that of its level, in twips


class ListNesting(list[ListMarker]):
    """The stack of list items that the next may nest under. Word often stores a sublist as a new, indented list."""

    def depth_of(self, item: ListMarker) -> int:
        if item.indent is None:
            self.clear()
            return item.depth
        while self and item.indent < (self[-1].indent or 0) + _INDENT_STEP:
            self.pop()
        under_another = any(above.list_id != item.list_id for above in self)
        depth = min(max(item.depth, self[-1].depth + 1), _LEVELS - 1) if under_another else item.depth
        self[_LEVELS:] = []
        self.append(item if depth == item.depth else item._replace(depth=depth))
        return depth


def bullet_label(sign: str) -> str | None:
    """The label for a bullet: itself if it carries meaning, "" if it is plain, and None if it is blank.

    A blank bullet marks a further paragraph of the item before.
    """
    if sign.isspace():
        return None
    speaks = sign in CHECK_BOXES or sum(map(str.isalnum, sign)) > 1
    return sign.strip() if speaks else ""


def language_tag(identifier: int) -> str:
    """The language that Windows knows by this number ([MS-LCID] 2.2). Empty for none, and "und" for an unknown one."""
    from locale import windows_locale

    primary = identifier & 0x3FF
    return (windows_locale.get(identifier) or windows_locale.get(0x400 | primary, "und")) if primary else ""
