import json

import pytest

from unabridged import template
from unabridged.cli import main
from unabridged.errors import UsageError

from builders import xlsx


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def page(body):
    return f"<!DOCTYPE html><html><body>{body}</body></html>".encode()


def table(*rows):
    return "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows) + "</table>"


def book(name="book.xlsx", styles=None, **sheets):
    made = {
        title: xlsx.worksheet(rows if isinstance(rows, str) else xlsx.rows(*rows)) for title, rows in sheets.items()
    }
    with open(name, "wb") as file:
        file.write(xlsx.workbook(made, style_sheet=styles))
    return name


def cells(body, **sheets):
    """For each value in order: its cell with any scale and sign, "?" if it is listed, or None."""
    report = page(body)
    entries = template.link(report, book(**sheets), "links.json", force=True).entries
    assert not template.refresh(report, "links.json").changes
    found = [entries.get(slot["id"]) for slot in template.slots(report)]
    return [
        (one and " ".join(str(one[key]) for key in ("cell", "scale", "sign") if key in one)) or (one and "?")
        for one in found
    ]


@pytest.mark.parametrize(
    ("text", "stored", "expected"),
    [
        ("$4.2m", 4_213_577, "S!B1"),
        ("$4.2m", 4150, "S!B1 1000"),
        ("$4.2m", 4.2499, "S!B1 1000000"),
        ("$4.2m", 4250, "?"),
        ("$4.2m", -0.0042, "S!B1 1000000000 -1"),
        ("12.5%", 0.1248, "S!B1"),
        ("12.5%", 12.45, "S!B1 0.01"),
        ("1.25%", 125, "S!B1 0.0001"),
        ("25 bps", 0.0025, "S!B1"),
        ("($1,200)", -1200.2, "S!B1"),
        ("($1,200)", 1200.2, "S!B1 -1"),
        ("88,523", 88_523_104_000, "S!B1 1e-06"),
        ("1.234,50 €", 1234.5, "S!B1"),
        ("1m 19s", 79.3, "S!B1"),
        ("2h 30m", 2.504, "S!B1 3600"),
        ("$4.2m", "$4.2m", "S!B1"),
        ("$4.2m", "#N/A", "?"),
    ],
)
def test_a_value_is_found_as_rounded_at_any_scale_and_sign(text, stored, expected):
    assert cells(f"<p>The result was {text}.</p>", S=[["Result", stored]]) == [expected]


@pytest.mark.parametrize(("text", "stored"), [("$4.2m", 4_280_000), ("about 240,000", 240_200)])
def test_a_number_that_was_cut_off_or_rounded_further_is_only_a_candidate(text, stored):
    (unlinked,) = template.link(page(f"<p>The result was {text}.</p>"), book(S=[["Result", stored]])).unlinked
    assert [one["cell"] for one in unlinked.candidates] == ["S!B1"]


def test_labels_tell_equal_values_apart():
    rows = [["Berths", 120], ["Headcount", 120], ["Fuel costs", 4200], ["Turnover", 4200]]
    body = "<p>Revenue was $4.2m, and fuel cost $4.2m. We employ 120 people and have 120 berths.</p>"
    assert cells(body, S=rows) == ["S!B4 1000", "S!B3 1000", "S!B2", "S!B1"]


def test_the_period_of_a_clause_picks_the_column():
    rows = [["", "Q2 2025", "Q1 2026", "Q2 2026"], ["Margin", 0.125, 0.125, 0.125]]
    body = "<h1>Q2 2026</h1><p>The margin was 12.5%, against 12.5% a year earlier and 12.5% in Q1 2026.</p>"
    assert cells(body, S=rows) == [None, "S!D2", "S!B2", "S!C2", None]


def test_a_sentence_that_names_no_part_takes_the_total():
    rows = [["Route", "On time"], ["North Quay", 0.948], ["Total", 0.9481]]
    assert cells("<p>In all, 94.8% of sailings left on time.</p>", S=rows) == ["S!B3"]


def test_a_unit_note_settles_the_scale():
    sheets = {"A": [["$000"], ["Revenue", 4.2]], "B": [["$000"], ["Revenue", 4200]]}
    assert cells("<p>Revenue was $4.2m.</p>", **sheets) == ["B!B2 1000"]


def test_few_digits_need_a_label_and_many_do_not():
    rows = [["Tax rate", 12], ["Item", 240_217]]
    assert cells("<p>We opened 12 shops, and carried 240,217 passengers.</p>", S=rows) == ["?", "S!B2"]


def test_a_cell_that_fits_another_value_is_not_shared_by_chance():
    assert cells("<p>We have 125 berths.</p><p>The choir has 125 singers.</p>", S=[["Berths", 125]]) == ["S!B1", "?"]


