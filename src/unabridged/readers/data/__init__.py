"""JSON, YAML, TOML and XML, line for line, with an outline of their keys and types."""

from unabridged.model import Bookmark, Contents, PartKind, PartPlan
from unabridged.readers.families.text.lines import read_lines
from unabridged.source import Source


def read(source: Source) -> Contents:
    body = PartPlan("body", PartKind.BODY, lambda: read_lines(source), ("text",))
    return Contents([body], bookmarks=lambda: _bookmarks(source))


def _bookmarks(source: Source) -> list[Bookmark]:
    from unabridged.readers.data.outline import outline

    return outline(source)
