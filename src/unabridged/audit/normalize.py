"""Takes Markdown, HTML, LaTeX and JSON syntax out of text. The source and the text go through the same steps."""

import html
import json
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from unabridged.render.inline import DESCRIBED

#: What a vision model says in our own output neither holds any of the source, nor invents.
_DESCRIPTION = re.compile(rf"\[{DESCRIBED}: (?:\\.|[^\[\]\\\n])*+\]")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")  # CommonMark 2.4
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")
_MARKUP = re.compile(
    r"""<!--(?:[^-\n<]|-(?!->)|<(?!!--))*+-->
    | </?(?P<tag>[A-Za-z][A-Za-z0-9-]*+)(?:[ ]++[\w:-]++[ ]?=[ ]?(?:"[^"\n]*+"|'[^'\n]*+'|[^\s"'<>]++))*+[ ]*+/?>
    | (?<=\])\((?:<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+)(?:[ ]"[^"\n]*+")?\)
    | \[\^[\w-]{1,40}\]
    | \\(?:(?:begin|end)\{\w{1,20}\*?\}|math[a-z]{2,4}|text[a-z]{0,2}|operatorname|[dt]?frac|sqrt|left|right|q?quad
        |sum|prod|int|pm|[cl]dots?|times|[lgn]eq?|infty|hat|bar|vec|overline)(?![A-Za-z])  # LaTeX with no letter""",
    re.VERBOSE,
)
# A tag ends a line with "\r", so that "\n" still counts the lines as they were written.
_BREAKS = {"td": "\t", "th": "\t", "br": " ", "sup": " ", "sub": " "} | dict.fromkeys(
    ["p", "div", "tr", "li", "dt", "dd", "table", "caption", "blockquote", "pre", *(f"h{n}" for n in range(1, 7))], "\r"
)

# Thai, Lao, Myanmar, Khmer, kana and Han put no space between words, so each letter is taken for one.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\d+(?:[.:/-]\d+)*|[^\W\d_{UNSPACED}]+|[^\W\d_]")
_SIGNS = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(byte for byte in range(128) if not chr(byte).isalnum())


class PlainText(NamedTuple):
    """A text without its markup, and the markup that was taken out."""

    text: str
    markup: list[str]  # tags, comments, link targets, note marks and LaTeX's commands


def plain(text: str) -> PlainText:
    markup: list[str] = []

    def lift(found: re.Match[str]) -> str:
        markup.append(found[0])
        return _BREAKS.get(found["tag"].lower(), "") if found["tag"] else " "

    if DESCRIBED in text:
        text = _DESCRIPTION.sub(" ", text)
    if "\\" in text:
        text = _ESCAPE.sub(r"\1", text)
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape("&" + found[1]), text)
    if "<" in text or "]" in text or "\\" in text:
        text = _MARKUP.sub(lift, text)
    return PlainText(composed(text), markup)


def composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def key_of(text: str) -> str:
    """A text's key, by which passages are matched: its letters and digits alone, case-folded."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_SIGNS).lower().decode()
    return _SIGNS.sub("", text.casefold())


def words_of(text: str) -> list[str]:
    """The key, cut into words. A date or a decimal is one word."""
    return [word if word.isalnum() else _SIGNS.sub("", word) for word in _WORD.findall(text.casefold())]


def excerpts(text: str, ranges: list[tuple[int, int]]) -> list[str]:
    """The words of `text` that hold each range of its key."""
    words = text.split()
    ends = list(accumulate(len(key_of(word)) for word in words))
    return [" ".join(words[bisect_right(ends, start) : bisect_left(ends, end) + 1]) for start, end in ranges]


class JsonValues(NamedTuple):
    """The values of a JSON text, one to a line."""

    strings: str
    numbers: str  # these may be cells, but more often they are offsets and boxes
    in_order: str  # both


def from_json(text: str) -> JsonValues | None:
    """The values of a JSON text or of JSON Lines, one to a line."""
    if not text.lstrip().startswith(("{", "[", '"')):
        return None
    for attempt in (text, f"[{','.join(filter(str.strip, text.split(chr(10))))}]"):
        try:
            values = list(_values(json.loads(attempt, parse_int=str.encode, parse_float=str.encode)))
        except (ValueError, RecursionError):
            continue
        numbers = b"\n".join(value for value in values if isinstance(value, bytes))
        in_order = "\n".join(value.decode() if isinstance(value, bytes) else str(value) for value in values if value)
        return JsonValues("\n".join(value for value in values if isinstance(value, str)), numbers.decode(), in_order)
    return None


def _values(value: object) -> Iterator[object]:
    """All values in parsed JSON, each object's followed by its names, which may be a table's header."""
    if isinstance(value, dict):
        if value.get("type") == "figure":
            value = {name: item for name, item in value.items() if name not in ("model_description", "file")}
        yield from _values([*value.values(), *value])
    elif isinstance(value, list):
        for item in value:
            yield from _values(item)
    else:
        yield str(value) if isinstance(value, bool) else value