def test_a_repeat_shares_its_cell():
    body = "<p>Revenue was $4.2m.</p><p>With revenue of $4,213k, we are content.</p>"
    assert cells(body, S=[["Revenue", 4_213_000]]) == ["S!B1", "S!B1"]


def test_cells_that_repeat_one_another_by_a_formula_are_one_answer():
    copy = f'<row r="1">{xlsx.cell("A1", "Revenue")}<c r="B1"><f>Model!$B$1/1000</f><v>4213</v></c></row>'
    body, model = "<p>Revenue was $4.2m.</p>", [["Revenue", 4_213_000]]
    assert cells(body, Model=model, Summary=copy) == ["Model!B1"]
    assert cells(body, Model=model, Summary=[["Revenue", 4213]]) == ["?"]


def test_neighbours_place_short_values_in_a_list_without_labels():
    rows = [["Port", "Tonnes", "Calls"], ["Ayr", "10,417", "3"], ["Oban", "22,981", "3"], ["Wick", "31,554", "3"]]
    listed = [[value] for value in (10_417, 3, 22_981, 3, 31_554, 3)]
    assert cells(table(*rows), S=listed) == [f"S!A{row}" for row in range(1, 7)]


def test_labels_find_a_cell_among_hundreds_with_its_value():
    rows = [[f"Account {at}", 7] for at in range(300)] + [["Lighthouses", 7]]
    assert cells("<p>We keep 7 lighthouses.</p>", S=rows) == ["S!B301"]


def test_a_date_links_and_a_period_that_only_heads_a_column_does_not():
    dated = f'<row r="1">{xlsx.cell("A1", "Signed")}<c r="B1" s="1"><v>46217</v></c></row>'
    sheets = {"Dates": dated, "S": [["", "Q1 2026", "Q2 2026"], ["Revenue", 1, 2]], "styles": xlsx.styles(14)}
    body = "<p>The report for Q2 2026, to 30 June 2026, was signed on 14 July 2026.</p>"
    assert cells(body, **sheets) == [None, None, "Dates!B1"]
    assert cells("<p>Report for Q2 2026</p>", S=[["Period", "Q2 2026"], ["Revenue", 5]]) == ["S!B1"]


def test_a_duration_links_to_a_time():
    timed = f'<row r="1">{xlsx.cell("A1", "Firing")}<c r="B1" s="1"><v>{79 / 86400}</v></c></row>'
    assert cells("<p>Firing took 1m 19s.</p>", S=timed, styles=xlsx.styles(21))[0].startswith("S!B1")


def test_a_total_under_a_heading_is_the_figure_of_that_name():
    routes = [["", "2026"], ["Revenue"], ["Ayr", 1900], ["Oban", 2300], ["Total", 4200]]
    assert cells("<p>Revenue was $4.2m.</p>", Routes=routes, S=[["", "2026"], ["Revenue", 4200]]) == ["Routes!B5 1000"]


def test_a_zero_takes_the_scale_of_its_neighbours():
    body = "<p>Fares were $4.2m, freight $1.3m and fines $0.0m.</p>"
    assert cells(body, S=[["Fares", 4200], ["Freight", 1300], ["Fines", 0]])[2] == "S!B3 1000"


def test_a_figure_of_the_report_is_no_label(folder):
    report = page("<p>We had 4,217 calls and 9,318 crates.</p>")
    template.link(report, book(S=[["Calls", "Crates"], [4217, 9318]]), "links.json")
    new = book("new.xlsx", S=[["Calls", "Crates"], [4300, 9400]])
    assert [change.new for change in template.refresh(report, "links.json", workbook=new).changes] == ["4,300", "9,400"]


def test_like_rows_keep_their_order():
    body = table(["Crew", "Boats"], *[["12", "3"]] * 4)
    assert cells(body, S=[["Crew", "Boats"], *[[12, 3]] * 4]) == [f"S!{at}{row}" for row in range(2, 6) for at in "AB"]


def test_order_in_prose_does_not_link_a_short_value_to_another_label():
    rows = [["Revenue", 4_213_600], ["Costs", 3_127_400], ["Passenger complaints", 350], ["Passenger growth", 0.045]]
    body = "<p>Revenue was $4,213,600. Costs were $3,127,400. The ferry holds 350 passengers. The loan bears 4.5%.</p>"
    assert cells(body, S=rows) == ["S!B1", "S!B2", "?", "?"]


def test_of_a_figure_and_its_total_the_one_with_the_period_is_linked():
    model = [["", "Q2 2025", "Q2 2026"], ["Revenue", 3900, 4200], ["Revenue growth", 0.02, 0.077]]
    routes = [["Route", "Revenue"], ["Ayr", 1900], ["Oban", 2300], ["Total", 4200]]
    body = "<h1>Q2 2026</h1><p>Revenue rose 7.7% to $4.2m.</p>"
    assert cells(body, Model=model, Routes=routes) == [None, "Model!C3", "Model!C2 1000"]


