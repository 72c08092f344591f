"""The census of an Excel 2003 XML workbook. Filled cells are counted in its text, with no parser and no rows."""

import codecs
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from unabridged.coverage.census import Census
from unabridged.coverage.census.margins import without_codes
from unabridged.coverage.tally import Tally, of_text, total
from unabridged.errors import DamagedError
from unabridged.parsers import xml
from unabridged.source import Source

_INDEPENDENCE = "The census shares only the decoding of the file with the reader, and uses no XML parser."

#: A cell holds up to 32,767 characters.
_LONGEST_CELL = 1 << 20
_PREFIX = re.compile(r"<(/?)\w++:")
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_SHEET = re.compile(r"<Worksheet[\s/>]")
_NOTE = re.compile(r"<Comment\b[^<>]*+(?<!/)>(.*?)(?:</Comment>|\Z)", re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")
_BLANK = r"(?:\s|<(?!/Data)[^<>]*+>|&#(?:9|10|13|32|160|x0*(?i:9|A|D|20|A0));)*+"
_FILLED = re.compile(rf"<Data\b[^<>]*+(?<!/)>{_BLANK}[^<]")
# A formula with no data, or with empty data that is not text.
_UNCALCULATED = re.compile(
    r"""Formula\s*=\s*(?:"[^"<]++"|'[^'<]++')(?:\s++[\w:]++\s*=\s*(?:"[^"<]*+"|'[^'<]*+'))*+\s*+"""
    r"""(?:/>|>\s*+(?:<NamedCell[^<>]*>\s*+)*+(?:</Cell>|<Data(?![^<>]*String)\s[^<>]*?(?:/>|>\s*</Data>)))"""
)
_MARGIN = re.compile(r"""<(?:Header|Footer)\s[^<]*?Data\s*=\s*("[^"<]*"|'[^'<]*')""")


def survey(source: Source) -> Census:
    tallies = [Tally()]  # the first is for what precedes the sheets
    for stretch in _stretches(source):
        for place, text in enumerate(_SHEET.split(stretch)):
            if place:
                tallies.append(Tally(sheets=1))
            tallies[-1] += _count(text)
    return Census({f"sheet {number}": partial(total, [tally]) for number, tally in enumerate(tallies)}, _INDEPENDENCE)


def _count(text: str) -> Tally:
    words = [html.unescape(_TAG.sub("", note)) for note in _NOTE.findall(text)]
    words += without_codes(html.unescape(margin[1:-1]) for margin in set(_MARGIN.findall(text)))
    text = _NOTE.sub("", text)
    return of_text(*words, cells=len(_FILLED.findall(text)) + len(_UNCALCULATED.findall(text)))


def _stretches(source: Source) -> Iterator[str]:
    """The text without prefixes or comments, cut between cells, for as far as it decodes."""
    held = ""
    with suppress(DamagedError):
        for chunk in codecs.iterdecode(xml.checked(source.chunks(), "the workbook"), "utf-8", "replace"):
            text = held + chunk
            end = text.rfind("Cell>")
            cut = end + len("Cell>") if end >= 0 else max(len(text) - _LONGEST_CELL, 0)
            if not text.startswith("</", text.rfind("<", 0, cut)):  # a start tag stays with its cell
                cut = max(text.rfind("<", 0, cut), len(text) - _LONGEST_CELL, 0)
            yield _plain(text[:cut])
            held = "<!--" * (text.rfind("<!--", 0, cut) > text.rfind("-->", 0, cut)) + text[cut:]
    yield _plain(held)


def _plain(text: str) -> str:
    if "<!" in text:
        text = _COMMENT_OR_CDATA.sub(lambda match: re.sub("[<&]", "?", match[1] or ""), text)
    return _PREFIX.sub(r"<\1", text)
