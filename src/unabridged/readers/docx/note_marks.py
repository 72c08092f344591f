"""The marks of footnotes and endnotes, where the settings or the sections choose them (ECMA-376 Part 1, 17.11)."""

import re
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.docx.markup import W, child, integer, value
from unabridged.readers.docx.search import following
from unabridged.readers.docx.story import ENDNOTE, NoteKind, WordFile
from unabridged.readers.families.word import note_marks
from unabridged.readers.families.word.note_marks import NoteCounter, NoteFormat

_SECTION = W + "sectPr"
_RESTARTS = {"continuous": note_marks.CONTINUOUS, "eachSect": note_marks.EACH_SECTION, "eachPage": note_marks.EACH_PAGE}
#: What lies in one of these is not shown, or is shown from another copy.
_UNSEEN = (W + "del", W + "moveFrom", W + "sectPrChange", "{*}Fallback")


def marks_of(file: WordFile, kind: NoteKind) -> dict[str | None, str]:
    """By each note's id. Empty when the file numbers them in the usual way."""
    package, marks = file.package, dict[str | None, str]()
    usual = shared = note_marks.USUAL_ENDNOTES if kind is ENDNOTE else note_marks.USUAL_FOOTNOTES
    with suppress(DamagedError):  # the notes stand without their marks
        for part in file.parts("settings")[:1]:
            if _may_be_unusual(package, part, kind, usual):
                shared = _format(package.xml(part), kind, usual)
        if shared == usual and not _may_be_unusual(package, package.main, kind, usual):
            return marks
        counter, section, waiting = NoteCounter(), 0, list[str | None]()
        for block in package.stream(package.main, W + "body"):
            found = block.iter(f"{W}{kind.name}Reference", _SECTION)
            shown = [element for element in found if next(element.iterancestors(*_UNSEEN), None) is None]
            numbered = (e for e in shown if e.tag != _SECTION and e.get(W + "customMarkFollows", "0") in ("0", "false"))
            waiting += (reference.get(W + "id") for reference in numbered)
            for settings in (element for element in shown if element.tag == _SECTION):  # they end their section
                format = _format(settings, kind, shared)
                marks |= {id: counter.next_mark(format, section) for id in waiting}
                section, waiting = section + 1, []
        marks |= {id: counter.next_mark(shared, section) for id in waiting}
    return marks


def _may_be_unusual(package: Package, part: str, kind: NoteKind, usual: NoteFormat) -> bool:
    """Most files that say how their notes are numbered only spell out the usual way, and need no parser."""
    unusual = rb'customMark|numFmt w:val="(?!%b")|numStart w:val="(?!1")|"each' % usual.style.encode()
    settings = following(package, part, f"{kind.name}Pr>".encode(), b"customMarkFollows")
    return any(re.search(unusual, found.partition(b"</")[0].replace(b"'", b'"')) for found in settings)


def _format(holder: Element, kind: NoteKind, base: NoteFormat) -> NoteFormat:
    settings = child(holder, kind.name + "Pr")
    if settings is None:
        return base
    from unabridged.readers.docx.numbering import number_format

    restart = _RESTARTS.get(value(settings, "numRestart"), base.restart)
    return NoteFormat(number_format(settings) or base.style, integer(value(settings, "numStart"), base.start), restart)
