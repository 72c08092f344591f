"""Which rows are totals."""

import pytest

import unabridged


def marked(rows, header="Name,Amount"):
    (table,) = unabridged.extract("\n".join([header, *rows.split(";")]).encode(), name="t.csv").tables()
    return [row[0] for row, is_total in zip(table.rows, table.totals, strict=True) if is_total]


@pytest.mark.parametrize("label", ["Total", "Grand total", "Summe", "Totaal", "Итого", "合计", "Total:", "East Total"])
def test_a_labelled_total(label):
    assert marked(f"a,10;b,25;{label},35") == [label]


@pytest.mark.parametrize(
    "rows",
    [
        "Shell,380;BP,240;Total Energies,218;Eni,93",
        "Shell,380;BP,240;Total Energies,218",
        "Shell,10;BP,20;Total Energies,30;Eni,5",
        "a,1;b,2;c,3;d,6",
        "Shell,20;Aldi,30;,50;BP,12;Esso,9",
        "Soap,25;Total body wash,7;Gel,3",
        "Good,5;Poor,2;Average,9",
        "a,1234567;b,2469134;c,3703701",
    ],
)
def test_a_name_or_a_chance_makes_no_total(rows):
    assert marked(rows) == []


def test_a_firm_called_total_in_a_list_of_records():
    assert marked("Shell,UK,380;Total,France,218;Eni,Italy,93", "Firm,Country,Sales") == []


def test_subtotals_and_their_total():
    rows = "a,11;b,23;North Total,34;c,5;d,9;South Total,14;Total Sales,48"
    assert marked(rows) == ["North Total", "South Total", "Total Sales"]


def test_arithmetic_alone_marks_a_sum_and_a_result():
    rows = "Goods,4121,3877;Services,1310,1204;Revenue,5431,5081;Costs,2217,2109;Gross profit,3214,2972"
    assert marked(rows, "Item,2024,2023") == ["Revenue", "Gross profit"]


def test_the_last_part_of_a_whole_is_no_total():
    assert marked("Europe,5431,5081;France,2217,2109;Spain,3214,2972;Asia,77,71", "Place,2024,2023") == []


def test_a_total_without_a_label_and_one_above_its_parts():
    assert marked("a,10;b,25;,35") == [None]
    assert marked("Total Europe,358;a,101;b,257") == ["Total Europe"]


def test_the_total_of_a_long_table():
    assert marked(";".join([*(f"item {n},{n}" for n in range(2000)), "Total Items,1999000"])) == ["Total Items"]


def test_an_average_at_the_foot():
    assert marked("a,10;b,25;Total,35;Average,17.5") == ["Total", "Average"]


def test_groups_of_one_row_are_no_pivot_table():
    assert marked("a,5;a Total,5;b,7;b Total,7;Total,12") == ["a Total", "b Total", "Total"]


def test_a_sum_of_subtotals():
    rows = "East,A,10;East,B,25;East,Total,35;West,C,7;West,D,9;West,Total,16;All,,51"
    assert marked(rows, "Region,Rep,Sales") == ["East", "West", "All"]


def test_the_groups_of_a_compact_pivot_table():
    assert marked("East,35;A,10;B,25;West,7;C,7;Grand Total,42") == ["East", "West", "Grand Total"]
    assert marked("EU,9;FR,5;a,2;b,3;DE,4;c,4;Total,9") == ["EU", "FR", "DE", "Total"]


def test_results_of_round_figures():
    assert marked("Revenue,1000;COGS,400;Gross profit,600;Opex,250;EBIT,350") == ["Gross profit", "EBIT"]
