"""Exports a store as chunks, NDJSON or landing pages, which are Markdown files with YAML front matter.

The same files always give the same bytes. A field is never renamed or taken away.
"""

import hashlib
import math
import os
import re
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import IO, Any

import msgspec

from unabridged.coverage.tally import counted
from unabridged.errors import DamagedError, UsageError
from unabridged.render import schema
from unabridged.render.json import dumps
from unabridged.store.chunks import chunk_records, escape_bytes, file_identity, file_name, origin
from unabridged.store.database import StoreError
from unabridged.store.records import FileReading, Fragment, ReaderId, Scope, Status, StoreEntry
from unabridged.store.store import Store

_WHY_LEFT_OUT = {
    Status.SHALLOW: "--all adds them",
    Status.FAILED: "no text: see `store backlog`",
    Status.EXCLUDED: "never read",
}

NDJSON_VERSION = 1

PAGE_VERSION = 1
#: The first key, whose value is the format's version. A file that has it is one of ours.
PAGE_MARK = "unabridged_page"
_ID_DIGITS = 16

#: With the digest and a temporary ending, a name stays under eCryptfs's 143 bytes, the lowest limit in wide use.
_STEM_BYTES = 96
_PAGE_NAME = re.compile(rf"[\w-]+-[0-9a-f]{{{_ID_DIGITS}}}\.md")
_TEMPORARY = re.compile(rf"\.{_PAGE_NAME.pattern}\.\d+\.tmp")
_MARKED = re.compile(rf"^{PAGE_MARK}:".encode(), re.MULTILINE)
_HEAD_BYTES = 1 << 16
#: How front matter opens, in YAML, TOML and JSON.
_OPENS_FRONT_MATTER = re.compile(r"[\s\ufeff]*(?:---|\+\+\+|;;;)")

_FENCE = "---"
_RATIO_STEPS = 10_000
_MOST_CHARACTERS = 1 << 24
_DEEPEST = 32
_BATCH_CHARACTERS = 1 << 16
# YAML 1.1, 5.1 and 5.4: what is not printable or breaks a line. Also a fence, for programs that split a page at one.
_UNSAFE = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=-)-(?=-)')


@dataclass(frozen=True, slots=True)
class ExportedFile:
    """A file to export, with its reader, its ledger and its text."""

    store: Store
    entry: StoreEntry
    sha256: str
    reading: FileReading
    reader: ReaderId
    coverage: schema.Coverage

    @property
    def path(self) -> str:
        return escape_bytes(self.entry.path)

    @property
    def name(self) -> str:
        return file_name(self.entry.path)

    @property
    def identity(self) -> str:
        return file_identity(self.store.scope, self.entry.path)

    def fragments(self) -> Iterator[Fragment]:
        count = characters = 0
        for fragment in self.store.fragments(self.entry):
            count += 1
            characters += len(fragment.text)
            yield fragment
        if (count, characters) != (self.reading.fragments, self.reading.characters):
            raise _damaged(self.store, self.entry)


class Selection:
    """The current files with these statuses, in the order of their paths."""

    def __init__(self, store: Store, statuses: Collection[Status]) -> None:
        self._store = store
        self._statuses = statuses
        self._counts: Counter[Status] = Counter()

    def __iter__(self) -> Iterator[ExportedFile]:
        for entry in self._store.entries():
            self._counts[entry.status] += 1
            if entry.status in self._statuses:
                reading = self._store.reading(entry)
                if not (entry.sha256 and reading and reading.reader and reading.coverage):
                    raise _damaged(self._store, entry)
                yield ExportedFile(self._store, entry, entry.sha256, reading, reading.reader, reading.coverage)

    def summary(self) -> str:
        """One line that counts the files exported and left out. Call it after iterating."""
        met = [(status, count) for status in Status if (count := self._counts[status])]
        if not met:
            scope = self._store.scope
            return f"0 files exported: the store has none for tenant {scope.tenant} and profile {scope.profile}"
        taken = {f"{count:,} {status}": count for status, count in met if status in self._statuses}
        left = {
            f"{count:,} {status} ({_WHY_LEFT_OUT.get(status, 'not asked for')})": count
            for status, count in met
            if status not in self._statuses
        }
        return f"{_count_phrase(taken, 'exported')}; {_count_phrase(left, 'left out')}"


def _count_phrase(groups: dict[str, int], verb: str) -> str:
    return f"{counted(sum(groups.values()), 'files')} {verb}" + (f": {', '.join(groups)}" if groups else "")


def _damaged(store: Store, entry: StoreEntry) -> StoreError:
    return StoreError(f"the store {store.folder} has lost part of {entry.path}. `store verify` names the damage.")


def chunk_lines(file: ExportedFile) -> Iterator[str]:
    """A file's chunks, one JSON object to a line."""
    return map(record_line, chunk_records(file.store.scope, file.entry, file.fragments()))


