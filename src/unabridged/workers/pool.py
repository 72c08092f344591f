"""The pool of worker processes that MCP, `serve`, `ingest` and `read --jobs` all use.

A worker is a new interpreter and not a fork, so it has none of the host's memory, handles or environment, and never
imports the host's main module. The host does not trust it, since it reads files that anybody made.
"""

import math
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import IO, Any, Self, TypeVar

from unabridged.limits import GIB
from unabridged.workers.channel import Channel, Value, decoded
from unabridged.workers.child import Setup, Task, run_call
from unabridged.workers.errors import (
    CancelledError,
    CrashedError,
    InvalidReplyError,
    OutOfMemoryError,
    OverdueError,
    WorkerError,
)
from unabridged.workers.files import send_file
from unabridged.workers.sandbox import Access, environment, import_path, runtime_paths, why_unavailable
from unabridged.workers.slots import TICK_SECONDS, Displaced, Slots, Turn
from unabridged.workers.system import Scratch, kill_group, memory_of, needs_more_than, sweep_scratch

T = TypeVar("T")

_START_SECONDS = 60
_EXIT_SECONDS = 1
#: A native library that is refused memory just aborts. So a worker that dies with this share of its cap has run out.
_NEAR_CAP = 0.8
#: The longest replies list a folder, at about 150 bytes a file.
_REPLY_BYTES = GIB
_START = "import sys; sys.path[:] = sys.argv[2:]; from unabridged.workers.child import main; main(int(sys.argv[1]))"


