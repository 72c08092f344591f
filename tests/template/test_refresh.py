import datetime
import json
import unicodedata

import pytest

from unabridged import template
from unabridged.cli import main
from unabridged.errors import UsageError

from builders import xlsx

REVENUE = "<p>Revenue was $4.2m.</p>"
TABLE = "<table><tr><th>Region</th><th>Sales</th></tr><tr><td>North</td><td>$1,200</td></tr></table>"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def page(body):
    return f"<!DOCTYPE html><html><body>{body}</body></html>".encode()


def ids(body):
    return [slot["id"] for slot in template.slots(page(body))]


def refreshed(folder, body, values):
    template.refresh(page(body), values, "new.html")
    return (folder / "new.html").read_text().partition("<body>")[2].partition("</body>")[0]


def stale(body, *values):
    given = {id: value for id, value in zip(ids(body), values, strict=False) if value is not None}
    return [(found.kind, found.message) for found in template.refresh(page(body), given).stale]


def from_sheet(folder, old, saved):
    body = f"<p>It was {old} then.</p>"
    (folder / "v.csv").write_text(f'Figures\n\nvalue;note;id\n"{saved}";;{ids(body)[0]}\n', encoding="utf-16")
    return refreshed(folder, body, "v.csv").removeprefix("<p>It was ").removesuffix(" then.</p>")


@pytest.mark.parametrize(
    ("value", "text"), [(4800000, "$4.8m"), ("4800000", "4800000"), ("a < b & c", "a &lt; b &amp; c")]
)
def test_a_number_takes_the_old_form_and_a_string_stays(folder, value, text):
    assert refreshed(folder, REVENUE, {ids(REVENUE)[0]: value}) == f"<p>Revenue was {text}.</p>"


@pytest.mark.parametrize(
    ("old", "saved", "text"),
    [
        ("12.5%", "12.50%", "12.5%"),
        ("1,234.50", "1234.5", "1,234.50"),
        ("30 June 2026", "30-Jun-26", "30 June 2026"),
        ("June 2026", "Jun-26", "June 2026"),
        ("2026-06-07", "6/7/2026", "2026-06-07"),
        ("1,234,567,890,123", "1.23457E+12", "1,234,567,890,123"),
        ("₹500", "?500", "₹500"),
        ("12.5%", "13.10%", "13.1%"),
        ("$4.2m", "4800000", "$4.8m"),
        ("$4.2m", "'4800000", "4800000"),
        ("$500", "€500", "&#8364;500"),
        ("30 June 2026", "9/30/2026", "30 September 2026"),
    ],
)
def test_a_spreadsheets_reformatting_is_undone(folder, old, saved, text):
    assert from_sheet(folder, old, saved) == text


def test_an_ambiguous_date_is_named(folder):
    with pytest.raises(UsageError, match="'9/10/2026' may be 2026-09-10 or 2026-10-09"):
        from_sheet(folder, "30 June 2026", "9/10/2026")


def test_a_separator_typed_in_a_value_is_refused(folder):
    (folder / "v.csv").write_text(f"id,label,value,anchor,shape\n{ids(REVENUE)[0]},R,4,800,p,currency\n")
    with pytest.raises(UsageError, match="row 2 has more fields"):
        refreshed(folder, REVENUE, "v.csv")


@pytest.mark.parametrize("name", ["v.csv", "v.json"])
def test_an_unfilled_list_changes_nothing(folder, name):
    (folder / "old.html").write_bytes(page(REVENUE + TABLE + "<p>Margin: -3%</p>"))
    main(["template", "slots", "--in", "old.html", "--out", name])
    command = ["template", "refresh", "--in", "old.html", "--values", name, "--out", "new.html"]
    assert (main(command), main([*command, "--strict"])) == (0, 1)
    assert (folder / "new.html").read_bytes() == (folder / "old.html").read_bytes()


def test_all_faults_are_told_at_once_and_nothing_is_written(folder):
    body = REVENUE + TABLE + "<p>We opened 12 stores, and closed 3 depots.</p>"
    revenue, cell, opened, closed = ids(body)
    (folder / "v.json").write_text(
        f'{{"{revenue}x": 1, "{revenue}": {{"date": "2026-09-30"}}, "{opened}": 1, "{opened}": 2, "{closed}": NaN,'
        f' "{cell}": 5, "table.region-sales": {{"rows": []}}}}'
    )
    with pytest.raises(UsageError) as refusal:
        refreshed(folder, body, "v.json")
    for part in (f"nearest is {revenue}.", "wrong shape", "given twice", "nan is no number", "conflicts with the rows"):
        assert part in str(refusal.value)
    assert not (folder / "new.html").exists()


def test_rows_from_a_workbook_take_their_columns_form(folder):
    data = xlsx.workbook({"Sales": xlsx.worksheet(xlsx.rows(["East", 2500], ["West", 31000], ["South", "#REF!"]))})
    (folder / "q.xlsx").write_bytes(data)
    rows = "<td>East</td><td>$2,500</td></tr><tr><td>West</td><td>$31,000</td>"
    new = refreshed(folder, TABLE, {"table.region-sales": {"workbook": "q.xlsx", "range": "Sales!A1:B2"}})
    assert new == TABLE.replace("<td>North</td><td>$1,200</td>", rows)
    with pytest.raises(UsageError, match=r"Sales!B3 of q\.xlsx holds the error #REF!"):
        refreshed(folder, TABLE, {"table.region-sales": {"workbook": "q.xlsx", "range": "Sales!A1:B4"}})


