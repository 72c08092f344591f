"""The census of a workbook. Filled cells are counted in the sheets' bytes, with no parser and no notion of rows."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from lxml import etree

from unabridged.coverage.census import Census
from unabridged.coverage.census.margins import without_codes
from unabridged.coverage.census.package import Counter, survey_package, text_under
from unabridged.coverage.tally import Tally, of_text
from unabridged.errors import DamagedError
from unabridged.parsers.opc import Package
from unabridged.source import Source

_SHEETS = ("worksheet", "chartsheet", "dialogsheet", "xlMacrosheet", "xlIntlMacrosheet")
# Settings, definitions over cells, and caches of data that stands elsewhere.
_NOT_CONTENT = """
    calcChain connections queryTable table tableSingleCells xmlMaps customProperty volatileDependencies wsSortMap
    pivotTable pivotCacheDefinition powerPivotData externalLink slicer slicerCache timeline timelineCache
    revisionHeaders usernames person documenttask namedSheetView attachedToolbars sheetMetadata FeaturePropertyBag
    rdRichValue rdRichValueStructure rdRichValueTypes rdRichValueWebImage rdArray richStyles Python
    rdSupportingPropertyBag rdSupportingPropertyBagStructure
    """.split()  # noqa: SIM905
# Counted with the sheets that show them.
_WITH_SHEETS = ["sharedStrings", "comments", "threadedComment"]

#: A cell holds up to 32,767 characters.
_LONGEST_CELL_BYTES = 1 << 18

_PREFIX = re.compile(rb"<(/?)[\w.-]+:")
_COMMENT_OR_CDATA = re.compile(rb"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_HINT_OR_TAG = re.compile(r"<rPh\b.*?</rPh>|<[^<>]*>", re.DOTALL)
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
# The end of a cell, unless a letter or digit closes its value, which settles that it is filled.
_DOUBTFUL_END = re.compile(rb"</c>(?<![0-9A-Za-z]</v></c>)(?<![0-9A-Za-z.]</t></is></c>)")
_DOUBTFUL_ITEM_END = re.compile(rb"si(?:>(?<=</si>)(?<![0-9A-Za-z]</t></si>)|\s*/>)")
_CELL_START = re.compile(rb"<c(?=[\s>])")
_FORMULA = re.compile(rb"<f[\s/>]")
_VALUE = re.compile(rb"<v[\s/>]")
_CACHED_TEXT = re.compile(rb"""\st\s*=\s*["']str["']""")
_SHARED = re.compile(rb"""t=["']s["'][^<>]*>\s*(?:<f[^<]*(?:</f>)?\s*)?<v>\s*([0-9]{1,10})\s*<""")
_MARGIN = re.compile(rb"<(?:odd|even|first)(?:Header|Footer)\b[^<>]*>([^<]+)")


def survey(source: Source) -> Census:
    package = source.shared(Package)
    return survey_workbook(source, _Sheets(package).count)


def survey_workbook(source: Source, count_sheet: Counter, not_content: Sequence[str] = ()) -> Census:
    """The census of an .xlsx or .xlsb package, given the counter for its sheets."""
    counters: dict[str, Counter] = {
        **dict.fromkeys(_SHEETS, count_sheet),
        "officeDocument": lambda package, part: Tally(),
        "richValueRel": lambda package, part: Tally(),
        "drawing": _count_drawing,
        "vmlDrawing": _count_vml,
    }
    return survey_package(source, counters, _SHEETS, [*_NOT_CONTENT, *_WITH_SHEETS, *not_content])


class _Sheets:
    def __init__(self, package: Package) -> None:
        self._package = package

    def count(self, package: Package, part: str) -> Tally:
        cells = 0
        margins: set[bytes] = set()
        for stretch in _stretches(package, part, b"c"):
            cells += self._filled(stretch)
            if not stretch.endswith(b"</c>"):
                margins.update(_MARGIN.findall(stretch))
        return of_text(*_notes(package, part), *without_codes(map(_text, margins)), cells=cells, sheets=1)

    def _filled(self, stretch: bytes) -> int:
        count = stretch.count(b"</c>")
        for end in _DOUBTFUL_END.finditer(stretch):
            start = max(stretch.rfind(b"</c>", 0, end.start()), 0)
            count -= not _is_filled(b"<c " + _CELL_START.split(stretch[start : end.start()])[-1])
        if self._blank_strings:
            count -= sum(map(self._blank_strings.__contains__, map(int, _SHARED.findall(stretch))))
        return count

    @cached_property
    def _blank_strings(self) -> set[int]:
        """The numbers of the shared strings that are empty or white space."""
        parts = self._package.related(self._package.main, "sharedStrings") or ["xl/sharedStrings.xml"]
        blank, first = set(), 0
        for stretch in _stretches(self._package, parts[0], b"si"):
            if not _DOUBTFUL_ITEM_END.search(stretch):
                first += stretch.count(b"</si>")
                continue
            items = re.split(rb"</si>|<si\s*/>", stretch)[:-1]
            doubtful = (at for at, item in enumerate(items) if not (item.endswith(b"</t>") and item[-5:-4].isalnum()))
            blank |= {first + at for at in doubtful if not _text(items[at]).strip()}
            first += len(items)
        return blank


def _stretches(package: Package, part: str, name: bytes) -> Iterator[bytes]:
    """The part without prefixes or comments, cut after an end tag of this name, for as far as it unpacks."""
    end, held = b"</" + name + b">", b""
    with suppress(DamagedError):
        for chunk in package.chunks(part):
            data = held + chunk if end in chunk else _PREFIX.sub(rb"<\1", held + chunk)
            cut = data.rfind(end) + len(end) if end in data else max(len(data) - _LONGEST_CELL_BYTES, 0)
            yield _uncommented(data[:cut])
            held = data[cut:]
    yield _uncommented(held)


def _uncommented(data: bytes) -> bytes:
    if b"!" not in data:
        return data
    return _COMMENT_OR_CDATA.sub(lambda match: re.sub(rb"[<&]", b"?", match[1] or b""), data)


def _text(markup: bytes) -> str:
    return _unescaped(html.unescape(_HINT_OR_TAG.sub("", markup.decode(errors="replace"))))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def _is_filled(cell: bytes) -> bool:
    """Whether a cell has a value, or a formula that was never calculated."""
    if _FORMULA.search(cell):
        if not (_CACHED_TEXT.search(cell) and _VALUE.search(cell)):
            return True
        cell = cell.rpartition(b"</f>")[2]
    return bool(_text(cell).strip())


def read_threads(package: Package, sheet: str) -> tuple[list[str], set[str | None]]:
    """The texts of a sheet's threaded comments, and their cells."""
    texts, threaded = [], set()
    with suppress(DamagedError):
        for root in map(package.xml, package.related(sheet, "threadedComment")):
            threaded |= {comment.get("ref") for comment in root}
            texts += [_unescaped(text.text or "") for text in root.iter("{*}text")]
    return texts, threaded


def _notes(package: Package, sheet: str) -> list[str]:
    """Threaded comments, and the notes that are not Excel's copies of them."""
    texts, threaded = read_threads(package, sheet)
    with suppress(DamagedError):
        for root in map(package.xml, package.related(sheet, "comments")):
            etree.strip_elements(root, "{*}rPh")
            copiers = {str(at) for at, a in enumerate(root.iter("{*}author")) if (a.text or "").startswith("tc=")}
            for note in root.iter("{*}comment"):
                if not (note.get("ref") in threaded and note.get("authorId") in copiers):
                    texts.append(_unescaped(text_under(note, "{*}t")))
    return texts


def _count_drawing(package: Package, part: str) -> Tally:
    root = package.xml(part)
    etree.strip_elements(root, "{*}Fallback")
    # A shape with this extension is a copy of one in the VML drawing.
    copies = [shape for shape in root.iter("{*}sp") if shape.find(".//{*}compatExt") is not None]
    for copy in copies:
        copy.clear()
    return of_text(text_under(root, "{*}t"))


def _count_vml(package: Package, part: str) -> Tally:
    shapes = _PREFIX.sub(rb"<\1", package.archive.read(part)).split(b"<textbox")[1:]
    boxes = [shape.partition(b"</textbox>") for shape in shapes]
    return of_text(*[_text(b"<" + box) for box, closed, rest in boxes if closed and not _is_elsewhere(rest)])


def _is_elsewhere(after_box: bytes) -> bool:
    """Whether a VML box is a note, whose text is in another part, or a check box, whose caption is in a cell."""
    shape = after_box.partition(b"</shape>")[0]
    return bool(re.search(rb"Type=.(?:Note|Checkbox|Radio)\b" if b"<Anchor" in shape else rb"Type=.Note\b", shape))
