"""The census of a PowerPoint 97-2003 file: whatever looks like a text record in the bytes of each live page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from unabridged.containers import ppt
from unabridged.containers.officeart import CLIENT_DATA, CLIENT_TEXTBOX, Record, Shape, record_at
from unabridged.containers.ppt import Page, Presentation, margin_texts, text_of
from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_text, total
from unabridged.errors import DamagedError, EncryptedError
from unabridged.source import Source

_INDEPENDENCE = (
    "The census shares the directory of live pages, and the parsing of a shape's properties, with the reader. "
    "It finds text by searching a page's bytes, with no walk through its records."
)

# The first four bytes of a record: its version, instance and type ([MS-PPT] 2.3.1).
_TEXT = re.compile(rb"\x00\x00[\xa0\xa8]\x0f")
_SHAPE = re.compile(rb"\x0f\x00\x04\xf0")
_COMMENT = re.compile(rb"\x0f\x00\xe0\x2e")
_EMBEDDED = re.compile(rb"\x0f\x00\xcc\x0f")

_PROGRAM = 2
_OFFICE_PROGRAMS = (
    "Word.Document",
    "Excel.Sheet",
    "Excel.Chart",
    "PowerPoint.Show",
    "PowerPoint.Slide",
    "MSGraph.Chart",
)
_TEXT_HEADER, _OTHER_TEXT = 3999, 4
_TABLE_FLAGS = 0x39F
_MARGIN_PLACEHOLDERS = range(7, 11)
_ORIGINALS = re.compile(r"drs/(shapexml|groupshapexml|e2oDoc|diagrams/data\d*)\.xml")


def survey(source: Source) -> Census:
    file = source.container(Presentation)
    settings = {record.instance: record for record in file.document.children() if record.type == ppt.MARGINS}
    masters = {page.id: page for page in file.masters}
    notes = {_number(page, ppt.NOTES_ATOM, 0): page for page in file.notes}

    def count(slide: Page, master: Page | None, is_first: bool) -> Tally:
        pages = [slide, *([notes[slide.id]] if slide.id and slide.id in notes else [])]
        margins = [page.record and page.record.child(ppt.MARGINS) for page in pages]
        margins[0] = margins[0] or settings.get(ppt.SLIDE_MARGINS)
        margins += [settings.get(ppt.NOTES_MARGINS)] if is_first else []
        texts = [text for setting in margins for text in margin_texts(setting).values()]
        texts += _master_texts(master.record) if master and master.record else ()
        return total([of_text(*texts, slides=1), *(_count_page(source, page) for page in pages)])

    counters = {
        f"slide{number}": partial(count, slide, masters.pop(_number(slide, ppt.SLIDE_ATOM, 12), None), number == 1)
        for number, slide in enumerate(file.slides, 1)
    }
    return Census(counters, _INDEPENDENCE, partial(_count_documents, file.document))


def _count_documents(document: Record) -> int:
    """The embedded objects that are surely documents, by the id of their program (2.10.27)."""
    programs = (text_of(found.child(ppt.STRING, _PROGRAM)) for found in _found(_EMBEDDED, document))
    return sum(program.startswith(_OFFICE_PROGRAMS) for program in programs)


def _number(page: Page, type: int, offset: int) -> int:
    atom = page.record and page.record.child(type)
    return atom.integer(offset) if atom else 0


def _found(start: re.Pattern[bytes], within: Record) -> Iterator[Record]:
    at = within.start
    while match := start.search(within.data, at, within.end):
        record = record_at(within.data, match.start())
        at = match.end()
        if record and record.end <= within.end:
            yield record
            at = record.end


def _text(within: Record | None) -> str:
    return "".join(map(text_of, _found(_TEXT, within))) if within else ""


def _count_page(source: Source, page: Page) -> Tally:
    texts = [text_of(atom) for atom in page.outline if atom.type in (ppt.UTF16_TEXT, ppt.BYTE_TEXT)]
    tally = Tally()
    if page.record:
        texts += [_text(page.record), *(text_of(note.child(ppt.STRING, 1)) for note in _found(_COMMENT, page.record))]
        for shape in map(Shape, _found(_SHAPE, page.record)):
            texts.append(shape.word_art)
            tally.tables += shape.number(_TABLE_FLAGS) & 1
            if (shape.picture or shape.fill_picture) and not shape.is_background:
                tally.images += 1
                texts += _original_texts(source, shape)
    return tally + of_text(*texts)


def _master_texts(master: Record) -> Iterator[str]:
    """The text of a title or body is a prompt. The other text is on every slide that uses the master."""
    for shape in map(Shape, _found(_SHAPE, master)):
        box, data = shape.children.get(CLIENT_TEXTBOX), shape.children.get(CLIENT_DATA)
        header, placeholder = box and box.child(_TEXT_HEADER), data and data.child(ppt.PLACEHOLDER)
        is_prompt = (
            (header and header.integer() != _OTHER_TEXT)
            or (placeholder and placeholder.integer(4, 1) not in _MARGIN_PLACEHOLDERS)
            or (data and data.child(ppt.NEW_PLACEHOLDER))
        )
        if not is_prompt:
            yield _text(box) + shape.word_art


def _original_texts(source: Source, shape: Shape) -> list[str]:
    """The text of a diagram or the like that a later PowerPoint saved as a picture."""
    zipped, data = shape.blob(ppt.NEWER_FORM), shape.children.get(CLIENT_DATA)
    names = dict.fromkeys(match[0] for match in _ORIGINALS.finditer(zipped.decode("latin-1")))
    if not names or _text(shape.children.get(CLIENT_TEXTBOX)).strip() or (data and data.child(ppt.OBJECT_REF)):
        return []
    from unabridged.containers.opc import Package
    from unabridged.coverage.census.package import count_text

    with suppress(DamagedError, EncryptedError):  # the reader names the fault
        package = Package(source.inner(zipped))
        return list(total(count_text(package, name) for name in names if name in package.archive).seen.text())
    return []
