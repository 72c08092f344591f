import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unabridged
from unabridged.model import Grid
from unabridged.parsers import csv_dialect
from unabridged.readers import csv as reader


def read(text, name="a.csv"):
    return unabridged.extract(text.encode() if isinstance(text, str) else text, name=name)


def cells(document):
    return [cell for block in document.parts[0].blocks() if isinstance(block, Grid) for cell in block.cells()]


def rows(text, name="a.csv", notice=None):
    document = unabridged.extract(text.encode(), name=name, type="csv")
    coverage = document.coverage
    assert (coverage.status, coverage.estimate.cells) == ("complete", coverage.extracted.cells)
    assert [notice in found for found in coverage.notices] == ([True] if notice else [])
    found = {}
    for cell in cells(document):
        row = found.setdefault(cell.row, [])
        row += [""] * (cell.column - 1 - len(row)) + [cell.shown]
    return list(found.values())


def test_banner_stands_above_the_table_and_values_are_as_typed():
    assert read("Loads, week 12\n\nid;t;day\n007;1,50;1/2/24\n;2,0\n").markdown() == (
        "<!-- Sheet1 -->\n\n## Sheet1\n\n<!-- Sheet1!A1 -->\n\nLoads, week 12\n\n<!-- Sheet1!A3:C5 -->\n\n"
        "| id | t | day |\n| --- | --- | --- |\n| 007 | 1,50 | 1/2/24 |\n|  | 2,0 |  |\n"
    )


@pytest.mark.parametrize("separator", ",;\t|\x1f\x01")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_common_separators(separator, line_end):
    assert rows(f'a{separator}b{line_end}1{separator}"x{separator}""y"""') == [["a", "b"], ["1", f'x{separator}"y"']]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sep=:\na:b,c\n", [["a", "b,c"]]),
        ('"sep=;"\r\na;b\r\n', [["a", "b"]]),
        ('sep= \na "b c"\n', [["a", "b c"]]),
        ("1,5;2,5\n3,5;4,5\n", [["1,5", "2,5"], ["3,5", "4,5"]]),
        (
            "x, y\nz, w\na;b\n1,5;2\n2,5;3\n3,5;4\n",
            [["x, y"], ["z, w"], ["a", "b"], ["1,5", "2"], ["2,5", "3"], ["3,5", "4"]],
        ),
        ("id,tags\n1,2;3\n2,4;5\n", [["id", "tags"], ["1", "2;3"], ["2", "4;5"]]),
        ('c,"a;b"\nd,"e;f"\n', [["c", "a;b"], ["d", "e;f"]]),
        ("a,b\n1\n1,2,3\n,,\n , \n,4\n", [["a", "b"], ["1"], ["1", "2", "3"], ["", "4"]]),
        ('a, "b, c" ,d\n', [["a", "b, c", "d"]]),
        ('a,b\n"1\r\n2",3\n', [["a", "b"], ["1\n2", "3"]]),
        ('a,b\n5" nail,"say \\"hi\\", ok"\n', [["a", "b"], ['5" nail', 'say "hi", ok']]),
        ('a,b\n"the "big" one, too",2\n', [["a", "b"], ['"the "big" one, too"', "2"]]),
        ('a,b,c\n="007","=""08""",=1+2\n="1,5",="",x\n', [["a", "b", "c"], ["007", "08", "=1+2"], ["1,5", "", "x"]]),
        ("a,b\n1\0,\0\n\0\0\0\x1a", [["a", "b"], ["1"]]),
        ('name\n"Lee, A"\nBo\n', [["name"], ["Lee, A"], ["Bo"]]),
    ],
)
def test_ways_of_saving(text, expected):
    assert rows(text) == expected


