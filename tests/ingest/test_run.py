import errno
import gzip
import hashlib
import json
import os
import sys
import tempfile
import threading

import pytest

from unabridged.ingest import capture
from unabridged.limits import Limits
from unabridged.store import paths
from unabridged.store.records import Failure, Fault, FileReading, Status

from builders import xlsx

linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs FIFOs, links and any bytes in a name")


def refuse(monkeypatch, function, name):
    """Permissions do not bind root, so the refusal is staged."""
    real = getattr(os, function)

    def refusing(path, *more, **options):
        if str(path).endswith(name):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *more, **options)

    monkeypatch.setattr(os, function, refusing)


@linux
def test_every_entry_has_an_outcome(archive, monkeypatch):
    odd = os.fsdecode(b"caf\xe9\n.txt")
    archive.write({"a.txt": "One", odd: "Two", "shut/b.txt": "", "secret.txt": "", "x.bin": b"\0\1", ".git/HEAD": ""})
    os.mkfifo("docs/pipe")
    os.symlink(".", "docs/loop")
    os.symlink("a.txt", "docs/alias.txt")
    refuse(monkeypatch, "scandir", "shut")
    refuse(monkeypatch, "open", "secret.txt")
    assert archive.ingest().files == 9
    assert archive.outcomes() == {
        "a.txt": "complete",
        odd: "complete",
        "shut": "failed",
        "secret.txt": "failed",
        "x.bin": "failed",
        ".git": "version-control",
        "pipe": "special-file",
        "loop": "link",
        "alias.txt": "link",
    }
    assert archive.backlog() == {"secret.txt": ("ingest", False), "shut": ("ingest", False), "x.bin": (None, False)}
    archive.ingest(include=["link"])
    assert (archive.text("alias.txt"), archive.outcomes()["loop"]) == (archive.text("a.txt"), "link")


@linux
def test_a_file_has_one_identity_however_it_is_named(archive, monkeypatch):
    archive.write({"a.txt": "One", "sub/b.txt": "Two"})
    os.symlink("docs", "alias")
    assert archive.ingest("docs", "alias/sub", "docs/sub/../a.txt", "docs/").files == 2
    monkeypatch.chdir("docs/sub")
    assert archive.ingest("b.txt", "..").unchanged == 2


def test_the_store_may_lie_inside_the_folder(archive):
    archive.write({"a.txt": "One"})
    archive.kb = archive.docs / "kb"
    archive.ingest()
    assert archive.outcomes() == {"a.txt": "complete", "kb": "store"}


def test_only_the_stores_own_files_are_passed_over_in_its_folder(archive):
    archive.kb = archive.docs
    archive.ingest()
    archive.write({"store.sqlite-notes.txt": "One"})
    archive.ingest()
    assert archive.outcomes() == {"store.sqlite-notes.txt": "complete"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "nowhere: there is no such file or folder"),
        ("--jobs 0", "0 jobs"),
        ("--timeout nan", "no timeout"),
        ("--memory 1k", "1,024 bytes"),
        ("--memory lots", "512M"),
        pytest.param("--memory " + "9" * 400, "512M", id="endless memory"),
        ("--jobs 99999999999", "at most 10,000"),
        ("--encoding klingon", "not a known encoding"),
        ("--reader ghost", "ghost"),
        ("--exclude /", "is empty"),
    ],
)
def test_misuse_is_refused_before_any_work(archive, arguments, message):
    status, _, error = archive.command("ingest", "docs", *arguments.split())
    assert (status, message in error, archive.kb.exists()) == (2, True, False)


def test_second_run_opens_no_file(archive, monkeypatch):
    archive.write({"a.txt": "One", "x.bin": b"\0\1", "app.js": "var a=1;" * 200})
    first = archive.ingest()
    monkeypatch.setattr(capture, "_copy", None)
    second = archive.ingest()
    assert (second.statuses, second.unchanged, second.rules) == (first.statuses, 2, {"minified": 1})


