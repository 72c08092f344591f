import pytest
from hypothesis import given
from hypothesis import strategies as st

from unabridged.readers.families.sheets.number_formats import formatter, general, general_column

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
        ('0.0,,"M"', "1234567", "1.234567M"),
        (";;;", "7", "7"),
        ('0 "days"', "7", "7 days"),
        ("0.0 m", "7", "7 m"),
        ("00.0E+00", "7", "07E+00"),
        ("0%", "0.125", "12.5%"),
        ("0.00%", "0.07", "7%"),
        ('0"%"', "12.5", "12.5%"),
        ("00000", "417", "00417"),
        ("000.0", "-4.25", "-004.25"),
        ("000-00-0000", "12345678", "012-34-5678"),
        (ACCOUNTING, "-12.5", "$(12.5)"),
        (ACCOUNTING, "0", "$-"),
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


@pytest.mark.parametrize(
    ("code", "stored", "exact", "rounded"),
    [
        ('#,##0,"k"', "4210337", "4210.337k", "4,210k"),
        ('"$"0.0"m"', "4.2", "$4.2m", "$4.2m"),
        ('"$"0.0"m"', "-4.25", "-$4.25m", "-$4.3m"),
        ('#,##0," k€"', "1234000", "1234 k€", "1,234 k€"),
        ("#,##0,.0", "1234567", "1234.567", "1,234.6"),
        ("0.00", "1.005", "1.005", "1.01"),
        ("0.00", "-0.001", "-0.001", "0.00"),
        ("#,##0.00", "999999.999", "999999.999", "1,000,000.00"),
        ("#.##", "0.5", "0.5", ".5"),
        (".00", "12.5", "12.5", "12.50"),
        ("0.0%", "0.0701", "7.01%", "7.0%"),
        ("-#,##0", "500", "-500", "-500"),
        ("(#,##0)", "500", "(500)", "(500)"),
        ("#,##0;(#,##0)", "-1720", "(1720)", "(1,720)"),
        ("+0.0;-0.0;0.0", "2", "+2", "+2.0"),
        ("0;0", "-5", "5", "5"),
        ("$0.00;[Red]$0.00", "-5", "-$5", "-$5.00"),
        ("[Green]▲0%;[Red]▼0%", "-0.05", "▼5%", "▼5%"),
        ('0.00 "Dr";0.00 "Cr"', "-5", "5 Cr", "5.00 Cr"),
        ('"Yes";"Yes";"No"', "0", "No", "No"),
        ('_("CHF"* #,##0_)', "1200", "CHF 1200", "CHF 1,200"),
        ('[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "2500", "2.5K", "2.5K"),
        ('[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "-2500", "-2500", "-2500"),
        ('[<=-1000](0,"K");0', "-2000", "(2K)", "(2K)"),
        ('[=1]"one";[=2]"two"', "3", "3", "3"),
        ("[<=9999999]###-####;(###) ###-####", "2125550143", "(212) 555-0143", "(212) 555-0143"),
        (r"000\.000\.000\-00", "1234567890", "012.345.678-90", "012.345.678-90"),
        ('0#" "##" "##" "##" "##', "612345678", "06 12 34 56 78", "06 12 34 56 78"),
        ('"INV-"00000', "417", "INV-00417", "INV-00417"),
        (r"#\ ###\ ##0", "1234567", "1234567", "1 234 567"),
        (r'0\.0,"万"', "123456", "12.3456万", "12.3万"),
        ("0.00E+00", "12345.678", "1.2345678E+04", "1.23E+04"),
        ("0.00E+00", "9.999", "9.999E+00", "1.00E+01"),
        ("##0.0E+0", "0.00047", "470E-6", "470.0E-6"),
        ("# ?/?", "-1.5", "-1 1/2", "-1 1/2"),
        ("# ?/?", "0.3", "0.3", "2/7"),
        ("# ?/?", "2", "2", "2"),
        ('# ??/16" in"', "0.5", "8/16 in", "8/16 in"),
        ("?/10", "1.5", "15/10", "15/10"),
        ('General" kg"', "2.25", "2.25 kg", "2.25 kg"),
        ("General;(General)", "-2", "(2)", "(2)"),
    ],
)
def test_rounding_and_grouping_are_all_that_the_two_forms_differ_in(code, stored, exact, rounded):
    assert formatter(code)(stored) == exact
    assert formatter(code, rounds=True)(stored) == rounded


def test_the_1904_system_starts_four_years_later():
    assert formatter("d/m/yy", date1904=True)("0") == "1904-01-01"


@given(st.text('0#?.,%;"\\[]$-<>=_*@ymdhsEe/ €', max_size=12), st.floats().map(repr), st.booleans())
def test_no_code_fails_or_loses_a_value(code, stored, flag):
    assert formatter(code, flag)(stored)
    assert formatter(code, rounds=flag)(stored)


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


@given(
    st.sampled_from(["0%", '#,##0,"k"', "0.0,,;(0.0,,)", ACCOUNTING, "0;[Red]0;"]),
    st.lists(st.floats(-1e20, 1e20).filter(lambda number: not 0 < abs(number) < 1e-9).map(repr), min_size=1),
)
def test_the_fast_path_agrees_with_the_general_one(code, values):
    first, *others = code.split(";")
    stated = ";".join([f"[{'>0' if len(others) > 1 else '>=0' if others else '>-1e99'}]{first}", *others])
    assert formatter(code).column(values) == [formatter(stated.replace("??", ""))(value) for value in values]
