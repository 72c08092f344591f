"""Whole processes: killed, interrupted, and side by side."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from unabridged.store import Store, StoreError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")

FILES = 60
#: The command, with a commit for each file, and a pause after it so that a run is caught midway.
SLOWED = """
import sys, time
from unabridged.cli import main
from unabridged.store.writer import Writer
put = Writer.put
Writer.put = lambda self, *given: (put(self, *given), self.commit(), time.sleep(0.02))
sys.exit(main())
"""


def start(folder, store, *more, program=("-c", SLOWED), **options):
    command = [sys.executable, *program, "ingest", folder, "--store", store, "--ocr", "off", "--json", *more]
    return subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True, text=True, **options)


def finish(folder, store):
    return json.loads(start(folder, store, program=("-m", "unabridged")).communicate()[0])


def contents(folder):
    with Store.open(folder) as store, store.snapshot():
        entries = store.entries(versions=True)
        return [(e.path, e.version, e.sha256, store.reading(e), list(store.fragments(e))) for e in entries]


def wait_for(store, files, process):
    while process.poll() is None:
        with suppress(StoreError), Store.open(store) as opened:
            if sum(opened.counts().values()) >= files:
                return
        time.sleep(0.005)


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    for number in range(FILES):
        (folder / f"{number}.md").write_text("".join(f"# Part {n}\n\nNote {number % 50}.\n\n" for n in range(20)))
    return folder


@pytest.fixture(scope="module")
def clean(docs, tmp_path_factory):
    finish(docs, store := tmp_path_factory.mktemp("clean"))
    return contents(store)


def test_kills_leave_whole_documents_and_a_last_run_gives_the_clean_store(docs, clean, tmp_path):
    chance = random.Random(7)
    for files in sorted(chance.sample(range(1, FILES // 2), 3)):
        with start(docs, tmp_path, "--jobs", "1") as process:
            wait_for(tmp_path, files, process)
            time.sleep(chance.random() / 50)
            process.kill()
        assert all(document in clean for document in contents(tmp_path))
    finish(docs, tmp_path)
    assert (contents(tmp_path), len(clean)) == (clean, FILES)


def test_two_runs_at_once(docs, clean, tmp_path):
    processes = [start(docs, tmp_path / "kb", "--jobs", "1") for _ in range(2)]
    assert [json.loads(process.communicate()[0])["trusted"] for process in processes] == [FILES, FILES]
    assert contents(tmp_path / "kb") == clean


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interruption_keeps_what_it_counts(docs, clean, tmp_path, number):
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job inherits SIG_IGN)
    process = start(docs, tmp_path, "--jobs", "1", stderr=subprocess.PIPE, preexec_fn=heed)
    wait_for(tmp_path, 3, process)
    os.killpg(process.pid, number)
    out, error = process.communicate()
    summary, kept = json.loads(out), contents(tmp_path)
    assert (process.returncode, summary["interrupted"], "What was committed is kept" in error) == (130, True, True)
    assert 3 <= summary["files"] == len(kept) < FILES
    assert all(document in clean for document in kept)


def test_a_second_run_loads_neither_workers_nor_readers(docs, tmp_path):
    finish(docs, tmp_path)
    program = "-c", "import sys; from unabridged.cli import main; main(); print(*sys.modules)"
    summary, modules = start(docs, tmp_path, program=program).communicate()[0].splitlines()
    assert json.loads(summary)["unchanged"] == FILES
    assert not {"unabridged.ingest.local", "unabridged.readers.markdown"} & set(modules.split())
