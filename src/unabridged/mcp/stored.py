"""The store that is served: its search, and reading on from a hit whose file is not under a root.

Only the server opens it. It holds every tenant's text, so no worker may.
"""

import os
import re
from glob import escape
from itertools import islice
from typing import NamedTuple

from unabridged.errors import AddressError, CursorError, InputError, UsageError
from unabridged.mcp.replies import line
from unabridged.mcp.searching import Passage, Question
from unabridged.render.escape import comment
from unabridged.store import Scope, Status, Store, StoreEntry
from unabridged.store.database import FILE_NAME, STAGING_PREFIX
from unabridged.store.records import TRUSTED, Fragment
from unabridged.store.search import Hit, unsearched_note

_CURSOR = re.compile(r"stored-([0-9]{1,12})-([0-9]{1,12})-([0-9a-f]{8})")
#: Room for a window's first and last lines.
_FRAME_CHARS, _FRAME_LINES = 300, 2
_PATH_CHARS = 150
_LEAST_CHARS = 1000


class StoreHits(NamedTuple):
    """The best passages in a store, how many there are, and what was not searched."""

    passages: list[Passage]
    total: int
    remarks: list[str]


class ServedStore:
    """The trusted, current files of one tenant and profile. Each call opens it anew, and sees what is committed."""

    def __init__(self, folder: str, scope: Scope) -> None:
        self._folder, self._scope = folder, scope
        #: What the paths of its own files start with. They have other tenants' text, so no tool may read them.
        self.own_files = tuple(os.path.join(os.path.realpath(folder), name) for name in (FILE_NAME, STAGING_PREFIX))
        self._open().close()  # one that is missing or damaged is refused at the start, and an old one is upgraded

    def search(self, asked: Question, under: str) -> StoreHits:
        """`under` keeps to a stored file or folder."""
        globs = asked.wanted.globs
        with self._open() as store, store.snapshot():
            if under:
                if not any(store.entries(TRUSTED, under=under)):
                    raise InputError(f"{under} is neither served nor in the store. Leave out `path`.")
                if globs:
                    raise UsageError("in the store, give `path` or `glob`, not both.")
                stem = escape(under.strip("/"))
                globs = stem, f"{stem}/*".lstrip("/")
            results = store.search(asked.text, limit=asked.limit, path=globs, kind=asked.wanted.kinds)
            remarks = [unsearched_note(results.unsearched)]
            if not (results.total or any(store.entries())):
                remarks.append("the store has no files for this tenant and profile: tell the user")
            passages = [_passage(store, hit) for hit in results.matches]
        return StoreHits(passages, results.total, list(filter(None, remarks)))

    def holds(self, path: str) -> bool:
        with self._open() as store:
            return _trusted(store, path) is not None

    def read(self, path: str, at: str, cursor: str, max_chars: int, max_lines: int) -> str:
        """A window of a file's stored passages, each after its address."""
        if max_chars < _LEAST_CHARS:
            raise UsageError(f"a window of a stored file has at least {_LEAST_CHARS:,} characters.")
        chars, lines = max_chars - _FRAME_CHARS, max_lines - _FRAME_LINES
        with self._open() as store, store.snapshot():
            if (entry := _trusted(store, path)) is None:
                raise InputError(f"{path} is no longer in the store. Call `search` again.")
            first, offset = _start(store, entry, at, cursor)
            pieces: list[str] = []
            last = "<!-- end of the document -->"
            for fragment in islice(store.fragments(entry), first, None):
                text = f"{line(comment(fragment.anchor), _LEAST_CHARS // 2)}\n{fragment.text[offset:]}\n"
                if len(text) > chars or text.count("\n") > lines:
                    if not pieces:
                        pieces.append("".join(text[:chars].splitlines(keepends=True)[: lines - 1]))
                        offset += len(pieces[0].partition("\n")[2])
                        pieces.append("\n" * (not pieces[0].endswith("\n")))
                    last = f"<!-- more: cursor=stored-{fragment.sequence}-{offset}-{_version(entry)} -->"
                    break
                pieces.append(text)
                chars, lines, offset = chars - len(text), lines - text.count("\n"), 0
        title = line(comment(f"{path}, as the store has it: {entry.status}"), _PATH_CHARS)
        return "".join([title, "\n", *pieces, last, "\n"])

    def _open(self) -> Store:
        return Store.open(self._folder, self._scope)


def _trusted(store: Store, path: str) -> StoreEntry | None:
    entry = store.entry(path)
    return entry if entry and entry.status in TRUSTED else None


def _version(entry: StoreEntry) -> str:
    return (entry.sha256 or "")[:8]


def _start(store: Store, entry: StoreEntry, at: str, cursor: str) -> tuple[int, int]:
    """The number of a window's first fragment, and the offset in its text."""
    if cursor:
        if not (fields := _CURSOR.fullmatch(cursor)) or fields[3] != _version(entry):
            raise CursorError("the cursor is not one of this file as it is stored now. Call again without it.")
        return int(fields[1]), int(fields[2])
    start = next((each.sequence for each in store.fragments(entry) if _holds(each, at)), None) if at else 0
    if start is None:
        raise AddressError(f"no stored passage starts at {at!r}. Give a hit's address, a page, or none.")
    return start, 0


def _holds(fragment: Fragment, at: str) -> bool:
    """Whether it starts or ends at the address, or in the page, section or table that the address names."""
    ends = fragment.anchor, fragment.end_anchor
    return at == fragment.part or any(end == at or end.startswith((f"{at}+", f"{at}:")) for end in ends)


def _is_ocr(store: Store, hit: Hit) -> bool:
    entry = store.entry(hit.path) if hit.status is not Status.COMPLETE else None
    fragment = next(islice(store.fragments(entry), hit.sequence, None), None) if entry else None
    return bool(fragment and fragment.confidence is not None)


def _passage(store: Store, hit: Hit) -> Passage:
    tags = [hit.status, *["OCR"] * _is_ocr(store, hit), *["read by an older version"] * hit.outdated]
    place = hit.address if hit.address == hit.end_address else f"{hit.address} to {hit.end_address}"
    head = [f"{hit.path}: {place} [{', '.join(tags)}]"]
    head += [f"under: {' > '.join(hit.headings)}"] * bool(hit.headings)
    head += (f"doubt: {doubt.address}: {doubt.cause}" for doubt in hit.doubts)
    return Passage(hit.path, hit.sha256, hit.address, hit.end_address, head, hit.text, hit.status is Status.PROVISIONAL)
