import io
import os
import sys
from pathlib import Path

import pytest

from unabridged import plugins
from unabridged.cli import main
from unabridged.options import Options
from unabridged.plugins import loading


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(loading, "_loaded", {})
    yield
    for name in [name for name in sys.modules if name.startswith(("plug_", "unabridged_subtitles"))]:
        del sys.modules[name]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder on Python's path."""
    (tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site")
    return tmp_path / "site"


@pytest.fixture
def configure():
    def configure(text):
        file = Path(os.environ["XDG_CONFIG_HOME"], "unabridged", "config.toml")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    return configure


@pytest.fixture
def read():
    """Reads as a worker does, and gives the reader, the Markdown and the coverage."""

    def read(data, name="a.md", readers=None, pinned=None, roster=None):
        roster = roster or plugins.roster(plugins.Config(tuple(readers)) if readers else None, pinned)
        reader, version, document = roster.open(io.BytesIO(data), name, Options(ocr="off"), pinned)
        with document:
            return f"{reader}@{version}", document.markdown(), document.finish()

    return read


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run
