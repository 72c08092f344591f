import csv
import io
import json

import pytest

from unabridged import template
from unabridged.cli import main
from unabridged.template.inventory import Inventory, records
from unabridged.template.opening import open_report


def page(body):
    return f"<!DOCTYPE html><html><body>{body}</body></html>".encode()


def table(*rows):
    return "<table>" + "".join("<tr><td>" + row.replace("|", "</td><td>") + "</td></tr>" for row in rows) + "</table>"


def values(body, **options):
    return {slot["id"]: slot["value"] for slot in template.slots(page(body), **options)}


def test_a_value_in_prose_is_named_by_the_words_nearby():
    slots = template.slots(page("<p>Revenue rose 12.5% to $4.2m. We opened 12 stores.</p><p>Margin: 31%</p>"))
    assert [(s["id"], s["label"], s["value"], s["shape"]) for s in slots] == [
        ("revenue", "Revenue rose ___ to $4.2m", "12.5%", "percent"),
        ("revenue-to", "Revenue rose 12.5% to ___", "$4.2m", "currency"),
        ("opened-stores", "We opened ___ stores", "12", "number"),
        ("margin", "Margin", "31%", "percent"),
    ]
    assert list(slots[0]) == ["id", "label", "value", "anchor", "shape"]


def test_ids_outlast_new_values_names_and_directions():
    names = ["Acme", "Globex Trading"]
    old = values("<p>By 30 June 2026 sales to Acme rose 4% to $950.</p>", names=names)
    new = values("<p>By 1 October 2027 sales to Globex Trading fell 12.5% to $1.2m.</p>", names=names)
    assert len(old) == 4
    assert list(old) == list(new)


def test_a_like_paragraph_added_above_takes_no_figures_id():
    kept = "<p>Revenue was $4.2m, as planned.</p>"
    before, after = values(kept), values("<p>Revenue was $9m, says the draft.</p>" + kept)
    assert before == {"revenue": "$4.2m"}
    assert len(after) == 2
    assert "revenue" not in after


def test_a_bound_name_is_its_own_id_whatever_it_holds():
    body = '<p>Owner 42 units</p><p>By <b data-bind="owner">the board</b> and <i data-bind="owner">the board</i></p>'
    bound = [(s["id"], s["label"], s["shape"]) for s in template.slots(page(body)) if s["value"] == "the board"]
    assert bound == [("owner", "owner", "name"), ("owner-2", "owner", "name")]


def test_cells_keep_their_ids_as_rows_come_and_go():
    old = values(table("No.|Region|Sales", "1|North|$4m", "2|South|$5m", "|Total|$9m"))
    new = values(table("No.|Region|Sales", "1|South|$6m", "|Total|$6m"))
    assert list(old) == [f"no-region-sales.{row}.sales" for row in ("north", "south", "total")]
    assert list(new) == list(old)[1:]


def test_a_cell_is_labelled_by_its_row_and_column():
    slots = template.slots(page(table("Region|Q1 2026|Q2 2026", "North|$4m|$5m")))
    assert [(s["id"], s["label"]) for s in slots[2:]] == [
        ("region.north.col2", "North, Q1 2026"),
        ("region.north.col3", "North, Q2 2026"),
    ]


@pytest.mark.parametrize(
    ("rows", "body"),
    [
        (("Region|2025|2026", "North|4|5", "Total|4|5"), (1, 2)),
        (("Revenue|$4m", "Costs|$3m"), (0, 2)),
        (("Client:|Acme", "Date:|30 June 2026"), (0, 2)),
        (("Item|Price", "Tea|$4", "Subtotal|$4", "Tax|$1", "Total|$5"), (1, 2)),
        (("Item|Price", "Summer hats|$4"), (1, 2)),
        (("Item|Price",), (1, 1)),
    ],
)
def test_the_body_lies_between_header_and_totals(rows, body):
    assert list(Inventory(open_report(page(table(*rows)))).layouts.values()) == [body]


def test_the_sheet_holds_no_formula(tmp_path, capsysbinary):
    (tmp_path / "r.html").write_bytes(page('<meta charset="utf-8"><p data-bind="note">=SUM(A1), "é"</p>'))
    assert main(["template", "slots", "--in", str(tmp_path / "r.html")]) == 0
    written = capsysbinary.readouterr().out
    assert written.startswith(b"\xef\xbb\xbfid,label,value,anchor,shape\r\n")
    assert [row["value"] for row in csv.DictReader(io.StringIO(written.decode("utf-8-sig")))] == ['\'=SUM(A1), "é"']


@pytest.mark.parametrize(
    ("text", "field"),
    [("-4.2%", "'-4.2%"), ("+1", "'+1"), ("@home", "'@home"), ("'26", "''26"), ("'=1", "''=1"), ("4", "4"), ("", "")],
)
def test_a_field_that_could_be_a_formula_takes_an_apostrophe(text, field):
    assert records.escaped(text) == field


def test_objects_are_listed_with_their_data(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.html").write_bytes(page(table("Region|Sales", "North|$4m") + '<img src="a.png" alt="Map, Q2 2026">'))
    assert main(["template", "slots", "--in", "r.html", "--objects", "--out", "o.json"]) == 0
    assert [(o["id"], o["kind"], o["value"]) for o in json.loads((tmp_path / "o.json").read_text())] == [
        ("table.region-sales", "table", {"rows": [["North", "$4m"]]}),
        ("picture.map", "picture", None),
    ]
    assert main(["template", "slots", "--in", "r.html"]) == 0
    assert capsys.readouterr().err == "1 value; --objects lists 1 table, 1 picture\n"


def test_lines_stacked_in_one_row_go_by_the_line_beside_them():
    slots = template.slots(page(table("Item|Sum", "<p>Pay</p><p>Tax</p>|<p>$4</p><p>$1</p>")))
    assert [(s["id"], s["label"]) for s in slots] == [
        ("item-sum.pay.sum", "Pay, Sum"),
        ("item-sum.tax.sum", "Tax, Sum"),
    ]


def test_a_card_is_named_by_its_own_caption_above_or_below():
    cards = "<h1>Results</h1><div><p>$4m</p><p>Revenue</p></div><div><p>Margin</p><p>12%</p></div>"
    assert values(cards) == {"revenue": "$4m", "margin": "12%"}
