"""Write the sample files beside this script: `uv run --group bench samples/build.py`."""

import datetime
import sys
from pathlib import Path

import docx
import xlsxwriter
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

HERE = Path(__file__).parent
DAY = datetime.datetime(2026, 7, 1)
W = nsdecls("w")


def report() -> None:
    document = docx.Document()
    document.core_properties.title, document.core_properties.author = "Depot report", "Operations"
    document.core_properties.comments = ""
    document.core_properties.created = document.core_properties.modified = DAY
    document.sections[0].header.paragraphs[0].text = "Internal: not for suppliers"

    document.add_heading("Depot report", 1)
    opening = document.add_paragraph("The three depots shipped 4,210 pallets in the second quarter.")
    opening._p.append(_footnote(document, "Returns are not counted."))
    rows = [("Depot", "Pallets", "On time"), ("North", "1,900", "97%"), ("Quay", "1,460", ""), ("Hill", "850", "91%")]
    table = document.add_table(len(rows), 3, style="Table Grid")
    for cell, text in zip((c for row in table.rows for c in row.cells), (t for row in rows for t in row), strict=True):
        cell.text = text

    document.add_heading("Payment terms", 2)
    terms = document.add_paragraph("Carriers are paid within ")
    for number, (change, tag, text) in enumerate([("del", "delText", "sixty"), ("ins", "t", "thirty")]):
        run = f"<w:r><w:{tag}>{text}</w:{tag}></w:r>"
        terms._p.append(parse_xml(f'<w:{change} {W} w:id="{number + 10}" w:author="Finance">{run}</w:{change}>'))
    document.add_comment(terms.add_run(" days."), "Not yet agreed with the carriers.", author="Legal")
    document.save(HERE / "report.docx")


def _footnote(document, text):
    """Add the notes part, which python-docx lacks, and return the run that refers to the note."""
    raised = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
    note = f'<w:p><w:r>{raised}<w:footnoteRef/></w:r><w:r><w:t xml:space="preserve"> {text}</w:t></w:r></w:p>'
    xml = f'<w:footnotes {W}><w:footnote w:id="1">{note}</w:footnote></w:footnotes>'
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    part = Part(PackURI("/word/footnotes.xml"), kind, xml.encode(), document.part.package)
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    return parse_xml(f'<w:r {W}>{raised}<w:footnoteReference w:id="1"/></w:r>')


def orders() -> None:
    with xlsxwriter.Workbook(HERE / "orders.xlsx") as book:
        book.set_properties({"created": DAY})
        sheet = book.add_worksheet("Orders")
        formats = [book.add_format({"num_format": code}) for code in ("00000", "d mmm yy", "@", "0", "0.0%")]
        sheet.write_row(0, 0, ["Order", "Day", "Depot", "Pallets", "Discount"])
        for row in range(1, 13):
            day = DAY + datetime.timedelta(days=row)
            values = [400 + row, day, ("North", "Quay", "Hill")[row % 3], row * 7 % 20 + 2, row % 4 * 0.025]
            for column, value in enumerate(values):
                sheet.write(row, column, value, formats[column])
        sheet.write_comment("D3", "Two pallets came back.", {"author": "Dispatch"})


def lease() -> None:
    """Three pages, of which the second is a scan."""
    sys.path.insert(0, str(HERE.parent / "tests"))
    from builders import pdf, scans

    addendum = scans.printed(
        "From the first of July the rent rises to 5,400",
        "a month, and the tenant pays for the upkeep",
        "of the loading bay and of its doors.",
    )
    file = scans.holding(scans.picture(addendum, 600, 800))
    file.page(scans.printed("The tenant pays 4,000 a month for the depot at North Quay, in advance."))
    file.page(pdf.draw("Scan"))
    file.page(scans.printed("Either side may end this lease with three months of notice in writing."))
    (HERE / "lease.pdf").write_bytes(file.build())


if __name__ == "__main__":
    report()
    orders()
    lease()
