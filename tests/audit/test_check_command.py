import io
import json

import pytest

from unabridged.cli import main

from builders.scans import picture, scanned


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "in/a.txt": "First line\nSecond line\n",
        "in/b.txt": "Other words\n",
        "in/c.txt": "Never converted\n",
        "out/a.md": "First line costs 40\n",
        "out/b.txt.md": "Other words\n",
        "out/z.md": "Left over\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return lambda *arguments: (main(["check", *arguments]), *capsys.readouterr())


def test_a_text_under_the_minimum_exits_with_1(run):
    assert run("in/a.txt", "out/a.md")[:2] == (
        1,
        "fail: the text holds 47.3% of the source's 19 letters and digits\n"
        "missing: L2, text (10 characters): Second line\n"
        "invented: 40: First line costs 40\n",
    )
    assert run("in/a.txt", "out/a.md", "--min", "0.4")[0] == 0


def test_what_was_not_read_is_named_once(run, tmp_path):
    (tmp_path / "scan.pdf").write_bytes(scanned(picture()))
    assert run("scan.pdf", "out/z.md", "--ocr", "off")[1].splitlines()[1] == (
        "not read: p1+1, scanned page: the page is a picture, and its words are not stored as text; "
        "read it with --ocr auto"
    )


def test_json(run):
    report = json.loads(run("in/a.txt", "out/a.md", "--json")[1])
    assert (report["ratio"], report["missing"][0]["address"], report["invented"][0]["number"]) == (9 / 19, "L2", "40")


def test_folders_are_paired_by_name(run):
    status, out, err = run("in", "out")
    assert (status, out.splitlines()[1:]) == (
        1,
        [
            "fail      47.3%        1         1        0  a.txt",
            "pass       100%        0         0        0  b.txt",
            "no text      0%        1         0        0  c.txt",
        ],
    )
    assert "z.md has no source" in err


def test_a_source_alone_prints_the_ledger(run):
    status, out, _ = run("in/a.txt")
    assert status == 0
    assert out.startswith("complete: ")
    assert out.endswith("pass: the text holds 100% of the source's 19 letters and digits\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["in"], "is a folder"), (["in/a.txt", "gone.md"], "gone.md"), (["in/a.txt", "--min", "98"], "from 0 to 1")],
)
def test_bad_arguments_are_refused(run, arguments, cause):
    status, _, err = run(*arguments)
    assert status == 2
    assert cause in err


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"%PDF-1.7\n1 0 obj", "Name the source first"), ("First line".encode("utf-16-le"), "save it as UTF-8")],
)
def test_what_is_no_text_is_refused(run, tmp_path, data, message):
    (tmp_path / "given").write_bytes(data)
    status, out, err = run("in/a.txt", "given")
    assert (status, out, message in err) == (2, "", True)


def test_the_text_may_be_piped_in(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Other words")))
    assert run("in/b.txt", "-")[:2] == (0, "pass: the text holds 100% of the source's 10 letters and digits\n")


def test_a_text_with_stray_control_codes_gets_a_verdict(run, tmp_path):
    (tmp_path / "given").write_bytes(b"Other words \0\0\0")
    assert run("in/b.txt", "given")[0] == 0
