"""The blocks for each form in which a notebook stores content."""

import base64
from collections import deque
from collections.abc import Iterator
from typing import Any

import pyromark

from unabridged.model import Block, Code, Figure, Gap, Lines
from unabridged.model.gaps import damaged
from unabridged.parsers.notebook import DATA_URL, on_screen, text_of
from unabridged.readers.registry import blocks_in_place
from unabridged.source import Source


def form_blocks(source: Source, media_type: str, stored: Any) -> list[Block]:
    if media_type == "text/html":
        from unabridged.readers.families.web import read_fragment

        return read_fragment(source.inner(text_of(stored).encode(), declared_encoding="utf-8"))
    if media_type == "text/markdown":
        return list(markdown(source, text_of(stored)))
    if media_type in ("text/plain", "text/latex", "application/json"):
        language = "" if media_type == "text/plain" else media_type.partition("/")[2]
        return [Code(on_screen(text_of(stored)), language=language)]
    return [picture(media_type, stored)]


def picture(media_type: str, stored: Any, name: str = "") -> Figure | Gap:
    text = text_of(stored)
    try:
        data = text.encode() if text.lstrip().startswith("<") else base64.b64decode(text + "==")
    except ValueError:
        return damaged("picture", "it is not valid base64")
    return Figure(media_type=text_of(media_type), size=len(data), name=name, read=lambda: data)


def markdown(source: Source, text: str) -> Iterator[Block]:
    """The text as it is, in sections. Pictures that are pasted into it follow it."""
    bare = DATA_URL.sub("", text).rstrip("\n") + "\n"
    inner = source.inner((bare + _missing_fence(bare)).encode(), declared_encoding="utf-8")
    yield from (block for block in blocks_in_place(inner, "markdown") if isinstance(block, Lines))
    yield from (picture(*found) for found in DATA_URL.findall(text))


def _missing_fence(text: str) -> str:
    """A cell's end closes a code fence (CommonMark 4.5). Among other cells, that takes a line."""
    if "```" not in text and "~~~" not in text:
        return ""
    probe = text + "\n."
    [(event, place)] = deque(pyromark.events_with_range(probe), maxlen=1)
    if event != {"End": "CodeBlock"}:
        return ""
    opening = probe.encode()[place["start"] :].lstrip()
    return opening[: len(opening) - len(opening.lstrip(opening[:1]))].decode() + "\n"
