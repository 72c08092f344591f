"""A column's texts as typed values."""

import csv
import io
from datetime import date, datetime

import pytest

import unabridged


def table_of(*columns, headings=("Value", "Other")):
    text = io.StringIO()
    rows = [(f"item {chr(97 + at)}", *row) for at, row in enumerate(zip(*columns, strict=True))]
    csv.writer(text).writerows([("Name", *headings[: len(columns)]), *rows])
    (table,) = unabridged.extract(text.getvalue().encode(), name="data.csv").tables()
    return table


@pytest.mark.parametrize(
    ("texts", "type", "values"),
    [
        (["(1,200)", "$3,400", "$(5)", "−7", "8-", "△9"], "integer", [-1200, 3400, -5, -7, -8, -9]),
        (["12%", "(0.7)%", "1.1 %"], "number", [0.12, -0.007, 0.011]),
        (["1.234,56", "1.200", "7"], "number", [1234.56, 1200.0, 7.0]),
        (["1 234,56 €", "1,200 €"], "number", [1234.56, 1.2]),
        (["1'234.5", "12,34,567"], "number", [1234.5, 1234567.0]),
        (["5", "—", "", "NaN", "NULL"], "integer", [5, None, None, None, None]),
        (["1,200*", "30 (a)", "40(1)", "50²"], "integer", [1200, 30, 40, 50]),
        (["$4.2m", "$1.5 billion", "$950"], "integer", [4_200_000, 1_500_000_000, 950]),
        (["1.5E+03", "2e-2"], "number", [1500.0, 0.02]),
        (["1/2/24", "12/13/99"], "date", [date(2024, 1, 2), date(1999, 12, 13)]),
        (["5-Jan-24", "01.03.24"], "date", [date(2024, 1, 5), date(2024, 3, 1)]),
        (["2024-01-01T10:00:00Z", "2024-01-01 12:00+02:00"], "datetime", [datetime(2024, 1, 1, 10)] * 2),
        (["2023", "2024"], "integer", [2023, 2024]),
        (["TRUE", "false", ""], "boolean", [True, False, None]),
        (["13/02/2024", "01/03/2024"], "date", [date(2024, 2, 13), date(2024, 3, 1)]),
        (["02/13/2024", "01/03/2024"], "date", [date(2024, 2, 13), date(2024, 1, 3)]),
        (["1.3.2024", "March 2, 2024", "3 Mar 2024"], "date", [date(2024, 3, day) for day in (1, 2, 3)]),
        (["2024-03-01 2:30 PM", "2024-03-02"], "datetime", [datetime(2024, 3, 1, 14, 30), datetime(2024, 3, 2)]),
    ],
)
def test_a_column_is_typed_as_a_whole(texts, type, values):
    table = table_of(texts)
    assert table.types[1] == type
    assert [(row[1], row[1].__class__) for row in table.rows] == [(value, value.__class__) for value in values]


@pytest.mark.parametrize(
    "texts",
    [
        ["007", "120"],
        ["4111111111111111111", "12"],
        ["01/02/2024", "03/04/2024"],
        ["13/02/2024", "02/13/2024"],
        ["4.2m", "3.1m"],
        ["+4930123456789", "+4930123456780"],
        ["<5", ">10"],
        ["1.2.3", "1.2.4"],
        ["1.2.10", "1.3.24"],
        ["24-01-15", "24-02-20"],
    ],
)
def test_what_is_not_surely_a_number_or_a_date_stays_text(texts):
    table = table_of(texts)
    assert (table.types[1], table.values[1], table.numbers) == ("text", texts, {})


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1,200", "see note", "(30)"], [1200, None, -30]),
        (["$5", "€6"], [5, 6]),
        (["5", "n/a", "NM"], [5, None, None]),
        (["1,5", "2.5", "1,200"], [1.5, 2.5, None]),
    ],
)
def test_a_mixed_column_keeps_its_text_and_has_its_numbers_beside_it(texts, numbers):
    table = table_of(texts)
    assert (table.types[1], table.values[1], table.numbers) == ("mixed", texts, {"Value_number": numbers})


def test_the_table_decides_the_decimal_mark_where_a_column_cannot():
    table = table_of(["1.200", "3.400"], ["0,5", "12,25"])
    assert (table.values[1], table.doubts) == ([1200, 3400], [])


def test_a_decimal_mark_that_nothing_decides_is_a_doubt():
    table = table_of(["1.200", "950"])
    assert [doubt.code for doubt in table.doubts] == ["number"]


def test_a_percent_sign_in_the_first_and_last_rows_holds_for_those_between():
    assert table_of(["21.0%", "1.2", "(3.4)", "18.8%"]).values[1] == [0.21, 0.012, -0.034, 0.188]


def test_amounts_and_percentages_in_one_column_are_numbers_with_a_note():
    table = table_of(["1,200.5", "12%", "-", "30.25"])
    assert table.values[1] == [1200.5, 0.12, None, 30.25]
    assert table.notes == ['"Value" has both amounts and percentages; 12% is 0.12']


def test_a_count_between_percentages_is_not_scaled():
    table = table_of(["5%", "12", "3%"])
    assert (table.values[1], [doubt.code for doubt in table.doubts]) == ([0.05, 12, 0.03], ["number"])
