"""The reader here runs its file as Python, so that each test says what its worker does."""

import errno
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from unabridged import plugins
from unabridged.ingest.jobs import Job
from unabridged.ingest.local import LocalRunner
from unabridged.ingest.protocol import Receiver
from unabridged.limits import MIB
from unabridged.store.records import Fault, Recipe, Status
from unabridged.workers import pool, sandbox
from unabridged.workers.errors import CancelledError, WorkerError
from unabridged.workers.files import BLOCK_BYTES

from builders import jobs
from builders.plugins import write_plugin
from builders.runners import NO_OCR, capture_of, extracted, whole

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, or a memory cap that is enforced")
confined = pytest.mark.skipif(bool(sandbox.why_unavailable()), reason="needs Landlock")

TOP = """
import fcntl, os, re, socket, subprocess, sys, tempfile, time
from unabridged.parsers import xml
kept = []
def channel():
    return int(sys.argv[1])
def tried(action):
    try:
        action()
    except OSError as error:
        return type(error).__name__
    return "allowed"
"""
BODY = """
    code = compile(file.read().partition(b"#")[0], "file", "eval")
    blocks = lambda: [Lines(f"{eval(code, globals(), {'file': file})}\\n", 1)]
    return Contents([PartPlan("body", PartKind.BODY, blocks)])
"""
ABORT_WHEN_FULL = "bytes(410 << 20), time.sleep(0.3), os.abort()"
LARGE_XML = "xml.parse([b'<a>', b'<b/>' * 2_000_000, b'</a>'], 'large.xml')"
SPIN = "re.search('(a+)+$', 'a' * 60 + 'b')"  # holds the interpreter lock for years


