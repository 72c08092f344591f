"""What the loaders share: the chunks of files and folders, as records that any vector store takes."""

import json
import os
import uuid
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from unabridged import api
from unabridged.chunks import Chunk, Tokenizer
from unabridged.coverage.ledger import Status
from unabridged.detect import credentials
from unabridged.document.guard import as_refusal
from unabridged.errors import InputError, UnabridgedError, UsageError
from unabridged.find.files import SKIPPED, files_under
from unabridged.limits import DEFAULTS
from unabridged.model import OmissionCode
from unabridged.remote.urls import WEB, Url, identity, is_url
from unabridged.render import phrases
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.remote.storage import Entry

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class IncompleteWarning(UserWarning):
    """A file was refused, is shallow, is empty, or was left out for holding credentials."""


class IncompleteError(UnabridgedError):
    """What a strict loader raises in place of an `IncompleteWarning`."""


class Problem(NamedTuple):
    """A file that was not loaded in full, and why."""

    path: str
    status: str  # "refused", "shallow", "empty" or "excluded"
    message: str


class ChunkRecord(NamedTuple):
    """A chunk in the form that vector stores take."""

    id: str
    text: str
    metadata: dict[str, str | int | float]


@dataclass
class ChunkLoader:
    """A loader's settings, and the work that is the same for each framework."""

    max_tokens: int
    tokenizer: Tokenizer | None
    view: View
    strict: bool
    options: dict[str, Any] = field(repr=False)  # they may hold credentials
    #: Those of the latest load.
    problems: list[Problem] = field(default_factory=list)

    def records(self, paths: Paths) -> Iterator[ChunkRecord]:
        """The chunks of all files. A named file that can't be read is an error; in a folder, it costs only itself."""
        self.problems.clear()
        options = self.options | {"config": api.roster_for(self.options.get("config"), self.options.get("reader"))}
        for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
            path = os.fspath(given)
            if is_url(given) and Url.parse(given).protocol not in WEB:
                yield from self._prefix(given, options)
            else:
                yield from self._folder(path, options) if os.path.isdir(path) else self._file(path, options)

    def _folder(self, folder: str, options: dict[str, Any]) -> Iterator[ChunkRecord]:
        def unlisted(error: OSError) -> None:
            message = f"{error.filename}: the folder can't be listed: {error.strerror}. Check its permissions."
            self._report(Problem(str(error.filename), "refused", message))

        options = {"credentials": False} | options
        left_out: list[Path] = []
        walk = files_under(folder, unlisted, None if options["credentials"] else left_out.append)
        files = [os.path.join(folder, file.relative_to(folder)) for file in walk]  # Path would drop a "./"
        for path in left_out:
            self._exclude(str(path), str(path))
        if not files:
            raise InputError(f"{folder}: the folder has no files to read. Name another.")
        for file in files:
            yield from self._member(file, options)

    def _prefix(self, url: str, options: dict[str, Any]) -> Iterator[ChunkRecord]:
        """The file at a URL, or those under it, chosen as in a folder."""
        root, found = identity(url), False
        in_folder = {"credentials": False} | options
        for entry in _listing(url, options):
            if entry.uri == root:
                yield from self._file(url, options)
            elif not SKIPPED.isdisjoint(entry.uri.removeprefix(root).split("/")[:-1]):
                continue
            elif not in_folder["credentials"] and credentials.by_name(entry.uri):
                self._exclude(entry.uri, entry.uri)
            else:
                yield from self._member(entry.url, in_folder, screened=not in_folder["credentials"])
            found = True
        if not found:
            raise InputError(f"{root}: the folder has no files to read. Name another.")

    def _member(self, given: str, options: dict[str, Any], *, screened: bool = False) -> Iterator[ChunkRecord]:
        try:
            yield from self._file(given, options, screened=screened)
        except (UsageError, IncompleteError):
            raise
        except UnabridgedError as error:
            self._report(Problem(identity(given), "refused", str(error)))

    def _file(self, given: str, options: dict[str, Any], *, screened: bool = False) -> Iterator[ChunkRecord]:
        """One file's chunks. If it is `screened`, it has none where its content proves to be credentials."""
        path = identity(given)
        with api.open(given, **options) as document:
            if screened and credentials.by_content(path, document.session.source.file):
                self._exclude(path, path)
                return iter(())
            all, changes = self.view.all, self.view.changes
            chunks = document.chunks(self.max_tokens, tokenizer=self.tokenizer, all=all, changes=changes)
            coverage = document.coverage
        for omission in coverage.omissions:
            if omission.code is OmissionCode.CREDENTIALS:
                self._exclude(path, f"{path}, at {omission.address}")
        if coverage.status is Status.SHALLOW or not chunks:
            status = "shallow" if coverage.status is Status.SHALLOW else "empty"
            self._report(Problem(path, status, f"{path}: {phrases.coverage_line(coverage, self.view)}"))
        return (_record(chunk, path) for chunk in chunks)

    def _exclude(self, path: str, place: str) -> None:
        self._report(Problem(path, "excluded", f"{place}: it holds credentials. To load it, pass credentials=True."))

    def _report(self, problem: Problem) -> None:
        self.problems.append(problem)
        if self.strict and problem.status != "excluded":
            raise IncompleteError(problem.message)
        warnings.warn(problem.message, IncompleteWarning, stacklevel=2)


def _listing(url: str, options: dict[str, Any]) -> Iterator["Entry"]:
    from unabridged.remote.transfer import listing

    with as_refusal(identity(url)):
        yield from listing(
            url, limits=options.get("limits") or DEFAULTS, storage_options=options.get("storage_options")
        )


def _record(chunk: Chunk, path: str) -> ChunkRecord:
    """A chunk as a record.

    Stores differ on lists and nulls, so there are none. Some take only a UUID, which must differ between files.
    """
    metadata = chunk.metadata
    fields = metadata.to_dict() | {
        "source": path,
        "chunk_id": chunk.id,
        "headings": " > ".join(metadata.headings),
        "roles": ", ".join(metadata.roles),
        "omissions": phrases.listed(metadata.omissions) if metadata.omissions else "",
        "doubts": " / ".join(phrases.placed_doubts(metadata.doubts)),
        "boxes": json.dumps(list(map(asdict, metadata.boxes))) if metadata.boxes else None,
    }
    id = uuid.uuid5(uuid.NAMESPACE_URL, f"{os.fsencode(path if is_url(path) else Path(path)).hex()}#{chunk.id}")
    return ChunkRecord(str(id), chunk.text, {name: value for name, value in fields.items() if value is not None})
