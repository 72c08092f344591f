"""The codes by which .doc and .rtf files define a list's level."""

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


def language_tag(identifier: int) -> str:
    """The language that Windows knows by this number ([MS-LCID] 2.2). Empty for none, and "und" for an unknown one."""
    from locale import windows_locale

    primary = identifier & 0x3FF
    return (windows_locale.get(identifier) or windows_locale.get(0x400 | primary, "und")) if primary else ""
