"""Tells what kind of file some bytes are. The suffix only chooses among kinds of plain text."""

import codecs
import re
from functools import cache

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

_ZIP = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08PK", b"PK00PK\x03\x04")
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# Before POSIX, a tar had no magic number: only a name, and then six fields of octal numbers.
_TAR = rb".{257}ustar(?:\x00|  \x00)|[^\x00].{98}\x00(?:[ 0-7]{6}[ 0-7\x00][ \x00]){3}[ 0-7\x00]{24}[ 0-7]{6}\x00 "

# A magic number that is only letters also needs a field that no prose has, so that "MZ" can start a sentence.
_TEXT_SIGNATURES = {
    "rtf": rb"(?:\xef\xbb\xbf|\s)*\{\\rtf",
    "postscript": rb"\x04?%!PS(?![A-Za-z])",
}
# Every one of these matches a control code, or bytes that are not UTF-8.
_BINARY_SIGNATURES = {
    "postscript": rb"\xc5\xd0\xd3\xc6",
    "xls": rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00..[\x05\x10\x20\x40\x00][\x00\x01]",  # BIFF without OLE
    "word2": rb"\xdb\xa5[\x2d\x21]\x00|\x9b\xa5\x21\x00",
    "wordperfect": rb"\xffWPC",
    "onenote": rb"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d",
    "djvu": rb"AT&TFORM....DJV",
    "mobi": rb".{60}BOOKMOBI\x00",
    "tnef": rb"\x78\x9f\x3e\x22",
    "pst": rb"!BDN....SM",
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "tiff": rb"II[*+]\x00|MM\x00[*+]",
    "gif": rb"GIF8[79]a.[\x00-\x1f]",
    "bmp": rb"BM.{4}\x00{4}",
    "webp": rb"RIFF....WEBP",
    "image": rb"\x00...ftyp(?:hei[cxms]|m[is]f1|avi[fs])|\x00\x00\x00\x0c(?:jP  |JXL )|8BPS\x00"
    rb"|\x00\x00\x01\x00[\x01-\x40]\x00",
    "emf": rb"\x01\x00\x00\x00.{36} EMF",
    "wmf": rb"\xd7\xcd\xc6\x9a|[\x01\x02]\x00\x09\x00\x00[\x01\x03]",
    "audio": rb"ID3[\x02-\x04]|\xff[\xfb\xfa\xf3\xf2\xf1\xf9]|fLaC[\x00\x80]|OggS\x00(?!.{24}theora)|MThd\x00"
    rb"|RIFF....WAVE|FORM....AIF[FC]|\x00...ftypM4[AB]",
    "video": rb"\x00...(?:ftyp|moov|mdat)|\x1a\x45\xdf\xa3|RIFF....AVI |FLV\x01|\x00\x00\x01[\xba\xb3]|OggS\x00"
    rb"|\x30\x26\xb2\x75\x8e\x66",
    "access": rb"\x00\x01\x00\x00Standard (?:Jet|ACE) DB",
    "font": rb"(?:OTTO|true|ttcf|\x00\x01\x00\x00)\x00|wOF[F2](?:OTTO|true|\x00)",
    "executable": rb"\x7fELF|MZ.{0,62}\x00|\xfe\xed\xfa[\xce\xcf]|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|\x00asm",
    "sqlite": rb"SQLite format 3\x00",
    "parquet": rb"PAR1\x15",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9](?:1AY&SY|\x17\x72\x45\x38)",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07",
    "cab": rb"MSCF\x00",
    "tar": _TAR,
}
_TEXT_BYTES = bytes([9, 10, 12, 13, *range(32, 127)])

# Tab, line ends, form feed, and the backspace, bell and escape of a terminal's log are at home in text.
_CONTROL = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")
#: Random bytes have nine control codes in a hundred. Text has none, or a few strays.
_MOST_CONTROLS = 0.02
#: Separators of fields and records in some exports.
_SEPARATORS = "\x01\x1c\x1d\x1e\x1f"
_NUL_RUN = "\0{8,}"
# What random bytes hardly ever hold before their first control code: ASCII, a whole line of UTF-8, or a few words.
_WRITING = r"[\t\n\r -~]{12}|^(?:[\t\r -~]|[\xc2-\xf4][\x80-\xbf]{1,3}){4,}+\n|^(?:[^ \n]*+[ \n]){4}|^[^\n]{128}"
#: The least text before binary data, in characters, in a file without a suffix and in one with a suffix of no text.
_LEAST_UNNAMED, _LEAST_SUFFIXED = 128, 1024
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)