@pytest.mark.parametrize("name", ["../q.csv", "link.csv", "{folder}/q.csv"])
def test_no_path_leads_out_of_the_folder(folder, name):
    (folder / "in").mkdir()
    (folder / "q.csv").write_text("5\n")
    (folder / "in/link.csv").symlink_to(folder / "q.csv")
    pointer = {"workbook": name.format(folder=folder), "cell": "A1"}
    (folder / "in/v.json").write_text(json.dumps({ids(REVENUE)[0]: pointer}))
    with pytest.raises(UsageError, match="outside the values file's folder"):
        refreshed(folder, REVENUE, "in/v.json")


@pytest.mark.parametrize("out", ["old.html", "link.html", "v.json", "q.csv"])
def test_no_input_is_overwritten(folder, out):
    (folder / "old.html").write_bytes(page(REVENUE))
    (folder / "link.html").hardlink_to(folder / "old.html")
    (folder / "q.csv").write_text("5000000\n")
    (folder / "v.json").write_text(json.dumps({ids(REVENUE)[0]: {"workbook": "q.csv", "cell": "A1"}}))
    with pytest.raises(UsageError, match="never overwritten"):
        template.refresh("old.html", "v.json", out)


def test_one_value_serves_all_slots_of_a_bound_name(folder):
    body = '<p><b data-bind="end">30 June 2026</b> or <b data-bind="end">2026-06-30</b></p>'
    new = body.replace("June", "September").replace("-06-", "-09-")
    assert refreshed(folder, body, {"end": datetime.date(2026, 9, 30)}) == new


def test_an_old_value_is_found_in_another_spelling_but_not_inside_a_number():
    body = REVENUE + "<p>We have 12 stores.</p><p>That is $4,200,000 since 2012.</p>"
    found = [message for kind, message in stale(body, "$4.8m", 14) if kind == "old-value"]
    assert found == [f"'$4,200,000' still stands, and is the old value of {ids(body)[0]} ('$4.2m')"]


def test_a_new_value_that_equals_anothers_old_one_is_not_stale():
    assert stale("<p>This quarter: $4.2m</p><p>Last quarter: $3.9m</p>", "$4.8m", "$4.2m") == []


def test_a_bound_name_is_found_where_it_is_not_marked():
    body = '<p>For <b data-bind="client">Acme Ltd</b></p><p>We thank Acme Ltd.</p>'
    assert stale(body, "Apex") == [("old-value", "'Acme Ltd' still stands, and is the old value of client")]


@pytest.mark.parametrize(
    ("text", "values", "ending"),
    [
        ("Revenue rose to $4.2m.", ["$3.9m"], "a number that fell from $4.2m to $3.9m"),
        ("Revenue rose from $4.0m to $4.2m.", ["$4.9m", "$4.5m"], "a number that fell from $4.9m to $4.5m"),
        ("Revenue rose 5%.", ["3%"], "that is its size, so check that its direction is the same"),
        ("Revenue rose 5%.", ["-3%"], "no longer has the same sign"),
        ("Revenue rose 5% to $4.2m.", ["3%", "$4.3m"], ""),
        ("Revenue rose to $4.2m, while costs were $3.0m.", ["$4.3m", "$2.0m"], ""),
    ],
)
def test_direction_words(text, values, ending):
    found = stale(f"<p>{text}</p>", *values)
    assert [(kind, message.endswith(ending)) for kind, message in found] == [("direction", True)] * bool(ending)


def test_a_value_that_will_be_no_slot_is_named():
    assert [kind for kind, _ in stale(REVENUE, "unknown")] == ["lost-slot"]


def test_string_of_another_shape_has_no_direction():
    body = "<p>Revenue rose to $4.2m.</p>"
    assert [kind for kind, _ in stale(body, "R&D <5")] == ["lost-slot"]
    assert "direction" in [kind for kind, _ in stale(body, "about $3m")]


def test_ids_are_the_same_however_accents_are_stored():
    body = "<p>Le bénéfice était 12 €.</p>" + TABLE.replace("North", "Zürich")
    assert ids(unicodedata.normalize("NFD", body)) == ids(body) == ["le-bénéfice-était", "region-sales.zürich.sales"]


def test_data_bind_that_binds_nothing_is_noted(folder, capsys):
    body = "<div data-bind=all><p data-bind=a>4<p>b</div>\n<input data-bind=b><table data-bind=c><tr><td>5</table>"
    notes = template.refresh(page(body), {}).notes
    assert [note.partition(" binds nothing")[0] for note in notes] == [
        "line 1: data-bind='all' on <div>",
        "line 2: data-bind='b' on <input>",
    ]
    (folder / "old.html").write_bytes(page(body))
    assert main(["template", "slots", "--in", "old.html"]) == 0
    assert notes[1] in capsys.readouterr().err
