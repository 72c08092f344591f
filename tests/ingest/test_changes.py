"""Whatever happens to the files and the store, the feed leads from every cursor to what an export has."""

import json
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import pytest

from unabridged.ingest import retry
from unabridged.limits import Limits
from unabridged.store import Store
from unabridged.store.export import Selection, chunk_lines
from unabridged.store.feed import Feed
from unabridged.store.records import TRUSTED
from unabridged.store.verify import verify

from builders.credentials import ENV, pem, zipped
from builders.locked import LOCKED
from builders.stores import BACK_TO_FORMAT_1

NAMES = ["a.md", "b.md", "c.md", "sub/a.md", "sub/d.md"]
#: The command, with a commit for each file. It is killed within the transaction of the Nth.
KILLED = """
import itertools, os, sys
from unabridged.cli import main
from unabridged.store import feed, writer
writer._BATCH_CHANGES = 1
calls, update = itertools.count(1), feed.Feed.update
feed.Feed.update = lambda *given: (update(*given), next(calls) == int(sys.argv[1]) and os.kill(os.getpid(), 9))
main(sys.argv[2:])
"""


class Consumers:
    """One consumer for each line that the feed has ever given: what it holds, by the cursor where it stopped."""

    def __init__(self):
        self.held = {"0": {}}

    def check(self):
        """Each of them goes on to the end of the feed, and must then hold the export."""
        with Store.open("kb") as store:
            chunks = (json.loads(line) for file in Selection(store, TRUSTED) for line in chunk_lines(file))
            exported = {chunk["id"]: (chunk["text"], chunk["metadata"]) for chunk in chunks}
            for cursor, before in list(self.held.items()):
                held, changes = dict(before), list(store.changes(cursor))
                for change in changes:
                    held.pop(change.id, None)
                    if change.op == "upsert":
                        held[change.id] = change.text, change.metadata
                    self.held[change.cursor] = dict(held)
                assert held == exported, cursor
                assert len({change.id for change in changes}) == len(changes)
        return exported

    def news(self):
        """The operations since the last check."""
        with Store.open("kb") as store:
            found = [change.op for change in store.changes(max(self.held))]
        self.check()
        return found


class Killed(BaseException):
    pass


class History:
    """Things that happen, chosen by a seed. Few sections are drawn from, so that files share chunks and bytes."""

    def __init__(self, archive, seed):
        self.archive, self.random = archive, random.Random(seed)
        self.write("stays.md")
        for name in NAMES:
            self.write(name)
        self.ingest()

    def write(self, name):
        sections = self.random.sample(range(4), self.random.randint(1, 3))
        self.archive.write({name: "".join(f"# Part {n}\n\n{f'Note {n} on pallets. ' * 60}\n\n" for n in sections)})

    def path(self):
        return self.archive.docs / self.random.choice(NAMES)

    def ingest(self, **options):
        self.archive.ingest(prune=self.random.random() < 0.7, **options)

    def edit(self):
        self.write(self.random.choice(NAMES))
        self.ingest()

    def rename(self):
        with suppress(FileNotFoundError):
            self.path().replace(self.path())
        self.ingest()

    def delete(self):
        self.path().unlink(missing_ok=True)
        self.ingest()

    def spoil(self):
        self.path().write_bytes(self.random.choice([b"\0\1\2", b"", pem().encode()]))
        self.ingest()

    def change_recipe(self):
        self.ingest(limits=Limits(file_bytes=self.random.choice([2000, 9000])))

    def retry(self):
        retry("kb")

    def purge(self):
        with Store.open("kb") as store:
            known = self.random.choice([entry.path for entry in store.entries(versions=True)] or [None])
            store.purge([known] if known else [], history=not known)

    def purge_history(self):
        with Store.open("kb") as store:
            store.purge([], history=True)

    def kill(self):
        calls, fatal, update = count(1), self.random.randint(1, 3), Feed.update

        def update_or_die(*given):
            update(*given)
            if next(calls) == fatal:
                raise Killed

        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            patch.setattr(Feed, "update", update_or_die)
            self.random.choice([self.edit, self.rename, self.purge])()


@pytest.mark.parametrize("seed", range(4))
def test_after_any_history(archive, seed):
    history, consumers = History(archive, seed), Consumers()
    steps = [history.edit, history.rename, history.delete, history.spoil, history.change_recipe, history.retry]
    steps = 2 * [*steps, history.edit, history.purge, history.purge_history, history.kill]
    history.random.shuffle(steps)
    for step in steps:
        consumers.check()
        step()
    archive.ingest(prune=True)
    assert consumers.check()
    archive.ingest(prune=True)
    assert (consumers.news(), verify("kb").faults) == ([], [])


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_after_real_kills(archive):
    history, consumers = History(archive, 0), Consumers()
    for fatal in (2, 4):
        consumers.check()
        archive.write({name: f"Round {fatal} of {name}.\n" for name in NAMES})
        command = [sys.executable, "-c", KILLED, str(fatal), "ingest", "docs", "--store", "kb", "--ocr", "off"]
        assert subprocess.run([*command, "--jobs", "1"], timeout=120, check=False).returncode == -9
        assert consumers.news().count("upsert") == fatal - 1
    history.ingest()
    assert (consumers.news().count("upsert"), verify("kb").faults) == (2, [])


def test_a_retry_that_improves_a_reading_shows_for_all_its_paths(archive):
    bundle = zipped({"notes.txt": "A note on pallets. " * 60, "plan.docx": LOCKED})
    archive.write({"a.zip": bundle, "b.zip": bundle})
    archive.ingest()
    consumers = Consumers()
    consumers.check()
    assert retry("kb", password="sesame").improved == 2
    found = [Path(data["path"]).name for text, data in consumers.check().values() if "Secret plan" in text]
    assert found == ["a.zip", "b.zip"]


def test_erased_credentials_are_deleted(archive):
    archive.write({".env": ENV, "a.zip": zipped({".env": ENV, "notes.txt": "Notes."})})
    archive.ingest(include=["credentials"])
    consumers = Consumers()
    assert "hunter2" in str(consumers.check())
    archive.ingest()
    assert ("hunter2" in (held := str(consumers.check())), "Notes." in held) == (False, True)


def test_a_touch_gives_nothing_and_a_file_that_is_no_longer_outdated_an_upsert(archive):
    archive.write({"a.txt": "One."})
    archive.ingest()
    with closing(sqlite3.connect("kb/store.sqlite")) as connection:
        connection.executescript(f"UPDATE readings SET key = 'old'; {BACK_TO_FORMAT_1}")
    consumers = Consumers()
    assert [data["outdated"] for _, data in consumers.check().values()] == [True]
    archive.ingest()
    assert consumers.news() == ["upsert"]
    archive.write({"a.txt": "One."})
    archive.ingest()
    assert consumers.news() == []
