import pytest
from hypothesis import given
from hypothesis import strategies as st

from unabridged import UsageError
from unabridged.find import Index
from unabridged.model import (
    Figure,
    Formula,
    Gap,
    Grid,
    Heading,
    Label,
    Lines,
    Mark,
    Note,
    Omission,
    Paragraph,
    PartKind,
    Reason,
    Role,
    Span,
)
from unabridged.render.view import View

from builders.model import FakePart, grid, table, window_of


def find(query, *blocks, parts=None, **options):
    index = Index.of(parts or [FakePart("body", blocks)], list)
    return Index.from_bytes(index.to_bytes()).find(query, **options)


def found(matches):
    return [(match.address, match.snippet[match.start : match.end]) for match in matches]


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("cafe creme", "CAFÉ Cre\u0300me"),
        ("Café", "cafe\u0301"),
        ("office", "oﬃce"),
        ("strasse", "Straße"),
        ("lodz", "Łódź"),
        ('"it\'s" 1-2', "“it’s” 1–2"),
        ("payment", "pay\xadment"),
        ("well-known", "well‑known"),
        ("οδος", "ΟΔΌΣ"),
        ("a*b_[c]", "a*b_[c]"),
    ],
)
def test_a_match_is_shown_as_written(query, written):
    assert found(find(query, Paragraph(f"Ærø  ﬁ {written} end"))) == [("body", written)]


@pytest.mark.parametrize(
    ("query", "written"),
    [("a b c", "a\xa0\tb \n c"), ("payment", "pay\xad\nment"), ("well-known", "well-\nknown"), ("東京都", "東京\n都")],
)
def test_spaces_and_line_breaks_do_not_matter(query, written):
    assert found(find(query, Paragraph(written))) == [("body", " ".join(written.split()))]


@pytest.mark.parametrize(("query", "written"), [("하", "한"), ("か", "が")])
def test_a_syllable_is_not_its_first_half(query, written):
    assert not find(query, Paragraph(written))


@given(st.text(), st.text())
def test_any_text_may_stand_around_a_match(before, after):
    text = f"{before} Needle {after}"
    assert "Needle" in [shown for _, shown in found(find("needle", Paragraph(text)))]
    parts = [FakePart("S", [grid([[before, "\n"], [after, text]], sheet="S")], PartKind.SHEET)]
    assert ("S!B2", "Needle") in found(find("needle", parts=parts))


def test_a_phrase_runs_over_lines_and_their_batches():
    blocks = Lines("filler\n\n" * 600 + "pay within\n", 1), Lines("\n   thirty days\nlast\n", 1202)
    assert [(m.address, m.snippet) for m in find("within thirty", *blocks)] == [("L1201", "pay within thirty days")]
    assert found(find("^last$", *blocks, regex=True)) == [("L1204", "last")]


def test_a_phrase_runs_over_a_page_and_its_footer():
    first = [Heading("Terms", label="4"), Paragraph("pay within"), Paragraph("Acme", role=Role.BOILERPLATE)]
    parts = [FakePart("p1", first, PartKind.PAGE), FakePart("p2", [Paragraph("thirty days")], PartKind.PAGE)]
    parts[1].label = "ii"
    assert found(find("within thirty", parts=parts)) == [("p1+1", "within thirty")]
    assert str(find("days", parts=parts)) == "1 match\np2: [printed ii] thirty days (4 Terms)\n"


def test_a_wide_row_shows_its_labels_the_neighbours_and_its_end_each_with_its_header():
    header = ["", "Id", *(f"Q{n}" for n in range(30)), "Depot", *(f"M{n}" for n in range(30)), "Total"]
    row = ["", "17", *[""] * 30, "Quay", *(f"{n:020}" for n in range(30)), "999"]
    (match,) = find(f"{15:020}", table(header, row))
    cells = " | ".join(f"M{n}: {n:020}" for n in range(10, 20))
    assert match.cells == {"row": f"… | Id: 17 | … | Depot: Quay | … | {cells} | … | M29: {29:020} | Total: 999"}


def test_a_row_comes_with_its_header_and_a_phrase_stays_in_its_cell():
    blocks = Heading("A"), Heading("B", level=2), table(["Depot", "Load"], *[["Hill", "1"]] * 99, ["Quay", "9"])
    assert str(find("quay", *blocks)[0]) == "#b+1:101: Quay (A > B)\n  header: Depot | Load\n  row: Quay | 9"
    assert not find("quay 9", *blocks)


def test_a_far_cell_of_a_wide_row_is_bounded_and_can_be_read():
    rows = [[f"h{n}" for n in range(16_000)], [f"v{n}." for n in range(16_000)]]
    parts = [FakePart("Orders", [grid(rows)], PartKind.SHEET)]
    (match,) = find("v15000.", parts=parts)
    assert match.address == "Orders!VDY2:VDY2"
    assert match.header == "h0 | … | " + " | ".join(rows[0][14_992:15_009]) + " | … | h15998 | h15999"
    assert "v15000." in window_of(parts, match.address).content


