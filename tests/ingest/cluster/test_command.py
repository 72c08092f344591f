import json
import signal
import subprocess
import sys

import pytest

from unabridged.cli import main

from builders.cluster import patiently
from builders.jobs import eventually, is_running
from builders.samples import sample

#: It names its process (PR_SET_NAME), and waits while the gate exists, which confinement does not hide.
WAIT = """import ctypes, os, time
ctypes.CDLL(None).prctl(15, b"waiting")
while os.path.exists({gate!r}):
    time.sleep(0.01)
# {number}
"""


@pytest.fixture
def archive(tmp_path, actor):
    folder = tmp_path / "archive"
    folder.mkdir()
    for number in range(12):
        (folder / f"note{number}.md").write_text(f"# Note {number}\n\nThe depot has {number} crates.\n")
    for kind in ("docx", "xlsx", "eml"):
        (folder / f"sample.{kind}").write_bytes(sample(kind, 1)[1])
    (folder / "broken.docx").write_bytes(b"PK\x03\x04 and no more")
    for number in range(2):
        (folder / f"wait{number}.act").write_text(WAIT.format(gate=str(tmp_path / "gate"), number=number))
    return folder


def ingest(archive, store, *flags):
    return ["ingest", str(archive), "--store", str(store), "--ocr", "off", *flags]


def contents(store, capsys):
    found = []
    for command in ("list --json", "backlog --json", "export --all --format ndjson", "export --all --format chunks"):
        capsys.readouterr()
        assert main(["store", *command.split(), "--store", str(store)]) == 0
        found.append(capsys.readouterr().out)
    assert main(["store", "verify", "--store", str(store)]) == 0
    return found


@pytest.fixture
def held_run(cluster, archive, tmp_path):
    """A run, and a worker that is in the middle of one of its files."""
    assert eventually(lambda: not any(map(cluster.readers_under, cluster.workers)))
    (tmp_path / "gate").touch()
    command = [sys.executable, "-m", "unabridged", *ingest(archive, tmp_path / "kb", "--scheduler", cluster.address)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as host:
        try:
            patiently(lambda: host.poll() is not None or any(waits(cluster, each) for each in cluster.workers))
            assert host.poll() is None, host.stdout.read()
            yield host, next(each for each in cluster.workers if waits(cluster, each))
        finally:
            host.kill()


def waits(cluster, worker):
    for reader in cluster.readers_under(worker):
        with open(f"/proc/{reader}/comm") as name:
            if name.read() == "waiting\n":
                return True
    return False


def test_killed_worker_costs_nothing(cluster, held_run, archive, tmp_path, capsys):
    host, worker = held_run
    (reader,) = cluster.readers_under(worker)
    cluster.kill(worker)
    assert eventually(lambda: not is_running(reader))
    (tmp_path / "gate").unlink()
    assert host.wait(60) == 0, host.stdout.read()

    assert main(ingest(archive, tmp_path / "local", "--jobs", "1")) == 0
    found = contents(tmp_path / "kb", capsys)
    assert found == contents(tmp_path / "local", capsys)
    failed = [entry["path"] for entry in json.loads(found[0]) if entry["status"] == "failed"]
    assert (len(json.loads(found[0])), failed) == (18, [str(archive / "broken.docx")])


def test_ctrl_c_stops_the_host_and_the_readers_and_fails_no_file(cluster, held_run, tmp_path, capsys):
    host, worker = held_run
    (reader,) = cluster.readers_under(worker)
    host.send_signal(signal.SIGINT)
    assert host.wait(30) == 130
    assert "Traceback" not in host.stdout.read()
    assert eventually(lambda: not is_running(reader))
    assert ".act" not in contents(tmp_path / "kb", capsys)[0]