_PROLOG = r"(?is)(?:\s|<\?[^>]*>|<!--(?:(?!-->).)*-->)*+"
_OFFICE_XML = {
    "spreadsheetml": r"<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet",
    "odt": r"<office:document\s[^>]*vnd\.oasis\.opendocument\.text",
    "ods": r"<office:document\s[^>]*vnd\.oasis\.opendocument\.spreadsheet",
    "odp": r"<office:document\s[^>]*vnd\.oasis\.opendocument\.presentation",
    "odg": r"<office:document\s[^>]*vnd\.oasis\.opendocument\.graphics",
}
_PAGE = r"<(?:!doctype\s+html|html|head|body)[\s>]"
_FRAGMENT = r"<(?:table|tr|meta|style|script|div|span|p|br?|strong|img|h[1-6r]|[ou]l|title|link|center|font|form)[\s/>]"
# After a title, or a server's warning. A field of separated values would have it in quotes or after a separator.
_LATE_TABLE = r'(?is)[^"\t,;]{0,500}?<table[\s>].*?<t[dh][\s>]'
# Reporting tools give these suffixes to web pages and separated values, so that Office opens them.
_EXCEL_SUFFIXES = ("xls", "xlsx")
_OFFICE_SUFFIXES = ("doc", "docx", *_EXCEL_SUFFIXES)

# RFC 5322, 2.2, and RFC 4155. Apple Mail puts the message's length before it.
_HEADER_LINES = r"(?:(?:From [^\r\n]*|\d+ *)(?:\r\n?|\n))?(?:[!-9;-~]+:[^\r\n]*(?:\r\n?|\n|\Z)(?:[ \t].*\n?)*+)++"
_TYPED_HEADERS = frozenset({"from", "to", "cc", "subject", "date"})
_PROGRAM_HEADERS = frozenset({"received", "mime-version", "message-id", "return-path", "delivered-to"})
# A form or a log may have these names, but not with the values that RFC 5322, 3.6 and RFC 2045, 4 give them.
_BY_A_PROGRAM = (
    r"(?i)(?:^|[\r\n])(?:received:\s*(?:(?:from|by)\s+[\[(]?[\w-]+(?:[.:]\w|\s+(?:\(|by\s|with\s))|\(qmail)"
    r"|mime-version:\s*1\.0|(?:message-id|return-path|delivered-to):\s*(?:<|\S+@))"
)
_DATED_FROM_LINE = r"From [^\r\n]*\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? [^\r\n]{0,16}\d:\d\d"
# git-format-patch(1) marks its output with this date. Every space of a patch matters, so it stays text.
_GIT_PATCH = r"From [0-9a-f]+ Mon Sep 17 00:00:00 2001"
_MAIL_KINDS = ("eml", "mbox")
_SAVED_PAGE = r"(?im)^(?:snapshot-content-location:|x-document-type:|from:.*saved by)"


def detect(source: Source) -> Kind:
    """The kind of a source, by its magic number, its container's contents, or the look of its text."""
    if not source.size:
        return KINDS["empty"]
    head = source.head
    if head.startswith(_ZIP):
        from unabridged.detect.zipped import zip_kind

        return KINDS[zip_kind(source)]
    if head.startswith(_OLE):
        return KINDS[_compound_kind(source)]
    if re.match(_PDF, head):
        return _PDF_HEADER_ALONE if _is_prose(source) else KINDS["pdf"]
    if re.match(_BARE_POSTSCRIPT, head) and _may_be_postscript(source.suffix):
        return KINDS["postscript"]
    name = _by_signature(head)
    if source.suffix == "zip" and name in (None, "executable") and (kind := _zip_by_its_end(source)):
        return kind
    if name:
        return KINDS[name]
    if b"%PDF-" in head and _is_late_pdf(source):
        return KINDS["pdf"]
    return _text_kind(source) if is_text(source) else KINDS["binary"]


def suffix_lies(source: Source, kind: Kind) -> bool:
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
    if KINDS["pdf"].has_suffix(source.suffix) or not _is_clean_text(source.head):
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
    from unabridged.parsers.ole import CompoundFile

    try:
        compound = source.shared(CompoundFile)
    except DamagedError:
        return "ole"
    return next((kind for stream, kind in _OLE_STREAMS.items() if stream in compound), "ole")


def _by_signature(head: bytes) -> str | None:
    """The name of the kind whose magic number `head` starts with."""
    for name, pattern in _TEXT_SIGNATURES.items():
        if re.match(pattern, head):
            return name
    if _is_clean_text(head):
        return None
    return next((name for name, pattern in _binary_patterns() if pattern.match(head)), None)


def _is_clean_text(head: bytes) -> bool:
    """Whether the bytes are UTF-8 without control codes. Their last character may be cut."""
    rest = head.translate(None, _TEXT_BYTES)
    return min(rest, default=128) > 127 and "\ufffd" not in head.decode(errors="replace")[:-1]


@cache
def _binary_patterns() -> list[tuple[str, re.Pattern[bytes]]]:
    return [(name, re.compile(pattern, re.DOTALL)) for name, pattern in _BINARY_SIGNATURES.items()]


def is_text(source: Source) -> bool:
    return _has_few_controls(_head(source)) or _is_damaged_text(source)


def _has_few_controls(head: str) -> bool:
    controls = [code for code in _CONTROL.findall(head.rstrip("\0") or head) if code not in _SEPARATORS]
    return len(controls) <= _MOST_CONTROLS * len(head) or (len(controls) == 1 and controls != ["\0"])