@pytest.mark.parametrize(
    ("text", "words", "values"),
    [
        ("a,b;c\nd,e;f\n", "put the line sep=, first", ["a,b", "c", "d,e", "f"]),
        ("price\n1,5\n2,25\n", "read as one column", ["price", "1,5", "2,25"]),
        ("sum\n1,234\n12,345,678\n500\n", "read as one column", ["sum", "1,234", "12,345,678", "500"]),
        ("a b\n1,5 2\n4,5 6\n", "if they should be one column", ["a b", "1", "5 2", "4", "5 6"]),
        ("note\nyes\nwell, no\nno\n", "read as one column", ["note", "yes", "well, no", "no"]),
    ],
)
def test_ambiguous_separator_is_a_doubt(text, words, values):
    document = read(text)
    assert [cell.shown for cell in cells(document)] == values
    assert [(doubt.code, doubt.whole_part) for doubt in document.coverage.doubts] == [("separator", True)]
    assert words in document.markdown().partition("|")[0]
    assert document.coverage.status == "provisional"


def test_suffix_settles_a_tie():
    assert rows("a;b|c\nd;e|f\n", "a.psv") == [["a;b", "c"], ["d;e", "f"]]


def test_unclosed_quote_costs_no_later_row():
    assert rows('a,b\n1,"x\n2,y\n3,"z"\n', notice="Sheet1!B2") == [["a", "b"], ["1", '"x'], ["2", "y"], ["3", "z"]]


def test_quote_that_stays_open_is_given_up(monkeypatch):
    monkeypatch.setattr(csv_dialect, "_LONGEST_FIELD", 1000)
    assert len(rows('a,b\n1,"x\n' + "2,y\n" * 40_000, notice="Sheet1!B2")) == 40_002


def test_rows_between_two_stray_quotes_are_told():
    assert rows('a,b\n1,"x\n2,y\n3,5"\n4,z\n', notice="look like rows")[1] == ["1", "x\n2,y\n3,5"]


def test_huge_field():
    field = "word\n" * 100_000 + "end"
    assert rows(f'a,b\n1,"{field}"\n2,c\n') == [["a", "b"], ["1", field], ["2", "c"]]


def test_utf16_named_as_a_workbook():
    assert read("é\tb\n1\t2\n".encode("utf-16"), "a.xls").markdown().endswith("| é | b |\n| --- | --- |\n| 1 | 2 |\n")


def test_undecodable_bytes_are_counted_at_their_row():
    [lost] = unabridged.extract(b"a,b\n1,2\n3,\xff\n", name="a.csv", encoding="utf-8").coverage.omissions
    assert (lost.address, lost.count, lost.offset) == ("Sheet1!A3", 1, 10)


def test_window_starts_at_a_row_under_the_header():
    data = "id,note\n" + "".join(f'{n},"a\nb"\n' for n in range(2, 30_000))
    with unabridged.open(data.encode(), name="a.csv") as document:
        assert "| 1 | id | note |\n| 25000 | 25000 | a<br>b |\n" in str(document.window(at="Sheet1!A25000"))


def test_census_sees_dropped_rows(monkeypatch):
    grids = reader.grids
    monkeypatch.setattr(reader, "grids", lambda name, found, _: grids(name, (r for r in found if r.number % 20), {}))
    assert read("a,b\n" * 100).coverage.status == "shallow"


@given(st.lists(st.lists(st.text('a1,;"\n\\ ', max_size=6), min_size=1, max_size=4), min_size=1, max_size=5))
def test_valid_file_gives_its_values(table):
    written = io.StringIO()
    csv.writer(written).writerows(table)
    assert [cell.shown for cell in cells(read("sep=,\n" + written.getvalue()))] == [
        field.strip() for row in table for field in row if field.strip()
    ]


@given(st.text('a1,;\t"=\n\\ \0', min_size=1, max_size=40))
def test_any_text_keeps_its_letters_and_agrees_with_the_census(text):
    document = unabridged.extract(text.encode(), type="csv", encoding="utf-8")
    assert document.coverage.estimate.cells == document.coverage.extracted.cells
    assert "".join(cell.shown for cell in cells(document)).count("a") == text.count("a")
