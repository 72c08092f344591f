"""The formats and languages of list labels."""

import pytest

from unabridged.readers.families.word.numbering import format_number

from builders.docx import alternatives, in_list, item, level, numbering, p, r, read, style

SPANISH = '<w:lang w:val="es-ES"/>'
IN_WORDS = numbering(level(0, "%1:", "ordinalText"))


@pytest.mark.parametrize(
    ("format", "number", "shown"),
    [
        ("hindiVowels", 2, "ख"),
        ("hindiConsonants", 17, "अं"),
        ("hindiCounting", 3, "तीन"),
        ("thaiCounting", 21, "ยี่สิบเอ็ด"),
        ("vietnameseCounting", 15, "mười lăm"),
        ("koreanLegal", 21, "스물하나"),
        ("ideographZodiacTraditional", 11, "甲戌"),
        ("hebrew2", 23, "תא"),
        ("bahtText", 4, "4"),
        ("001, 002, 003, ...", 12, "012"),
        ("١, ٢, ٣, ...", 12, "١٢"),
        ("α, β, γ, ...", 16, "ιστ"),
        ("Α, Β, ... (gr)", 35, "ΛΕ"),
        ("a, ç, ĝ, ...", 4, "ç"),
        ("А, Б, .., Аа, Аб, ... (ru)", 62, "Бг"),
        ("а, б, .., аа, бб, ... (sr)", 35, "дд"),
        ("א, ב, ג, ...", 11, "כ"),
    ],
)
def test_formats(format, number, shown):
    assert format_number(number, format) == shown


@pytest.mark.parametrize(
    ("language", "shown"),
    [
        ("", ["Twenty-one", "First", "21st"]),
        ("de-DE", ["Einundzwanzig", "Erste", "21."]),
        ("fr-FR", ["Vingt-et-un", "Premier", "21e"]),
        ("pt_BR", ["Vinte e um", "Primeiro", "21º"]),
        ("sv-SE", ["Tjugoett", "Första", "21:a"]),
        ("ru", ["Двадцать один", "Первый", "21-й"]),
        ("pl-PL", ["Dwadzieścia jeden", "1.", "21."]),
        ("yo-NG", ["21", "1", "21"]),
        ("../x", ["21", "1", "21"]),
    ],
)
def test_words_are_in_their_language_or_else_in_digits(language, shown):
    forms = ((21, "cardinalText"), (1, "ordinalText"), (21, "ordinal"))
    assert [format_number(number, format, lambda: language) for number, format in forms] == shown


@pytest.mark.parametrize(
    ("body", "parts"),
    [
        (p("x", properties=f"{in_list()}<w:rPr>{SPANISH}</w:rPr>"), {}),
        (p(r("x", SPANISH), properties=in_list()), {}),
        (p("x", style="S", properties=in_list()), {"styles": style("S", run=SPANISH)}),
        (
            item("x"),
            {"styles": f"<w:docDefaults><w:rPrDefault><w:rPr>{SPANISH}</w:rPr></w:rPrDefault></w:docDefaults>"},
        ),
        (item("x"), {"numbering": numbering(level(0, "%1:", "ordinalText", f"<w:rPr>{SPANISH}</w:rPr>"))}),
    ],
    ids=["mark", "text", "style", "defaults", "level"],
)
def test_where_the_language_comes_from(body, parts):
    assert read(body, **{"numbering": IN_WORDS} | parts) == "- Primero: x\n"


@pytest.mark.parametrize(("example", "label"), [("0001, 0002, 0003, ...", "0001"), ("☃, ☂, ...", "a")])
def test_a_custom_format_or_else_its_fallback(example, label):
    format = alternatives(f'<w:numFmt w:val="custom" w:format="{example}"/>', '<w:numFmt w:val="lowerLetter"/>')
    custom = f'<w:lvl w:ilvl="0"><w:start w:val="1"/>{format}<w:lvlText w:val="N%1"/></w:lvl>'
    assert read(item("x"), numbering=numbering(custom)) == f"- N{label} x\n"


@pytest.mark.parametrize(("sign", "font", "label"), [("\uf0fe", "Wingdings", "☑ "), ("\uf0a8", "Symbol", "")])
def test_a_bullet_that_is_a_check_box_keeps_its_state(sign, font, label):
    bullet = level(0, sign, "bullet", f'<w:rPr><w:rFonts w:ascii="{font}"/></w:rPr>')
    assert read(item("x"), numbering=numbering(bullet)) == f"- {label}x\n"


def test_a_hidden_label_is_not_shown():
    assert read(item("x"), numbering=numbering(level(0, "%1.", more="<w:rPr><w:vanish/></w:rPr>"))) == "x\n"