@pytest.fixture
def roster(tmp_path, monkeypatch):
    for name in ("site", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.syspath_prepend(write_plugin(tmp_path / "site", "script", BODY, top=TOP))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    (tmp_path / "config.toml").write_text('readers = ["script", "plain"]')
    return plugins.roster(tmp_path / "config.toml")


@pytest.fixture
def runner(roster):
    with closing(LocalRunner(1, roster)) as runner:
        yield runner


def value(runner, code, **options):
    reading, fragments = extracted(runner, code.encode(), **options)
    assert reading.failure is None
    return whole(fragments).strip()


@pytest.mark.parametrize(
    ("code", "job", "fault", "cause"),
    [
        ("os._exit(7)", {}, Fault.CRASHED, "exit code 7"),
        ("os.kill(os.getpid(), 11)", {}, Fault.CRASHED, "signal 11"),
        (SPIN, {"seconds": 1}, Fault.OVERDUE, "within 1 seconds"),
        (r"os.write(channel(), b'\0\0\1\0half'), time.sleep(99)", {"seconds": 1}, Fault.OVERDUE, "within 1 seconds"),
        (r"os.write(channel(), b'\x7f\0\0\0')", {}, Fault.INVALID, "a message of 2,130,706,432 bytes"),
        (r"os.write(channel(), b'\0\0\0\2no')", {}, Fault.INVALID, "malformed"),
        pytest.param(ABORT_WHEN_FULL, {"memory_bytes": 500 * MIB}, Fault.MEMORY, "signal 6", marks=linux_only),
        pytest.param(LARGE_XML, {"memory_bytes": 100 * MIB}, Fault.MEMORY, "100 MiB", marks=linux_only),
        pytest.param("bytearray(1 << 30)", {"memory_bytes": 200 * MIB}, Fault.MEMORY, "200 MiB", marks=linux_only),
    ],
)
def test_fault_costs_one_file_and_keeps_its_estimate(runner, code, job, fault, cause):
    assert value(runner, "1") == "1"
    reading, _ = extracted(runner, code.encode(), **job)
    assert (reading.status, reading.failure.fault, reading.reader.name) == (Status.FAILED, fault, "script")
    assert cause in reading.failure.cause
    assert reading.estimate.characters == sum(map(str.isalnum, code))
    assert value(runner, "1 + 1") == "2"


@linux_only
def test_leftovers_do_not_count_against_the_next_file(runner):
    pids = [value(runner, "kept.append(bytes(90 << 20)) or os.getpid()", memory_bytes=200 * MIB) for _ in range(4)]
    assert len(set(pids)) > 1


def test_staging_is_not_on_the_clock_and_its_faults_are_passed_on(runner):
    def full(_):
        raise OSError(errno.ENOSPC, "full")

    capture = capture_of(b"1", "file.md")
    with pytest.raises(OSError, match="full"):
        runner.extract(capture, Job(NO_OCR), full, threading.Event())
    value(runner, "1")
    assert runner.extract(capture, Job(NO_OCR, seconds=1), lambda _: time.sleep(1.1), threading.Event()).fragments == 1


def test_each_run_of_ocr_puts_the_deadline_off(runner):
    value(runner, "1")
    code = "tried(lambda: subprocess.Popen(['./tesseract'])) and time.sleep(1.2)"
    assert value(runner, code, recipe=Recipe(), seconds=1) == "None"


def test_cancelling_ends_the_worker_and_removes_its_folder(runner):
    pid, cancelled = int(value(runner, "os.getpid()")), threading.Event()
    with ThreadPoolExecutor() as threads:
        call = threads.submit(runner.extract, capture_of(SPIN.encode(), "file.md"), Job(NO_OCR), print, cancelled)
        threading.Timer(0.2, cancelled.set).start()
    assert isinstance(call.exception(), CancelledError)
    assert (jobs.is_running(pid), os.listdir(tempfile.gettempdir())) == (False, [])


def test_relayed_messages_give_the_same_reading(runner):
    for code in (b"1", b"os._exit(3)"):
        receiver = Receiver(NO_OCR, lambda _: None)
        runner.relay(capture_of(code, "file.md"), Job(NO_OCR), receiver.take, threading.Event())
        assert receiver.reading == extracted(runner, code)[0]


@linux_only
def test_large_file_goes_as_a_read_only_handle_or_else_as_bytes(runner):
    padding = " #" + "x" * BLOCK_BYTES
    code = "fcntl.fcntl(file._source.file, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY" + padding
    with tempfile.TemporaryFile() as file:
        file.write(code.encode())
        assert value(runner, code, file=file) == "True"
    assert value(runner, "len(file.read())" + padding) == str(BLOCK_BYTES + 18)


def test_worker_has_neither_secrets_nor_handles_of_the_host(runner, tmp_path, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_PASSWORD", "sesame")
    with open(tmp_path / "store", "wb") as store:
        handle = os.dup2(store.fileno(), 200, inheritable=True)
        found = value(runner, f"'sesame' in os.environ.values(), tried(lambda: os.fstat({handle}))")
        os.close(handle)
    assert found == "(False, 'OSError')"


@confined
def test_worker_is_kept_from_other_files_and_from_tcp(runner, tmp_path):
    (private := tmp_path / "private.txt").write_text("on the import path, but no package")
    with socket.create_server(("127.0.0.1", 0)) as server:
        actions = {
            f"open({str(private)!r})": "PermissionError",
            f"open({str(tmp_path / 'new')!r}, 'w')": "PermissionError",
            f"os.listdir({str(tmp_path)!r})": "PermissionError",
            "tempfile.TemporaryFile().write(b'x')": "allowed",
        }
        if sandbox._abi() >= 4:
            actions[f"socket.socket().connect({server.getsockname()})"] = "PermissionError"
        assert {action: value(runner, f"tried(lambda: {action})") for action in actions} == actions


def test_runner_says_when_it_is_not_confined(roster, monkeypatch):
    monkeypatch.setattr(pool, "why_unavailable", lambda: "there is none")
    with closing(LocalRunner(1, roster)) as runner:
        assert (runner.unconfined, value(runner, "1")) == ("there is none", "1")


def test_worker_that_cannot_start_is_no_fault_of_the_file(runner, monkeypatch):
    monkeypatch.setattr(pool, "import_path", list)
    with pytest.raises(WorkerError, match="could not start: ModuleNotFoundError"):
        extracted(runner, b"1")


@linux_only
def test_workers_die_with_a_killed_host_and_the_next_run_sweeps(roster, tmp_path):
    """The script has no guard for `__main__`."""
    (script := tmp_path / "host.py").write_text(
        "from builders.runners import *; from unabridged import plugins; from unabridged.ingest.local import *\n"
        f"runner = LocalRunner(1, plugins.roster({str(tmp_path / 'config.toml')!r}))\n"
        f"extracted(runner, {f'''open('spinning', 'w'), {SPIN}'''.encode()!r})\n"
    )
    path = os.pathsep.join([str(Path(__file__).parents[1]), str(tmp_path / "site")])
    folder = Path(tempfile.gettempdir())
    with subprocess.Popen([sys.executable, script], env=os.environ | {"PYTHONPATH": path, "TMPDIR": folder}) as host:
        try:
            assert jobs.eventually(lambda: list(folder.glob("*/spinning")))
            [worker] = jobs.children_of(host.pid)
            LocalRunner(1, roster).close()
            assert list(folder.glob("*/spinning"))
        finally:
            host.kill()
    assert jobs.eventually(lambda: not jobs.is_running(worker))
    LocalRunner(1, roster).close()
    assert list(folder.iterdir()) == []
