import json
import os
import time
from contextlib import closing

import pytest

from unabridged import plugins
from unabridged.cli import main
from unabridged.ingest import capture, ingest, session
from unabridged.ingest.local import LocalRunner
from unabridged.store import Store


class Spy:
    """Real workers, shared by the tests. `before(capture, job)` may give a reading in their place."""

    slots = 2

    def __init__(self, runner):
        self.runner, self.jobs = runner, []
        self.before = lambda capture, job: None

    def extract(self, capture, job, stage, cancelled):
        self.jobs.append(job)
        return self.before(capture, job) or self.runner.extract(capture, job, stage, cancelled)

    def close(self):
        pass


class Archive:
    """A folder `docs` and a store `kb`, in the working folder."""

    def __init__(self, folder, spy, capsys):
        self.docs, self.kb, self.spy, self._capsys = folder / "docs", folder / "kb", spy, capsys
        self.docs.mkdir()

    def write(self, files):
        for name, content in files.items():
            (self.docs / name).parent.mkdir(parents=True, exist_ok=True)
            (self.docs / name).write_bytes(content.encode() if isinstance(content, str) else content)
        time.sleep(1.1 * capture._FINE_TICK_NS / 1e9)  # until they are no longer racily clean

    def ingest(self, *paths, **options):
        return ingest(paths or "docs", self.kb, **{"ocr": "off"} | options)

    def command(self, *arguments):
        return main([*arguments, "--store", "kb"]), *self._capsys.readouterr()

    def backlog(self):
        items = json.loads(self.command("store", "backlog", "--json")[1])
        return {os.path.relpath(item["path"], self.docs): (item["next"], item["ready"]) for item in items}

    def entries(self, **options):
        with Store.open(self.kb) as store:
            return list(store.entries(**options))

    def outcomes(self):
        """The status of each file, or the rule that excludes it."""
        return {
            os.path.relpath(entry.path, self.docs): entry.reason if entry.status == "excluded" else entry.status
            for entry in self.entries()
        }

    def text(self, name):
        with Store.open(self.kb) as store:
            return "".join(fragment.own_text for fragment in store.fragments(store.entry(str(self.docs / name))))


@pytest.fixture(scope="session")
def shared_runner():
    with closing(LocalRunner(2, plugins.roster(plugins.Config()))) as runner:
        yield runner


@pytest.fixture
def archive(tmp_path, monkeypatch, capsys, shared_runner):
    spy = Spy(shared_runner)
    monkeypatch.setattr(session, "_local", lambda *_: spy)
    monkeypatch.chdir(tmp_path)
    return Archive(tmp_path.resolve(), spy, capsys)