def test_touching_keeps_the_version_and_a_change_makes_one_even_with_the_same_size_and_time(archive):
    archive.write({"a.txt": "One"})
    archive.ingest()
    os.utime("docs/a.txt", (1, 1))
    assert (archive.ingest().unchanged, len(archive.spy.jobs)) == (1, 1)
    archive.write({"a.txt": "Two"})
    os.utime("docs/a.txt", (1, 1))
    archive.ingest()
    assert [(entry.version, entry.state) for entry in archive.entries(versions=True)] == [
        (1, "superseded"),
        (2, "current"),
    ]
    assert archive.text("a.txt").strip() == "Two"


def test_a_racily_clean_file_gets_no_signature(archive, monkeypatch):
    archive.write({"a.txt": "One"})
    monkeypatch.setattr(capture, "_FINE_TICK_NS", 3600 * 10**9)
    archive.ingest()
    assert archive.entries()[0].signature == ""


@pytest.mark.parametrize(("changes", "status"), [(1, "complete"), (99, "failed")])
def test_a_change_during_the_capture(archive, monkeypatch, changes, status):
    archive.write({"a.txt": "One"})
    real, left = capture._chunks, iter(range(changes))

    def changing(*arguments):
        yield from real(*arguments)
        if (count := next(left, None)) is not None:
            (archive.docs / "a.txt").write_text("Two" + "o" * count)

    monkeypatch.setattr(capture, "_chunks", changing)
    archive.ingest()
    digest = hashlib.sha256(b"Two").hexdigest() if status == "complete" else None
    assert [(entry.status, entry.sha256) for entry in archive.entries()] == [(status, digest)]


def test_equal_bytes_are_read_once_unless_the_name_bears_on_reading(archive):
    packed = gzip.compress(b"a,b\n1,2\n")
    archive.write({f"{n}.txt": "a,b\n1,2\n" for n in range(8)} | {"t.csv": "a,b\n1,2\n"})
    archive.write({"p.csv.gz": packed, "q.csv.gz": packed})
    archive.spy.before = lambda *_: threading.Event().wait(0.05) or None
    summary = archive.ingest()
    assert (summary.read, summary.reused, len(archive.spy.jobs)) == (4, 7, 4)
    assert ("|" in archive.text("t.csv"), "|" in archive.text("7.txt")) == (True, False)
    assert ("p.csv" in archive.text("p.csv.gz"), "q.csv" in archive.text("q.csv.gz")) == (True, True)


def test_code_gives_its_comments_until_the_recipe_changes(archive):
    archive.write({"a.py": "# Why.\nx = 1\n", "b.py": "y = 2\n"})
    archive.ingest()
    assert ("x = 1" in archive.text("a.py"), archive.outcomes()) == (False, {"a.py": "complete", "b.py": "complete"})
    archive.command("ingest", "docs", "--ocr", "off", "--whole-code")
    assert archive.text("a.py") == "# Why.\nx = 1\n"


def test_prune_retires_only_what_is_known_to_be_gone(archive, monkeypatch):
    names = "a/gone.txt", "a/shut/hidden.txt", "ab/outside.txt"
    archive.write({name: name for name in (*names, "a/kept.txt")})
    archive.ingest()
    for name in names:
        (archive.docs / name).unlink()
    assert archive.ingest().retired == 0
    with monkeypatch.context() as patch:
        refuse(patch, "scandir", "shut")
        assert archive.ingest("docs/a", prune=True).retired == 1
    assert list(archive.outcomes()) == ["a/kept.txt", "a/shut", "a/shut/hidden.txt", "ab/outside.txt"]
    archive.ingest(prune=True)
    assert list(archive.outcomes()) == ["a/kept.txt"]


def test_only_the_outermost_of_many_paths_are_kept(tmp_path):
    """A shell's pattern may name too many files to hold each against each."""
    files = [str(tmp_path / "ab" / str(number)) for number in range(30_000)]
    folder, inside = str(tmp_path / "a"), str(tmp_path / "a" / "b" / "c")
    assert paths.outermost([folder, inside, *files]) == [folder, *files]
    assert paths.outermost([tmp_path.anchor, folder]) == [tmp_path.anchor]


