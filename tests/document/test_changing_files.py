"""A file that changes while it is read gives an error, unless it only grows as a log does."""

import os

import pytest

import unabridged
from unabridged import InputError

from builders import pdf
from builders.package import zip_of

LOG = "".join(f"{number:07} the ferry is ready\n" for number in range(120_000)).encode()
FILES = {
    "a.log": LOG,
    "a.csv": LOG.replace(b" the", b",the"),
    "a.pdf": pdf.pdf(*(pdf.text(f"Berth {number} is ready") for number in range(4))),
    "a.zip": zip_of({"a.txt": b"ready", "b.txt": b"ready too"}),
}


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def rewrite(path):
    path.write_bytes(path.read_bytes().swapcase())


def rewrite_longer(path):
    path.write_bytes(path.read_bytes().swapcase() * 2)


def rewrite_and_set_the_time_back(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_bytes(FILES[path.name].swapcase())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def saved(folder, name):
    (path := folder / name).write_bytes(FILES[name])
    os.utime(path, (1, 1))
    return path


@pytest.mark.parametrize("change", [cut, rewrite, rewrite_longer, rewrite_and_set_the_time_back])
@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_or_rewritten_is_an_error(tmp_path, name, change):
    path = saved(tmp_path, name)
    with unabridged.open(path) as document:
        pieces = document.iter_markdown()
        next(pieces)
        change(path)
        with pytest.raises(InputError, match=f"{name}: the file changed while it was being read"):
            list(pieces)
        assert document.coverage.status == "pending"


def test_a_window_of_a_rewritten_file_is_an_error(tmp_path):
    path = saved(tmp_path, "a.log")
    with unabridged.open(path, cache=False) as document:
        first = document.window()
        rewrite(path)
        with pytest.raises(InputError, match="changed while"):
            document.window(cursor=first.next)


def append(path):
    with path.open("ab") as file:
        file.write(b"a later line\n")


def replace(path):
    path.with_name("new").write_bytes(b"another text\n")
    path.with_name("new").replace(path)


@pytest.mark.parametrize("change", [append, os.utime, replace])
def test_a_log_that_grows_or_is_replaced_reads_as_it_was_opened(tmp_path, change):
    path = saved(tmp_path, "a.log")
    with unabridged.open(path) as document:
        pieces = document.iter_markdown()
        first = next(pieces)
        change(path)
        assert first + "".join(pieces) == LOG.decode()
        assert document.coverage.status == "complete"


def rename(path):
    path.rename(path.with_name("done"))


def make_private(path):
    path.chmod(0o600)


@pytest.mark.parametrize("change", [rename, make_private, os.utime])
@pytest.mark.parametrize("name", FILES)
def test_a_file_whose_bytes_stay_is_not_called_changed(tmp_path, name, change):
    path = saved(tmp_path, name)
    expected = unabridged.extract(path).markdown()
    with unabridged.open(path) as document:
        pieces = document.iter_markdown()
        first = next(pieces)
        change(path)
        assert first + "".join(pieces) == expected
        assert document.coverage.status == "complete"


def test_a_rewritten_file_that_fits_in_the_buffer_is_an_error(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"Pay 100\n")
    os.utime(path, (1, 1))
    with unabridged.open(path) as document:
        path.write_bytes(b"Pay 900\n")
        with pytest.raises(InputError, match="changed while"):
            document.markdown()
