"""Lets the threads of a run call into the event loop that speaks to Dask."""

import asyncio
import logging
import tempfile
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, TypeVar

from unabridged.ingest.capture import NoRoomError, cause_of
from unabridged.ingest.jobs import Capture, ClusterError, Job, Stage
from unabridged.ingest.protocol import Receiver, read_messages
from unabridged.plugins import Roster
from unabridged.store.records import Fault, FileReading
from unabridged.workers.errors import CancelledError

T = TypeVar("T")

#: A second file for each thread hides the time of the journey. The least leaves room for workers that join later.
_SLOTS_BY_THREAD = 2
_MIN_SLOTS = 8
_MAX_SLOTS = 128
_MAX_PORT = 65535
_TICK_SECONDS = 0.05
_CLOSE_SECONDS = 1.0


class ClusterRunner:
    """A `Runner` on the Dask scheduler at `address`. Any trouble of the cluster's own is a `ClusterError`."""

    def __init__(self, address: str, readers: Roster) -> None:
        _check(address)
        try:
            from unabridged.ingest.cluster.link import Link
        except ModuleNotFoundError as error:
            raise ClusterError(
                f"--scheduler needs Dask, and {error.name} is not installed. "
                'In your clone of unabridged, run: pip install ".[cluster]"'
            ) from error
        self._link = Link(address, readers)
        # Dask logs tracebacks of the faults that are raised here as one line.
        self._log = logging.getLogger("distributed")
        self._log_level = self._log.level
        self._log.setLevel(logging.CRITICAL + 1)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="unabridged-cluster", daemon=True)
        self._thread.start()
        self._closed = False
        try:
            threads = self._start(self._link.connect()).result()
        except BaseException:
            self.close()
            raise
        self._watch = self._start(self._link.watch())
        #: Why one of the workers that were there at the start can't confine its readers, as a clause.
        self.unconfined = self._link.unconfined
        self.slots = min(max(_SLOTS_BY_THREAD * threads, _MIN_SLOTS), _MAX_SLOTS)

    def extract(self, capture: Capture, job: Job, stage: Stage, cancelled: threading.Event) -> FileReading:
        def check_wanted() -> None:
            if cancelled.is_set() or self._closed:
                raise CancelledError("the call was cancelled")

        check_wanted()
        # Nothing is staged until all has arrived, so a worker that dies halfway leaves nothing to take back.
        with self._fetched(capture, job, check_wanted) as spool:
            receiver = Receiver(job.recipe, stage)
            for message in read_messages(spool):
                check_wanted()
                receiver.take(message)
                if receiver.reading:
                    return receiver.reading
            return receiver.fail(Fault.INVALID, "the worker handed back pages that stop short of the end")

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        with suppress(TimeoutError):
            self._start(self._shut_down()).result(3 * _CLOSE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._log.setLevel(self._log_level)

    @contextmanager
    def _fetched(self, capture: Capture, job: Job, check_wanted: Callable[[], None]) -> Iterator[IO[bytes]]:
        with ExitStack() as exits:
            try:
                spool = tempfile.TemporaryFile()  # noqa: SIM115
                exits.callback(_discard, spool)
                fetch = self._start(self._link.fetch(capture, job, spool))
                exits.callback(fetch.cancel)
                while not fetch.done():
                    wait([fetch, self._watch], _TICK_SECONDS, FIRST_COMPLETED)
                    check_wanted()
                    if self._watch.done():
                        self._watch.result()
                check_wanted()
                fetch.result()
            except OSError as error:  # the link has sorted out those of the network
                raise NoRoomError("a worker's pages", cause_of(error)) from error
            yield spool

    async def _shut_down(self) -> None:
        closing = asyncio.create_task(self._link.close())
        await asyncio.wait([closing], timeout=_CLOSE_SECONDS)
        rest = [task for task in {closing, *asyncio.all_tasks()} if task is not asyncio.current_task()]
        for task in rest:
            task.cancel()
        await asyncio.gather(*rest, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)


def _discard(spool: IO[bytes]) -> None:
    with suppress(OSError):  # closing flushes, which fails again on a full disk
        spool.close()


def _check(address: str) -> None:
    scheme, _, place = address.rpartition("://")
    host, _, port = place.rpartition(":")
    if scheme not in ("", "tcp", "tls") or not host or not port.isdecimal() or int(port) > _MAX_PORT:
        raise ClusterError(f"{address!r} is not a scheduler's address. Give it as tcp://HOST:PORT or tls://HOST:PORT.")