def test_a_cell_beside_an_earlier_region_can_be_read():
    right = Grid(sheet="Orders", numbers=range(1, 400), columns=[5], rows=[["x"]] * 399, cells=list)
    parts = [FakePart("Orders", [right, grid([["a"], ["needle"]], first=2)], PartKind.SHEET)]
    assert "needle" in window_of(parts, find("needle", parts=parts)[0].address).content


def test_roles_are_named():
    matches = find(
        "key",
        Paragraph("key, key", [Span(5, 8, Mark.HIDDEN)]),
        Note([Paragraph("key")], role=Role.COMMENT),
        Figure("a key"),
        Formula("k", latex=r"\key"),
        Formula("key", latex="key"),
        Paragraph("site", [Span(0, 4, Mark.LINK, "https://example.org/key")]),
        Paragraph("key", ocr=0.9),
        grid([["a"], ["key"]], hidden_rows=frozenset({2})),
    )
    tags = ["", "[hidden]", "[comment]", "[alt text]", "[equation]", "", "[link target]", "[OCR]", "[hidden]"]
    assert [match.tags for match in matches] == tags


def test_of_a_remark_only_what_it_quotes_is_searched():
    matches = find("slide", Label("hidden slide"), Label("description: A slide rule"))
    assert str(matches) == "1 match\nbody+1: [description] A slide rule\n"


def test_matches_in_what_is_set_aside_are_counted_with_their_flag():
    changed = Paragraph("in thirty days", [Span(3, 3, Mark.DELETED, "sixty"), Span(3, 9, Mark.INSERTED)])
    blocks = changed, table(["a", [Paragraph("sixty days", role=Role.BOILERPLATE)]])
    matches = find("sixty days", *blocks)
    assert (matches.total, matches.set_aside) == (0, {"--changes": 1, "--all": 1})
    assert [m.role for m in find("sixty days", *blocks, view=View(True, True))] == ["deleted", "boilerplate"]
    assert find("days", changed, view=View(changes=True)).total == 1
    assert find("thirty", changed)[0].role == "inserted"
    assert find("days", changed)[0].role == "change pending"


def test_what_could_not_be_searched_is_named():
    scan = Omission("scanned page", Reason.UNSUPPORTED, cause="OCR is off")
    parts = [FakePart(name, [Gap(scan)], PartKind.PAGE) for name in ("p5", "p7")] + [FakePart("p8", [Figure()])]
    assert find("x", parts=parts).unsearched == (
        "p5, p7: scanned page ×2: OCR is off",
        "p8: what pictures show, beyond their alt text",
    )


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("cafe", {"whole_words": True}, ["Café"]),
        ("cafe", {"case_sensitive": True}, ["cafe"]),
        (r"CAF[é]\S* \d+", {"regex": True}, ["cafes 12"]),
        ("(?i)CAFÉ|x*", {"regex": True, "whole_words": True, "case_sensitive": True}, ["Café"]),
    ],
)
def test_options(query, options, expected):
    assert [shown for _, shown in found(find(query, Paragraph("Café cafes\n12"), **options))] == expected


def test_the_total_counts_past_the_limit():
    matches = find("a", Paragraph("a " * 5000), limit=2)
    assert (len(matches), matches.total, matches[0].snippet) == (2, 5000, "a" + " a" * 34 + "…")


@pytest.mark.parametrize(("query", "options"), [("(", {"regex": True}), (" \xad", {}), ("a", {"limit": -1})])
def test_a_senseless_search_is_refused(query, options):
    with pytest.raises(UsageError):
        find(query, Paragraph("a"), **options)


def test_other_bytes_are_no_index():
    with pytest.raises(ValueError, match="no search index"):
        Index.from_bytes(b"\x93abc")


@pytest.mark.parametrize(
    ("query", "text", "options", "written"),
    [
        ("muller", r'{"a": "M\u00fcller", "b": "Müller"}', {}, [r"M\u00fcller", "Müller"]),
        ("Müller", r"a=Mu\u0308ller, m\u00FCller", {"case_sensitive": True}, [r"Mu\u0308ller"]),
        ("東", r"\u6771\u6771\u4eac", {}, [r"\u6771", r"\u6771"]),
        ("😀", r"\ud83d \ud83d\ude00", {}, [r"\ud83d\ude00"]),
        ("strasse", r"Stra\u00dfe", {"whole_words": True}, [r"Stra\u00dfe"]),
        ("m.ller", r"M\u00fcller", {"regex": True}, [r"M\u00fcller"]),
        ("in thirty", r'{"a": "in\r\n thirty"}', {}, [r"in\r\n thirty"]),
        ('a/b "c"', r'{"a": "a\/b \"c\""}', {}, [r"a\/b \"c\""]),
        (r"\u00fc", r"M\u00fcller, you", {}, [r"\u00fc"]),
        ("ller", r"M\u00fcller", {}, ["ller"]),
        ("muller", r"M\\u00fcller", {}, []),
        ("able", r"\table", {"whole_words": True}, []),
    ],
)
def test_text_matches_as_written_and_as_its_escapes_decode(query, text, options, written):
    matches = find(query, Paragraph(text), **options)
    assert ([text for _, text in found(matches)], matches.total) == (written, len(written))
