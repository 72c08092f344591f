"""Files that go as far as they are told along one limit."""

import io
import zipfile

from PIL import Image

from builders import docx, odf
from builders.package import zip_of


def members(count):
    return zip_of({f"{number}.txt": "Pallet" for number in range(count)})


def spaces(size):
    """A Word file whose body has so many bytes of white space."""
    with zipfile.ZipFile(io.BytesIO(docx.docx(docx.p("Pallet") + "@"))) as small:
        parts = {name: small.read(name) for name in small.namelist()}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(b"@", b" " * size))
    return file.getvalue()


def long_notes(size):
    note = f'<w:footnote w:id="1">{docx.p("Pallet")}</w:footnote>'
    return docx.docx(docx.p("Body"), footnotes=note + " " * size)


def word_spans(rows, span):
    cell = docx.tc(docx.p("Pallet"), f'<w:gridSpan w:val="{span}"/>')
    return docx.docx(docx.tbl(*[docx.tr(cell, cell)] * rows))


def web_spans(rows, span):
    return f"<!DOCTYPE html><table>{f'<tr><td colspan={span}>Pallet<td>1' * rows}</table>".encode()


def repeats(rows, columns):
    cell = odf.cell("Pallet", f' table:number-columns-repeated="{columns}"')
    return odf.zipped("spreadsheet", odf.table(odf.row(cell, attributes=f' table:number-rows-repeated="{rows}"')))


def zips_in_zips(depth):
    data = zip_of({"a.txt": "Pallet"})
    for _ in range(depth - 1):
        data = zip_of({"a.zip": data})
    return data


def mailbox(count):
    return b"From a@example.org Mon Jan  1 00:00:00 2024\nFrom: a@example.org\nSubject: Pallet\n\nHello\n\n" * count


def picture(side):
    file = io.BytesIO()
    Image.new("1", (side, side), 1).save(file, "PNG")
    return file.getvalue()
