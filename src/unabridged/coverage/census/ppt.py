"""The census of a PowerPoint 97-2003 file: whatever looks like a text record in the bytes of each live page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_text, total
from unabridged.errors import DamagedError, EncryptedError
from unabridged.parsers import ppt
from unabridged.parsers.officeart import CLIENT_DATA, CLIENT_TEXTBOX, Record, Shape, record_at
from unabridged.parsers.ppt import Page, Presentation, margin_texts, text_of
from unabridged.source import Source

_INDEPENDENCE = (
    "The census shares the directory of live pages, and the parsing of a shape's properties, with the reader. "
    "It finds text by searching a page's bytes, with no walk through its records."
)

# The first four bytes of a record: its version, instance and type ([MS-PPT] 2.3.1).
_TEXT = re.compile(rb"\x0f(?<=\x00\x00[\xa0\xa8]\x0f)")  # zeros are too common to search for
_SHAPE = re.compile(rb"\x0f\x00\x04\xf0")
_COMMENT = re.compile(rb"\x0f\x00\xe0\x2e")
_EMBEDDED = re.compile(rb"\x0f\x00\xcc\x0f")
_START_BYTES = 4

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
_ORIGINALS = rb"drs/(?:shapexml|groupshapexml|e2oDoc|diagrams/data\d*)\.xml"


def survey(source: Source) -> Census:
    file = source.shared(Presentation)
    settings = {record.instance: record for record in file.records if record.type == ppt.MARGINS}
    masters = {page.id: page for page in file.masters}
    notes = {_number(page, ppt.NOTES_ATOM, 0): page for page in file.notes}

    def count(slide: Page, master: Page | None, is_first: bool) -> Tally:
        pages = [slide, *([notes[slide.id]] if slide.id and slide.id in notes else [])]
        margins = [page.record and page.record.child(ppt.MARGINS) for page in pages]
        margins[0] = margins[0] or settings.get(ppt.SLIDE_MARGINS)
        margins += [settings.get(ppt.NOTES_MARGINS)] if is_first else []
        texts = [text for setting in margins for text in margin_texts(setting).values()]
        texts += _master_texts(file, master.record) if master and master.record else ()
        return total([of_text(*texts, slides=1), *(_count_page(source, file, page) for page in pages)])

    counters = {
        f"slide{number}": partial(count, slide, masters.pop(_number(slide, ppt.SLIDE_ATOM, 12), None), number == 1)
        for number, slide in enumerate(file.slides, 1)
    }
    return Census(counters, _INDEPENDENCE, partial(_count_documents, file.document))


def _count_documents(document: Record) -> int:
    """Count the embedded objects that are surely documents, by the id of their program (2.10.27)."""
    programs = (text_of(found.child(ppt.STRING, _PROGRAM)) for found in _found(_EMBEDDED, document))
    return sum(program.startswith(_OFFICE_PROGRAMS) for program in programs)


def _number(page: Page, type: int, offset: int) -> int:
    atom = page.record and page.record.child(type)
    return atom.integer(offset) if atom else 0


def _found(start: re.Pattern[bytes], within: Record) -> Iterator[Record]:
    data, at, end = within.data, within.start, within.end
    while match := start.search(data, at, end):
        begin = match.end() - _START_BYTES
        record = record_at(data, begin) if begin >= at else None
        at = match.end()
        if record and record.end <= end:
            yield record
            at = record.end


def _text(within: Record | None) -> str:
    return "".join(map(text_of, _found(_TEXT, within))) if within else ""


def _count_page(source: Source, file: Presentation, page: Page) -> Tally:
    texts = [text_of(atom) for atom in page.outline if atom.type in (ppt.UTF16_TEXT, ppt.BYTE_TEXT)]
    tables = images = 0
    if page.record:
        texts += [_text(page.record), *(text_of(note.child(ppt.STRING, 1)) for note in _found(_COMMENT, page.record))]
        for shape in map(file.shape, _found(_SHAPE, page.record)):
            texts.append(shape.word_art)
            tables += shape.number(_TABLE_FLAGS) & 1
            if (shape.picture or shape.fill_picture) and not shape.is_background:
                images += 1
                texts += _original_texts(source, shape)
    return of_text(*texts, tables=tables, images=images)


def _master_texts(file: Presentation, master: Record) -> Iterator[str]:
    """A master's texts that show on its slides. Those of its title and body are only prompts."""
    for shape in map(file.shape, _found(_SHAPE, master)):
        box, data = shape.children.get(CLIENT_TEXTBOX), shape.children.get(CLIENT_DATA)
        text = _text(box) + shape.word_art
        if any(map(str.isalnum, text)) and not _is_prompt(box, data):
            yield text


def _is_prompt(box: Record | None, data: Record | None) -> bool:
    if box and (header := box.child(_TEXT_HEADER)) and header.integer() != _OTHER_TEXT:
        return True
    if data and (placeholder := data.child(ppt.PLACEHOLDER)) and placeholder.integer(4, 1) not in _MARGIN_PLACEHOLDERS:
        return True
    return bool(data and data.child(ppt.NEW_PLACEHOLDER))


def _original_texts(source: Source, shape: Shape) -> list[str]:
    """The text of a diagram or the like that a later PowerPoint saved as a picture."""
    zipped, data = shape.blob(ppt.NEWER_FORM), shape.children.get(CLIENT_DATA)
    names = dict.fromkeys(map(bytes.decode, re.findall(_ORIGINALS, zipped) if zipped else ()))
    if not names or _text(shape.children.get(CLIENT_TEXTBOX)).strip() or (data and data.child(ppt.OBJECT_REF)):
        return []
    from unabridged.coverage.census.package import count_text
    from unabridged.parsers.opc import Package

    with suppress(DamagedError, EncryptedError):  # the reader names the fault
        package = Package(source.inner(zipped))
        return list(total(count_text(package, name) for name in names if name in package.archive).fingerprint.text())
    return []
