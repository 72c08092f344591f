"""In a worker: opening a file, and the answers of `read` and `view`."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from unabridged import api
from unabridged.document.document import Document
from unabridged.errors import InputError
from unabridged.mcp import replies
from unabridged.mcp.roots import ServedPath
from unabridged.model import Rectangle
from unabridged.options import MAX_CHARS, MAX_LINES, OcrEngine, OcrMode
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.document.pictures import Rendering
    from unabridged.plugins import Roster

#: Clients cut or refuse a reply of about 25,000 tokens, and a character can be a token.
MOST_CHARS = 20_000


@dataclass(frozen=True)
class ReadOptions:
    """How the server reads every file."""

    ocr: OcrMode = "auto"
    ocr_lang: str | None = None
    ocr_engine: OcrEngine | None = None
    password: str | None = field(default=None, repr=False)
    cache: bool = True
    #: Whether credentials are read where they are attached to a file, or are members of it.
    credentials: bool = False
    #: The one reader to use, if the user named one.
    reader: str | None = None
    #: The approved readers, or None for the built-in ones.
    config: "Roster | None" = None

    def open(self, file: ServedPath, *, cache: bool = True) -> Document:
        chosen: dict[str, Any] = vars(self) | {"cache": cache and self.cache}
        return api.open(file.real, **chosen)


_latest: dict[tuple[object, ...], Document] = {}


def version_of(file: ServedPath) -> tuple[object, ...]:
    """Names a file as it is now."""
    try:
        status = os.stat(file.real)
    except OSError as error:
        raise InputError(f"{file.shown}: {error.strerror}. Check the path and its permissions.") from error
    return file.real, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def document_of(file: ServedPath, options: ReadOptions) -> Document:
    """The open document. The last one stays open while its file is unchanged, so the next window goes straight on."""
    key = (version_of(file), options)
    if key not in _latest:
        while _latest:
            _latest.popitem()[1].close()
        _latest[key] = options.open(file)
    return _latest[key]


def fill(file: ServedPath, options: ReadOptions) -> None:
    """Read the file into the cache, with the index that `find` needs."""
    session = document_of(file, options).session
    with session.reading():
        _ = session.index


def fill_for_windows(file: ServedPath, options: ReadOptions) -> None:
    """`fill`, unless the file has scans. A window goes straight to those, and must not wait for the OCR of all."""
    if not document_of(file, options).coverage.estimate.ink_pages:
        fill(file, options)


def bounds(max_chars: int) -> tuple[int, int]:
    """The characters and lines of a window that is asked to have `max_chars`."""
    max_chars = min(max_chars, MOST_CHARS)
    return max_chars, max(MAX_LINES, MAX_LINES * max_chars // MAX_CHARS)


def read(file: ServedPath, options: ReadOptions, at: str | None, cursor: str | None, max_chars: int, view: View) -> str:
    max_chars, max_lines = bounds(max_chars)
    window = document_of(file, options).window(
        at=at, cursor=cursor, max_chars=max_chars, max_lines=max_lines, **view._asdict()
    )
    return window.worded(replies.FOR_TOOLS)


def view(file: ServedPath, options: ReadOptions, at: str | None, picture: int | None, region: Rectangle) -> "Rendering":
    from unabridged.document.pictures import image_at

    with options.open(file, cache=False) as document:
        return image_at(document, at, picture=picture, region=region)