def ndjson_lines(file: ExportedFile) -> Iterator[str]:
    """A file as a `document` record, its `fragment` records, and a `complete` record with the ledger."""
    yield record_line(_document_record(file))
    fragments = characters = 0
    for fragment in file.fragments():
        fragments += 1
        characters += len(fragment.text)
        yield record_line(_fragment_record(fragment))
    yield record_line({"type": "complete", "fragments": fragments, "characters": characters, "coverage": file.coverage})


def _document_record(file: ExportedFile) -> dict[str, object]:
    return {
        "type": "document",
        "version": NDJSON_VERSION,
        "name": file.name,
        "path": file.path,
        "media_type": file.reading.media_type,
        "kind": file.reading.kind,
        "length": file.entry.size,
        "digest": file.sha256,
        "reader": file.reader.name,
        "reader_version": file.reader.version,
        "tenant": file.store.scope.tenant,
        "profile": file.store.scope.profile,
        "status": file.reading.status,
        "outdated": file.entry.outdated,
        "metadata": file.reading.metadata,
    }


def _fragment_record(fragment: Fragment) -> dict[str, object]:
    return {
        "type": "fragment",
        "sequence": fragment.sequence,
        "section": fragment.section,
        "part": fragment.part,
        "heading": fragment.headings[-1] if fragment.headings else "",
        "level": fragment.level,
        "anchor": fragment.anchor,
        "end_anchor": fragment.end_anchor,
        "origin": origin(fragment),
        "doubts": fragment.doubts,
        "title": fragment.title,
        "boxes": [box._asdict() for box in fragment.boxes],
        "text": fragment.text,
    }


def record_line(record: object) -> str:
    # RFC 8259, 7 leaves these two as they are, and Python's `splitlines` and Java's `Scanner` end a line at them.
    return dumps(record).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"


@dataclass
class PageReport:
    """What an export of pages found in its folder besides the pages that it wrote, as lists of file names."""

    #: Files that are not ours, and stand where a page should.
    blocked: list[str] = field(default_factory=list)
    #: Pages of this scope that the export did not write, and that are still there.
    stale: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


def write_pages(files: Iterable[ExportedFile], folder: Path, scope: Scope, prune: bool = False) -> PageReport:
    """Write a page for each file into `folder`. With `prune`, remove this scope's other pages, unless edited."""
    report, names, started = PageReport(), set(), time.time()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            names.add(name := _page_name(file))
            if _may_replace(folder / name):
                _write_page(file, folder / name)
            else:
                report.blocked.append(name)
        for name in sorted(set(os.listdir(folder)) - names):
            if _TEMPORARY.fullmatch(name):
                _clear_temporary(folder / name, started)
            elif _PAGE_NAME.fullmatch(name):
                _handle_stale(folder / name, scope, prune, report)
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror or error
        raise UsageError(f"can't write pages to {folder}: {cause}. Choose another place with -o.") from error
    return report


def _page_name(file: ExportedFile) -> str:
    """A page's file name: a stem for people, and a digest that is unique even on a disk that folds case."""
    stem = re.sub(r"\W+", "-", file.name).encode()[:_STEM_BYTES].decode(errors="ignore").strip("-")
    return f"{stem or 'file'}-{_page_id(file)}.md"


def _page_body(file: ExportedFile) -> Iterator[str]:
    texts = (fragment.own_text for fragment in file.fragments())
    first = next(texts, "[the document is empty]\n" if file.coverage.empty else "")
    yield "\n<!-- start of the text -->\n" if _OPENS_FRONT_MATTER.match(first) else "\n"
    yield first
    yield from texts


def _write_page(file: ExportedFile, path: Path) -> None:
    """Write a page atomically.

    The body is generated twice, first for its digest, so that it is never held whole. The temporary file is named after
    its page, so that a later export can tell it from those of other programs.
    """
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    temporary.unlink(missing_ok=True)
    try:
        with temporary.open("x", encoding="utf-8", newline="") as page:
            with suppress(FileNotFoundError):
                temporary.chmod(path.stat().st_mode)
            page.write(_front_matter(file, _page_body(file)))
            page.writelines(_page_body(file))
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _may_replace(path: Path) -> bool:
    """Whether the path is free, or holds one of our pages, or the empty file that a power cut leaves of one."""
    if not os.path.lexists(path):
        return True
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return not head or bool(_MARKED.search(head))


def _clear_temporary(path: Path, started: float) -> None:
    """Delete a temporary file that an earlier export left. A newer one belongs to an export that still runs."""
    with suppress(FileNotFoundError):
        if path.lstat().st_mtime < started:
            path.unlink()


