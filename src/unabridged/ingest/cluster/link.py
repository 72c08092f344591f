"""The host's connection to a scheduler. All of it runs on one event loop."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import IO, Any

from distributed import Client, KilledWorker

from unabridged.ingest.cluster import remote
from unabridged.ingest.cluster.remote import RemoteRequest, RemoteResult, Sealed
from unabridged.ingest.jobs import Capture, ClusterError, Job
from unabridged.limits import MIB
from unabridged.plugins import Roster
from unabridged.version import __version__
from unabridged.workers import sandbox

BYTES_IN_FLIGHT = 256 * MIB
#: A file up to this size travels inside its task. A larger one is sent ahead, a piece at a time.
PIECE_BYTES = 2 * MIB
CONNECT_SECONDS = 5.0
#: How long the cluster may be without workers: one that starts, or that its nanny restarts, needs a few seconds.
WORKER_SECONDS = 15.0
#: How long a connected scheduler may be silent.
SILENCE_SECONDS = 30.0
#: How often a file is sent again, beyond Dask's own retries, when workers vanish with its bytes or its pages.
ATTEMPTS = 5
_WATCH_SECONDS = 0.25

_RESUME = "What was committed is kept: run the same command again"


class _LostError(Exception):
    """A worker went away with something that Dask can't compute again."""


