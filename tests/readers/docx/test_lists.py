import pytest

from unabridged.readers.families.word.numbering import format_number

from builders.docx import in_list, instance, item, level, numbering, p, r, read, style, tbl, tc, tr

OUTLINE = numbering(level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerLetter"))


def test_levels_count_and_start_again():
    body = "".join(item(text, depth=depth) for text, depth in zip("ABCDEF", (0, 1, 2, 1, 0, 1), strict=True))
    expected = "1. A\n   - 1.1 B\n     - (a) C\n   - 1.2 D\n2. E\n   - 2.1 F\n"
    assert read(body, numbering=OUTLINE) == expected


def test_a_list_goes_on_after_a_paragraph():
    assert read(item("A") + p("Aside") + item("B"), numbering=OUTLINE) == "1. A\n\nAside\n\n2. B\n"


def test_lists_of_one_definition_share_numbers_until_one_overrides_the_start():
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    body = item("A") + item("B", 2) + item("C", 3) + item("D", 3) + item("E")
    assert read(body, numbering=OUTLINE + instance(2) + instance(3, 1, restart)) == "1. A\n2. B\n7. C\n8. D\n9. E\n"


def test_a_list_may_override_a_level():
    override = f'<w:lvlOverride w:ilvl="0">{level(0, "Art. %1", "upperRoman")}</w:lvlOverride>'
    assert read(item("A") + item("B", 2), numbering=OUTLINE + instance(2, 1, override)) == "1. A\n- Art. II B\n"


def test_a_skipped_level_counts_as_used():
    assert read(item("A", depth=1) + item("B"), numbering=OUTLINE) == "- 1.1 A\n2. B\n"


def test_legal_numbers_are_digits_and_a_level_may_never_restart():
    levels = numbering(level(0, "%1", "upperRoman"), level(1, "%1.%2", more='<w:lvlRestart w:val="0"/><w:isLgl/>'))
    body = item("A") + item("B", depth=1) + item("C") + item("D", depth=1)
    assert read(body, numbering=levels) == "- I A\n  - 1.1 B\n- II C\n  - 2.2 D\n"


def test_headings_are_numbered_through_their_styles():
    listed = '<w:numPr><w:numId w:val="1"/></w:numPr>'
    styles = style("Heading1", paragraph=listed) + style("Heading2", paragraph=listed)
    levels = numbering(level(0, "%1"), level(1, "%1.%2", more='<w:pStyle w:val="Heading2"/>'))
    body = p("A", style="Heading1") + p("B", style="Heading2") + p("C", style="Heading1", properties=in_list(0))
    assert read(body, styles=styles, numbering=levels) == "# 1 A\n\n## 1.1 B\n\n# C\n"


def test_a_definition_may_point_to_a_list_style():
    pointer = numbering('<w:numStyleLink w:val="Clauses"/>', id=2)
    styles = style("Clauses", paragraph=in_list(1))
    assert read(item("A", 2) + item("B"), styles=styles, numbering=OUTLINE + pointer) == "1. A\n2. B\n"


def test_bullets_have_a_label_only_when_it_says_something():
    levels = "".join(numbering(level(0, sign, "bullet"), id=id) for id, sign in enumerate(["o", "☒", " "], 1))
    assert read(item("A") + item("B", 2) + item("C", 3), numbering=levels) == "- A\n- ☒ B\n\nC\n"


def test_the_second_bullet_style_is_nested():
    levels = numbering(level(0, "•", "bullet"))
    body = item("A") + p("B", style="ListBullet2")
    assert read(body, numbering=levels, styles=style("ListBullet2", paragraph=in_list())) == "- A\n  - B\n"


def test_an_empty_numbered_cell_shows_its_number():
    table = tbl(*(tr(tc(p(properties=in_list())), text) for text in "AB"))
    assert read(table, numbering=OUTLINE) == "| 1. | A |\n| --- | --- |\n| 2. | B |\n"


def test_a_wholly_hidden_item_takes_no_number():
    hidden = p(r("B", "<w:vanish/>"), properties=in_list() + "<w:rPr><w:vanish/></w:rPr>")
    assert read(item("A") + hidden + item("C"), numbering=OUTLINE) == "1. A\n\n[hidden: B]\n\n2. C\n"


@pytest.mark.parametrize(
    ("number", "format", "expected"),
    [
        (1994, "lowerRoman", "mcmxciv"),
        (28, "upperLetter", "BB"),
        (112, "ordinal", "112th"),
        (7, "decimalZero", "07"),
        (42, "ordinalText", "Forty-second"),
        (15, "hebrew1", "טו"),
        (3, "russianLower", "в"),
        (15, "chineseCountingThousand", "十五"),
        (105, "taiwaneseCountingThousand", "一百零五"),
        (110, "japaneseCounting", "百十"),
        (21, "decimalEnclosedCircle", "21"),
        (0, "upperLetter", "0"),
        (10**9, "upperRoman", "1000000000"),
        (4, "notYetInvented", "4"),
    ],
)
def test_number_formats(number, format, expected):
    assert format_number(number, format) == expected


def test_another_list_that_is_indented_further_is_a_sublist_until_text_parts_them():
    indent = '<w:pPr><w:ind w:left="720"/></w:pPr>'
    lists = numbering(level(0, "%1.", more=indent)) + numbering(level(0, "•", "bullet", indent), id=2)
    inner = p("in", properties=in_list(2) + '<w:ind w:left="1440"/>')
    body = item("A") + inner + inner + item("B") + p("Text") + inner
    assert read(body, numbering=lists) == "1. A\n   - in\n   - in\n2. B\n\nText\n\n- in\n"
