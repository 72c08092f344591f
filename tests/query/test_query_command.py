"""The command `query`, its three forms of output, and its use of the cache."""

import csv
import io
import json
import os
from pathlib import Path

import pytest

import unabridged
from unabridged.cli import main
from unabridged.document import cached, session

from builders import pdf, xlsx
from builders.package import zip_of

ROWS = [["Depot", "Pallets"], ["Quay", 9], ["Hill", -4], ["Total", 5]]


def book(**sheets):
    return xlsx.workbook({name: xlsx.worksheet(xlsx.rows(*rows)) for name, rows in sheets.items()})


@pytest.fixture
def run(tmp_path, capfd):
    def run(*arguments, data=None):
        (tmp_path / "file").write_bytes(data or book(Stock=ROWS))
        status = main(["query", str(tmp_path / "file"), *arguments])
        return status, *capfd.readouterr()

    return run


def test_markdown_has_the_rows_and_their_source(run):
    assert run("select 0.1 + 0.2 as n, 'a|b <i>' as t, null as z from Stock limit 1") == (
        0,
        '| n | t | z |\n|---|---|---|\n| 0.3 | a\\|b \\<i> | NULL |\n\n1 row.\nFrom "Stock" at Stock!A1:B4\n',
        "",
    )


@pytest.mark.parametrize("columns", ["i", "hex(zeroblob(9000))", ", ".join(["'<a>*b*<c>*d*<e>*f*<g>'"] * 500)])
def test_markdown_is_bounded_and_says_what_it_leaves_out(run, columns):
    sql = f"with recursive n(i) as (select 1 union all select i + 1 from n limit 900) select {columns} from n"
    _, out, _ = run(sql, "--max-chars", "1000")
    assert len(out) <= 1000
    assert "of 900 rows shown" in out


def test_without_sql_the_tables_are_listed(run):
    assert run()[1].splitlines()[2:] == [
        '- "Stock" at Stock!A1:B4 (3 rows, 1 of them totals)',
        "  \"Depot\" text ('Quay', 'Hill', 'Total'), \"Pallets\" integer (9, -4, 5)",
    ]
    (table,) = json.loads(run("--json")[1])["tables"]
    assert (table["name"], table["row_count"], table["columns"][1]["samples"]) == ("Stock", 3, [9, -4, 5])


def test_a_long_list_is_bounded_and_points_to_the_catalogue(run):
    _, out, _ = run("--max-chars", "4000", data=book(**{f"Depot {n}": ROWS for n in range(200)}))
    assert len(out) <= 4000
    assert "from _tables where" in out
    assert out.endswith(" more, which have fewer numbers.\n")


def test_json_has_typed_values(run):
    result = json.loads(run("select sum(Pallets) s from Stock", "--json")[1])
    assert (result["columns"], result["rows"], len(result["warnings"])) == (["s"], [[10]], 1)


def test_csv_holds_no_formula(run):
    sql = """select '=1+1' as "@a", -4 b, '-2+3' c, ' +x' d, 'x;=y' e, char(9) || 'z' f, '-1.5' g, 'a-b' h from Stock"""
    _, out, err = run(sql, "--csv", "--limit", "query_rows=1")
    assert list(csv.reader(io.StringIO(out))) == [
        ["'@a", *"bcdefgh"],
        ["'=1+1", "-4", "'-2+3", "' +x", "x;'=y", "'\tz", "-1.5", "a-b"],
    ]
    assert err.startswith("Cut: the query has more")


def test_what_was_not_read_is_named(run):
    data = zip_of({"stock.xlsx": book(Stock=ROWS), "broken.xlsx": book(Stock=ROWS)[:40]})
    for arguments in ([], ["select 1"]):
        assert "Not read, and so in no table: attached file at broken.xlsx" in run(*arguments, data=data)[1]


def test_bad_sql_is_refused_in_one_line(run):
    status, out, err = run("select Palets from Stock")
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_second_query_comes_from_the_cache_unless_that_is_damaged(monkeypatch):
    monkeypatch.setattr(cached, "SMALL_BYTES", 0)
    readings, open_contents = [], session.open_contents
    monkeypatch.setattr(session, "open_contents", lambda *given: readings.append(1) or open_contents(*given))
    data = book(Stock=ROWS)

    def answer(**options):
        with unabridged.open(data, **options) as document:
            return document.query("select sum(Pallets) from Stock").to_dict()

    first = answer()
    assert (answer(), len(readings)) == (first, 1)
    (entry,) = Path(os.environ["XDG_CACHE_HOME"], "unabridged").glob("*.tables")
    entry.write_bytes(entry.read_bytes().replace(b"Quay", b"Quax"))
    assert (answer(), answer(), len(readings)) == (first, first, 2)
    entry.unlink()
    assert (answer(password="unneeded"), entry.exists()) == (first, False)


def test_a_cached_table_is_not_given_to_a_copy_that_would_name_it_otherwise(monkeypatch):
    monkeypatch.setattr(cached, "SMALL_BYTES", 0)
    for name in ("north", "south"):
        with unabridged.open(b"Depot,Pallets\nQuay,9\nHill,4\n", name=f"{name}.csv") as document:
            assert document.query(f"select sum(Pallets) from {name}").rows == [(13,)]


def test_the_tables_of_a_pdf_are_the_same_from_the_blocks_that_a_search_kept(monkeypatch):
    monkeypatch.setattr(cached, "SMALL_BYTES", 0)
    cells = [
        (str(cell), 72 + 150 * x, 100 + 16 * y) for y, row in enumerate(ROWS) for x, cell in enumerate([*row, row[1]])
    ]
    data = pdf.pdf("".join(pdf.text(text, x=x, y=y) for text, x, y in cells))
    expected = unabridged.extract(data).query("select * from p1_t1")
    with unabridged.open(data) as document:
        document.find("Quay")
    monkeypatch.setattr(session.SessionPart, "bare_blocks", None)
    with unabridged.open(data) as document:
        assert document.query("select * from p1_t1") == expected
    assert expected.rows[0][:2] == ("Quay", 9)
