"""A small file of every format that stores text, filled with prose and figures drawn from a seed."""

import bz2
import gzip
import io
import json
import lzma
import struct
import tarfile
from random import Random

from unabridged.parsers.ole.writer import compound_file

from builders import doc, docx, epub, mail, odf, pdf, ppt, pptx, rtf, spreadsheetml, vector, xls, xlsb, xlsx
from builders.package import zip_of

WORDS = """
    the a of to and in for with by from each every harbour ledger invoice quarter freight weather orchard bridge
    council survey engine timber copper market season journey signal garden window letter holds needs gives shows
    keeps moves reaches follows early late heavy quiet narrow bright northern annual public frozen
"""
SHEETS = ("Orders", "Costs")


class Filler:
    def __init__(self, seed):
        self._random = Random(seed)

    def words(self, count=3):
        return " ".join(self._random.choices(WORDS.split(), k=count)).capitalize()

    def sentence(self):
        return f"{self.words(self._random.randint(5, 9))} {self._random.randint(2, 9999)}."

    def sentences(self, count=12):
        return [self.sentence() for _ in range(count)]

    def text(self, count=24):
        return "\n".join(self.sentences(count)) + "\n"

    def rows(self, count=12):
        draw = self._random.randint
        return [["Item", "Count", "Price"], *([self.words(2), draw(1, 500), draw(100, 9999) / 4] for _ in range(count))]

    def table(self):
        return [list(map(str, row)) for row in self.rows(3)]


def each(build, items):
    return "".join(map(build, items))


def _html(fill):
    rows = each(lambda row: f"<tr>{each('<td>{}</td>'.format, row)}</tr>", fill.table())
    return (
        f"<h1>{fill.words(5)}</h1>{each('<p>{}</p>'.format, fill.sentences())}"
        f"<ul>{each('<li>{}</li>'.format, fill.sentences(3))}</ul><table>{rows}</table>"
        f"<blockquote><p>{fill.sentence()}</p></blockquote><pre>{fill.sentence()}</pre>"
    )


def _page(fill):
    return f"<!DOCTYPE html><html><body>{_html(fill)}</body></html>"


def _docx(fill):
    table = docx.tbl(*(docx.tr(*(docx.tc(docx.p(text)) for text in row)) for row in fill.table()))
    reference = docx.p(docx.r(fill.sentence()), docx.run_of('<w:footnoteReference w:id="2"/>'))
    body = docx.p(fill.words(5), style="Heading1") + each(docx.p, fill.sentences(20)) + table + reference
    note = f'<w:footnote w:id="2">{docx.p(fill.sentence())}</w:footnote>'
    return docx.docx(body, styles=docx.style("Heading1", "heading 1"), footnotes=note)


def _doc(fill):
    return compound_file(doc.streams([*map(doc.p, fill.sentences(20)), *(doc.row(*row) for row in fill.table())]))


def _rtf(fill):
    note = rf"\pard {fill.sentence()}{{\footnote {fill.sentence()}}}\par "
    return rtf.rtf(each(r"\pard {}\par ".format, fill.sentences(20)) + each(lambda r: rtf.row(*r), fill.table()) + note)


def _odf_table(rows, name):
    return odf.table(*(odf.row(*(odf.cell(str(value)) for value in row)) for row in rows), name=name)


def _odt(fill):
    heading = f'<text:h text:outline-level="1">{fill.words(5)}</text:h>'
    return odf.zipped("text", heading + each(odf.p, fill.sentences(20)) + _odf_table(fill.table(), "T"))


def _odf_pages(genre, fill):
    pages = ("".join(odf.text_box(text, top) for top, text in enumerate(fill.sentences(7))) for _ in range(3))
    return odf.zipped(genre, each("<draw:page>{}</draw:page>".format, pages))


def _xls(fill):
    def cell(row, column, value):
        return (xls.label if isinstance(value, str) else xls.number)(row, column, value)

    def cells():
        return [cell(at, column, value) for at, row in enumerate(fill.rows()) for column, value in enumerate(row)]

    return xls.workbook({name: cells() for name in SHEETS})


def _xlsb(fill):
    def row(at, values):
        cells = ((xlsb.label if isinstance(v, str) else xlsb.number)(column, v) for column, v in enumerate(values))
        return xlsb.row(at) + b"".join(cells)

    return xlsb.workbook({name: xlsb.worksheet(*(row(*r) for r in enumerate(fill.rows()))) for name in SHEETS})


def _spreadsheetml(fill):
    sheets = (spreadsheetml.sheet(*(spreadsheetml.row(*row) for row in fill.rows()), name=name) for name in SHEETS)
    return spreadsheetml.workbook(*sheets)


def _pptx(fill):
    return pptx.deck(*(pptx.title(fill.words(4)) + pptx.shape(*fill.sentences(7)) for _ in range(3)))


def _eml(fill):
    files = (mail.attached(fill.text(8).encode(), name, "text/plain") for name in ("terms.txt", "notes.txt"))
    content = mail.multipart("mixed", mail.part(_page(fill), "text/html"), *files)
    return mail.message(content, "From: Ada <ada@example.org>", "To: bo@example.org", f"Subject: {fill.words(6)}")


def _mbox(fill):
    return b"".join(b"From ada@example.org Mon Jan  5 10:00:00 2026\n" + _eml(fill) + b"\n" for _ in range(3))


