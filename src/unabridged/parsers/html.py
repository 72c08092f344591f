"""The markup of an HTML or XHTML file, ready for an HTML tokenizer."""

import html
import re

from unabridged.parsers.text import decode_whole
from unabridged.source import Source

#: What follows a tag's name, up to its ">". HTML 13.2.5.36: a quote opens a value only after "=".
ATTRIBUTES = r"""[^>=]*+(?:=(?:"[^"]*+"?|\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))[^>=]*+)*+"""

#: HTML 13.1.2: the elements that have no end tag.
VOID = "area base br col embed frame hr img input link meta param source track wbr"

# In a page served as HTML, each of these would swallow the rest of the file if it were left open.
_RAW_TEXT = "script|style|title|textarea|iframe|video|audio"
_EMPTY = r"""<({})(?=[\s/])((?:[^<>"'/]++|"[^<"]*+"|'[^<']*+'|/(?!>))*+)/>"""
_EMPTY_ELEMENT = re.compile(_EMPTY.format(rf"(?!(?:{VOID.replace(' ', '|')})[\s/])[a-z][\w:.-]*+"), re.IGNORECASE)
_EMPTY_RAW_TEXT = re.compile(_EMPTY.format(_RAW_TEXT), re.ASCII | re.IGNORECASE)
_XHTML_NAMESPACE = re.compile(r"""xmlns\s*=\s*["']http://www\.w3\.org/1999/xhtml""")
_CHARACTER_DATA = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL | re.IGNORECASE)
_PROLOG_CHARACTERS = 2048


def markup(source: Source) -> str:
    """The text, with what only XML knows (`<title/>`, CDATA) respelled. Use it through `source.shared`."""
    text = source.shared(decode_whole).text
    if not _is_xhtml(text[:_PROLOG_CHARACTERS]):
        return _with_end_tags(_EMPTY_RAW_TEXT, text)
    if "<![CDATA[" in text:
        text = _with_end_tags(_EMPTY_RAW_TEXT, text)
        text = _CHARACTER_DATA.sub(lambda found: found[0] if found[1] else html.escape(found[2]), text)
    return _with_end_tags(_EMPTY_ELEMENT, text)


def _is_xhtml(prolog: str) -> bool:
    return prolog.lstrip().startswith("<?xml") or bool(_XHTML_NAMESPACE.search(prolog))


def _with_end_tags(empty: re.Pattern[str], text: str) -> str:
    end = text.rfind("/>") + 2  # often in the head, so that the body needs no search
    return empty.sub(r"<\1\2></\1>", text[:end]) + text[end:]
