"""What is kept, for whom, and what happens when the disk lets us down."""

import errno
import gzip
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import unabridged
from unabridged.cli import main
from unabridged.ocr import OcrResult, Outcome, Row, Word, page

from builders import docx, pdf
from builders.package import zip_of
from builders.scans import picture, scanned, stand_in, without_engines

posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")


def report(word="ship", paragraphs=200):
    return docx.docx("".join(docx.p(docx.r(f"{word} number {number}")) for number in range(paragraphs)))


def total(data, query="ship", **options):
    with unabridged.open(data, **options) as document:
        return document.find(query).total


def window(data, at=None, **options):
    with unabridged.open(data, **options) as document:
        return document.window(at=at, max_chars=400)


def kept(folder):
    return sorted(file.suffix for file in folder.glob("*") if file.suffix != ".seen")


def test_a_first_window_keeps_nothing_and_a_deep_one_is_paid_for_once(folder, readings):
    data = report()
    window(data)
    assert kept(folder) == []
    assert window(data, "body+199").content == "ship number 199\n"
    readings.clear()
    assert (window(data, "body+199").content, readings) == ("ship number 199\n", [])


def test_a_first_window_loads_nothing_that_only_an_entry_needs():
    script = "import sys, unabridged; unabridged.open(b'hello ' * 10_000).window(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "unabridged.cache.entry" in loaded
    assert {"json", "shutil"}.isdisjoint(loaded)


def test_a_small_file_has_no_entry():
    assert total(report()) == 200
    assert os.listdir(os.environ["XDG_CACHE_HOME"]) == []


def test_whole_reads_and_strict_ones_go_to_the_source(folder, readings, tmp_path, capsys):
    (path := tmp_path / "a.docx").write_bytes(report())
    total(path)
    for flags, opened in (("--window", 0), ("", 1), ("--window --strict", 1), ("--window --no-cache", 1)):
        readings.clear()
        assert (main(["read", str(path), *flags.split()]), len(readings)) == (0, opened)
    readings.clear()
    assert (unabridged.extract(path).find("ship").total, len(readings)) == (200, 1)


def test_coverage_is_pending_after_a_window_and_final_after_a_search(folder):
    total(data := report())
    with unabridged.open(data) as document:
        document.window(max_chars=300)
        assert document.coverage.status == "pending"
        document.find("ship")
    assert (document.coverage.status, document.coverage.estimate) == ("complete", unabridged.Tally(2490))


def test_the_cache_can_be_turned_off(folder, monkeypatch):
    total(report(), cache=False)
    monkeypatch.setenv("UNABRIDGED_CACHE_BYTES", "0")
    total(report())
    assert not folder.exists()
    monkeypatch.setenv("UNABRIDGED_CACHE_BYTES", "lots")
    with pytest.raises(unabridged.UsageError, match="UNABRIDGED_CACHE_BYTES is 'lots'"):
        total(report())


def test_a_copy_shares_the_entry_and_keeps_its_own_name(folder, readings):
    data = report()
    for name in ("secret.docx", "copy.docx"):
        with unabridged.open(data, name=name) as document:
            shown = f"{document.find('ship')} {document.outline()} {document.window()}"
    assert len(readings) == 1
    assert "secret" not in shown


def test_a_name_that_is_part_of_the_content_is_part_of_the_key(folder):
    data = gzip.compress(b"a ship\n")
    total(data, name="secret.txt.gz")
    assert window(data, name="copy.txt.gz") == window(data, name="copy.txt.gz", cache=False)


def test_options_are_part_of_the_key(folder):
    data = "корабль\n".encode("cp1251")
    assert [total(data, "корабль", encoding=encoding) for encoding in ("cp1251", "latin1")] == [1, 0]


@pytest.mark.parametrize("wrap", [bytes, lambda data: zip_of({"a.txt": b"open", "b.pdf": data})])
def test_nothing_is_kept_of_what_needed_a_password(folder, wrap):
    data = wrap(pdf.Pdf("sesame").page(pdf.text("a ship")).build())
    assert total(data, password="sesame") == 1
    assert not folder.exists()


