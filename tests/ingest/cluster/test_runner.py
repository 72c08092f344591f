import asyncio
import errno
import hashlib
import io
import random
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from unabridged import plugins
from unabridged.ingest.capture import NoRoomError
from unabridged.ingest.cluster import link, remote
from unabridged.ingest.cluster.link import ByteSemaphore
from unabridged.ingest.cluster.runner import ClusterRunner
from unabridged.ingest.jobs import Capture, ClusterError, Job
from unabridged.ingest.local import LocalRunner
from unabridged.limits import MIB
from unabridged.store.records import Fault, Recipe, Status
from unabridged.workers import sandbox
from unabridged.workers.errors import CancelledError

from builders.cluster import Cluster
from builders.jobs import eventually, is_running

HANG = b"import time; time.sleep(600)"


class FullDisk(io.BytesIO):
    def write(self, data):
        raise OSError(errno.ENOSPC, "No space left on device")


def extract(runner, data, name="file.md", cancelled=None, **job):
    fragments = []
    capture = Capture(io.BytesIO(data), name, len(data), hashlib.sha256(data).hexdigest())
    reading = runner.extract(capture, Job(Recipe(ocr="off"), **job), fragments.extend, cancelled or threading.Event())
    return reading, fragments


def extract_locally(data):
    with closing(LocalRunner(1, plugins.roster())) as runner:
        return extract(runner, data)


def connected(cluster):
    return closing(ClusterRunner(cluster.address, plugins.roster()))


def long_text():
    """Its pages need more than one result."""
    chance = random.Random(1)
    data = "\n\n".join(chance.randbytes(300).hex(" ", 6) for _ in range(2000)).encode()
    assert len(data) > remote.RESULT_BYTES
    return data


def readers_of(cluster):
    return {reader for worker in cluster.workers for reader in cluster.readers_under(worker) if is_running(reader)}


