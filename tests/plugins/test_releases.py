import json
import os
import shutil
from pathlib import Path

import pytest

from unabridged import plugins
from unabridged.plugins import ReaderError, releases

from builders.plugins import write_plugin


@pytest.fixture
def release(tmp_path, run):
    def release(version):
        folder = write_plugin(tmp_path / version, "echo", f"yield Paragraph('v{version}')", version=version)
        assert run("readers", "seal", folder)[0] == 0
        return folder

    return release


def test_versions_stand_side_by_side_and_roll_back(read, run, release):
    folders = [release("1.0"), release("2.0")]
    before = [releases.hashes_of(folder) for folder in folders]
    assert read(b"x")[0].startswith("markdown@")
    for version in ("1.0", "2.0", "1.0"):
        assert run("readers", "activate", "echo", version) == (0, f"activated echo@{version}\n", "")
        assert read(b"x")[:2] == (f"echo@{version}", f"v{version}\n")
    assert read(b"x", pinned="echo@2.0")[:2] == ("echo@2.0", "v2.0\n")
    assert [releases.hashes_of(folder) for folder in folders] == before


def test_config_outranks_activation(read, run, release, configure):
    release("1.0"), release("2.0")
    configure('readers = ["echo@1.0"]')
    assert "decides which readers run" in run("readers", "activate", "echo", "2.0")[2]
    assert read(b"x")[0] == "echo@1.0"


def test_sealed_release_outranks_the_same_package_installed(read, run, release, site):
    write_plugin(site, "echo", "yield Paragraph('installed')")
    release("1.0")
    run("readers", "activate", "echo", "1.0")
    assert read(b"x")[1] == "v1.0\n"


def link_in_place(file):
    file.symlink_to(shutil.move(file, file.parents[1]))


def plant(file):
    (file.parent / "__pycache__").mkdir()
    (file.parent / "__pycache__" / "plug_echo.pyc").write_bytes(b"")


@pytest.mark.parametrize(
    ("alter", "named"),
    [
        (lambda file: file.write_text("pass"), "plug_echo.py was changed"),
        (Path.unlink, "plug_echo.py was removed"),
        (lambda file: file.with_name("more.py").touch(), "more.py was added"),
        (link_in_place, "plug_echo.py is a link"),
        (plant, "__pycache__/plug_echo.pyc was added"),
    ],
)
def test_altered_release_is_refused_everywhere(read, run, release, alter, named):
    folder = release("1.0")
    run("readers", "activate", "echo", "1.0")
    roster = plugins.roster()
    alter(folder / "plug_echo.py")
    for command in (["activate", "echo", "1.0"], ["seal", folder]):
        status, _, error = run("readers", *command)
        assert (status, named in error) == (2, True)
    assert named in json.loads(run("readers", "--json")[1])[0]["fault"]
    with pytest.raises(ReaderError, match=named):
        plugins.roster()
    with pytest.raises(ReaderError, match="was altered after it was sealed"):
        read(b"x", roster=roster)


def test_same_bytes_may_be_sealed_in_a_new_place(read, run, release, tmp_path):
    assert run("readers", "seal", shutil.move(release("1.0"), tmp_path / "moved"))[0] == 0
    run("readers", "activate", "echo", "1.0")
    assert read(b"x")[0] == "echo@1.0"


def test_what_is_no_release_is_refused(run, tmp_path):
    assert "is no folder" in run("readers", "seal", tmp_path / "none")[2]
    assert "holds no package with an entry point" in run("readers", "seal", tmp_path)[2]
    assert "name of a built-in reader" in run("readers", "seal", write_plugin(tmp_path, "pdf", "pass"))[2]
    assert "there is no release echo@1" in run("readers", "activate", "echo", "1")[2]


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "a later version"), ('{"for', "is damaged")])
def test_unreadable_state_is_refused(run, release, text, message):
    release("1.0")
    Path(os.environ["XDG_DATA_HOME"], "unabridged/readers/sealed/echo@1.0.json").write_text(text)
    status, _, error = run("readers")
    assert (status, message in error) == (2, True)