class Deadline:
    """A time limit that starts now."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds
        self.end = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return self.end - time.monotonic()

    @property
    def cause(self) -> str:
        return f"it was not done within {round(self.seconds, 1):g} seconds"

    def check(self) -> None:
        if self.seconds_left <= 0:
            raise OverdueError(self.cause)


class Worker:
    """The host's handle on one worker process. It is confined to `runtime` and `access`, unless `runtime` is None."""

    def __init__(self, runtime: Sequence[str] | None, access: Access, preload: Sequence[str]) -> None:
        for folder in access.writable:
            with suppress(OSError):
                os.makedirs(folder, 0o700, exist_ok=True)
        self._granted = [*access.readable, *access.writable]
        self._inodes = list(map(_inode_of, self._granted))
        with ExitStack() as exits:
            scratch = Scratch()
            exits.callback(scratch.remove)
            ours, theirs = socket.socketpair()
            exits.enter_context(ours).settimeout(TICK_SECONDS)
            with theirs:
                self._process = exits.enter_context(_spawn(theirs, scratch.path, access.variables))
            exits.callback(self._kill)
            self.channel = Channel(ours)
            readable = None if runtime is None else [*runtime, *access.readable]
            with suppress(ConnectionError):  # `wait_until_ready` says why
                self.channel.send(pickle.dumps(Setup(readable, [scratch.path, *access.writable], preload)))
            self._exits = exits.pop_all()
        #: That of the present task.
        self.deadline = Deadline()
        #: What its last call was about, such as a file that it may still have open.
        self.subject: Hashable = None
        #: Whether it owes no reply to a `call`.
        self.is_at_rest = False
        self._is_ready = False
        self._memory_bytes = sys.maxsize
        self._memory_at_start = self._memory_seen = self._leftover_bytes = 0
        self._next_sample = 0.0

    def wait_until_ready(self, check: Callable[[], None]) -> None:
        """Wait for it to confine itself, if it is new. From now on, each wait for it calls `check` too."""
        give_up = time.monotonic() + _START_SECONDS

        def check_all() -> None:
            check()
            self.deadline.check()
            self._sample_memory()
            if not self._is_ready and time.monotonic() > give_up:
                raise WorkerError(f"a worker could not start within {_START_SECONDS} seconds")

        self.channel.check = check_all
        if self._is_ready:
            return
        try:
            self.receive(0)
        except CrashedError as error:
            self._kill()
            # So far it has seen no document, so what it printed is its own.
            said = self._process.stderr.read().decode(errors="replace").strip() if self._process.stderr else ""
            raise WorkerError(f"a worker could not start: {said.splitlines()[-1] if said else error}") from error
        self._is_ready = True
        self._memory_at_start = memory_of(self._process.pid)

    def start(self, task: Task, memory_bytes: int, leftover_bytes: int = 0) -> None:
        """Send it a task that caps its own memory, at `memory_bytes` beyond what earlier ones have left."""
        self._memory_bytes, self._leftover_bytes = memory_bytes, leftover_bytes
        with suppress(ConnectionError):  # `receive` says how it died
            self.channel.send(pickle.dumps(task))

    def call(
        self,
        function: Callable[..., T | Iterator[T]],
        returns: type[T],
        memory_bytes: int,
        progress: Callable[[T], None] = lambda _: None,
        files: Sequence[IO[bytes]] = (),
    ) -> T:
        """`Pool.call` in this worker, under its `deadline`. The function's arguments are copies of `files`."""
        values: deque[T] = deque(maxlen=1)
        self.is_at_rest = False
        sizes = [file.seek(0, os.SEEK_END) for file in files]
        self.start(partial(run_call, function, sizes, max(self.deadline.seconds_left, 0), memory_bytes), memory_bytes)
        with suppress(ConnectionError):  # `receive` says how it died
            for file, size in zip(files, sizes, strict=True):
                send_file(self.channel, file, size)
        while isinstance(reply := decoded(self.receive(_REPLY_BYTES), returns), Value):
            values.append(reply.value)
            progress(reply.value)
        if reply.error == MemoryError.__name__:
            raise OutOfMemoryError(needs_more_than(memory_bytes))
        if not (values or reply.error):
            raise InvalidReplyError("the worker handed back no result")
        self.is_at_rest = True
        if reply.error:
            raise reply.exception()
        return values[0]

    def receive(self, most: int) -> bytes:
        """Its next message, of at most `most` bytes. If it has died, the error says how."""
        try:
            return self.channel.receive(most)
        except (EOFError, ConnectionError) as error:
            cause = self._cause_of_death()
            if self._memory_seen >= _NEAR_CAP * (self._memory_bytes + self._leftover_bytes):
                raise OutOfMemoryError(f"{needs_more_than(self._memory_bytes)}, and {cause}") from error
            raise CrashedError(cause) from error

    def is_usable(self) -> bool:
        """Whether it lives and still has its access. Landlock's rules do not follow a folder that is made anew."""
        return self._process.poll() is None and self._inodes == list(map(_inode_of, self._granted))

    def growth(self) -> int:
        """How many more bytes it holds than when it became ready."""
        return max(memory_of(self._process.pid) - self._memory_at_start, 0) if self._is_ready else 0

    def end(self) -> None:
        """Kill it with all that it started, and remove its scratch folder."""
        self._exits.close()

    def _sample_memory(self) -> None:
        if (now := time.monotonic()) >= self._next_sample:
            self._next_sample = now + TICK_SECONDS
            self._memory_seen = memory_of(self._process.pid) or self._memory_seen

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            code = self._process.wait(_EXIT_SECONDS)
            how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"
            return f"the worker process died ({how})"
        return "the worker process hung up"

    def _kill(self) -> None:
        kill_group(self._process.pid)
        self._process.kill()


