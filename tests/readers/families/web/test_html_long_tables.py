import pytest

import unabridged
from unabridged.readers.families.web.long_tables import without_batches

COUNT = 2100
NOTE = "word " * 100
ROWS = "".join(
    f'<tr><td class="n">Berth {n}</td><td title="{NOTE}"><b>{n}</b> &amp; up</td></tr>\n' for n in range(COUNT)
)
TABLE = f"<table><tr><th>Place</th><th>Fee</th></tr>{ROWS}</table>"
LINES = ["| Place | Fee |", "| --- | --- |", *(f"| Berth {n} | **{n}** & up |" for n in range(COUNT))]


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


@pytest.mark.parametrize("selector", [".n", "td:first-child", "[class=n]"])
def test_style_rules_reach_every_row(selector):
    struck = [f"| ~~Berth {n}~~ | **{n}** & up |" for n in range(COUNT)]
    assert lines(f"<style>{selector} {{ text-decoration: line-through }}</style>{TABLE}")[2:] == struck


def test_census_counts_a_page_of_very_many_tags_whole():
    words = "".join(f"<i>w{n}</i> " for n in range(12_000))
    document = unabridged.extract(f"<!DOCTYPE html><p>{words}<template>{words}</template>end".encode())
    assert document.coverage.status == "complete"
    assert document.markdown().replace("*", "").split() == [*(f"w{n}" for n in range(12_000)), "end"]
