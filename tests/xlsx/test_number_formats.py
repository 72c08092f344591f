import pytest
from hypothesis import given
from hypothesis import strategies as st

from unabridged.readers.shared.number_formats import formatter, general, general_column

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("code", "stored", "shown"),
    [
        ("General", "0.30000000000000004", "0.3"),
        ("General", "14.0", "14"),
        ("General", "-0", "0"),
        ("General", "1.5E-5", "0.000015"),
        ("General", "1.23456789012346E+17", "123456789012346000"),
        ("General", "12345678901234567890", "12345678901234567890"),
        ("General", "1e300", "1e+300"),
        ("0.00", "not a number", "not a number"),
        ("#,##0.0", "1234.5678", "1234.5678"),
        ('0.0,,"M"', "1234567", "1234567"),
        (";;;", "7", "7"),
        ('0 "days"', "7", "7"),
        ("0.0 m", "7", "7"),
        ("00.0E+00", "7", "7"),
        ("0%", "0.125", "12.5%"),
        ("0.00%", "0.07", "7%"),
        ('0"%"', "12.5", "12.5%"),
        ("00000", "417", "00417"),
        ("000.0", "-4.25", "-004.25"),
        ("000-00-0000", "12345678", "012-34-5678"),
        (ACCOUNTING, "-12.5", "-$12.5"),
        (ACCOUNTING, "0", "$0"),
        ("#,##0.00\\ [$€-407]", "3", "3 €"),
        ("[$CHF] 0", "3", "CHF 3"),
        ('0.00 "zł"', "3", "3 zł"),
        ("[$-409]0.00", "3", "3"),
        ("_-* #,##0\\ _€_-", "3", "3"),
        ("[Red]mmm-yy;@", "45000", "2023-03-15"),
        ("d/m/yy", "45000.5", "2023-03-15T12:00"),
        ("d/m/yy h:mm:ss", "45000.99999999", "2023-03-16T00:00:00"),
        ("d/m/yy", "59", "1900-02-28"),
        ("d/m/yy", "60", "1900-02-29"),
        ("d/m/yy", "61", "1900-03-01"),
        ("d/m/yy", "0", "0"),
        ("d/m/yy", "-3", "-3"),
        ("d/m/yy", "3000000", "3000000"),
        ("h:mm AM/PM", "0.60416666666666663", "14:30"),
        ("h:mm", "45000.25", "2023-03-15T06:00"),
        ("h:mm", "1.25", "30:00"),
        ("[h]:mm:ss", "-1.5", "-36:00:00"),
        ("mm:ss.0", "0.00001", "00:00:00.864"),
        ("[<1]0%;0", "0.5", "50%"),
        ("[<1]0%;0", "2", "2"),
    ],
)
def test_a_number_shows_what_its_format_means(code, stored, shown):
    assert formatter(code)(stored) == shown


def test_the_1904_system_starts_four_years_later():
    assert formatter("d/m/yy", date1904=True)("0") == "1904-01-01"


@given(st.text('0#?.,%;"\\[]$-<>=_*@ymdhsEe/ €', max_size=12), st.floats().map(repr), st.booleans())
def test_no_code_fails_or_hides_a_value(code, stored, date1904):
    assert formatter(code, date1904)(stored)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False).map(repr) | st.text("0123456789.-E", max_size=20)))
def test_a_column_shows_as_its_values_do(values):
    assert general_column(values) == [general(value) for value in values]


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("741.20000000000073", "741.2"),
        ("-31.579999999999927", "-31.58"),
        ("1.00000000000001", "1.00000000000001"),
        ("8.3815384615384669", "8.38153846153847"),
    ],
)
def test_the_noise_of_a_subtraction_goes_and_typed_digits_stay(stored, shown):
    assert general(stored) == shown
