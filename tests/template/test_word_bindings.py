import pytest

from unabridged import template
from unabridged.template.opening import open_report

from builders.docx import docx, p, r
from builders.package import RELATIONSHIPS

ITEM = "customXml/item1.xml"


def control(path, text):
    link = f'<w:dataBinding w:xpath="/n:a[1]/n:{path}" w:storeItemID="{{AB-1}}"/>'
    return f"<w:sdt><w:sdtPr>{link}</w:sdtPr><w:sdtContent>{r(text[:2])}{r(text[2:])}</w:sdtContent></w:sdt>"


def report(sales="$4.2m", stored="$4.2m"):
    files = {
        ITEM: f'<a xmlns="urn:n"><sum>12</sum><sum>{stored}</sum><day>2026-06-30T00:00:00</day></a>',
        "customXml/props1.xml": '<ds:datastoreItem xmlns:ds="urn:ds" ds:itemID="{ab-1}"/>',
        "customXml/_rels/item1.xml.rels": "<Relationships>"
        f'<Relationship Id="p" Type="{RELATIONSHIPS}/customXmlProps" Target="props1.xml"/></Relationships>',
    }
    body = p("Sales were ", control("sum[2]", sales)) * 2 + p("On ", control("day[1]", "30 June 2026"))
    return docx(body, files=files, links={"x": ("customXml", f"../{ITEM}")})


@pytest.mark.parametrize(("value", "stored"), [(4800000, "$4.8m"), ("R&D", "R&amp;D")])
def test_a_linked_controls_source_takes_the_new_value(tmp_path, value, stored):
    result = template.refresh(report(), {"sum": value}, tmp_path / "new.docx")
    assert open_report(tmp_path / "new.docx").parts()[ITEM] == open_report(report(stored=stored)).parts()[ITEM]
    assert (result.notes, [found.kind for found in result.stale]) == ([], ["not-supplied"])
    assert template.verify(report(), tmp_path / "new.docx", {"sum": value}).passed


def test_a_source_may_not_change_apart_from_its_control():
    assert not template.verify(report(), report(stored="$9.9m")).passed
    assert not template.verify(report(), report("$4.8m", "$9.9m")).passed


def test_a_source_that_holds_a_code_is_left_and_told():
    (note,) = template.refresh(report(), {"day": {"date": "2026-09-30"}}).notes
    assert "will show the old value again" in note
