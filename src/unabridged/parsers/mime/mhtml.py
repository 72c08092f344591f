"""The pages and other parts of a saved web page (MHTML, RFC 2557)."""

import html
import posixpath
import re
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import unquote

from unabridged.parsers.mime import HTML_TYPES, NO_CONTENT, Entity, message_of, picture_type
from unabridged.parsers.text import decode_whole
from unabridged.source import Source

# Excel lists its sheets in the root page, which is otherwise only the frames around them.
_SHEET = re.compile(r'<x:Name>([^<]*)</x:Name>\s*<x:WorksheetSource\s+HRef="([^"]*)"', re.IGNORECASE)
_TAB_STRIP = "tabstrip.htm"


_FONT_SIGNATURES = (b"wOFF", b"wOF2", b"OTTO", b"ttcf", b"\0\1\0\0\0")
_FONT_SUFFIXES = ("woff", "woff2", "ttf", "otf", "eot")
# The list of the files, the theme, and what Office needs to edit the page again.
_OFFICE_SETTINGS = re.compile(
    r"(?:filelist|colorschememapping|props\d+|item\d+|pres|master\d+)\.xml|themedata\.thmx|editdata\.mso"
)


class StoredKind(StrEnum):
    """What a stored part is. The value is its name in an omission."""

    PAGE = "page"
    FIGURE = "figure"
    FILE = "file"
    OBJECTS = "embedded object"
    STYLESHEET = "style sheet"
    SCRIPT = "script"
    FONT = "font"
    SETTINGS = "file of settings"


class SavedPage(NamedTuple):
    """A saved web page: its root page, and its frames or sheets."""

    message: Entity
    #: None if the file holds no page, and so is read as a message.
    root: Entity | None
    #: The other pages.
    frames: list[Entity]
    #: The names of those that are sheets of a workbook, in its order.
    sheets: dict[Entity, str]
    #: The sheets that the workbook lists and the file lacks.
    missing: list[str]


def saved_page_of(source: Source) -> SavedPage:
    """Parses an MHTML file. Use it through `source.shared`."""
    message = source.shared(message_of)
    pages = [leaf for leaf in message.leaves() if leaf.type in HTML_TYPES]
    if not pages or message.type not in ("multipart/related", *HTML_TYPES):
        return SavedPage(message, None, [], {}, [])
    start = message.parameter("start").strip("<> ")  # RFC 2387, 3.2
    root = next((page for page in pages if start and page.content_id == start), pages[0])
    frames = {page: file_name(page.location) for page in pages if page is not root}
    by_name = {name: page for page, name in frames.items()}
    listed = [(html.unescape(name), file_name(at)) for name, at in _SHEET.findall(root.text.shared(decode_whole).text)]
    sheets = {by_name[at]: name for name, at in listed if at in by_name}
    kept = [page for page, name in frames.items() if not (sheets and name == _TAB_STRIP)]
    return SavedPage(message, root, kept, sheets, [name for name, at in listed if at not in by_name])


def file_name(location: str) -> str:
    return posixpath.basename(unquote(location).replace("\\", "/")).lower()


def name_of(part: Entity) -> str:
    return part.filename or posixpath.basename(unquote(part.location.partition("?")[0]).replace("\\", "/"))


def kind_of(part: Entity) -> StoredKind:
    """What a stored part is, by its media type and its name, since servers call much an octet stream."""
    name = name_of(part).lower()
    suffix = name.rpartition(".")[2]
    if part.type in HTML_TYPES:
        return StoredKind.PAGE
    if picture_type(part.type, name) or part.type.startswith(("audio/", "video/")):
        return StoredKind.FIGURE
    if part.is_attached:
        return StoredKind.FILE
    if part.type == "text/css" or suffix == "css":
        return StoredKind.STYLESHEET
    if part.type.endswith(("javascript", "ecmascript", "jscript", "wasm")) or suffix in ("js", "mjs", "htc"):
        return StoredKind.SCRIPT
    if "font" in part.type or suffix in _FONT_SUFFIXES or part.content().startswith(_FONT_SIGNATURES):
        return StoredKind.FONT
    if part.type in NO_CONTENT or (part.location.startswith("file:") and _OFFICE_SETTINGS.fullmatch(name)):
        return StoredKind.SETTINGS
    return StoredKind.OBJECTS if name == "oledata.mso" else StoredKind.FILE
