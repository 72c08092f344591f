import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

import unabridged
from unabridged.errors import InputError
from unabridged.workers.errors import CancelledError, CrashedError, InvalidReplyError, OutOfMemoryError, OverdueError
from unabridged.workers.pool import Pool
from unabridged.workers.sandbox import Access, why_unavailable

from builders import jobs

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, or a memory cap that is enforced")
confined = pytest.mark.skipif(bool(why_unavailable()), reason="needs Landlock")

BUILDERS = Access(readable=[os.path.dirname(jobs.__file__)])


@pytest.fixture
def pool():
    with Pool(2, BUILDERS) as pool:
        yield pool


def all_end(pids):
    return len(pids) == 2 and jobs.eventually(lambda: not any(map(jobs.is_running, pids)))


def in_new_process(code, **options):
    start = f"from builders import jobs; from unabridged.workers.pool import *; pool = Pool(1, {BUILDERS!r}); "
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-P", "-c", start + code]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=50, **options)


def test_worker_is_reused_after_an_error(pool, tmp_path):
    first = pool.call(os.getpid, int)
    with pytest.raises(InputError, match="no such file"):
        pool.call(partial(unabridged.sniff, tmp_path / "none"), str)
    with pytest.raises(RuntimeError, match="ValueError"):
        pool.call(partial(int, "x"), int)
    assert pool.call(os.getpid, int) == first != os.getpid()


def test_dead_worker_costs_one_call(pool):
    with pytest.raises(CrashedError, match="exit code 7"):
        pool.call(partial(os._exit, 7), int)
    assert pool.call(partial(abs, -1), int) == 1


@pytest.mark.parametrize(
    "reply",
    [b"no", b"\xff", b"[" * 100_000, pickle.dumps(1), b'{"type": "Value", "value": "one"}', b'{"type": "End"}'],
    ids=["not JSON", "not UTF-8", "too deep", "a pickle", "of another type", "no result"],
)
def test_malformed_reply_costs_one_call(pool, reply):
    first = pool.call(os.getpid, int)
    with pytest.raises(InvalidReplyError):
        pool.call(partial(jobs.reply_with, reply), int)
    assert pool.call(os.getpid, int) != first


def test_reply_names_only_our_own_errors(pool):
    with pytest.raises(RuntimeError, match="SystemExit: bye"):
        pool.call(partial(jobs.reply_with, b'{"type": "End", "error": "SystemExit", "message": "bye"}'), int)


def test_reply_holds_bytes_and_names_that_are_not_utf_8(pool):
    sent = (b"\xff", "caf\udce9", Path("caf\udce9"))
    assert pool.call(partial(tuple, sent), tuple[bytes, str, Path]) == sent


def test_calls_run_side_by_side(tmp_path):
    with Pool(2, BUILDERS._replace(writable=[str(tmp_path)])) as pool, ThreadPoolExecutor() as threads:
        meetings = [partial(jobs.meet, tmp_path, *names) for names in ("ab", "ba")]
        assert list(threads.map(lambda meet: pool.call(meet, str, seconds=30), meetings)) == ["a", "b"]


@linux_only
def test_first_call_gets_the_worker_that_was_started_ahead(pool):
    before = set(jobs.children_of(os.getpid()))
    pool.warm_up()
    assert set(jobs.children_of(os.getpid())) - before == {pool.call(os.getpid, int)}


@confined
def test_folder_that_is_made_anew_stays_readable(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    with Pool(1, Access(readable=[str(folder)])) as pool:
        assert pool.call(partial(os.listdir, folder), list[str]) == []
        folder.rmdir()
        (folder / "new").mkdir(parents=True)
        assert pool.call(partial(os.listdir, folder), list[str]) == ["new"]


@linux_only
def test_memory_cap_holds_for_one_call(pool):
    with pytest.raises(OutOfMemoryError, match="256 MiB"):
        pool.call(partial(bytearray, 1 << 29), bytes, memory_bytes=1 << 28)
    assert pool.call(partial(bytearray, 1), bytes) == b"\0"


@linux_only
def test_overdue_worker_ends_with_its_children(pool):
    pool.call(jobs.chatter, int)
    pids = []
    with pytest.raises(OverdueError):
        pool.call(jobs.hang_with_child, list[int], seconds=1, progress=pids.extend)
    assert all_end(pids)


@linux_only
def test_cancelled_worker_ends_with_its_children(pool):
    pids, stop = [], threading.Event()
    with pytest.raises(CancelledError):
        pool.call(jobs.hang_with_child, list[int], cancelled=stop, progress=lambda p: (pids.extend(p), stop.set()))
    assert all_end(pids)


@linux_only
def test_workers_end_when_their_parent_dies():
    done = in_new_process(
        "pool.call(jobs.hang_with_child, list, progress=lambda p: (print(*p, flush=True), os._exit(0)))"
    )
    assert all_end(done.stdout.split())


def test_worker_neither_prints_nor_imports_from_the_working_folder(tmp_path):
    (tmp_path / "selectors.py").write_text("raise SystemExit('imported')")
    done = in_new_process("pool.call(jobs.chatter, int); pool.close()", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