class Pool:
    """Up to `size` workers, each lent to one of the caller's threads at a time. They start when they are needed.

    A new worker imports the modules in `preload` before its first task. There may be `spares` more, which slow calls
    give up to new ones: see `slots`.
    """

    def __init__(self, size: int, access: Access | None = None, preload: Sequence[str] = (), spares: int = 0) -> None:
        #: Why Landlock does not keep the workers from other files, as a clause; empty when it does.
        self.unconfined = why_unavailable()
        self._runtime = None if self.unconfined else runtime_paths()
        self._access = access or Access()
        self._preload = preload
        #: Only a thread that holds a slot takes a worker from `_idle`, or puts one back.
        self._slots = Slots(size, spares)
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._closed = False
        sweep_scratch()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancel what is running, and return when every worker is gone."""
        self._closed = True
        self._slots.wait_until_empty()
        with self._lock:
            while self._idle:
                self._idle.pop().end()

    def warm_up(self) -> None:
        """Start a worker ahead of the first call, without waiting for it."""
        with self._slots.held(Turn(), lambda: None):
            self._idle.append(self._take(None, math.inf))

    def call(
        self,
        function: Callable[[], T | Iterator[T]],
        returns: type[T],
        *,
        seconds: float = math.inf,
        memory_bytes: int = sys.maxsize,
        cancelled: threading.Event | None = None,
        progress: Callable[[T], None] = lambda _: None,
    ) -> T:
        """Call `function` in a worker, and check that its result is a `returns`. `seconds` includes the wait for one.

        What a generator yields is passed to `progress` at once, and the last of it is the result. Our own errors are
        raised again here, and any other as a `RuntimeError`.
        """
        return self.run(lambda worker: worker.call(function, returns, memory_bytes, progress), seconds, cancelled)

    def run(
        self, use: Callable[[Worker], T], seconds: float, cancelled: threading.Event | None, subject: Hashable = None
    ) -> T:
        """`use` a worker for some calls: the one that last had this `subject`, if it is free.

        In a pool with spares, `use` may be stopped and started again.
        """
        deadline, turn = Deadline(seconds), Turn()
        while True:
            with suppress(Displaced), self._lent(turn, deadline, cancelled, subject, math.inf) as worker:
                return use(worker)
            turn = Turn(is_slow=True)

    def lease(self, cancelled: threading.Event | None, max_growth: float = math.inf) -> AbstractContextManager[Worker]:
        """Borrow a ready worker that has grown by at most `max_growth` bytes, from a pool without spares."""
        return self._lent(Turn(), Deadline(), cancelled, None, max_growth)

    @contextmanager
    def _lent(
        self, turn: Turn, deadline: Deadline, cancelled: threading.Event | None, subject: Hashable, max_growth: float
    ) -> Iterator[Worker]:
        """If the block raises in the midst of a task, the worker is ended. One that has ended is never lent again."""

        def check() -> None:
            if self._closed or (cancelled and cancelled.is_set()):
                raise CancelledError("the call was cancelled")
            deadline.check()
            self._slots.check(turn)

        with self._slots.held(turn, check):
            check()
            worker = self._take(subject, max_growth)
            worker.deadline, worker.subject, worker.is_at_rest = deadline, subject, False
            try:
                worker.wait_until_ready(check)
                turn.started = time.monotonic()
                yield worker
                worker.is_at_rest = True
            finally:
                if worker.is_at_rest and not worker.channel.has_unread:
                    self._idle.append(worker)
                else:
                    worker.end()

    def _take(self, subject: Hashable, max_growth: float) -> Worker:
        """The worker that last had the subject; or else the one that has been idle longest; or else a new one."""
        while True:
            with self._lock:
                if not self._idle:
                    break
                worker = next((idle for idle in self._idle[::-1] if idle.subject == subject), self._idle[0])
                self._idle.remove(worker)
            if worker.is_usable() and worker.growth() <= max_growth:
                return worker
            worker.end()
        return Worker(self._runtime, self._access, self._preload)


def _inode_of(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None


def _spawn(connection: socket.socket, folder: str, variables: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    """Start a worker in its own process group, which Ctrl+C does not reach. Its input is open while the host lives."""
    handle = connection.fileno()
    options: dict[str, Any]
    if sys.platform == "win32":
        connection.set_inheritable(True)
        inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        options = {"startupinfo": inherited, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    else:
        options = {"pass_fds": [handle], "start_new_session": True}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, str(handle), *import_path()],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        cwd=folder,
        env={**environment(folder), **variables},
        **options,
    )