def test_large_file_travels_in_pieces_and_survives_the_loss_of_the_worker_that_holds_its_pages(cluster, monkeypatch):
    monkeypatch.setattr(link, "PIECE_BYTES", MIB // 4)
    download, killed = link.Link._download, []

    async def download_from_the_dead(self, result, spool):
        if not killed:
            name = (await self._client.scheduler.identity(n_workers=-1))["workers"][result.worker]["name"]
            killed.append(next(worker for worker in cluster.workers if name in worker.args))
            cluster.kill(killed[0])
        await download(self, result, spool)

    monkeypatch.setattr(link.Link, "_download", download_from_the_dead)
    with connected(cluster) as runner:
        reading, fragments = extract(runner, long_text())
    assert killed
    assert reading.status is Status.COMPLETE
    assert (reading, fragments) == extract_locally(long_text())


@pytest.mark.parametrize(
    ("act", "job", "fault"),
    [
        (b"import os; os._exit(3)", {}, Fault.CRASHED),
        (HANG, {"seconds": 0.3}, Fault.OVERDUE),
        (b"bytearray(600 << 20)", {"memory_bytes": 300 * MIB}, Fault.MEMORY),
    ],
)
def test_bad_reader_fails_its_file_and_no_dask_worker(cluster, actor, act, job, fault):
    removed = cluster.log().count("Remove worker")
    with connected(cluster) as runner:
        assert extract(runner, act, "file.act", **job)[0].failure.fault is fault
        assert [fragment.text for fragment in extract(runner, b"Next.")[1]] == ["Next."]
    assert cluster.log().count("Remove worker") == removed


@pytest.mark.skipif(bool(sandbox.why_unavailable()), reason="no Landlock")
def test_reader_is_confined(cluster, actor, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    with connected(cluster) as runner:
        reading, _ = extract(runner, f"open({str(tmp_path / 'other.txt')!r})".encode(), "file.act")
    assert "PermissionError" in reading.failure.cause


def test_host_checks_what_comes_back(cluster, monkeypatch):
    async def garble(self, result, spool):
        spool.write(result.head.replace(b"Page", b"Cage"))

    monkeypatch.setattr(link.Link, "_download", garble)
    with connected(cluster) as runner:
        reading, fragments = extract(runner, b"Text.")
    assert (reading.failure.fault, fragments) == (Fault.INVALID, [])


def test_full_disk_on_the_host_ends_the_run(cluster, monkeypatch):
    with connected(cluster) as runner:
        monkeypatch.setattr("tempfile.TemporaryFile", FullDisk)
        with pytest.raises(NoRoomError, match="no space left"):
            extract(runner, b"Text.")


def test_cancelling_ends_the_reader_on_the_worker(cluster, actor):
    assert eventually(lambda: not readers_of(cluster))
    cancelled = threading.Event()
    with connected(cluster) as runner, ThreadPoolExecutor() as threads:
        call = threads.submit(extract, runner, HANG, "file.act", cancelled)
        assert eventually(lambda: readers_of(cluster))
        cancelled.set()
        with pytest.raises(CancelledError):
            call.result()
        assert eventually(lambda: not readers_of(cluster))


def test_password_and_text_stay_out_of_the_log_of_a_task_that_fails(cluster, monkeypatch):
    monkeypatch.setattr(link, "PIECE_BYTES", 8)
    monkeypatch.setattr(link, "RemoteRequest", lambda *fields: fields)  # which the worker trips over
    with connected(cluster) as runner, pytest.raises(ClusterError, match=r"can't run unabridged \(AttributeError"):
        extract(runner, b"sesame, sesame, sesame, sesame", password="sesame")
    assert eventually(lambda: "Compute Failed" in cluster.log())
    assert "sesame" not in cluster.log()


def test_other_version_is_refused_at_the_start_and_on_a_worker_that_joins_later(cluster, monkeypatch):
    message = r"the Dask worker tcp://127.0.0.1:\d+ can't take part: it has unabridged .*, and the host has 99\."
    with connected(cluster) as runner:
        monkeypatch.setattr(link, "__version__", "99")
        with pytest.raises(ClusterError, match=message):
            extract(runner, b"Text.")
    with pytest.raises(ClusterError, match=message):
        connected(cluster)


def test_reader_that_a_worker_lacks_is_no_fault_of_the_file(cluster, actor):
    with connected(cluster) as runner:
        actor.rename(actor.with_name("gone"))
        with pytest.raises(ClusterError, match=r"can't take part: .*actor@1\.0"):
            extract(runner, b"Text.")


def test_closing_does_not_wait_for_a_silent_scheduler(cluster):
    runner = ClusterRunner(cluster.address, plugins.roster())
    cluster.scheduler.send_signal(signal.SIGSTOP)
    try:
        runner.close()
    finally:
        cluster.scheduler.send_signal(signal.SIGCONT)
    with pytest.raises(CancelledError):
        extract(runner, b"Text.")
    assert runner._link._client.status == "closed"


def test_no_workers_and_then_a_lost_scheduler(tmp_path, monkeypatch):
    with Cluster(tmp_path) as cluster:
        monkeypatch.setattr(link, "WORKER_SECONDS", 0)
        with pytest.raises(ClusterError, match=f"has no workers. Start some with `dask worker {cluster.address}`"):
            connected(cluster)
        with connected(cluster.staffed(1, "--no-nanny")) as runner:
            assert extract(runner, b"Text.")[0].status is Status.COMPLETE
            cluster.kill(cluster.scheduler)
            with pytest.raises(ClusterError, match=r"was lost\. What was committed is kept"):
                extract(runner, b"Text.")


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(link, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ClusterError, match=r"no Dask scheduler answers at 127\.0\.0\.1"):
            ClusterRunner(f"127.0.0.1:{deaf.getsockname()[1]}", plugins.roster())


@pytest.mark.parametrize("address", ["", "8786", "tcp://:8786", "127.0.0.1", "inproc://1", "127.0.0.1:99999"])
def test_malformed_address(address, monkeypatch):
    monkeypatch.delattr(link, "Client")
    with pytest.raises(ClusterError, match="is not a scheduler's address"):
        ClusterRunner(address, plugins.roster())


def test_missing_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, link.__name__)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ClusterError, match=r'pip install "\.\[cluster\]"'):
        ClusterRunner("127.0.0.1:1", plugins.roster())


def test_bytes_in_flight_are_bounded_and_a_larger_file_goes_alone_in_its_turn():
    flying, seen = [], []

    async def fly(allowance, size):
        async with allowance.hold(size):
            flying.append(size)
            seen.append(list(flying))
            await asyncio.sleep(0)
            flying.remove(size)

    async def all_of_them():
        allowance = ByteSemaphore(10)
        await asyncio.gather(*(fly(allowance, size) for size in (4, 5, 50, 1)))

    asyncio.run(all_of_them())
    assert seen == [[4], [4, 5], [50], [1]]