def _mhtml(fill):
    page = mail.part(_page(fill), "text/html", "Content-Location: https://example.org/")
    return mail.message(mail.multipart("related", page), "Snapshot-Content-Location: https://example.org/")


def _msg(fill):
    file = {0x3705: 1, 0x3707: "terms.txt", 0x3701: fill.text(8).encode()}
    return mail.msg({0x1A: "IPM.Note", 0x37: fill.words(6), 0x1013: _page(fill).encode()}, files=[file])


def _tnef(fill):
    return mail.tnef(
        (1, 0x9007, struct.pack("<II", 1252, 0)),
        (1, 0x8004, fill.words(6).encode() + b"\0"),
        (1, 0x9003, mail.tnef_properties({0x1013: _page(fill).encode()})),
        (2, 0x9002, bytes(14)),
        (2, 0x8010, b"TERMS.TXT\0"),
        (2, 0x800F, fill.text(8).encode()),
    )


def _notebook(fill):
    def cells():
        output = {"output_type": "stream", "name": "stdout", "text": fill.text(3)}
        yield {"cell_type": "markdown", "metadata": {}, "source": f"# {fill.words()}\n\n{fill.text(4)}"}
        yield {"cell_type": "code", "metadata": {}, "source": _code(fill, 1), "outputs": [output]}

    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [*cells(), *cells()]})


def _code(fill, count=8):
    return each(lambda n: f'def step_{n}():\n    # {fill.sentence()}\n    return "{fill.words()}"\n\n', range(count))


def _members(fill):
    return {"terms.txt": fill.text().encode(), "page.html": _page(fill).encode(), "report.docx": _docx(fill)}


def _tar(fill):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in _members(fill).items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def _lines(fill):
    return enumerate(fill.sentences(18), 1)


def _wmf(fill):
    return vector.wmf(*(vector.wmf_text(20, 50 * at, line.encode()) for at, line in _lines(fill)))


def _entries(template, fill):
    return "".join(template.format(at, text) for at, text in enumerate(fill.sentences(24)))


#: By the name of the kind: the file's suffix, and what builds it.
BUILDERS = {
    "text": ("txt", Filler.text),
    "markdown": ("md", lambda fill: each(lambda _: f"# {fill.words()}\n\n{fill.text(8)}\n", range(3))),
    "code": ("py", _code),
    "csv": ("csv", lambda fill: each(lambda row: ",".join(map(str, row)) + "\n", fill.rows(24))),
    "notebook": ("ipynb", _notebook),
    "json": ("json", lambda fill: json.dumps({"lines": fill.sentences(24)}, indent=1)),
    "yaml": ("yaml", lambda fill: _entries("key{}: {}\n", fill)),
    "toml": ("toml", lambda fill: _entries('key{} = "{}"\n', fill)),
    "xml": ("xml", lambda fill: "<lines>\n" + _entries('<line n="{}">{}</line>\n', fill) + "</lines>\n"),
    "html": ("html", _page),
    "mhtml": ("mhtml", _mhtml),
    "eml": ("eml", _eml),
    "mbox": ("mbox", _mbox),
    "docx": ("docx", _docx),
    "xlsx": ("xlsx", lambda fill: xlsx.workbook({name: xlsx.worksheet(xlsx.rows(*fill.rows())) for name in SHEETS})),
    "pptx": ("pptx", _pptx),
    "pdf": ("pdf", lambda fill: pdf.pdf(*(pdf.lines(*fill.sentences(8), pitch=40) for _ in range(3)))),
    "doc": ("doc", _doc),
    "xls": ("xls", _xls),
    "xlsb": ("xlsb", _xlsb),
    "spreadsheetml": ("xml", _spreadsheetml),
    "ppt": ("ppt", lambda fill: ppt.deck(*(ppt.slide(ppt.shape("\r".join(fill.sentences(7)))) for _ in range(3)))),
    "rtf": ("rtf", _rtf),
    "odt": ("odt", _odt),
    "ods": ("ods", lambda fill: odf.zipped("spreadsheet", each(lambda name: _odf_table(fill.rows(), name), SHEETS))),
    "odp": ("odp", lambda fill: _odf_pages("presentation", fill)),
    "odg": ("odg", lambda fill: _odf_pages("drawing", fill)),
    "epub": ("epub", lambda fill: epub.epub({f"{name}.xhtml": epub.page(_html(fill)) for name in ("one", "two")})),
    "msg": ("msg", _msg),
    "tnef": ("tnef", _tnef),
    "emf": ("emf", lambda fill: vector.emf(*(vector.text(20, 50 * at, line) for at, line in _lines(fill)))),
    "wmf": ("wmf", _wmf),
    "svg": ("svg", lambda fill: vector.svg(*(f'<text y="{50 * at}">{line}</text>' for at, line in _lines(fill)))),
    "zip": ("zip", lambda fill: zip_of(_members(fill))),
    "tar": ("tar", _tar),
    "gzip": ("txt.gz", lambda fill: gzip.compress(fill.text().encode(), mtime=0)),
    "bzip2": ("txt.bz2", lambda fill: bz2.compress(fill.text().encode())),
    "xz": ("txt.xz", lambda fill: lzma.compress(fill.text().encode())),
}


def sample(kind, seed):
    """A file's name and bytes."""
    suffix, build = BUILDERS[kind]
    return f"built-{kind}-{seed}.{suffix}", mail.encoded(build(Filler(f"{kind} {seed}")))
