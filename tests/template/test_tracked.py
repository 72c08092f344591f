import random
import re

import pytest

from unabridged import template
from unabridged.template.opening import open_report

from builders.docx import MAIN, deleted, docx, p, r, run_of, sdt, tbl, tc, tr
from builders.review import reviewed, reviewed_page, revision_ids

STYLES = ["", "<w:b/>", "<w:i/>", '<w:b/><w:rPrChange w:id="{}" w:author="Ann"><w:rPr/></w:rPrChange>']
HOLDERS = [
    "{1}",
    "<w:hyperlink>{1}</w:hyperlink>",
    '<w:fldSimple w:instr="MERGEFIELD x">{1}</w:fldSimple>',
    '<w:bookmarkStart w:id="{0}" w:name="_Ref{0}"/>{1}<w:bookmarkEnd w:id="{0}"/>',
    '<w:ins w:id="{0}" w:author="Ann">{1}</w:ins>',
    "<w:sdt><w:sdtContent>{1}</w:sdtContent></w:sdt>",
    deleted("gone") + "{1}",
]
SENTENCE = "Sales & fees were $4.2m, or 12.5% of 240,200, on 30 June 2026."
NEW = ["$15.0m", "7%", "1 < 2 & 3", "", "a\tb\nc", " 9 ", "1 July 2027"]
LABELS = ["Clay", "Glaze", "Fuel", "Rent", "Tools", "Post"]


def refreshed(tmp_path, report, values, **options):
    result = template.refresh(report, values, tmp_path / "out", **options)
    return (tmp_path / "out").read_bytes(), result.notes


def body_of(data):
    """The body's XML, without the attributes that every change and text has."""
    xml = re.search("<w:body>(.*)</w:body>", open_report(data).parts()[MAIN].decode())[1]
    return re.sub(r' w:id="\d+" w:author="unabridged" w:date="[-\d]{10}T[:\d]{8}Z"| xml:space="preserve"', "", xml)


