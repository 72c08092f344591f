"""A table's titles, units and whole header go with each of its chunks and windows."""

from types import SimpleNamespace

import pytest

import unabridged
from unabridged.cache import pack
from unabridged.chunks import chunks_of
from unabridged.coverage.ledger import Status
from unabridged.document import cached
from unabridged.model import Doubt, DoubtMark, Paragraph, PartKind, Role
from unabridged.render.view import View

from builders.model import FakePart, table, window_of

HEAD = "| Port | Tons |\n| --- | --- |\n"
ROWS = [[f"port{n}", f"{n}"] for n in range(12)]
HTML = "<tr><th>Port</th><th>Tons</th></tr>" + "".join(f"<tr><td>{a}</td><td>{b}</td></tr>" for a, b in ROWS)
PROSE = "Trade was brisk in all the ports of the north. " * 3


def texts(source, name="a.html", max_tokens=50):
    return [
        chunk.text for chunk in unabridged.extract(source.encode(), name=name).chunks(max_tokens, tokenizer=str.split)
    ]


def openings(found, row="| port"):
    """What stands before the first row, in each chunk that has one."""
    assert sum(row in text for text in found) > 1
    return {text.partition(row)[0] for text in found if row in text}


def texts_of_pages(*pages):
    parts = [FakePart(f"p{number}", blocks, PartKind.PAGE) for number, blocks in enumerate(pages, 1)]
    coverage = SimpleNamespace(status=Status.COMPLETE, empty=False)
    document = SimpleNamespace(
        name="a", kind="pdf", sha256="0", metadata={}, parts=parts, closing=list, finish=lambda: coverage
    )
    return [chunk.text for chunk in chunks_of(document, 50, str.split, View())]


@pytest.mark.parametrize(
    ("above", "repeated"),
    [
        ("<p>Cargo landed</p><p>(in thousands)</p><table>", "Cargo landed\n\n(in thousands)\n\n"),
        ("<table><caption>Table 2. Cargo.</caption>", "Table 2. Cargo.\n\n"),
        ("<p>Table 2. Cargo.</p><table>", "Table 2. Cargo.\n\n"),
        ("<p>They landed this (in tons):</p><table>", "They landed this (in tons):\n\n"),
    ],
)
def test_titles_start_every_chunk_of_their_table(above, repeated):
    found = texts(f"<p>{PROSE}</p>{above}{HTML}</table>")
    assert found[0] == PROSE.strip()
    assert openings(found) == {repeated + HEAD}


def test_only_the_last_sentence_of_a_long_introduction_is_repeated():
    introduction = "Cargo was as follows (in thousands):"
    found = texts_of_pages([Paragraph(PROSE + introduction), table(["Port", "Tons"], *ROWS)])
    assert found[0] == PROSE + introduction
    assert openings(found) == {f"{introduction}\n\n{HEAD}"}


def test_heading_in_the_path_is_not_repeated_and_prose_is_no_title():
    assert texts(f"<h2>Cargo</h2><p>(in thousands)</p><table>{HTML}</table>")[-1].startswith(
        f"(in thousands)\n\n{HEAD}"
    )
    assert texts(f"<p>Trade was brisk.</p><table>{HTML}</table>")[-1].startswith(HEAD)


def test_title_follows_its_table_over_pages():
    doubt = DoubtMark(Doubt("encoding", "guessed"))
    found = texts_of_pages(
        [Paragraph(PROSE), Paragraph("Cargo"), Paragraph("1", role=Role.BOILERPLATE)],
        [doubt, table(["Port", "Tons"], *ROWS[:6])],
        [table(["Port", "Tons"], *ROWS[6:])],
    )
    assert found[0] == PROSE.strip()
    assert all(text.startswith("Cargo\n\n") for text in found[1:])


def test_title_of_a_table_in_a_markdown_file():
    lines = "".join(f"| {a} | {b} |\n" for a, b in ROWS)
    assert openings(texts(f"{PROSE}\n\nCargo\n\nin tons\n\n{HEAD}{lines}", "a.md")) == {f"Cargo\n\nin tons\n\n{HEAD}"}


def test_label_that_spans_rows_is_repeated_over_them():
    rows = '<tr><td rowspan="30">North</td><td>first</td></tr>' + "<tr><td>next</td></tr>" * 29
    found = texts(f"<table><tr><th>Port</th><th>Tons</th></tr>{rows}</table>")
    assert openings(found[1:], "|  | next") == {f"{HEAD}| North |  |\n"}


