"""Unpacks a file that another holds: an attachment, an embedded document, or a member of an archive."""

import io
import posixpath
from collections.abc import Callable, Iterable
from typing import IO

from unabridged.document.opening import Opened
from unabridged.document.picture_text import Bitmaps
from unabridged.errors import DamagedError, cause_of
from unabridged.limits import MIB
from unabridged.model import Attachment, Block, Figure, Gap, Label
from unabridged.render import escape
from unabridged.source import Source

#: A larger attachment goes to a temporary file without a name, unless the document is extracted.
_MEMORY_BYTES = 64 * MIB
#: The readers whose members `--encoding` holds for.
_PASSING_ENCODING = ("archive", "mbox")
# Unicode's embeddings, overrides and isolates of direction (UAX #9, 2) can disguise a suffix.
_IN_NAMES = {ord("\\"): "/"} | dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)], "")


def part_name(attachment: Attachment) -> str:
    """The file's name, made safe to show and to use in an address."""
    return escape.one_line(attachment.name.translate(_IN_NAMES)).strip("/ ") or "attachment"


def unpack(
    attachment: Attachment, holder: Opened, address: str, charge: Callable[[int], None], *, in_memory: bool
) -> Source:
    """The attachment's bytes, as far as they can be had. `charge` is told their size so far, and may refuse it."""
    parent = holder.plain
    file: IO[bytes] = io.BytesIO()
    cut_short = ""
    try:
        for chunk in attachment.chunks():
            size = file.tell() + len(chunk)
            charge(size)
            parent.options.limits.check("file_bytes", size, "the file's size in bytes")
            if size > _MEMORY_BYTES and isinstance(file, io.BytesIO) and not in_memory:
                file = parent.temporary_file(file.getvalue())
            file.write(chunk)
    except DamagedError as error:
        if not file.tell():
            raise
        cut_short = cause_of(error)
    options = parent.options
    if options.encoding and holder.kind.reader not in _PASSING_ENCODING:
        options = options._replace(encoding=None)
    source = Source(file, posixpath.basename(attachment.name), options, attachment.encoding)
    source.cut_short = cut_short
    if options.ocr != "off":
        from unabridged.ocr.scheduler import Scheduler

        source.shared(Scheduler).join(parent.shared(Scheduler), address)
        source.shared(Bitmaps).join(parent.shared(Bitmaps))
    return source


def credentials_gap(name: str, source: Source) -> Gap | None:
    """The gap that stands for a file of credentials, unless the caller wants those read."""
    if source.options.credentials:
        return None

    from unabridged.detect import credentials

    found = credentials.by_name(name) or credentials.by_content(name, source.file)
    return Gap(credentials.OMISSION) if found else None


def placeholder(opened: Opened, name: str, media_type: str, read: Callable[[], bytes]) -> Block | None:
    """The block that stands for a file that is no document: an empty one, or a mere picture."""
    kind = opened.kind
    if kind.name == "empty":
        return Label("empty file")
    if kind.figure_type and not (opened.stored.cut_short or _is_picture_of_text(opened)):
        name = posixpath.basename(name)
        return Figure(name, media_type or kind.figure_type, opened.stored.size, name, read)
    return None


def _is_picture_of_text(opened: Opened) -> bool:
    source, reader = opened.plain, opened.kind.reader
    pictures: Iterable[Source] = [source]
    if reader == "vector":
        from unabridged.readers.families.vector import read_vector

        blocks = read_vector(source.whole(), source.options.limits) or []
        if not all(isinstance(block, Figure) for block in blocks):
            return True
        pictures = (source.inner(block.read()) for block in blocks if isinstance(block, Figure) and block.read)
    if not reader or source.options.ocr == "off":
        return False

    from unabridged.readers import image

    return any(map(image.is_text, pictures))