def pieces(chance):
    cuts = sorted(chance.sample(range(1, len(SENTENCE)), chance.randrange(12)))
    return [SENTENCE[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def values_for(report, chance):
    slots = [slot["id"] for slot in template.slots(report) if not re.search(r"tbl|table", slot["anchor"]["value"])]
    labels = [label for label in LABELS if chance.random() < 0.6] or ["Wax"]
    rows = [[label, chance.choice(["", "12", "3,400"])] for label in labels]
    return {id: chance.choice(NEW) for id in slots} | {"table.item-cost": {"rows": rows}}


@pytest.mark.parametrize("seed", range(60))
def test_accepting_gives_the_plain_refresh_and_rejecting_the_old_report(tmp_path, seed):
    chance, ids = random.Random(seed), iter(range(1, 1000))

    def paragraph(word):
        runs = (r(text, chance.choice(STYLES).format(next(ids))) for text in pieces(chance))
        return p(word, *(chance.choice(HOLDERS).format(next(ids), run) for run in runs))

    band = '<w:shd w:fill="EEEEEE"/>'
    rows = chance.choice(
        [
            [tr(tc(label, band * (at % 2)), f"{at}5") for at, label in enumerate(LABELS[1:5])],
            [tr(tc(p("Glaze") + p("Fuel") + p("Rent")), tc(p("15") + p("25") + p("35")))],
            [tr(*(tc(p(r(a), run_of("<w:br/>"), r(b, "<w:b/>"))) for a, b in (("Glaze", "Fuel"), ("15", "25"))))],
        ]
    )
    box = f"<w:pict><v:textbox><w:txbxContent>{paragraph('Box. ')}</w:txbxContent></v:textbox></w:pict>"
    boxed = p(run_of(f"<w:t>Wages of $31k</w:t>{box}<w:tab/><w:t>and rent of $2k</w:t>"))
    old = docx(
        paragraph("Body. ") + boxed + tbl(tr("Item", "Cost"), *rows),
        header1=paragraph("Head. "),
        footnotes=f'<w:footnote w:id="2">{paragraph("Note. ")}</w:footnote>',
    )
    values = values_for(old, chance)
    plain, _ = refreshed(tmp_path, old, values)
    tracked, _ = refreshed(tmp_path, old, values, tracked=True)
    assert reviewed(tracked, "ins") == reviewed(plain, "ins") != reviewed(old, "ins")
    assert reviewed(tracked, "del") == reviewed(old, "del")
    assert len(revision_ids(tracked)) == len(set(revision_ids(tracked)))
    assert template.slots(tracked, objects=True)[0]["value"] == template.slots(plain, objects=True)[0]["value"]


def test_value_split_over_runs_is_deleted_whole_and_then_inserted_whole(tmp_path):
    old = docx(p(r("Sales were $", "<w:i/>"), "4.2m then."))
    new, _ = refreshed(tmp_path, old, {"sales-then": "$4.8m"}, tracked=True)
    assert body_of(new) == (
        "<w:p><w:r><w:rPr><w:i/></w:rPr><w:t>Sales were </w:t></w:r>"
        "<w:del><w:r><w:rPr><w:i/></w:rPr><w:delText>$</w:delText></w:r></w:del>"
        "<w:del><w:r><w:delText>4.2m</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:rPr><w:i/></w:rPr><w:t>$</w:t></w:r><w:r><w:t>4.8m</w:t></w:r></w:ins>"
        "<w:r><w:t> then.</w:t></w:r></w:p>"
    )


def test_date_in_a_row_is_replaced_whole(tmp_path):
    old = docx(tbl(tr("Item", "Due"), tr("Clay", "30 June 2026")))
    new, _ = refreshed(tmp_path, old, {"table.item-due": {"rows": [["Clay", "30 May 2026"]]}}, tracked=True)
    assert "<w:delText>30 June 2026</w:delText></w:r></w:del><w:ins><w:r><w:t>30 May 2026<" in body_of(new)


def test_tracked_report_can_be_refreshed_again(tmp_path):
    old = docx(tbl(tr("Item", "Cost"), tr("Clay", "15"), tr("Fuel", "25"), tr("Rent", "")))
    first, _ = refreshed(tmp_path, old, {"table.item-cost": {"rows": [["Clay", 16], ["Rent", "5"]]}}, tracked=True)
    rows = [["Clay", "17"], ["Wax", "1"], ["Rent", "6"]]
    second, _ = refreshed(tmp_path, first, {"table.item-cost": {"rows": rows}}, tracked=True)
    assert template.slots(second, objects=True)[0]["value"] == {"rows": rows}
    assert reviewed(second, "del") == reviewed(old, "del")


@pytest.mark.parametrize("old", [docx(p("Sales were $4.2m.")), b"<!doctype html><p>Sales were $4.2m.</p>"])
def test_deleted_text_is_not_stale(tmp_path, old):
    for value in ("$4.8m", "$4.2m"):
        old, _ = refreshed(tmp_path, old, {"sales": value}, tracked=True)
    assert template.refresh(old, {"sales": "$5.0m"}).stale == []


def test_linked_control_changes_outright_with_a_note(tmp_path):
    link = '<w:dataBinding w:xpath="/a/b" w:storeItemID="{1}"/></w:sdtPr>'
    old = docx(p(sdt(r("$4.2m")).replace("</w:sdtPr>", link)))
    new, notes = refreshed(tmp_path, old, {"Name": "$4.8m"}, tracked=True)
    assert new == refreshed(tmp_path, old, {"Name": "$4.8m"})[0]
    assert notes[0] == "the content control 'Name' is linked to XML data, so '$4.2m' became '$4.8m' untracked."


@pytest.mark.parametrize("seed", range(60))
def test_accepting_and_rejecting_in_a_page(tmp_path, seed):
    chance = random.Random(seed)
    forms = ["{}", "{}", "<b>{}</b>", "<a href=x>{}</a>"]
    spelt = (text.replace("&", "&amp;").replace(" ", chance.choice([" ", "\n  "])) for text in pieces(chance))
    rows = chance.choice(
        [
            "".join(f"\n<tr><td>{label}</td><td><b>{at}5</b></td></tr>" for at, label in enumerate(LABELS[1:5])),
            "<tr><td><p>Glaze</p> <p>Fuel</p> <p>Rent</p></td><td><p>15</p><p>25</p><p>35</p></td></tr>",
            "<tr><td>Glaze<br>Fuel</td><td>15<br>\n<b>25</b></td></tr>",
        ]
    )
    prose = "".join(chance.choice(forms).format(text) for text in spelt)
    old = f"<!doctype html><p>{prose}</p><table><tr><th>Item</th><th>Cost</th></tr>{rows}</table>"
    values = values_for(old.encode(), chance)
    plain, _ = refreshed(tmp_path, old.encode(), values)
    tracked, _ = refreshed(tmp_path, old.encode(), values, tracked=True)
    assert reviewed_page(tracked.decode(), "ins") == plain.decode()
    assert reviewed_page(tracked.decode(), "del") == old
    assert [slot["value"] for slot in template.slots(tracked)] == [slot["value"] for slot in template.slots(plain)]


def test_title_changes_outright_and_the_text_by_whole_values(tmp_path):
    old = b"<!doctype html><title>Fees of $4.2m</title><p>Sales were $4.2m.</p>"
    new, notes = refreshed(tmp_path, old, {slot["id"]: "$4.8m" for slot in template.slots(old)}, tracked=True)
    assert new == b"<!doctype html><title>Fees of $4.8m</title><p>Sales were <del>$4.2m</del><ins>$4.8m</ins>.</p>"
    assert notes == ["<title> can hold no markup, so '$4.2m' became '$4.8m' untracked."]
