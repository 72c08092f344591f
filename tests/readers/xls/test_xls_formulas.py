import struct

import pytest

from unabridged.model import UNDECODED_FORMULA

from builders.xls import formula, record, sheet, shorts, string, workbook
from builders.xlsx import cells, read

MOVES = 0xC000
A1, ONE = b"\x44" + shorts(0, MOVES), b"\x1e\1\0"
LINKS = [
    record(0x1AE, shorts(2, 0x401)),
    record(0x1AE, shorts(1), string("\1other.xls"), string("Rates")),
    record(0x1AE, shorts(1, 0x3A01)),
    record(0x23, bytes(6), string("EDATE", 1)),
    record(0x17, shorts(4, 0, 1, 1, 0, 0, 1, 1, 0, 0, 2, -2, -2)),
    record(0x18, shorts(0), b"\0\3", bytes(10), b"\0Tax"),
    record(0x18, shorts(0), b"\0\3", shorts(0, 0, 2, 0, 0), b"\0Own"),
]


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (A1 + ONE + b"\x03\x15\x13\x1f" + struct.pack("<d", 2.5) + b"\x14\x05", "=-(A1+1)*2.5%"),
        (b"\x25" + shorts(0, 9, 0x4000, 2) + b"\x19\x10\0\0", "=SUM(A$1:$C$10)"),
        (b"\x25" + shorts(0, 0xFFFF, 0x4001, 0x4001), "=B:B"),
        (b"\x25" + shorts(1, 2, 0x8000, 0x80FF), "=2:3"),
        (A1 + b"\x19\2\0\0\x17" + string('a"b', 1) + b"\x16\x42\3\1\0", '=IF(A1,"a""b",)'),
        (A1 + ONE + b"\x41" + shorts(27), "=ROUND(A1,1)"),
        (b"\x3a" + shorts(0, 0, MOVES), "='Bo''s Q1'!A1"),
        (b"\x3b" + shorts(1, 0, 1, MOVES, MOVES), "='S:Bo''s Q1'!A1:A2"),
        (b"\x3a" + shorts(2, 0, 0), "=[1]Rates!$A$1"),
        (b"\x39" + shorts(3, 1, 0) + A1 + ONE + b"\x42\3\xff\0", "=EDATE(A1,1)"),
        (b"\x23" + shorts(1, 0), "=Tax"),
        (b"\x39" + shorts(0, 2, 0), "='Bo''s Q1'!Own"),
        (b"\x2a" + bytes(4), "=#REF!"),
        (ONE + b"\x03", UNDECODED_FORMULA),
        (b"\x3a" + shorts(9, 0, 0), UNDECODED_FORMULA),
    ],
)
def test_tokens_become_text(tokens, text):
    found = cells(read(workbook({"S": [formula(4, 4, tokens)], "Bo's Q1": []}, *LINKS)))["E5"]
    assert (found.shown, found.formula) == ("1", text)


def test_an_array_constant():
    values = b"\1" + struct.pack("<d", 1.5) + b"\2" + string("x") + b"\4\1" + bytes(7) + b"\x10\x2a" + bytes(7)
    document = read(sheet(formula(0, 0, b"\x60" + bytes(7), extra=b"\1\1\0" + values)))
    assert cells(document)["A1"].formula == '={1.5,"x";TRUE,#N/A}'


def test_a_shared_formula_moves_with_each_cell_and_an_array_does_not():
    shared = record(0x4BC, shorts(1, 2, 0x0101, 0, 5), b"\x4c", shorts(-1, MOVES | 0xFF))
    array = record(0x221, shorts(1, 2, 0x0202), bytes(6), shorts(5), A1)
    first, second = (b"\1" + shorts(1, column) for column in (1, 2))
    records = [formula(1, 1, first), shared, formula(1, 2, second), array, formula(2, 1, first), formula(2, 2, second)]
    found = {at: cell.formula for at, cell in cells(read(sheet(*records))).items()}
    assert found == {"B2": "=A1", "B3": "=A2", "C2": "=A1", "C3": "=A1"}


def test_excel_95_refers_to_sheets_by_their_place():
    tokens = b"\x3a" + shorts(-1) + bytes(8) + shorts(1, 1, MOVES | 2) + b"\1"
    assert cells(read(workbook({"S": [formula(0, 0, tokens)], "Data": []}, version=0x500)))["A1"].formula == "=Data!B3"


def test_a_defined_name_leads_to_its_cell_and_a_sheets_own_name_wins_there():
    def name(home, row):
        return record(0x18, shorts(0), b"\0\4", shorts(7, 0, home, 0, 0), b"\0Rate", b"\x3a", shorts(0, row, 1))

    shared = [record(0x1AE, shorts(3, 0x401)), record(0x17, shorts(1, 0, 2, 2)), name(0, 4), name(2, 6)]
    sheets = {title: [formula(0, 0, b"\x23" + shorts(number, 0))] for number, title in enumerate("AB", 1)}
    parts = read(workbook({**sheets, "Data": []}, *shared)).to_dict()["parts"]
    assert [part["blocks"][0]["cells"][0]["references"] for part in parts[:2]] == [["Data!B5"], ["Data!B7"]]


def test_a_defined_name_of_excel_5_leads_to_its_cell():
    """Its text has no byte of flags, and its reference names the sheets by their places."""

    def name(home, row):
        tokens = b"\x3a" + shorts(-1) + bytes(8) + shorts(2, 2, row) + b"\1"
        return record(0x18, shorts(0), b"\0\4", shorts(len(tokens), home, home, 0, 0), b"Rate", tokens)

    sheets = {title: [formula(0, 0, b"\x23" + shorts(number) + bytes(12))] for number, title in enumerate("AB", 1)}
    parts = read(workbook({**sheets, "Data": []}, name(0, 4), name(2, 6), version=0x500)).to_dict()["parts"]
    found = [part["blocks"][-1]["cells"][0] for part in parts[:2]]
    assert [(cell["formula"], cell["references"]) for cell in found] == [
        ("=Rate", ["Data!B5"]),
        ("=Rate", ["Data!B7"]),
    ]
