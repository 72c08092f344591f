"""What runs on a Dask worker. It reads no document itself: it has confined children, as a local run has.

Those are plain subprocesses, which Dask's daemon processes may have. Hosts of any version call `check` and `extract`
with their version first, so those two and `Sealed` keep their names and their arguments.
"""

import hashlib
import pickle
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any

from distributed import get_worker

from unabridged.errors import UnabridgedError
from unabridged.ingest.jobs import Capture, Job
from unabridged.ingest.local import LocalRunner
from unabridged.ingest.protocol import append_message
from unabridged.limits import MIB
from unabridged.plugins import Roster
from unabridged.plugins.loading import locate
from unabridged.version import __version__
from unabridged.workers.errors import CancelledError

#: The most of a result that travels at once.
RESULT_BYTES = MIB
#: So long after a host was last heard from, its children and its uncollected results go.
IDLE_SECONDS = 60.0


class Sealed:
    """A value that Dask neither looks into nor prints, and that is unpickled only once the versions agree."""

    def __init__(self, value: object) -> None:
        self._pickled = pickle.dumps(value)

    def open(self) -> Any:
        return pickle.loads(self._pickled)


@dataclass(frozen=True, slots=True)
class RemoteRequest:
    """One file for a Dask worker to extract, without its bytes."""

    run: str
    readers: Roster
    name: str
    size: int
    sha256: str
    job: Job


@dataclass(frozen=True, slots=True)
class RemoteResult:
    """The start of a transcript, which is mostly all of it, and where the rest waits."""

    head: bytes
    size: int
    worker: str
    ticket: str


def check(version: str) -> str | None:
    """Why this worker would not read as the host does."""
    if version != __version__:
        return f"it has unabridged {__version__}, and the host has {version}. Install the same version on both."
    return None


def extract(version: str, sealed: Sealed, *pieces: bytes) -> RemoteResult | str | None:
    """Extract one file. Gives its result; or why this worker can't take part; or None, if it was stopped."""
    worker = get_worker()
    if mismatch := check(version):
        return f"{worker.address} can't take part: {mismatch}"
    request, head = sealed.open()
    try:
        with _session(request.run, worker.state.nthreads) as session, _captured(request, (head, *pieces)) as capture:
            return session.extract(request, capture, worker)
    except CancelledError:
        return None
    except (UnabridgedError, OSError) as error:
        return f"{worker.address} can't take part: {error}"


def read(run: str, ticket: str, offset: int) -> bytes:
    """The next piece of a transcript, or nothing if it is gone."""
    with _lock:
        session = _sessions.get(run)
        return session.read(ticket, offset) if session else b""


def finish(run: str) -> None:
    """End a run's children as soon as they are idle."""
    with _lock:
        if session := _sessions.get(run):
            session.finished = True
            session.restart_idle_timer()


def _as_found_here(readers: Roster, pinned: str | None) -> Roster:
    """The roster with this machine's folders. A missing reader is refused here, or each file would be blamed."""
    wanted = readers.order if pinned is None else (readers.find(pinned),)
    found = {entry: locate(entry) for entry in wanted if entry.origin != "built-in"}
    order, spares = (tuple(found.get(entry, entry) for entry in some) for some in (readers.order, readers.spares))
    return replace(readers, order=order, spares=spares)


class _TaskCancelled(threading.Event):
    """Set once nobody waits for this thread's task. Dask marks such a task, but lets it run on."""

    def __init__(self, worker: Any) -> None:
        super().__init__()
        self._worker = worker
        self._key = worker.get_current_task()

    def is_set(self) -> bool:
        task = self._worker.state.tasks.get(self._key)
        return task is None or task.state == "cancelled" or self._worker.status.name.startswith("closed")


class _Session:
    """One run's children and waiting results on this worker. No two runs share a child."""

    def __init__(self, run: str, threads: int) -> None:
        self._run = run
        self._threads = threads
        self._runners: dict[str | None, LocalRunner] = {}
        self._waiting: dict[str, tuple[IO[bytes], int]] = {}
        self._timer: threading.Timer | None = None
        self._starting = threading.Lock()
        self.tasks = 0
        self.finished = False

    def extract(self, request: RemoteRequest, capture: Capture, worker: Any) -> RemoteResult:
        pinned = request.job.recipe.reader
        with self._starting:
            if pinned not in self._runners:
                self._runners[pinned] = LocalRunner(self._threads, _as_found_here(request.readers, pinned))
        with ExitStack() as stack:
            spool = stack.enter_context(tempfile.TemporaryFile())
            self._runners[pinned].relay(capture, request.job, partial(append_message, spool), _TaskCancelled(worker))
            size, ticket = spool.tell(), uuid.uuid4().hex
            spool.seek(0)
            head = spool.read(RESULT_BYTES)
            if len(head) < size:
                self._waiting[ticket] = spool, size
                stack.pop_all()
            return RemoteResult(head, size, worker.address, ticket)

    def read(self, ticket: str, offset: int) -> bytes:
        if ticket not in self._waiting:
            return b""
        spool, size = self._waiting[ticket]
        spool.seek(offset)
        data = spool.read(RESULT_BYTES)
        if spool.tell() == size:
            del self._waiting[ticket]
            spool.close()
        self.restart_idle_timer()
        return data

    def restart_idle_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        if not self.tasks:
            self._timer = threading.Timer(0 if self.finished else IDLE_SECONDS, self._expire)
            self._timer.daemon = True
            self._timer.start()

    def _expire(self) -> None:
        with _lock:
            if self.tasks or self._timer is not threading.current_thread():
                return
            del _sessions[self._run]
            self._timer = None
        for runner in self._runners.values():
            runner.close()
        for spool, _ in self._waiting.values():
            spool.close()


_lock = threading.Lock()
_sessions: dict[str, _Session] = {}


@contextmanager
def _session(run: str, threads: int) -> Iterator[_Session]:
    with _lock:
        if run not in _sessions:
            _sessions[run] = _Session(run, threads)
        session = _sessions[run]
        session.tasks += 1
    try:
        yield session
    finally:
        with _lock:
            session.tasks -= 1
            session.restart_idle_timer()


@contextmanager
def _captured(request: RemoteRequest, pieces: tuple[bytes, ...]) -> Iterator[Capture]:
    digest = hashlib.sha256()
    with tempfile.TemporaryFile() as file:
        for piece in pieces:
            digest.update(piece)
            file.write(piece)
        if digest.hexdigest() != request.sha256:
            raise UnabridgedError("a file's bytes changed on their way from the host. Check the network and the disks.")
        file.seek(0)
        yield Capture(file, request.name, request.size, request.sha256)