def _is_damaged_text(source: Source) -> bool:
    """Whether lines of text come before a run of NULs or binary data, or after the NULs that open the file.

    Many binary formats have a header of text, so a file that is not named as text must have more of it.
    """
    is_marked = source.options.encoding or source.head.startswith(_WIDE_MARKS)
    head = re.sub(_NUL_RUN, "", _head(source) if is_marked else _after_nuls(source).decode("latin-1"))
    opening = head[: next((found.start() for found in _CONTROL.finditer(head) if found[0] not in _SEPARATORS), None)]
    if any(kind.has_suffix(source.suffix) for kind in TEXT_KINDS):
        return opening == head != "" or bool(re.search(_WRITING, opening))
    if opening == head:
        return "\n" in opening
    return opening.count("\n") > 1 and len(opening) >= (_LEAST_SUFFIXED if source.suffix else _LEAST_UNNAMED)


def _after_nuls(source: Source) -> bytes:
    """The head of what follows any NULs at the start, as a log has them that was cut while its program ran."""
    start = 0
    for chunk in source.chunks() if source.head.startswith(b"\0") else ():
        start += len(chunk) - len(rest := chunk.lstrip(b"\0"))
        if rest:
            break
    return source.read(start, len(source.head))


def _text_kind(source: Source) -> Kind:
    """The kind of a text file.

    A suffix that names code, Markdown or data stands. Any other gives way to a format that declares itself.
    """
    named = next((kind.name for kind in TEXT_KINDS if kind.has_suffix(source.suffix)), "text")
    if named in ("markdown", "code", "yaml", "toml", "notebook"):
        return KINDS[named]
    head = _head(source).lstrip()
    if head.startswith("<") and (source.suffix == "svg" or by_suffix(source.suffix) not in TEXT_KINDS):
        from unabridged.parsers.vector import HEAD_BYTES, format_of

        if format_of(source.read(0, HEAD_BYTES)) == "svg":
            return KINDS["svg"]
    if head.startswith("<"):
        found = _markup(head, named, source.suffix)
    elif head.startswith("{"):
        found = "notebook" if re.match(r'\{\s*"cells"\s*:\s*\[\s*\{.*?"cell_type"', head, re.DOTALL) else None
    else:
        found = _mail(head, named, source.suffix)
    if not found and source.suffix in _OFFICE_SUFFIXES and re.match(_LATE_TABLE, head):
        found = "html"
    if not found and named in ("eml", "mbox", "mhtml"):
        found = "text"
    return KINDS[found or ("csv" if source.suffix in _EXCEL_SUFFIXES else named)]


def _markup(head: str, named: str, suffix: str) -> str | None:
    prolog = re.match(_PROLOG, head)
    root = head[prolog.end() if prolog else 0 :]
    if kind := next((kind for kind, pattern in _OFFICE_XML.items() if re.match(pattern, root)), None):
        return kind
    if re.match(_PAGE, root, re.IGNORECASE) or (suffix in _OFFICE_SUFFIXES and re.match(_FRAGMENT, root, re.I)):
        return "html"
    return "xml" if named != "html" and re.match(r"<\?xml\s", head) else None


def _mail(head: str, named: str, suffix: str) -> str | None:
    """The kind of mail that a text is, if any. A typed memo has From and To as well, but is text."""
    if not (headers := re.match(_HEADER_LINES, head)):
        return None
    names = set(re.findall(r"(?m)(?:^|\r)([\w-]+):", headers[0].lower()))
    known = names & (_TYPED_HEADERS | _PROGRAM_HEADERS | {"content-type"})
    is_whole = headers.end() == len(head)  # the headers may go on past the head
    if named not in _MAIL_KINDS and re.match(_GIT_PATCH, head):
        return None
    by_a_program = re.search(_BY_A_PROGRAM, headers[0])
    is_vouched_for = named in _MAIL_KINDS or by_a_program or re.match(_DATED_FROM_LINE, head)
    if head.startswith("From ") and (known or is_whole) and is_vouched_for:
        return "eml" if named == "eml" else "mbox"
    is_related = re.search(r"(?im)^content-type:\s*multipart/related", headers[0])
    if named == "mhtml" or re.search(_SAVED_PAGE, headers[0]) or (is_related and "from" not in names):
        return "mhtml"
    if suffix in _OFFICE_SUFFIXES and "mime-version" in names and "from" not in names:
        return "mhtml"
    if named in _MAIL_KINDS or (len(known) > 1 and (by_a_program or suffix == "msg")):
        return "eml"
    return None


def _head(source: Source) -> str:
    """The file's start, decoded well enough to find control codes and ASCII markup in it."""
    if source.options.encoding or source.head.startswith(_WIDE_MARKS):
        from unabridged.parsers.text import encoding_of

        return source.shared(encoding_of).codec.decode(source.head, "replace")[0].removeprefix("\ufeff")
    return source.head.removeprefix(codecs.BOM_UTF8).decode("latin-1")