def _handle_stale(path: Path, scope: Scope, prune: bool, report: PageReport) -> None:
    """List an earlier page as stale or, with `prune`, remove it if its name and body are still as exported."""
    if path.is_symlink() or not path.is_file() or not _may_replace(path):
        return
    untouched = False
    with suppress(DamagedError, UnicodeError), open_page(path) as page:
        fields = read_fields(page)
        if (fields.get("tenant"), fields.get("profile")) != (scope.tenant, scope.profile):
            return
        named = path.name.endswith(f"-{fields.get('page_id')}.md")
        untouched = prune and named and fields.get("body_sha256") == body_digest(read_body(page))
    if untouched:
        path.unlink()
    (report.removed if untouched else report.stale).append(path.name)


def _front_matter(file: ExportedFile, body: Iterable[str]) -> str:
    """A page's YAML front matter. Each key takes one line, so that no value can reach the start of a line."""
    coverage = file.coverage
    fields = {
        PAGE_MARK: PAGE_VERSION,
        "page_id": _page_id(file),
        "title": file.reading.metadata.get("title", "").strip() or file.name,
        "path": file.path,
        "sources": [file.sha256],
        "media_type": file.reading.media_type,
        "reader": file.reader.name,
        "reader_version": file.reader.version,
        "tenant": file.store.scope.tenant,
        "profile": file.store.scope.profile,
        "extraction": file.reading.status,
        "extraction_outdated": file.entry.outdated,
        "extraction_estimate": msgspec.structs.asdict(coverage.estimate),
        "extraction_yield": msgspec.structs.asdict(coverage.extracted),
        # Rounded down, so that it crosses no threshold.
        "extraction_ratio": math.floor(coverage.ratio * _RATIO_STEPS) / _RATIO_STEPS,
        "extraction_ocr": coverage.ocr,
        "extraction_omissions": _summed(coverage.omissions),
        "extraction_doubts": _first_of_each(coverage.doubts),
        "body_sha256": body_digest(body),
    }
    return "\n".join([_FENCE, *(f"{key}: {_yaml_flow(value)}" for key, value in fields.items()), _FENCE, ""])


def _page_id(file: ExportedFile) -> str:
    return file.identity[:_ID_DIGITS]


def body_digest(texts: Iterable[str]) -> str:
    """The SHA-256 of a page's body without white space, since editors and Git change line ends and trim lines."""
    digest = hashlib.sha256()
    for text in texts:
        digest.update("".join(text.split()).encode())
    return digest.hexdigest()


def open_page(path: Path) -> IO[str]:
    return path.open(encoding="utf-8-sig")


def read_fields(page: IO[str]) -> Mapping[str, Any]:
    """Parse the front matter, and leave `page` at the start of the body. A `DamagedError`'s message is a clause."""
    if page.readline(_BATCH_CHARACTERS).strip() != _FENCE:
        raise DamagedError("it has no front matter, so it lacks extraction_estimate and extraction_yield")
    lines, room = [], _MOST_CHARACTERS
    while (line := page.readline(room)).rstrip() != _FENCE:
        if not line:
            raise DamagedError("its front matter is never closed")
        lines.append(line)
        room -= len(line)
    fields = _parse_yaml("".join(lines))
    if not isinstance(fields, dict):
        raise DamagedError("its front matter has no keys, so it lacks extraction_estimate and extraction_yield")
    return fields


def read_body(page: IO[str]) -> Iterator[str]:
    return iter(lambda: page.read(_BATCH_CHARACTERS), "")


def _parse_yaml(text: str) -> object:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = 0
        for event in yaml.parse(text, loader):  # libyaml's composer recurses with no bound
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST:
                raise DamagedError(f"its front matter is nested more than {_DEEPEST} deep")
        return yaml.load(text, loader)
    except (yaml.YAMLError, ValueError) as error:
        raise DamagedError(f"its front matter is not YAML ({getattr(error, 'problem', error)})") from error


def _summed(omissions: Iterable[schema.Omission]) -> list[dict[str, object]]:
    counts: Counter[tuple[str, ...]] = Counter()
    firsts: dict[tuple[str, ...], str] = {}
    for omission in omissions:
        key = omission.code, omission.subject, omission.reason, omission.unit
        counts[key] += omission.count
        firsts.setdefault(key, omission.address)
    names = "code", "subject", "reason", "unit", "count", "address"
    return [dict(zip(names, (*key, count, firsts[key]), strict=True)) for key, count in counts.items()]


def _first_of_each(doubts: Iterable[schema.Doubt]) -> list[dict[str, str]]:
    firsts: dict[tuple[str, str], str] = {}
    for doubt in doubts:
        firsts.setdefault((doubt.code, doubt.cause), doubt.address)
    return [{"code": code, "cause": cause, "address": address} for (code, cause), address in firsts.items()]


def _yaml_flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_yaml_flow(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml_flow, value)) + "]"
    if isinstance(value, str) and not isinstance(value, StrEnum):
        return '"' + _UNSAFE.sub(_yaml_escape, value) + '"'
    return str(value).lower()


def _yaml_escape(match: re.Match[str]) -> str:
    return "\\" + match[0] if match[0] in '"\\' else f"\\u{ord(match[0]):04x}"
