import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from unabridged.workers import slots
from unabridged.workers.background import Background, Work
from unabridged.workers.errors import CrashedError, OverdueError, UnfinishedError
from unabridged.workers.pool import Pool
from unabridged.workers.sandbox import Access

from builders import jobs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")

NEVER = threading.Event()
LONG = 50


@pytest.fixture
def pool(tmp_path):
    with Pool(2, Access([os.path.dirname(jobs.__file__)], [str(tmp_path)]), spares=1) as pool:
        yield pool


@pytest.fixture
def background(pool):
    return Background(pool, 1, LONG, sys.maxsize)


@pytest.fixture
def held(tmp_path):
    """Work whose reading lasts until the file `go` exists."""
    return lambda name: Work(name, "find", partial(abs, -1), int, partial(jobs.wait_for, tmp_path, name, "go"))


def starts(file):
    """The worker of each start of the work, once there has been one."""
    return jobs.eventually(lambda: file.exists() and file.read_text().split())


def overdue(background, work):
    with pytest.raises(OverdueError) as caught:
        background.call(work, 0.1, NEVER)
    return caught.type


def test_quick_call_passes_slow_ones_which_all_finish(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(slots, "_TRIAL_SECONDS", 0.2)
    monkeypatch.setattr(slots, "_OVERTAKING_SECONDS", LONG)
    before = set(jobs.children_of(os.getpid()))
    with ThreadPoolExecutor(5) as threads:
        slow = []
        for name in "abcde":
            slow.append(
                threads.submit(pool.call, partial(jobs.wait_for, tmp_path, name, "go"), type(None), seconds=LONG)
            )
            assert starts(tmp_path / name)
        assert pool.call(partial(abs, -1), int, seconds=LONG) == 1
        assert not any(call.done() for call in slow)
        assert len(set(jobs.children_of(os.getpid())) - before) == 3
        (tmp_path / "go").touch()
        assert [call.result() for call in slow] == [None] * 5
    assert [len(starts(tmp_path / name)) for name in "abcde"] == [1, 1, 2, 2, 2]


def test_second_call_joins_the_reading_and_gets_its_worker(background, held, tmp_path):
    assert overdue(background, held("a")) is overdue(background, held("a")) is UnfinishedError
    assert background.call(Work("a", "read", partial(abs, -2), int, print, fills_first=False), LONG, NEVER) == 2
    (worker,) = starts(tmp_path / "a")
    (tmp_path / "go").touch()
    assert background.call(Work("a", "find", os.getpid, int, print), LONG, NEVER) == int(worker)


def test_call_that_joins_gets_the_latest_draft(background):
    work, first, second = Work("a", "open", jobs.draft_and_hang, str, print, fills_first=False), [], []
    for drafts in (first, second):
        with pytest.raises(UnfinishedError):
            background.call(work, 0.1, NEVER, drafts.append)
        assert jobs.eventually(lambda: first)
    assert second == ["draft"]


def test_only_so_many_go_on_and_none_outlives_the_pool(background, pool, held, tmp_path):
    assert [overdue(background, held(name)) for name in "ab"] == [UnfinishedError, OverdueError]
    (worker,) = starts(tmp_path / "a")
    pool.close()
    assert not jobs.is_running(worker)


def test_reading_in_the_background_has_a_deadline_too(pool, held):
    background = Background(pool, 1, 0.5, sys.maxsize)
    assert overdue(background, held("a")) is UnfinishedError
    with pytest.raises(OverdueError, match=r"within 0\.6 seconds"):
        background.call(held("a"), LONG, NEVER)


def test_next_call_hears_how_the_reading_failed(background, held, tmp_path):
    assert overdue(background, held("a")) is UnfinishedError
    os.kill(int(starts(tmp_path / "a")[0]), 9)
    with pytest.raises(CrashedError):
        background.call(held("a"), LONG, NEVER)


def test_failure_to_fill_the_cache_afterwards_does_not_fail_a_window(background, tmp_path):
    answer = partial(jobs.wait_for, tmp_path, "a", "go")
    work = Work("a", "read", answer, type(None), partial(os._exit, 1), fills_first=False)
    assert overdue(background, work) is UnfinishedError
    (tmp_path / "go").touch()
    background.call(work, LONG, NEVER)
    assert len(set(starts(tmp_path / "a"))) == 2


def test_runaway_answer_does_not_go_on(background, pool):
    worker = pool.call(os.getpid, int)
    with pytest.raises(OverdueError) as caught:
        background.call(Work("a", "find", partial(re.search, "(a+)+$", "a" * 60 + "b"), int, print), 2, NEVER)
    assert caught.type is OverdueError
    assert jobs.eventually(lambda: not jobs.is_running(worker))
