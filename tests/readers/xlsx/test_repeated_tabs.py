import unabridged

from builders import xlsx


def test_a_part_that_two_tabs_list_is_read_once():
    again = {xlsx.BOOK: {"s2": ("worksheet", "worksheets/sheet1.xml")}}
    document = unabridged.extract(xlsx.workbook({"A": xlsx.worksheet(xlsx.rows(["Pallet"])), "B": None}, links=again))
    assert document.markdown().count("Pallet") == 1
    assert document.part("B").markdown().endswith("[the same sheet as A]\n")
    assert document.coverage.status == "complete"
