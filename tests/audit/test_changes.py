import json
import random
import textwrap

import pytest

import unabridged
from unabridged.audit import Changed
from unabridged.cli import main

from builders import pdf, xlsx
from builders.docx import docx, p, tbl, tr

ROWS = [
    ("Region", "Change", "Share", "Units"),
    ("North", "-720", "12.5%", "125"),
    ("South", "720", "125%", "48"),
    ("East", "310", "0.4%", "-48"),
]


def html_table(rows, between=""):
    cells = ("".join(f"<td>{cell}</td>{between}" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{between}{row}</tr>\n" for row in cells) + "</table>"


def markdown(rows):
    lines = [f"| {' | '.join(row)} |\n" for row in rows]
    return "".join([lines[0], "| --- " * len(rows[0]) + "|\n", *lines[1:]])


def comma_separated(rows):
    return "".join(",".join(row) + "\n" for row in rows)


def word_table(rows):
    return docx(tbl(*(tr(*row) for row in rows)))


def one_cell(value, format="General"):
    data = f'<row r="1">{xlsx.cell("A1", "Value")}<c r="B1" s="1"><v>{value}</v></c></row>'
    return xlsx.workbook(xlsx.worksheet(data), style_sheet=xlsx.styles(format))


def changes(source, text, **options):
    report = unabridged.check(source, text, **options)
    assert not (report.changed and report.passes(0))
    return [(change.address, change.kind, change.source, change.text) for change in report.changed]


def edited(row, **cells):
    new = tuple(cells.get(name.lower(), cell) for name, cell in zip(ROWS[0], ROWS[row], strict=True))
    return [*ROWS[:row], new, *ROWS[row + 1 :]]


#: The file, its type, and the address of the second row's second cell.
SOURCES = {
    "xlsx": (xlsx.workbook(xlsx.worksheet(xlsx.rows(*ROWS))), "S!B2"),
    "csv": (comma_separated(ROWS).encode(), "Sheet1!B2"),
    "docx": (word_table(ROWS), "body:2"),
    "html": (html_table(ROWS).encode(), "body:2"),
    "pdf": (pdf.pdf(pdf.lines(*("".join(f"{cell:14}" for cell in row) for row in ROWS), pitch=16)), "p1:2"),
    "markdown": (markdown(ROWS).encode(), "L3"),
}
WRITERS = [
    markdown,
    comma_separated,
    html_table,
    lambda rows: html_table(rows, "\n  "),
    lambda rows: "\n".join(map(" ".join, rows)),
    lambda rows: "\n".join(map("\t".join, rows)),
    lambda rows: json.dumps([[int(cell) if cell.lstrip("-").isdecimal() else cell for cell in row] for row in rows]),
]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("type", SOURCES)
def test_each_fault_is_found_though_the_wrong_number_stands_elsewhere(type, write):
    source, address = SOURCES[type]

    def found(rows):
        return changes(source, write(rows), type=type)

    assert found(ROWS) == []
    assert found(edited(1, change="720")) == [(address, "sign", "-720", "720")]
    assert [change[1:] for change in found(edited(2, units="-48"))] == [("sign", "48", "-48")]
    assert [change[1:] for change in found(edited(1, share="125%"))] == [("point", "12.5%", "125%")]
    assert found(edited(1, change="125", units="-720")) == [(address, "swap", "-720 | 125", "125 | -720")]
    assert [change[1:] for change in found(edited(3, region="310", change="East"))] == [
        ("swap", "East | 310", "310 | East")
    ]


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        *(("-720", new, "sign") for new in ("720", "+720", "**720**")),
        *((old, "720", "sign") for old in ("−720", "–720", "(720)", "720-")),
        *(("720", new, "sign") for new in ("-720", "−720", "(720)", "\\-720", "&minus;720", "-**720**")),
        *((old, "$4.2m", "sign") for old in ("-$4.2m", "$-4.2m", "($4.2m)", "$(4.2)m")),
        ("-1 234,5 €", "1 234,5 €", "sign"),
        ("-.5", "0.5", "sign"),
        *(("12.5%", new, "point") for new in ("125%", "1.25%", "0.125%", "1250%")),
        *(("1,250.50", new, "point") for new in ("125050", "1,25050", "12,505.0", "125.05")),
        *(("0.5", new, "point") for new in ("5", "05", "0.05")),
        *(("1250", new, "point") for new in ("12.50", "1.250", "125")),
        ("6.250", "6250", "point"),
        ("6.250", "6,250", "point"),
        ("12,5", "125", "point"),
    ],
)
def test_a_number_in_a_sentence_is_changed(old, new, kind):
    source = docx(p("Results") + p(f"The balance was {old} at the end of the year."))
    found = changes(source, f"Results\n\nThe balance was {new} at the end\nof the year.")
    assert [change[:2] for change in found] == [("body+1", kind)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("-720", new) for new in ("(720)", "−720", "–720", "720-", "- 720", "( 720 )", "minus 720", "△720")),
        *(("-1,234.5", new) for new in ("-1234.50", "(1.234,5)", "−1 234,5", "-1’234.5", "-1.2345E+03")),
        *(("-$4.2m", new) for new in ("$-4.2m", "($4.2m)", "$(4.2)m", "-4,200,000")),
        *(("10-20", new) for new in ("10–20", "10 - 20", "10 -20", "10 to 20", "10-\n20", "10 20")),
        *(("12.5%", new) for new in ("0.125", "12,5 %", "12.50%", "12. 5%")),
        ("COVID-19", "COVID 19"),
        ("good—720 in all", "good 720 in all"),
        ("fine (720) and", "fine 720 and"),
        ("2020-01-10", "10/01/2020"),
        ("1,000", "1 000"),
        ("1,250", "1250"),
        ("1.250 or 3,5", "1250 or 3.5"),
    ],
)
def test_another_spelling_is_no_change(old, new):
    assert changes(docx(p(f"The balance was {old} at the end.")), f"The balance was {new} at the end.") == []


