"""Tells whether bytes are text, and of which kind."""

import codecs
import re

from unabridged.kinds import KINDS, TEXT_KINDS, Kind
from unabridged.source import Source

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


def text_kind(source: Source) -> Kind:
    """The kind of a text file.

    A suffix that names code, Markdown or data stands. Any other gives way to a format that declares itself.
    """
    named = next((kind.name for kind in TEXT_KINDS if kind.has_suffix(source.suffix)), "text")
    if named in ("markdown", "code", "yaml", "toml", "notebook"):
        return KINDS[named]
    head = _head(source).lstrip()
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