def test_changed_rules_apply_to_what_was_ingested(archive, tmp_path):
    archive.write({"old/a.txt": "One", "app.js": "var a=1;" * 200})
    (tmp_path / "rules.toml").write_text('[ingest]\nexclude = ["old/"]\ninclude = ["minified"]\n')
    archive.ingest()
    archive.ingest(config="rules.toml")
    assert archive.outcomes() == {"app.js": "complete", "old": "exclude:old/", "old/a.txt": "exclude:old/"}
    archive.ingest()
    assert archive.outcomes() == {"app.js": "minified", "old/a.txt": "complete"}


@pytest.mark.parametrize(("line", "message"), [("exlude = []", "no setting"), ('exclude = "*.log"', "must be a list")])
def test_a_wrong_setting_is_refused(archive, tmp_path, line, message):
    (tmp_path / "rules.toml").write_text(f"[ingest]\n{line}\n")
    assert message in archive.command("ingest", "docs", "--config", "rules.toml")[2]


def test_summary_and_exit_status(archive):
    archive.write({"a.txt": "One", "x.bin": b"\0\1", "uv.lock": "x"})
    status, out, _ = archive.command("ingest", "docs")
    assert (status, out.splitlines()[1:]) == (
        0,
        [
            "  complete            1",
            "  failed              1",
            "  excluded            1  (lock-file 1)",
            "Next: `unabridged store backlog --store kb` says what each shallow or failed file needs.",
        ],
    )
    status, out, _ = archive.command("ingest", "docs", "--strict", "--json")
    assert (status, json.loads(out)["statuses"]["failed"], json.loads(out)["unchanged"]) == (1, 1, 2)
    assert archive.command("ingest", "docs", "--strict", "--exclude", "*.bin")[0] == 0


def test_a_large_file_past_the_limit_is_not_copied(archive, monkeypatch):
    archive.write({"a.txt": "One two three"})
    monkeypatch.setattr(capture, "_ALWAYS_CAPTURED_BYTES", 8)
    archive.ingest(limits=Limits(file_bytes=4))
    assert (archive.backlog(), archive.spy.jobs) == ({"a.txt": ("limit", False)}, [])


@pytest.mark.parametrize("where", ["host", "worker"])
def test_a_full_disk_stops_the_run_and_fails_no_file(archive, monkeypatch, where):
    archive.write({"a.txt": "One"})
    archive.ingest()
    archive.write({"b.txt": "Two"})
    full = OSError(errno.ENOSPC, "No space left on device")

    def write(*_):
        raise full

    if where == "host":
        monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", write)
    archive.spy.before = lambda _, job: FileReading(
        Status.FAILED, job.recipe, failure=Failure(Fault.DISK_FULL, str(full))
    )
    status, _, error = archive.command("ingest", "docs", "--ocr", "off")
    assert (status, "no space left on device" in error, archive.outcomes()) == (2, True, {"a.txt": "complete"})


def test_all_and_numbers_are_part_of_the_recipe(archive):
    page = f"<nav><a href='/'>Menu</a></nav><article><p>{'The ferry leaves the quay at noon. ' * 40}</p></article>"
    sheet = xlsx.worksheet('<row r="1"><c r="A1" s="1"><v>1234.567</v></c></row>')
    archive.write({"a.html": page, "b.xlsx": xlsx.workbook(sheet, style_sheet=xlsx.styles("#,##0.0"))})
    archive.ingest()
    assert ("Menu" in archive.text("a.html"), "1234.567" in archive.text("b.xlsx")) == (False, True)
    assert "2 read" in archive.command("ingest", "docs", "--ocr", "off", "--all", "--numbers", "shown")[1]
    assert ("Menu" in archive.text("a.html"), "1,234.6" in archive.text("b.xlsx")) == (True, True)
    assert (archive.ingest(all=True, numbers="shown").read, archive.command("store", "verify")[0]) == (0, 0)