@pytest.fixture
def command(folder):
    (folder / "r.html").write_bytes(page("<p>Revenue was $4.2m.</p><p>We have 120 of them.</p><p>Dogs: 77</p>"))
    book(S=[["Revenue", 4200], ["Crew", 120], ["Berths", 120]])
    return ["template", "link", "--in", "r.html", "--workbook", "book.xlsx", "--out", "links.json"]


def test_the_command_lists_what_it_did_not_link(command, capsys):
    assert main(command) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Wrote links.json with 1 link.",
        "Ambiguous (1):",
        "  them: 2 cells may be 120, and their labels don't settle which: S!B2 (Crew); S!B3 (Berths)",
        "No cell (1):",
        "  dogs: no cell has 77",
        'To mend one in links.json, add "use": 1 for its first candidate, a "cell", or "constant": true.',
    ]
    assert main([*command, "--strict", "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert ([*result["links"]], [one["value"] for one in result["unlinked"]]) == (["revenue"], ["120", "77"])


@pytest.mark.parametrize(("mend", "expected"), [("", []), ('"use": 2, ', ["130"]), ('"cell": "S!B2", ', ["125"])])
def test_one_line_mends_a_link(command, folder, mend, expected):
    main(command)
    links = folder / "links.json"
    links.write_text(links.read_text().replace('"them": {', f'"them": {{{mend}'))
    new = book("new.xlsx", S=[["Revenue", 4800], ["Crew", 125], ["Berths", 130]])
    assert [change.new for change in template.refresh("r.html", links, workbook=new).changes] == ["$4.8m", *expected]


@pytest.mark.parametrize("use", [0, 3, "1", 1.5, True])
def test_a_candidate_that_is_not_listed_is_refused(use):
    with pytest.raises(UsageError, match='"use" counts the candidates from 1, and there are 2'):
        template.refresh(page("<p>Dogs: 77</p>"), {"dogs": {"unlinked": "", "candidates": [{}, {}], "use": use}})


def test_a_mended_file_is_replaced_only_by_force(command, folder, capsys):
    main(command)
    links = folder / "links.json"
    written = links.read_text()
    links.write_text(mended := written.replace('"them": {', '"them": {"use": 1, '))
    assert (main(command), links.read_text()) == (2, mended)
    assert "has another entry for them" in capsys.readouterr().err
    assert (main([*command, "--force"]), links.read_text()) == (0, written)


@pytest.mark.parametrize("name", ["r.html", "book.xlsx"])
def test_an_input_is_never_overwritten(command, folder, name):
    before = (folder / name).read_bytes()
    assert (main([*command[:-1], name, "--force"]), (folder / name).read_bytes()) == (2, before)


def test_a_workbook_outside_the_folder_of_the_links_is_not_named(command, folder):
    (folder / "links").mkdir()
    linked = template.link("r.html", "book.xlsx", "links/links.json")
    assert "workbook" not in linked.entries["revenue"]
    assert "--workbook" in linked.notes[0]


BITS = [[3, 2, 1, 0], [0, 0, 0, 1], [0, 0, 1, 0], [0, 0, 1, 1], [0, 1, 0, 0], [0, 1, 0, 1], [7, 1, 1, 0], [0, 4, 5, 6]]


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_grid_of_single_digits_is_linked_by_position(is_turned):
    body = table(*([str(bit) for bit in row] for row in BITS))
    stored = [list(line) for line in zip(*BITS, strict=True)] if is_turned else BITS
    places = [(row, column)[:: -1 if is_turned else 1] for row in range(8) for column in range(4)]
    found = cells(body, Other=[["Towage", at % 8] for at in range(40)], S=stored)
    assert found == [f"S!{'ABCDEFGH'[column]}{row + 1}" for row, column in places]


def test_a_grid_that_the_workbook_has_twice_is_listed():
    assert set(cells(table(*([str(bit) for bit in row] for row in BITS)), S=BITS, T=BITS)) == {"?"}


def test_a_label_that_the_report_has_word_for_word_wins_over_the_same_words_in_another_order():
    rows = [["Transfers from savings to checking", 412], ["Transfers from checking to savings", 412]]
    assert cells("<p>Transfers from checking to savings: 412.</p>", S=rows) == ["S!B2"]


def test_like_grids_take_their_copies_in_order():
    found = cells(2 * table(*([str(bit) for bit in row] for row in BITS)), S=BITS, T=BITS)
    assert [cell[0] for cell in found] == ["S"] * 32 + ["T"] * 32
