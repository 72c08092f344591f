"""In the server: checks a call's path, and hands the work to a worker. No file is opened here."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from unabridged.errors import InputError, UnabridgedError, UsageError
from unabridged.mcp import finding, overview, reading
from unabridged.mcp.finding import Findings, Query
from unabridged.mcp.reading import Reading
from unabridged.mcp.roots import Entry, Roots
from unabridged.model import Rectangle
from unabridged.render.view import View
from unabridged.workers import CancelledError, CrashedError, OutOfMemoryError, OverdueError, Pool, WorkerError

if TYPE_CHECKING:
    from unabridged.document.pictures import Rendering

WORKER_MODULES = [finding.__name__, overview.__name__, "unabridged.search"]
#: The share of the deadline after which `open` stops reading scans, and says what it has.
_SURVEY_SHARE = 0.4
#: The share of the deadline that one file may take in the search of a folder.
_FILE_SHARE = 0.5
_ADVICE: dict[type[WorkerError], str] = {
    OverdueError: "Call again, since what is cached is not read twice; or `read` at one address; "
    "or ask the user for a longer --timeout.",
    OutOfMemoryError: "Try `read` at one address, or ask the user for a larger --memory.",
    CrashedError: "Call again. If that fails too, the file is the cause: ask for another copy.",
}
_SLOW_PATTERN = "If it is the regular expression that is slow, simplify it: avoid repeats inside repeats."


class Service(NamedTuple):
    pool: Pool
    roots: Roots
    reading: Reading
    seconds: float
    memory_bytes: int


class Job:
    """One call of a tool. All its steps share one deadline."""

    def __init__(self, service: Service, cancelled: threading.Event) -> None:
        self.cancelled = cancelled
        self._service = service
        self._deadline = time.monotonic() + service.seconds

    def open(self, path: str, cursor: str) -> str:
        entry, service = self._service.roots.resolve(path), self._service
        if entry.real.is_dir():
            return str(self._explained(entry, overview.of_folder, service.roots, cursor))
        drafts: list[str] = []
        seconds = service.seconds * _SURVEY_SHARE
        try:
            self._explained(entry, overview.of_file, service.reading, cursor, seconds, progress=drafts.append)
        except WorkerError as error:
            if not (drafts and isinstance(error, OverdueError | OutOfMemoryError)):
                raise
        return drafts[-1]

    def read(self, path: str, at: str, cursor: str, max_chars: int, view: View) -> str:
        chosen = (at or None, cursor or None, max_chars, view)
        return str(self._explained(self._file(path), reading.read, self._service.reading, *chosen))

    def view(self, path: str, at: str, picture: int, region: Rectangle) -> "Rendering":
        chosen = (at or None, picture or None, region)
        image: Rendering = self._explained(self._file(path), reading.view, self._service.reading, *chosen)
        return image

    def find(self, path: str, text: str, regex: bool, cursor: str, view: View) -> str:
        entry, query = self._service.roots.resolve(path), Query(text, regex, view)
        if entry.real.is_dir():
            return self._find_in_folder(entry, query, cursor)
        findings = Findings(entry, self._service.roots.listing(entry), cursor)
        skip = findings.start.skip
        try:
            findings.add(0, entry, self._explained(entry, finding.search, self._service.reading, query, skip))
        except OverdueError as error:
            raise OverdueError(f"{error} {_SLOW_PATTERN}" if regex else str(error)) from error
        return findings.reply()

    def _find_in_folder(self, folder: Entry, query: Query, cursor: str) -> str:
        service = self._service
        listing = self._explained(folder, service.roots.listing)
        findings = Findings(folder, listing, cursor)
        first, skip, _ = findings.start
        share = service.seconds * _FILE_SHARE
        for index, file in enumerate(listing.files[first:], first):
            seconds = min(share, self._seconds_left())
            arguments = (file, service.reading, query, skip if index == first else 0)
            try:
                findings.add(index, file, self._call(finding.search, *arguments, seconds=seconds))
            except (UsageError, CancelledError):
                raise
            except UnabridgedError as error:
                if isinstance(error, OverdueError) and seconds < share:
                    findings.stop_at(index)
                    break
                findings.add_unsearched(f"{file.shown}: {str(error).removeprefix(f'{file.real}: ')}")
        return findings.reply()

    def _file(self, path: str) -> Entry:
        entry = self._service.roots.resolve(path)
        if entry.real.is_dir():
            raise InputError(f"{path} is a folder. Call `open` on it for its files, and name one of them.")
        return entry

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _explained(self, entry: Entry, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        try:
            return self._call(function, entry, *arguments, seconds=self._seconds_left(), **options)
        except WorkerError as error:
            raise type(error)(f"{entry.shown}: {error}. {_ADVICE.get(type(error), '')}") from error

    def _call(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        memory = self._service.memory_bytes
        return self._service.pool.call(function, *arguments, memory_bytes=memory, cancelled=self.cancelled, **options)