class ByteSemaphore:
    """A semaphore that bounds the bytes on the cluster.

    It is first come, first served, so small files never starve a large one. One larger than the whole goes alone.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._free = size
        self._turn = asyncio.Lock()
        self._returned = asyncio.Event()

    @asynccontextmanager
    async def hold(self, size: int) -> AsyncIterator[None]:
        size = min(size, self._size)
        async with self._turn:
            while self._free < size:
                self._returned.clear()
                await self._returned.wait()
            self._free -= size
        try:
            yield
        finally:
            self._free += size
            self._returned.set()


class Link:
    """The Dask client of one run: it sends each file to a worker, and fetches that worker's messages."""

    def __init__(self, address: str, readers: Roster) -> None:
        self._address = address
        self._readers = readers
        self._run = uuid.uuid4().hex
        self._bytes_in_flight = ByteSemaphore(BYTES_IN_FLIGHT)
        self._client: Any = None
        self.unconfined = ""

    async def connect(self) -> int:
        """Connect, wait for workers and check that all are fit for the work. Returns how many threads they have."""
        try:
            self._client = Client(self._address, asynchronous=True, set_as_default=False, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
            await self._client
        except Exception as error:
            raise ClusterError(
                f"no Dask scheduler answers at {self._address} ({str(error) or type(error).__name__}). "
                "Start one with `dask scheduler`, or leave out --scheduler."
            ) from error
        threads = await self._await_workers()
        answers = await self._ask(self._client.run(remote.check, __version__, on_error="return"))
        for worker, answer in answers.items():
            if isinstance(answer, str):
                raise ClusterError(f"the Dask worker {worker} can't take part: {answer}")
            if answer and not isinstance(answer, OSError):  # one that has just died will get no work
                raise _unfit(f"the Dask worker {worker}", answer)
        reasons = await self._ask(self._client.run(sandbox.why_unavailable, on_error="ignore"))
        self.unconfined = next((f"on the Dask worker {worker}, {why}" for worker, why in reasons.items() if why), "")
        return threads

    async def watch(self) -> None:
        """Watch the cluster, and raise when it can't go on. Dask itself would wait for ever."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            await self._await_workers()

    async def close(self) -> None:
        if self._client is None:
            return
        try:
            if self._client.status == "running":
                with suppress(Exception):
                    await asyncio.wait_for(self._client.run(remote.finish, self._run, on_error="ignore"), 0.5)
            await self._client.close()
        finally:
            # If this is cut short, the client's finaliser would try again, and wait on a loop that has stopped.
            self._client.status = "closed"

    async def fetch(self, capture: Capture, job: Job, spool: IO[bytes]) -> None:
        """Have the file extracted, and leave in `spool` all that its worker said."""
        request = RemoteRequest(self._run, self._readers, capture.name, capture.size, capture.sha256, job)
        async with self._bytes_in_flight.hold(capture.size):
            for _ in range(ATTEMPTS):
                spool.seek(0)
                spool.truncate()
                with suppress(_LostError):
                    return await self._download(await self._extract(request, capture.file), spool)
                await self._await_workers()
        raise ClusterError(f"Dask workers keep dying with their work. See their logs and memory limits. {_RESUME}.")

    async def _extract(self, request: RemoteRequest, file: IO[bytes]) -> RemoteResult:
        futures = []
        try:
            file.seek(0)
            head = file.read(PIECE_BYTES)
            while piece := file.read(PIECE_BYTES):
                with self._remotely():
                    futures += await self._client.scatter([piece], hash=False, direct=False, timeout=WORKER_SECONDS)
            # Dask names a task after its arguments unless it is given a key.
            key = f"unabridged-{uuid.uuid4().hex}"
            with self._remotely():
                task = self._client.submit(remote.extract, __version__, Sealed((request, head)), *futures, key=key)
                futures.append(task)
                answer: RemoteResult | str | None = await task
        finally:
            for future in futures:
                future.release()
        if answer is None:
            raise _LostError
        if isinstance(answer, str):
            raise ClusterError(f"the Dask worker {answer}")
        return answer

    async def _download(self, result: RemoteResult, spool: IO[bytes]) -> None:
        spool.write(result.head)
        while spool.tell() < result.size:
            spool.write(await self._read(result, spool.tell()))
        spool.flush()

    async def _read(self, result: RemoteResult, offset: int) -> bytes:
        """The next piece of a result. It is not fetched by a task, which would queue behind the next extraction."""
        with self._remotely():
            call = asyncio.ensure_future(
                self._client.run(
                    remote.read, self._run, result.ticket, offset, workers=[result.worker], on_error="ignore"
                )
            )
            try:
                # The scheduler goes on calling a dead worker for half a minute after it has struck it off.
                while not call.done() and result.worker in await self._client.nthreads():
                    await asyncio.wait([call], timeout=_WATCH_SECONDS)
                data: bytes | None = call.result().get(result.worker) if call.done() else None
            finally:
                call.cancel()
        if not data:
            raise _LostError
        return data

    @contextmanager
    def _remotely(self) -> Iterator[None]:
        """Sorts what Dask raises into a loss, which is tried again, and a fault of the cluster."""
        try:
            yield
        except Exception as error:
            if self._client.status != "running":
                raise self._lost_scheduler() from error
            if isinstance(error, KilledWorker | CancelledError | OSError):
                raise _LostError from error
            raise _unfit("the Dask scheduler or a worker", error) from error

    async def _await_workers(self) -> int:
        deadline = time.monotonic() + WORKER_SECONDS
        while True:
            if self._client.status != "running":
                raise self._lost_scheduler()
            if threads := sum((await self._ask(self._client.nthreads())).values()):
                return int(threads)
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"the Dask scheduler at {self._address} has no workers. "
                    f"Start some with `dask worker {self._address}`, and run the same command again."
                )
            await asyncio.sleep(_WATCH_SECONDS)

    async def _ask(self, question: Any) -> Any:
        try:
            return await asyncio.wait_for(question, SILENCE_SECONDS)
        except OSError as error:
            raise self._lost_scheduler() from error

    def _lost_scheduler(self) -> ClusterError:
        return ClusterError(f"the Dask scheduler at {self._address} was lost. {_RESUME} when it is back.")


def _unfit(who: str, why: Exception) -> ClusterError:
    cause = str(why).strip().partition("\n")[0]
    return ClusterError(
        f"{who} can't run unabridged ({type(why).__name__}: {cause}). "
        f"Install unabridged {__version__}, and the same readers, on the scheduler and on every worker."
    )
