"""The pages of a saved web page (MHTML, RFC 2557)."""

import html
import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote

from unabridged.containers.mime import HTML_TYPES, Entity, message_of
from unabridged.containers.text import decode_whole
from unabridged.source import Source

# Excel lists its sheets in the root page, which is otherwise only the frames around them.
_SHEET = re.compile(r'<x:Name>([^<]*)</x:Name>\s*<x:WorksheetSource\s+HRef="([^"]*)"', re.IGNORECASE)
_TAB_STRIP = "tabstrip.htm"


class Site(NamedTuple):
    message: Entity
    #: None if the file holds no page, and so is read as a message.
    root: Entity | None
    #: The other pages.
    frames: list[Entity]
    #: The names of those that are sheets of a workbook, in its order.
    sheets: dict[Entity, str]
    #: The sheets that the workbook lists and the file lacks.
    missing: list[str]


def site_of(source: Source) -> Site:
    """Use it through `source.container`."""
    message = source.container(message_of)
    pages = [leaf for leaf in message.leaves() if leaf.type in HTML_TYPES]
    if not pages or message.type not in ("multipart/related", *HTML_TYPES):
        return Site(message, None, [], {}, [])
    start = message.parameter("start").strip("<> ")  # RFC 2387, 3.2
    root = next((page for page in pages if start and page.content_id == start), pages[0])
    frames = {page: file_name(page.location) for page in pages if page is not root}
    by_name = {name: page for page, name in frames.items()}
    listed = [
        (html.unescape(name), file_name(at)) for name, at in _SHEET.findall(root.text.container(decode_whole).text)
    ]
    sheets = {by_name[at]: name for name, at in listed if at in by_name}
    kept = [page for page, name in frames.items() if not (sheets and name == _TAB_STRIP)]
    return Site(message, root, kept, sheets, [name for name, at in listed if at not in by_name])


def file_name(location: str) -> str:
    return posixpath.basename(unquote(location).replace("\\", "/")).lower()
