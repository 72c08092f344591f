import os
import shutil

import pytest

from unabridged import UsageError

from builders.credentials import pem


@pytest.mark.parametrize("left", [{}, {"a/.gitkeep": "", "a/.DS_Store": "x", "a/key": pem(), "a/lost+found/.keep": ""}])
@pytest.mark.parametrize("paths", [["docs/a"], ["docs/b", "docs/a"], ["docs", "docs/a"]])
def test_an_empty_root_is_refused_before_any_work_unless_forced(archive, left, paths):
    archive.write({"a/one.txt": "One", "b/two.txt": "Two"})
    archive.ingest()
    (archive.docs / "a/one.txt").unlink()
    archive.write({"b/new.txt": "New", **left})
    before = archive.entries()
    with pytest.raises(UsageError, match=r"a: it has no files to read, and --prune would retire 1 of .* add --force"):
        archive.ingest(*paths, prune=True)
    assert (archive.command("ingest", *paths, "--prune")[0], archive.entries()) == (2, before)
    assert "1 retired" in archive.command("ingest", *paths, "--prune", "--force", "--ocr", "off")[1]
    assert archive.ingest(*paths, prune=True).retired == 0


def test_an_emptied_subfolder_is_pruned(archive):
    archive.write({"a/one.txt": "One", "two.txt": "Two"})
    archive.ingest()
    (archive.docs / "a/one.txt").unlink()
    assert archive.ingest(prune=True).retired == 1


def test_a_mount_point_inside_a_root_is_remembered(archive, monkeypatch):
    archive.write({"share/one.txt": "One", "share/six.txt": "Six", "two.txt": "Two"})
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path.endswith("share"))
        archive.ingest()
        (archive.docs / "share/six.txt").unlink()
        assert archive.ingest(prune=True).retired == 1
    shutil.rmtree(archive.docs / "share")
    archive.write({"share/NOT_MOUNTED.txt": "Mount it"})
    with pytest.raises(UsageError, match="share: it is no longer a mount point"):
        archive.ingest(prune=True)
    assert archive.ingest(prune=True, force=True).retired == 1
    shutil.rmtree(archive.docs / "share")
    assert archive.ingest(prune=True).retired == 1


def test_a_disk_that_goes_during_the_run_is_not_pruned(archive):
    archive.write({"one.txt": "One"})
    archive.spy.before = lambda capture, job: (archive.docs / "one.txt").unlink()
    with pytest.raises(UsageError, match="add --force"):
        archive.ingest(prune=True)
    assert archive.outcomes() == {"one.txt": "complete"}
