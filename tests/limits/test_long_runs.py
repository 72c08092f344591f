"""Input whose cost must grow no faster than its size. Each would stall the tests if it grew with the square."""

import pytest

import unabridged
from unabridged.readers.families.sheets.number_formats import formatter

from builders import mail, odf


def test_a_number_format_of_unclosed_brackets():
    assert formatter("0%" + "[" * 200_000)("0.5") == "50%"


def test_a_repeated_header_of_raw_bytes():
    data = mail.message(mail.part("Hello"), "From: ada@example.org", *["Subject: Café"] * 30_000)
    assert unabridged.extract(data).markdown().count("Café") == 1


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([odf.cell("x", 'table:number-columns-repeated="1000"')], "repeated cells is 999,999,999,"),
        ([odf.cell("x"), *[odf.cell()] * 999], "repeated row is 1,000,000,000,"),
    ],
)
def test_a_repeated_row_of_a_text_table_is_refused_before_it_is_laid_out(cells, said):
    table = odf.table(odf.row(*cells, attributes='table:number-rows-repeated="1000000"'))
    with pytest.raises(unabridged.LimitError, match=said):
        unabridged.extract(odf.zipped("text", table))
