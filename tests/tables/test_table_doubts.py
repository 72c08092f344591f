"""A table that looks misread carries a doubt, and one that only looks unusual does not."""

import pytest

import unabridged
from unabridged.model import Cell, DoubtMark, Paragraph, Table
from unabridged.tables.doubts import with_doubts

BOX = (0.0, 0.0, 100.0, 100.0)


def table(text, locator=BOX, header_rows=1):
    """Rows are parted by ";" and cells by "|"."""
    rows = [
        [Cell([Paragraph(cell)] if cell else [], column) for column, cell in enumerate(row.split("|"))]
        for row in text.split(";")
    ]
    return Table(rows, header_rows, locator=locator)


def causes(*blocks):
    return [block.doubt.cause for block in with_doubts(blocks) if isinstance(block, DoubtMark)]


def near(total):
    return f'the figures above "{total}" nearly give it as their total, so one may be misplaced'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("|2025;Sales Costs|$ 12,535 4,714;Tax|300", 'one cell holds several amounts, "$ 12,535 4,714"'),
        ("|2025;Oil Gas|225 61;Tin|3;Zinc|4", 'one cell holds several amounts, "225 61"'),
        (
            "Sales|1,200|1,100;Costs|700|650",
            "the header holds amounts, so a row of the body may have been taken for it",
        ),
        ("|2025|;Sales|1,200|1,100;Costs|700|650", "column 3 has figures but no heading"),
        ("||;Sales|1,200|1,100;Tax|7|6", "no column of figures has a heading, so the header may be missing"),
        (
            "|A|B;Oil|1|2;|2025|2024;Gas|3|4",
            'a row of the body, "2025 2024", may be the header of the figures under it',
        ),
        (
            "|2025|2024|2025|2024;Oil|1|2|3|4",
            'several columns have the heading "2025", so a part of the header may be missing',
        ),
        ("|A|B;Oil|1|2;Net income 1,234||5;Gas|3|4", 'the amount "1,234" stands in its row\'s label'),
        ("|A|B;Oil|(1,200|2;Tin|1|5;Gas|3|4", '"(1,200" is only a part of an amount in brackets'),
        ("|A;Oil|500;Gas|300;Tin|200;Total|1,040", near("1,040")),  # a row is lost
        ("|A|B;Oil|900|800;Refunds|(300)|250;Total|600|550", near("550")),  # a sign is lost
        ("|A|B;Oil|900|800;Tin|50|40;Gas|300|;Zinc|250|;Total|1,500|1,090", near("1,090")),  # a figure is shifted
    ],
)
def test_misread_table_is_in_doubt(text, cause):
    assert causes(table(text)) == [cause]


@pytest.mark.parametrize(
    "text",
    [
        "|2025|2024;Oil|500|400;Gas|300|200;Tin|200|100;Total|1,001|699",  # rounded
        "|Tons|Price;Oil|500|410.5;Gas|300|380.1;Tin|200|395.0;Total|1,000|398.3",  # an average
        "|A;Oil|500;Gas|300;Total fuel|800;Tin|200;Zinc|30;Lead|20;Total|1,050",  # a subtotal
        "|Treated|Control;Age|54.2 (3.1)|53.9 (2.8);Women|12 (40%)|15 (50%)",
        "Rate|$1,000|$2,000|$3,000;5%|50|100|150",
        "Ship|Built|Refitted;Tern|1998|1999;Skua|2001|2002;Auk|1987|2003",
        "|A|B;Oil|1|2;Loss, net of tax of $28||5",
        "Cash|$25;Stock|500;Land|300;Debts|(100);Total|$725",  # no header
        "Price|$4.50;Weight|2.5",
    ],
)
def test_unusual_table_is_not(text):
    assert causes(table(text)) == []


def test_figures_beside_a_table_are_in_doubt():
    line, sound = Paragraph("Net income $ 1,200 $ 1,100", locator=BOX), table("|2025|2024;Oil|1|2")
    assert causes(line, sound, line) == [
        "the figures in the line above may be a row of this table",
        "these figures may be a row of the table above",
    ]
    assert causes(sound, Paragraph("Sales rose from $1,100 to $1,200", locator=BOX)) == []


def test_what_an_author_typed_in_a_stored_cell_is_no_doubt():
    assert causes(table("|A;Oil|1,200 1,100;Gas|300;Tin|200;Total|520", "tbl[1]")) == []


def test_doubt_stands_before_its_table_and_makes_the_file_provisional(monkeypatch):
    monkeypatch.setattr("unabridged.tables.misreadings.of_stored_table", lambda _: "it looks odd")
    document = unabridged.extract(b"<table><tr><th><th>Tons<tr><td>Oil<td>1<tr><td>Gas<td>2</table>", name="a.html")
    assert document.markdown().startswith("[doubt: it looks odd; compare it with the source]\n\n|  | Tons |\n")
    assert (document.coverage.status, [doubt.code for doubt in document.coverage.doubts]) == ("provisional", ["table"])
