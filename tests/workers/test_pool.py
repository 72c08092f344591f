import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import unabridged
from unabridged.errors import InputError
from unabridged.workers import CancelledError, CrashedError, OutOfMemoryError, OverdueError, Pool

from builders import jobs

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, or a memory cap that is enforced")


@pytest.fixture
def pool():
    with Pool(2) as pool:
        yield pool


def all_end(pids):
    return len(pids) == 2 and jobs.eventually(lambda: not any(map(jobs.is_running, pids)))


def in_new_process(code, **options):
    start = "from builders import jobs; from unabridged.workers import Pool; import os; "
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    environment.pop("PYTHONSAFEPATH", None)
    command = [sys.executable, "-P", "-c", start + code]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=50, **options)


def test_worker_is_reused_after_an_error(pool, tmp_path):
    first = pool.call(os.getpid, seconds=30)
    with pytest.raises(InputError, match="no such file"):
        pool.call(unabridged.sniff, tmp_path / "none", seconds=30)
    with pytest.raises(RuntimeError, match="ValueError"):
        pool.call(int, "x", seconds=30)
    assert pool.call(os.getpid, seconds=30) == first != os.getpid()


def test_dead_worker_costs_one_call(pool):
    with pytest.raises(CrashedError, match="exit code 7"):
        pool.call(os._exit, 7, seconds=30)
    assert pool.call(abs, -1, seconds=30) == 1


def test_calls_run_side_by_side(pool, tmp_path):
    with ThreadPoolExecutor() as threads:
        calls = [threads.submit(pool.call, jobs.meet, tmp_path, *names, seconds=30) for names in ("ab", "ba")]
    assert [call.result() for call in calls] == ["a", "b"]


@linux_only
def test_memory_cap_holds_for_one_call(pool):
    with pytest.raises(OutOfMemoryError, match="256 MiB"):
        pool.call(bytearray, 1 << 29, seconds=30, memory_bytes=1 << 28)
    assert pool.call(bytearray, 1, seconds=30) == b"\0"


@linux_only
def test_overdue_worker_ends_with_its_children(pool):
    pool.call(jobs.chatter, seconds=30)
    pids = []
    with pytest.raises(OverdueError):
        pool.call(jobs.hang_with_child, seconds=1, progress=pids.extend)
    assert all_end(pids)


@linux_only
def test_cancelled_worker_ends_with_its_children(pool):
    pids, cancelled = [], threading.Event()
    with pytest.raises(CancelledError):
        pool.call(
            jobs.hang_with_child, seconds=30, cancelled=cancelled, progress=lambda p: (pids.extend(p), cancelled.set())
        )
    assert all_end(pids)


@linux_only
def test_workers_end_when_their_parent_dies():
    done = in_new_process(
        "Pool(1).call(jobs.hang_with_child, seconds=70, progress=lambda p: (print(*p, flush=True), os._exit(0)))"
    )
    assert all_end(done.stdout.split())


def test_worker_neither_writes_to_standard_output_nor_imports_from_the_working_folder(tmp_path):
    (tmp_path / "selectors.py").write_text("raise SystemExit('imported')")
    done = in_new_process("Pool(1).call(jobs.chatter, seconds=30)", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "noise\n")
