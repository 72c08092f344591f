"""The files in a message: names for the attached ones, and the pictures that a body points at."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from urllib.parse import unquote

from unabridged.addresses import UniqueNames
from unabridged.model import Block, Figure, Gap, Omission, Reason, Unit, descend

_STEM_LENGTH = 100
_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,8}$")
# The suffix is all that tells kinds of text apart.
_SUFFIXES = {
    "text/plain": ".txt", "text/html": ".html", "text/csv": ".csv", "text/markdown": ".md", "text/calendar": ".ics",
    "text/vcard": ".vcf", "text/x-vcard": ".vcf", "text/xml": ".xml", "application/json": ".json",
    "application/pdf": ".pdf", "image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif",
}  # fmt: skip
_CONTENT_ID = re.compile(rb"""cid:([^\s"'<>)]+)""", re.IGNORECASE)
#: One document may hold many messages, as a Word file's merged pages are, and their pictures must stay apart.
_serials = count()


class FileNames:
    """Gives attachments names without folders or control codes, each used once: report.pdf, report-1.pdf."""

    def __init__(self) -> None:
        self._stems: dict[str, UniqueNames] = {}
        self._count = 0

    def claim(self, given: str, media_type: str = "", stem: str = "attachment") -> str:
        """A safe and unused name for a file. A file without a name is called `stem` and its number in the message."""
        self._count += 1
        name = " ".join(re.split(r"[/\\]", given)[-1].split())
        name = "".join(filter(str.isprintable, name)).rstrip(". ").lstrip() or f"{stem}{self._count}"
        found = _SUFFIX.search(name)
        usual = "" if name.startswith(".") else _SUFFIXES.get(media_type, "")  # a dotfile is known by its whole name
        stem, suffix = (name[: found.start()], found[0]) if found else (name, usual)
        return self._stems.setdefault(suffix.lower(), UniqueNames()).claim(stem[:_STEM_LENGTH]) + suffix


class Pictures:
    """Stored pictures by their content ids (RFC 2392), locations (RFC 2557) and file names."""

    def __init__(self) -> None:
        self._all: list[Figure] = []
        self._by_key: dict[str, Figure] = {}

    def add(self, read: Callable[[], bytes], media_type: str, name: str, content_id: str, location: str) -> Figure:
        name = name or posixpath.basename(location.replace("\\", "/"))
        figure = Figure(
            media_type=media_type, size=len(read()), name=name, read=read, stored_at=f"part {next(_serials)}"
        )
        self._all.append(figure)
        for key in filter(None, (content_id and f"cid:{content_id}", location, name)):
            self._by_key.setdefault(reference(key), figure)
        return figure

    def find(self, src: str) -> Figure | None:
        key = reference(src)
        figure = self._by_key.get(key)
        if not figure and "://" not in key:
            figure = self._by_key.get(posixpath.basename(key.removeprefix("cid:")))
        return figure and replace(figure)

    def not_among(self, blocks: Iterable[Block]) -> Iterator[Figure]:
        shown = {block.read for block in descend(blocks) if isinstance(block, Figure)}
        return (replace(figure) for figure in self._all if figure.read not in shown)


def reference(address: str) -> str:
    return unquote(address.strip()).replace("\\", "/").lower()


def cited_ids(html: bytes) -> set[str]:
    """The content ids that a body points at, in lower case."""
    return {reference(found.decode(errors="replace")) for found in _CONTENT_ID.findall(html)}


def stored_elsewhere(name: str) -> Gap:
    cause = f"the message names {name}, but does not hold it"
    advice = "save it from the mail program, and read that file"
    return Gap(Omission("attached file", Reason.UNSUPPORTED, 1, Unit.ATTACHMENTS, cause, advice))
