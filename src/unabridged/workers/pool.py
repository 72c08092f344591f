"""Lends a worker to each call, and replaces one that dies or overruns."""

import multiprocessing
import os
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from unabridged.limits import GIB, MIB
from unabridged.workers import child
from unabridged.workers.child import Call, Said
from unabridged.workers.errors import CancelledError, CrashedError, OutOfMemoryError, OverdueError
from unabridged.workers.lending import TICK_SECONDS, Lender
from unabridged.workers.system import end_family

MEMORY_BYTES = 4 * GIB
#: A fork server listens on a socket under the temporary folder, and a socket's whole path has at most 103 bytes.
_LONGEST_TEMPORARY_FOLDER = 64


class _Worker:
    def __init__(self, context: Any) -> None:
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=child.serve, args=(theirs,), daemon=True)
        with theirs:
            self.process.start()

    def end(self) -> None:
        if self.process.pid:
            end_family(self.process.pid)
            self.process.kill()  # one that has only just started has no group yet
            self.process.join()
        self.connection.close()


class Pool(Lender[_Worker]):
    """At most `size` calls run at once, each from a thread of the caller's. Workers start when they are needed.

    The modules in `preload` are imported once for all workers, where the system has a fork server.
    """

    def __init__(self, size: int, preload: Sequence[str] = ()) -> None:
        super().__init__(size)
        # Helper processes start with `python -c`, which would import from the working folder: a folder of documents.
        os.environ.setdefault("PYTHONSAFEPATH", "1")
        has_room = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TEMPORARY_FOLDER
        has_server = has_room and "forkserver" in multiprocessing.get_all_start_methods()
        self._context = multiprocessing.get_context("forkserver" if has_server else "spawn")
        if has_server:
            self._context.set_forkserver_preload([child.__name__, *preload])
        self._lock = threading.Lock()

    def call(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        seconds: float,
        memory_bytes: int = MEMORY_BYTES,
        cancelled: threading.Event | None = None,
        progress: Callable[[Any], None] = lambda _: None,
    ) -> Any:
        """`function(*arguments)` in a worker. All of them are pickled. `seconds` includes the wait for a worker.

        What a generator yields is passed to `progress` at once, and the last of it is the result. Our own errors
        come back as they are, and any other as a `RuntimeError`.
        """
        deadline = time.monotonic() + seconds

        def check_wanted() -> None:
            if self._closed or (cancelled and cancelled.is_set()):
                raise CancelledError("the call was cancelled")
            if time.monotonic() >= deadline:
                raise OverdueError(f"it was not done within {round(seconds, 1):g} seconds")

        with self._place(check_wanted):
            said, value = self._run(Call(function, arguments, seconds, memory_bytes), check_wanted, progress)
        if said is Said.RAISED:
            raise value
        return value

    def _run(self, call: Call, check_wanted: Callable[[], None], progress: Callable[[Any], None]) -> tuple[Said, Any]:
        worker = self._take()
        try:
            worker.connection.send(call)
            while True:
                check_wanted()
                if not worker.connection.poll(TICK_SECONDS):
                    continue
                said, value = worker.connection.recv()
                if said is Said.OUT_OF_MEMORY:
                    raise OutOfMemoryError(f"it needs more than {call.memory_bytes // MIB:,} MiB of memory")
                if said is not Said.PROGRESS:
                    break
                progress(value)
        except BaseException as error:
            worker.end()
            if isinstance(error, EOFError | OSError):
                raise CrashedError(f"the worker process died (exit code {worker.process.exitcode})") from error
            raise
        with self._lock:
            self._idle.append(worker)
        return said, value

    def _take(self) -> _Worker:
        """The worker that was used last, since it may still have the right file open."""
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.process.is_alive():
                    return worker
                worker.end()
            return _Worker(self._context)
