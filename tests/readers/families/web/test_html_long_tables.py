import pytest

import unabridged
from unabridged.readers.families.web import long_tables
from unabridged.readers.families.web.long_tables import without_batches

COUNT = 2100
NOTE = "word"
ROWS = "".join(
    f'<tr><td class="n">Berth {n}</td><td title="{NOTE}"><b>{n}</b> &amp; up</td></tr>\n' for n in range(COUNT)
)
TABLE = f"<table><tr><th>Place</th><th>Fee</th></tr>{ROWS}</table>"
LINES = ["| Place | Fee |", "| --- | --- |", *(f"| Berth {n} | **{n}** & up |" for n in range(COUNT))]


@pytest.fixture(autouse=True)
def _small_pages_are_batched(monkeypatch):
    monkeypatch.setattr(long_tables, "SMALLEST_PAGE", 0)


def lines(page):
    document = unabridged.extract(f"<!DOCTYPE html><html>{page}".encode())
    assert document.coverage.status == "complete"
    return document.markdown().splitlines()


def test_rows_parsed_in_batches_keep_their_order_and_markup():
    assert len(without_batches(TABLE)[1]) == 10
    assert lines(f"{TABLE}<p>End") == [*LINES, "", "End"]


@pytest.mark.parametrize("around", ["<!-- {} -->", "<script>'{}'</script>", "<template>{}</template>"])
def test_rows_that_are_no_content_stay_out(around):
    assert lines(around.format(TABLE) + TABLE) == LINES


def test_rows_without_a_table_give_their_text():
    assert f"Berth {COUNT // 2}" in lines(f"<body>{ROWS}")[0]


@pytest.mark.parametrize(
    "selector", [".n", "td:first-child", "[class=n]", "td:nth-child(odd)", ":root tr > :nth-child(1)"]
)
def test_style_rules_reach_every_row(selector):
    struck = [f"| ~~Berth {n}~~ | **{n}** & up |" for n in range(COUNT)]
    assert lines(f"<style>{selector} {{ text-decoration: line-through }}</style>{TABLE}")[2:] == struck


def test_rows_need_not_be_closed_to_be_batched():
    table = TABLE.replace("</td>", "").replace("</tr>", "")
    assert len(without_batches(table)[1]) == 10
    assert lines(table) == LINES


def test_any_rule_reaches_what_lies_around_batched_rows():
    sheet = "<style>p:not(.new) { text-decoration: line-through } a:hover, [hidden] { display: none }</style>"
    assert lines(f"{sheet}<p>Old</p>{TABLE}<p>Gone") == ["~~Old~~", "", *LINES, "", "~~Gone~~"]


def test_rule_that_cannot_be_matched_in_batches_is_a_doubt():
    document = unabridged.extract(f"<!DOCTYPE html><style>td:not(.n) {{ display: none }}</style>{TABLE}".encode())
    assert "too costly to apply" in str(document.coverage.doubts)


def test_census_counts_a_page_of_very_many_tags_whole():
    words = "".join(f"<i>w{n}</i> " for n in range(12_000))
    document = unabridged.extract(f"<!DOCTYPE html><p>{words}<template>{words}</template>end".encode())
    assert document.coverage.status == "complete"
    assert document.markdown().replace("*", "").split() == [*(f"w{n}" for n in range(12_000)), "end"]
