"""The census of a Word document: a scan of its bytes for text elements, with no XML parser and no tree."""

import collections
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from unabridged.coverage.census import Census, count_in_place
from unabridged.coverage.census.package import Counter, survey_package
from unabridged.coverage.tally import Tally, of_stream
from unabridged.parsers.opc import Package
from unabridged.source import Source

_INDEPENDENCE = (
    "The census scans the XML as bytes, and shares only the zip library and the package's links with the reader."
)
_STORIES = ("footnotes", "endnotes", "comments", "header", "footer")
# The glossary holds building blocks and prompts that wait to be inserted, and is no part of the document.
_NOT_CONTENT = """
    settings webSettings fontTable numbering glossaryDocument people intelligence documenttasks
    commentsExtended commentsIds commentsExtensible keyMapCustomizations attachedToolbars
    """.split()  # noqa: SIM905

_PREFIX = rb"(?:[\w.-]++:)?+"
_TEXT_ELEMENT = rb"(?:t|delText)(?:\s[^>]*+)?>"
#: Gives each text, and an empty one for markup that calls for `_TOKEN`.
_TEXT = re.compile(rb"<(?:%b(?:%b([^<]+)|AlternateContent|rt[\s>]|textpath)|!)" % (_PREFIX, _TEXT_ELEMENT))
_TABLE_END = rb"</%btbl>" % _PREFIX
_TOKEN = rb"""(?sx)<(?:
        !--.*?-->
      | !\[CDATA\[(?P<literal>.*?)\]\]>
      | /%(prefix)b(?P<end>AlternateContent|Choice|rt|r|pPr|tbl)\s*>
      | %(prefix)b(?:
            %(text)b(?P<text>[^<]*)
          | textpath\s[^>]*?\bstring="(?P<art>[^"]*)
          | (?P<start>AlternateContent|rt)(?:\s[^>]*)?(?<!/)>
          | (?P<dingbats>rFonts\s[^>]*?ascii="W(?:ing|eb)dings)
        )
    )""" % {b"prefix": _PREFIX, b"text": _TEXT_ELEMENT}
_MANY_TEXTS = 100
_NAMED = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
_ENTITY = r"&(?:#x([0-9a-fA-F]{1,8})|#([0-9]{1,8})|\w+);"

#: The texts of a stretch of markup, and how many tables end in it.
_Found = tuple[Sequence[bytes], int]


def survey(source: Source) -> Census:
    counters: dict[str, Counter] = dict.fromkeys(("officeDocument", *_STORIES), _count_story)
    counters["aFChunk"] = _count_chunk
    census = survey_package(source, counters, _STORIES, _NOT_CONTENT)
    return census._replace(independence=_INDEPENDENCE)


def _count_story(package: Package, part: str) -> Tally:
    scan = _Scan()
    tally = of_stream(scan.story(package, part), lambda: _Scan().story(package, part))
    tally.tables = scan.tables
    return tally


def _count_chunk(package: Package, part: str) -> Tally:
    from unabridged.detect.alt_chunk import chunk_source

    found = chunk_source(package, part)
    return count_in_place(*found) if found else Tally(attachments=1)


def _between_tags(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only where a tag starts."""
    held: list[bytes] = []
    for chunk in chunks:
        if held and (cut := chunk.find(b"<")) >= 0:
            yield b"".join([*held, chunk[:cut]])
            held = [chunk[cut:]]
        else:
            held.append(chunk)
    yield b"".join(held)


def _tables(data: bytes) -> int:
    return len(re.findall(_TABLE_END, data)) if b"tbl>" in data else 0


def _scan_simple(data: bytes) -> _Found | None:
    """The texts and tables of simple markup, found by one pattern. None if some of it needs `_TOKEN`."""
    texts = _TEXT.findall(data)
    return (texts, _tables(data)) if all(texts) and b"dings" not in data else None


def _scan_repetitive(data: bytes) -> _Found | None:
    """A faster `_scan_simple` for long markup, or None. It scans each distinct run of tags between two texts once."""
    pieces = data.split(b"</w:t>")
    if len(pieces) < _MANY_TEXTS:
        return None
    leads, _, texts = zip(*map(bytes.rpartition, pieces[1:-1], repeat(b">")), strict=True)
    repeats = collections.Counter(leads)
    first, middle, last = _scan_simple(pieces[0]), _scan_simple(b">\0".join([*repeats, b""])), _scan_simple(pieces[-1])
    if not (first and middle and last) or middle[0] != [b"\0"] * len(repeats):
        return None
    tables = sum(count * _tables(lead) for lead, count in repeats.items())
    return [*first[0], *texts, *last[0]], first[1] + tables + last[1]


class _Scan:
    """Scans a story's text, without fallback copies, phonetic hints, and letters that stand for pictures."""

    def __init__(self) -> None:
        self.tables = 0
        #: For each open mc:AlternateContent or w:rt, whether what now follows in it is left out.
        self._open: list[bool] = []
        self._dingbats = False

    def story(self, package: Package, part: str) -> Iterator[str]:
        return map(self._text, _between_tags(package.chunks(part)))

    def _text(self, data: bytes) -> str:
        found = None if self._open or self._dingbats else _scan_repetitive(data) or _scan_simple(data)
        texts, tables = found or (list(self._texts(data)), 0)
        self.tables += tables
        text = b"".join(texts).decode(errors="ignore")
        return re.sub(_ENTITY, _character, text) if "&" in text else text

    def _texts(self, data: bytes) -> Iterator[bytes]:
        for token in re.finditer(_TOKEN, data):
            kind = token.lastgroup
            if kind in ("text", "art", "literal"):
                if not (self._dingbats or any(self._open)):
                    yield token[kind]
            elif kind == "dingbats":
                self._dingbats = True
            elif kind == "start":
                self._open.append(token[kind] == b"rt")
            elif kind == "end":
                self._end(token[kind])

    def _end(self, name: bytes) -> None:
        if name in (b"r", b"pPr"):
            self._dingbats = False
        elif name == b"tbl":
            self.tables += not any(self._open)
        elif self._open and name == b"Choice":
            self._open[-1] = True
        elif self._open:
            self._open.pop()


def _character(entity: re.Match[str]) -> str:
    if not entity.lastindex:
        return _NAMED.get(entity[0], " ")
    code = int(entity[1], 16) if entity[1] else int(entity[2])
    return chr(min(code, sys.maxunicode))
