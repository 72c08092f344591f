import re

from hypothesis import given
from hypothesis import strategies as st

from unabridged.mcp import searching
from unabridged.mcp.excerpts import excerpt, word_counter


def table(*rows):
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


def test_cut_table_keeps_its_header_and_the_columns_that_are_asked_for():
    header = ["Name", *(f"Long measure {n}" for n in range(30)), "Churn", *(f"Long rate {n}" for n in range(30))]
    rows = [[name, *(f"{name[0]}{n:030}" for n in range(61))] for name in ("Acme", "Birch", "Cedar")]
    text = "Before.\n\n" + table(["Other"], ["1"]) + "\n\n" + table(header, *rows)
    _, top, gap, row = excerpt(text, word_counter("churn of Birch", text), 500, 10)
    cells = dict(zip(top.split(" | "), row.split(" | "), strict=True))
    assert (cells["Name"], cells["Churn"], gap) == ("Birch", f"B{30:030}", "> …")


def test_names_for_sql_are_whole_and_provisional_is_explained():
    columns = [f'"Average Price Paid Per Share ({n})"' for n in range(50)]
    passage = searching.Passage("a", "", "p1", "p1", ["a: p1"], "text", True, [['"t1" (3 rows)', *columns]])
    lines = searching.reply("price", "a", 1, [passage], [], "").splitlines()
    assert lines[3] == f'for `query`: "t1" (3 rows): {", ".join(columns[:10])}, …'
    assert lines[-1].startswith("provisional: ")


PIECES = st.sampled_from(["| a ", "|", "\n", "\n| --- |\n", "|  | A |\n", "ferry ", "x" * 400, "\n" * 90, "\u2028"])
TEXTS = st.lists(PIECES, max_size=30).map("".join)


@given(st.lists(st.tuples(st.lists(TEXTS, min_size=1, max_size=8), TEXTS), max_size=10), st.lists(TEXTS, max_size=8))
def test_any_hits_fit_the_bounds(hits, remarks):
    passages = [searching.Passage("a", "", "p1", "p1", head, text, True, [head] * 3) for head, text in hits]
    reply = searching.reply("ferries", "a" * 300, 99, passages, remarks, "c" * 200)
    assert len(reply) <= 8000
    assert len(reply.splitlines()) <= 200
    assert len(re.findall(r"(?m)^\d+\. ", reply)) == len(hits)