@pytest.mark.parametrize("rows", [30, 1200])
def test_sheet_repeats_its_titles_and_all_its_header_rows(rows):
    sheet = "Cargo,,\nin tons,,\nPort,Landed,Landed\n,2024,2025\n" + "port,1,2\n" * rows
    head = "Cargo\n\nin tons\n\n|  | A | B | C |\n| --- | --- | --- | --- |\n"
    head += "| 3 | Port | Landed | Landed |\n| 4 |  | 2024 | 2025 |\n"
    assert texts(sheet, "a.csv", 120)[-1].startswith(head)
    document = unabridged.extract(sheet.encode(), name="a.csv")
    assert document.window(at=f"Sheet1!A{rows + 4}").content == f"{head}| {rows + 4} | port | 1 | 2 |\n"
    assert document.window(at=f"Sheet1!C{rows}:C{rows}").content.endswith(
        f"| 3 | Landed |\n| 4 | 2025 |\n| {rows} | 2 |\n"
    )
    assert document.find("port").matches[-1].header == "Port | Landed › 2024 | Landed › 2025"


def test_later_row_of_years_heads_the_rows_below_it():
    sheet = "Port,2023,2024\n" + "port,1,2\n" * 9 + ",2025,2024\n" + "quay,3,4\n" * 20
    assert unabridged.extract(sheet.encode(), name="a.csv").find("quay")[0].header == " | 2025 | 2024"
    assert texts(sheet, "a.csv", 80)[-1].startswith(
        "|  | A | B | C |\n| --- | --- | --- | --- |\n| 11 |  | 2025 | 2024 |\n"
    )


def test_window_takes_titles_along_and_repeats_them():
    parts = [FakePart("body", [*[Paragraph("Brisk.")] * 5, Paragraph("Cargo"), table(["Port", "Tons"], *ROWS)])]
    first = window_of(parts, max_lines=14)
    second = window_of(parts, cursor=first.next, max_lines=14)
    third = window_of(parts, cursor=second.next, max_lines=14)
    assert "Cargo" not in first.content
    assert openings([second.content, third.content]) == {f"Cargo\n\n{HEAD}"}


def test_cached_window_has_titles_from_an_earlier_batch(monkeypatch, tmp_path):
    monkeypatch.setattr(pack, "_BATCH_WEIGHT", 1)
    monkeypatch.setattr(cached, "SMALL_BYTES", 0)
    (path := tmp_path / "a.html").write_text(f"<p>{PROSE}</p><p>Cargo</p><p>(in tons)</p><table>{HTML}</table>")
    for _ in range(2):
        with unabridged.open(path, cache=True) as document:
            document.find("port")
            assert document.window(at="body+3:13").content == f"Cargo\n\n(in tons)\n\n{HEAD}| port11 | 11 |\n"
    assert document.session.is_cached


def test_label_of_a_period_is_repeated_over_its_rows():
    found = texts_of_pages([table(["Port", "Tons"], ["June 30, 2025", ""], *ROWS[:2], ["June 30, 2024", ""], *ROWS)])
    assert found[-1].startswith(f"{HEAD}| June 30, 2024 |  |\n| port")


def test_label_of_a_section_never_ends_a_chunk():
    rows = [row for port in ROWS for row in (["Northern ports:", ""], port)]
    assert not any(text.endswith("|  |") for text in texts_of_pages([table(["Port", "Tons"], *rows)]))


def test_units_are_repeated_where_their_sentence_is_too_long():
    sentence = f"The cargo of {'very ' * 30}many ports was as follows (in thousands):"
    found = texts_of_pages([Paragraph(sentence), table(["Port", "Tons"], *ROWS), table(["Quay", "Tons"], *ROWS)])
    assert found[0] == sentence
    assert all(text.startswith("(in thousands)\n\n| ") for text in found[1:])


def test_further_table_in_a_region_has_its_own_title():
    sheet = "Landed,\nPort,Tons\n" + "port,1\n" * 3 + "Shipped,\nPort,Tons\n" + "quay,2\n" * 30
    assert texts(sheet, "a.csv", 80)[-1].startswith(
        "Shipped\n\n|  | A | B |\n| --- | --- | --- |\n| 7 | Port | Tons |\n"
    )


def test_header_of_a_page_is_the_title_of_an_untitled_table_just_below():
    header = Paragraph("Cargo landed", role=Role.HEADER)
    assert openings(texts_of_pages([header, table(["Port", "Tons"], *ROWS)])) == {"Cargo landed\n\n" + HEAD}
    found = texts_of_pages([header, Paragraph(PROSE), table(["Port", "Tons"], *ROWS)])
    assert found[-1].startswith(HEAD)
