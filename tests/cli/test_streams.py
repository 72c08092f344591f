import os
import subprocess
import sys

import pytest

from unabridged.cli import main


@pytest.fixture
def note(tmp_path):
    (tmp_path / "a.txt").write_text("hello\n")
    return str(tmp_path / "a.txt")


@pytest.mark.parametrize(("stream", "name"), [("stdin", "standard input"), ("stdout", "standard output")])
def test_closed_stream_is_named(stream, name, note, capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)
        assert main(["read", "-" if stream == "stdin" else note]) == 2
    assert capsys.readouterr().err.startswith(f"unabridged: {name} is closed.")


def test_closed_standard_error_leaves_the_content_alone(note, capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", None)
        assert main(["read", note]) == 0
    assert capsys.readouterr().out == "hello\n"


@pytest.mark.parametrize(("suffix", "status"), [("", 0), (".missing", 2)])
def test_standard_error_that_nobody_reads_keeps_the_status(suffix, status, note):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "unabridged", "read", note + suffix]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=writing, check=False)
    os.close(writing)
    assert done.returncode == status


@pytest.mark.parametrize("output", ["", "nodir/"])
def test_output_without_a_file_name_is_refused(output, note, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["read", note, "-o", output]) == 2
    assert "-o needs the name of a file" in capsys.readouterr().err
    assert os.listdir() == ["a.txt"]
