import struct

import pytest

from unabridged.parsers.doc import Structure, sprms

from builders.doc import BOLD, SPECIAL, Run, extract, p, r, read, sprm, sttb, style, xst

AUTHORS = {Structure.CHANGE_AUTHORS: sttb("Unknown", "Ann", "Bo")}
DELETED = sprm(sprms.DELETED) + sprm(sprms.DELETED_BY, 2)


@pytest.mark.parametrize("codec", ["utf-16-le", "cp1252"])
def test_pieces_of_either_width(codec):
    assert read("“Café” €5\rNext\r", codec=codec) == "“Café” €5\n\nNext\n"


def test_a_surrogate_pair_does_not_shift_the_formatting_after_it():
    assert read(["😀😀 a ", r("bold", BOLD), " word\r"]) == "😀😀 a **bold** word\n"


def test_a_fast_save_gives_the_live_text_with_the_formatting_of_its_pieces():
    changes = {1: 1 << 8 | 0x55 << 1, 3: sprm(sprms.ITALIC), 5: sprm(sprms.OUTLINE_LEVEL, 1)}
    body = ["One ", "two", " and ", "three", "\r", "Title\r"]
    assert read(body, changes=changes) == "One **two** and *three*\n\n## Title\n"


def test_breaks_and_hyphens():
    assert read("non\x1estop soft\x1fly\x0bnext\r") == "non-stop softly  \nnext\n"


def test_a_heading_is_known_by_its_number_in_any_language_and_is_inherited():
    styles = [style("Überschrift 2", built_in=2, run=BOLD), style("Mine", base=1), style("Titel", built_in=62)]
    body = [p("T", style=3), p("A", style=1), p("B", style=2), p("C", sprm(sprms.OUTLINE_LEVEL, 0))]
    assert read(body, styles=styles) == "# T\n\n## A\n\n## B\n\n# C\n"


def test_styles_that_are_based_on_each_other_still_resolve():
    assert read(p("A", style=1), styles=[style("X", base=2), style("Y", base=1, run=BOLD)]) == "**A**\n"


def test_a_toggle_turns_over_what_the_style_says():
    styles = [style("Loud", run=BOLD), style("Stress", run=sprm(sprms.ITALIC, 0x81), character=True)]
    body = ["a", r(" b ", sprm(sprms.BOLD, 0x81)), r("c", sprm(sprms.CHARACTER_STYLE, 2)), p("", style=1)]
    assert read(body, styles=styles) == "**a** b ***c***\n"


def test_quotations_and_code_are_joined():
    body = [p("a", style=1), p("b", style=1), p("x = 1", style=2), p("y = 2", style=2)]
    assert read(body, styles=[style("Quote"), style("Code")]) == "> a\n>\n> b\n\n```\nx = 1\ny = 2\n```\n"


def test_hidden_text():
    assert read(["Seen ", r("unseen", sprm(sprms.HIDDEN)), "\r"]) == "Seen [hidden: unseen]\n"


def test_symbols_and_symbol_fonts():
    tick = r("(", SPECIAL, sprm(sprms.SYMBOL, struct.pack("<HH", 2, 0xF0FC)))
    assert read([tick, r("ab", sprm(sprms.FONT, 1)), r("J", sprm(sprms.FONT, 2)), " ok\r"]) == "✓αβ☺ ok\n"


def test_tracked_changes_have_their_authors():
    body = ["Pay ", r("ten", DELETED), r("five", sprm(sprms.INSERTED), sprm(sprms.INSERTED_BY, 1)), "\r"]
    assert read(body, tables=AUTHORS) == "Pay five [change pending]\n"
    (block,) = extract(body, tables=AUTHORS).part("body").blocks()
    assert [(span.mark, span.value, span.author) for span in block.spans] == [
        ("deleted", "ten", "Bo"),
        ("inserted", "", "Ann"),
    ]


def test_a_deleted_mark_joins_two_paragraphs():
    assert read(["One ", r("\r", DELETED), "two\r"], tables=AUTHORS) == "One two [change pending]\n"


def test_a_drop_cap_joins_its_word():
    assert read([p("O", sprm(sprms.DROP_CAP, 0x19)), "nce\r"]) == "Once\n"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Page \x13 PAGE \x147\x15", "Page 7"),
        ('\x13 HYPERLINK "https://example.org/" \x14here\x15', "[here](https://example.org/)"),
        ('\x13 IF \x13 REF a \x14one\x15 = "one" "yes" \x14yes\x15', "yes"),
        ('Term\x13 XE "entry" \x15', "Term"),
        ("\x13 MACROBUTTON Go Click me\x15", "Click me"),
        ("A\x13 QUOTE one\rtwo\x14B\x15", "AB"),
        ("An \x13open field", "An open field"),
    ],
)
def test_a_field_shows_its_result_and_not_its_code(stored, shown):
    assert read(stored + "\r") == shown + "\n"


@pytest.mark.parametrize(("kind", "chosen", "shown"), [(1, 0, "☐"), (1, 25, "☒"), (2, 0, "Tea"), (2, 25, "Milk")])
def test_form_fields(kind, chosen, shown):
    form = struct.pack("<iH4x", -1, kind | chosen << 2) + xst("Name") + b"\0\0\x01\0" + bytes(20) + sttb("Tea", "Milk")
    data = struct.pack("<IH62x", 68 + len(form), 68) + form
    holder = r("\x01", SPECIAL, sprm(sprms.IS_DATA), sprm(sprms.LOCATION, 0))
    body = ["Pick \x13 " + ("FORMCHECKBOX" if kind == 1 else "FORMDROPDOWN"), holder, "\x15\r"]
    assert read(body, more={"Data": data}) == f"Pick {shown}\n"


def test_word_6_text_is_in_the_code_page_of_its_font_or_language():
    stored = "Привет".encode("cp1251").decode("latin-1")
    assert read([Run(stored, b"\x5d\x01\x00\x55\x01"), " café\r"], old=True) == "**Привет** café\n"
    assert read(stored + "\r", old=True, language=0x419) == "Привет\n"