@pytest.mark.parametrize(
    ("value", "format", "right", "wrong"),
    [
        (-720, "#,##0;(#,##0)", ["(720)", "-720", "720-", "−720.00"], ["720", "-72.0"]),
        (0.125, "0.0%", ["12.5%", "0.125", "13%"], ["125%", "1.25", "0.125%", "-12.5%"]),
        (-0.12468, "0.0%", ["-12.5%", "(12.5%)", "-0.12468"], ["12.5%", "-125%", "0.12468"]),
        (4210337, '#,##0,"k"', ["4210.337k", "4,210k", "4210337", "4,210,337", "4,210"], ["4210337k", "-4,210k"]),
        (-4230000, '$0.0,,"m"', ["-$4.2m", "($4.23m)", "-4230000"], ["$4.2m", "-$42m", "4230000"]),
        (12, '0.00" kg"', ["12 kg", "12.00 kg", "12"], ["1200 kg", "-12 kg"]),
        (-500, "0;[Red]0", ["-500"], ["500"]),
        (-0.004, "0.0", ["0.0", "-0.0", "-0.004"], ["0.004"]),
    ],
)
def test_a_cell_may_be_its_stored_value_or_its_display(value, format, right, wrong):
    source = one_cell(value, format)
    assert [way for way in right if not unabridged.check(source, f"| Value | {way} |").passes()] == []
    assert [way for way in wrong if not changes(source, f"| Value | {way} |")] == []


def test_a_bullet_is_no_minus():
    assert changes(docx(p("Stock") + p("720 units")), "Stock\n\n- 720 units") == []
    assert changes(docx(p("Stock") + p("-720 units")), "Stock\n\n- 720 units") == [("body+1", "sign", "-720", "720")]


def test_a_pages_number_between_dashes_has_no_sign():
    assert changes(docx(p("The end") + p("8") + p("The start")), "The end\n\n-8-\n\nThe start") == []


def test_figures_that_stand_twice_are_not_paired_crosswise():
    source = docx(p("Total 1,624 then 1,154 then 3,099") + tbl(tr("Stock expense", "(1,624)", "(1,154)", "(3,099)")))
    assert changes(source, "| Sum | 1,624 | 1,154 | 3,099 |\n\nStock expense\n(1,624) a (1,154) b (3,099)") == []


