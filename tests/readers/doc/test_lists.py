import struct

from unabridged.parsers.doc import sprms

from builders.doc import Run, item, level, lists, p, read, sprm, style

LEVELS = [level("\0."), level("\0.\x01"), level("(\x02)", 4)]


def test_levels_count_and_start_again():
    body = [item(text, depth) for text, depth in zip("ABCDEF", (0, 1, 2, 1, 0, 1), strict=True)]
    assert read(body, tables=lists(LEVELS)) == "1. A\n   - 1.1 B\n     - (a) C\n   - 1.2 D\n2. E\n   - 2.1 F\n"


def test_instances_share_numbers_until_one_overrides_the_start():
    body = [item("A"), item("B", list=2), item("C", list=2), item("D")]
    assert read(body, tables=lists(LEVELS, (0, 7, None))) == "1. A\n7. B\n8. C\n9. D\n"


def test_an_instance_may_override_a_level():
    tables = lists(LEVELS, (0, None, level("Art. \0", 1)))
    assert read([item("A"), item("B", list=2)], tables=tables) == "1. A\n- Art. II B\n"


def test_a_level_that_never_restarts():
    tables = lists([level("\0."), level("\x01)", flags=8)])
    assert read([item("A"), item("a", 1), item("B"), item("b", 1)], tables=tables) == "1. A\n   1) a\n2. B\n\n   2) b\n"


def test_a_heading_is_numbered_through_its_style_unless_it_says_otherwise():
    styles = [style("Heading 1", built_in=1, paragraph=sprm(sprms.LIST, 1))]
    body = [p("A", style=1), p("B", sprm(sprms.LIST, 0), style=1), p("C", style=1)]
    assert read(body, styles=styles, tables=lists(LEVELS)) == "# 1. A\n\n# B\n\n# 2. C\n"


def test_a_blank_bullet_makes_no_item():
    tables = lists([level("\uf0b7", 23), level("\uf020", 23)])
    assert read([item("A"), item("More", 1)], tables=tables) == "- A\n\nMore\n"


def test_a_deleted_item_takes_no_number():
    gone = item("")._replace(character=sprm(sprms.DELETED))
    assert read([item("A"), gone, item("B")], tables=lists(LEVELS)) == "1. A\n2. B\n"


def test_a_word_6_list_starts_again_after_a_paragraph():
    numbered = b"\0\0\x0d\x0a\x0c\x15" + struct.pack("<BBB7xH8x", 0, 0, 1, 1) + b"."
    body = [Run("A\r", b"", numbered), Run("B\r", b"", numbered), "Aside\r", Run("C\r", b"", numbered)]
    assert read(body, old=True) == "1. A\n2. B\n\nAside\n\n1. C\n"
