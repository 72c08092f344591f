"""Tells what kind of file some bytes are. The suffix only chooses among kinds of plain text."""

import re

from unabridged.detect import signatures, text
from unabridged.errors import DamagedError, Option, Remedy
from unabridged.kinds import KINDS, TEXT_KINDS, Kind, by_suffix
from unabridged.source import Source

# ISO 32000-1, annex H, allows other bytes before the header. Prose about PDF has the header too, but no objects.
_PDF = rb"(?:\xef\xbb\xbf|\s)*%PDF-\d\.\d[ \t]*(?:[\r\n%]|\d+ \d+ obj|\Z)"
_LATE_PDF = rb"(?s).{1,1024}?%PDF-\d\.\d\s.{0,256}?\d+\s+\d+\s+obj"
_PDF_TAIL_BYTES = 2048
_PDF_OBJECT = rb"\d\s++\d++\s++obj"
_PROSE_LINE = rb"[\r\n][ \t]*+[^%\s\d]"
# This is enough for a printer, but it is also a comment in TeX, MATLAB and Prolog.
_BARE_POSTSCRIPT = rb"\x04?%!\s*[\r\n]"

_TEXT_SUFFIXES = " ".join(kind.suffixes for kind in TEXT_KINDS)
_PDF_HEADER_ALONE = Kind(
    "pdf",
    "text with a PDF header and no PDF objects",
    _TEXT_SUFFIXES,
    advice="Pass --type text to read it as it is, or get an intact copy of the PDF.",
    remedy=Remedy(Option.TYPE, "text"),
)
_SPLIT_ZIP = Kind(
    "binary", "the last piece of a split zip", "zip", advice="Join the pieces first: zip -s 0 NAME.zip --out whole.zip."
)
# APPNOTE 4.3.16: the end record starts with the number of its disk, and a comment may follow it.
_ZIP_END = rb"(?s)PK\x05\x06(.\x00).{16}"
_ZIP_TAIL_BYTES = 22 + 0xFFFF

# Text files of other programs have these suffixes too, so they promise nothing.
_SHARED_SUFFIXES = frozenset({"db", "dot", "key", "msg", "one", "pages", "pot", "pub", "sys", "ai", "mid"})

# In order: an encrypted package may come with a WordDocument stream that only asks for a newer Word.
_OLE_STREAMS = {
    "EncryptedPackage": "encrypted",
    "WordDocument": "doc",
    "Workbook": "xls",
    "Book": "xls",
    "PowerPoint Document": "ppt",
    "PP40": "ppt4",
    "__properties_version1.0": "msg",
    "__nameid_version1.0": "msg",
    "VisioDocument": "visio",
    "Quill": "publisher",
}


def detect(source: Source) -> Kind:
    """The kind of a source, by its magic number, its container's contents, or the look of its text."""
    if not source.size:
        return KINDS["empty"]
    head = source.head
    if head.startswith(signatures.ZIP):
        from unabridged.detect.zipped import zip_kind

        return KINDS[zip_kind(source)]
    if head.startswith(signatures.OLE):
        return KINDS[_compound_kind(source)]
    if re.match(_PDF, head):
        return _PDF_HEADER_ALONE if _is_prose(source) else KINDS["pdf"]
    if re.match(_BARE_POSTSCRIPT, head) and _may_be_postscript(source.suffix):
        return KINDS["postscript"]
    name = signatures.match(head)
    if source.suffix == "zip" and name in (None, "executable") and (kind := _zip_by_its_end(source)):
        return kind
    if name:
        return KINDS[name]
    if b"%PDF-" in head and _is_late_pdf(source):
        return KINDS["pdf"]
    return text.text_kind(source) if text.is_text(source) else KINDS["binary"]


def suffix_lies(source: Source, kind: Kind) -> bool:
    """Whether the file's suffix promises another kind than it is."""
    if kind.has_suffix(source.suffix) or kind.name == "empty" or (claimed := by_suffix(source.suffix)) is None:
        return False
    return not (kind in TEXT_KINDS and (claimed in TEXT_KINDS or source.suffix in _SHARED_SUFFIXES))


def _zip_by_its_end(source: Source) -> Kind | None:
    """Know a zip by its end record, since it may start with a program that unpacks it, or in another file."""
    if not (disks := re.findall(_ZIP_END, source.read(max(source.size - _ZIP_TAIL_BYTES, 0)))):
        return None
    return _SPLIT_ZIP if any(disks[-1]) else KINDS["zip"]


def _is_prose(source: Source) -> bool:
    """Whether words follow a PDF header in place of objects. A file that is named as a PDF is a damaged one."""
    if KINDS["pdf"].has_suffix(source.suffix) or not signatures.is_clean_text(source.head):
        return False
    tail = source.read(max(source.size - _PDF_TAIL_BYTES, 0))
    return bool(re.search(_PROSE_LINE, source.head.lstrip())) and not (
        re.search(_PDF_OBJECT, source.head) or b"startxref" in tail
    )


def _may_be_postscript(suffix: str) -> bool:
    """Whether the suffix allows PostScript: not one of text, or one that no kind has, such as .tex."""
    return not suffix or by_suffix(suffix) not in (None, *TEXT_KINDS)


def _is_late_pdf(source: Source) -> bool:
    tail = source.read(max(source.size - _PDF_TAIL_BYTES, 0))
    return bool(re.match(_LATE_PDF, source.head)) and tail.rstrip(b"\0\r\n\t ").endswith(b"%%EOF")


def _compound_kind(source: Source) -> str:
    """The kind of an OLE compound file, by the streams that it has."""
    from unabridged.parsers.ole import Compound

    try:
        compound = source.shared(Compound)
    except DamagedError:
        return "ole"
    return next((kind for stream, kind in _OLE_STREAMS.items() if stream in compound), "ole")