def test_a_dash_in_the_next_cell_is_no_minus():
    source = word_table([("Loss", "-", "-720", "46.8", "-")])
    assert changes(source, "Loss - -720 46.8-") == []
    assert changes(source, "| Loss | - | 720 | 46.8 | - |") == [("body", "sign", "-720", "720")]


def test_a_minus_that_moved_to_another_row_is_two_changes():
    rows = [ROWS[0], ("North", "720", *ROWS[1][2:]), ("South", "-720", *ROWS[2][2:]), ROWS[3]]
    assert [change[0] for change in changes(word_table(ROWS), markdown(rows))] == ["body:2", "body:3"]


def test_rows_and_whole_columns_may_come_in_another_order():
    source = word_table(ROWS)
    assert changes(source, markdown([ROWS[0], *ROWS[:0:-1]])) == []
    assert changes(source, markdown([row[::-1] for row in ROWS])) == []
    assert changes(source, markdown(list(zip(*ROWS, strict=True)))) == []
    assert changes(source, json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]], sort_keys=True)) == []
    assert changes(docx(p("It moved by 5.") + p("It moved by -5.")), "It moved by −5.\n\nIt moved by 5.") == []


def test_columns_that_leave_their_header_behind_are_swapped():
    rows = [ROWS[0], *((region, units, share, change) for region, change, share, units in ROWS[1:])]
    assert [change[0] for change in changes(word_table(ROWS), markdown(rows))] == ["body:2", "body:3", "body:4"]


def test_a_value_may_not_move_into_an_empty_cell():
    rows = [("Item", "Debit", "Credit"), ("Rent", "950", ""), ("Fees", "", "40")]
    source = xlsx.workbook(xlsx.worksheet(xlsx.rows(*([cell or None for cell in row] for row in rows))))
    assert changes(source, markdown([*rows[:2], ("Fees", "40", "")])) == [
        ("S!C3", "swap", "(empty) | 40", "40 | (empty)")
    ]
    assert changes(source, "| Item | Debit | Credit |\nRent 950\nFees 40") == []


def test_two_numbers_of_a_sentence_may_not_change_places():
    source = docx(p("Sales went from 410 to 385 units."))
    assert changes(source, "Sales went from 385 to 410 units.") == [("body", "swap", "410 | 385", "385 | 410")]


@pytest.mark.parametrize("write", [markdown, lambda rows: textwrap.fill(" ".join(map(" ".join, rows)))])
def test_one_number_among_thousands_like_it(write):
    chance = random.Random(1)
    rows = [[chance.choice(["-1.5", "1.5", "15", "7", "-7"]) for _ in range(4)] for _ in range(800)]
    rows[500] = ["7", "-1.5", "15", "7"]
    source = word_table(rows)
    assert changes(source, write(rows)) == []
    for row, kind in (
        (["7", "1.5", "15", "7"], "sign"),
        (["7", "-15", "15", "7"], "point"),
        (["15", "-1.5", "7", "7"], "swap"),
    ):
        assert [change[:2] for change in changes(source, write([*rows[:500], row, *rows[501:]]))] == [
            ("body:501", kind)
        ]


def test_the_report_and_the_command_give_the_place(tmp_path, capsys):
    source, text = tmp_path / "a.xlsx", tmp_path / "a.md"
    source.write_bytes(SOURCES["xlsx"][0])
    text.write_text(markdown(edited(2, change="48", units="720")))
    assert unabridged.check(source, text).changed == [Changed("S!B3", "swap", "720 | 48", "48 | 720", 4, "S!D3", "S")]
    assert main(["check", str(source), str(text)]) == 1
    assert capsys.readouterr().out == (
        "fail: the text holds 100% of the source's 60 letters and digits, but changes what it says\n"
        "changed: S!B3 and S!D3, swapped cells: 720 | 48 is written as 48 | 720 (line 4)\n"
    )
    assert main(["check", str(source), str(text), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["changed"][0]["address"] == "S!B3"