def test_a_file_that_changes_while_it_is_open_is_not_kept(folder, tmp_path):
    (path := tmp_path / "a.txt").write_text("a ship\n")
    with unabridged.open(path) as document:
        path.write_text("a boat\nand more\n")
        with pytest.raises(unabridged.InputError, match="changed while"):
            document.find("ship")
    assert kept(folder) == []


@posix
def test_files_are_private(folder):
    folder.mkdir(0o755)
    total(report())
    assert folder.stat().st_mode & 0o777 == 0o700
    assert {file.stat().st_mode & 0o777 for file in folder.iterdir()} == {0o600}


def test_the_least_recently_used_goes_first(folder, readings, monkeypatch):
    first, second, third = map(report, ("ship", "boat", "raft"))
    total(first)
    bound = sum(file.stat().st_size for file in folder.iterdir()) * 21 // 10
    monkeypatch.setenv("UNABRIDGED_CACHE_BYTES", str(bound))
    for data in (second, first, third):
        total(data)
    assert sum(file.stat().st_size for file in folder.iterdir()) <= bound
    readings.clear()
    assert (total(first), len(readings), total(second, "boat"), len(readings)) == (200, 0, 200, 1)


def test_an_entry_larger_than_the_cache_is_not_kept(folder, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_CACHE_BYTES", "500")
    assert (total(report()), kept(folder)) == (200, [".over500"])


@pytest.mark.parametrize(
    "spoil", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:20] + b"????" + b[24:], lambda b: b[::-1]]
)
def test_damage_is_found_and_the_entry_is_made_again(folder, readings, spoil):
    def answers():
        with unabridged.open(data) as document:
            return document.window(), document.find("ship"), document.outline()

    data = report()
    expected = answers()
    for file in folder.iterdir():
        file.write_bytes(spoil(file.read_bytes()))
    assert answers() == expected
    readings.clear()
    assert (answers(), readings) == (expected, [])


def test_a_folder_that_cannot_be_made_is_no_error(folder):
    folder.write_text("a file in its place")
    assert (total(report()), window(report(), "body+199").content) == (200, "ship number 199\n")


def test_a_full_disk_is_no_error_and_leaves_no_draft(folder, monkeypatch):
    def full(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert (total(report()), kept(folder)) == (200, [])


def test_processes_may_fill_one_entry_at_once(folder, tmp_path):
    (path := tmp_path / "a.txt").write_text("a ship\n" * 20_000)
    script = "import sys, unabridged; print(unabridged.open(sys.argv[1]).find('ship', limit=1).total)"
    with ThreadPoolExecutor(3) as pool:
        printed = pool.map(subprocess.check_output, [[sys.executable, "-c", script, path]] * 4)
    assert (list(map(int, printed)), kept(folder)) == ([20_000] * 4, [".blocks", ".index"])


@posix
def test_ocr_is_kept_for_windows_and_not_used_by_a_whole_read(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, "exit 1")
    runs, row = [], Row([Word("harbour", (100, 100, 400, 150), 0.9)], 140, 50)
    monkeypatch.setattr(
        page, "read", lambda image, _: runs.append(1) or OcrResult(Outcome.READ, None, [row], 0.9, image.size)
    )
    data = scanned(picture())
    first = window(data)
    assert "harbour" in first.content
    assert (window(data), len(runs)) == (first, 1)
    with unabridged.open(data) as document:
        document.markdown()
    assert len(runs) == 2


@posix
@pytest.mark.parametrize("script", ["exit 3", "exec sleep 60"])
def test_ocr_that_failed_or_ran_out_of_time_is_not_kept(folder, tmp_path, monkeypatch, script):
    stand_in(tmp_path, monkeypatch, script)
    with unabridged.open(scanned(picture()), limits=unabridged.Limits(ocr_seconds=1)) as document:
        assert document.find("ship").unsearched
        document.outline()
    assert kept(folder) == []


@posix
def test_a_scan_is_read_once_tesseract_is_installed(folder, tmp_path, monkeypatch):
    data = scanned(picture())
    with monkeypatch.context() as before:
        without_engines(before)
        total(data)
    runs = stand_in(tmp_path, monkeypatch, "exit 3")
    total(data)
    assert len(runs()) == 1
