"""Which files an export has, and what it leaves out."""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from unabridged.coverage.tally import counted
from unabridged.render.schema import Coverage
from unabridged.store.database import StoreError, encode_path
from unabridged.store.records import Entry, Fragment, ReaderId, Reading, Status
from unabridged.store.store import Store

_WHY_LEFT_OUT = {
    Status.SHALLOW: "--all adds them",
    Status.FAILED: "no text: see `store backlog`",
    Status.EXCLUDED: "never read",
}


@dataclass(frozen=True, slots=True)
class ExportedFile:
    """A file to export, with its reader, its ledger and its text."""

    store: Store
    entry: Entry
    sha256: str
    reading: Reading
    reader: ReaderId
    coverage: Coverage

    @property
    def path(self) -> str:
        return escape_bytes(self.entry.path)

    @property
    def name(self) -> str:
        return escape_bytes(os.path.basename(self.entry.path))

    @property
    def identity(self) -> str:
        """A digest that no other file has, in any scope, and that outlasts changes to its bytes."""
        scope = self.store.scope
        return hashlib.sha256(encode_path("\0".join([scope.tenant, scope.profile, self.entry.path]))).hexdigest()

    def fragments(self) -> Iterator[Fragment]:
        count = characters = 0
        for fragment in self.store.fragments(self.entry):
            count += 1
            characters += len(fragment.text)
            yield fragment
        if (count, characters) != (self.reading.fragments, self.reading.characters):
            raise _damaged(self.store, self.entry)


class Selection:
    """The current files with these statuses, in the order of their paths."""

    def __init__(self, store: Store, statuses: Collection[Status]) -> None:
        self._store = store
        self._statuses = statuses
        self._counts: Counter[Status] = Counter()

    def __iter__(self) -> Iterator[ExportedFile]:
        for entry in self._store.entries():
            self._counts[entry.status] += 1
            if entry.status in self._statuses:
                reading = self._store.reading(entry)
                if not (entry.sha256 and reading and reading.reader and reading.coverage):
                    raise _damaged(self._store, entry)
                yield ExportedFile(self._store, entry, entry.sha256, reading, reading.reader, reading.coverage)

    def summary(self) -> str:
        """One line that counts the files exported and left out. Call it after iterating."""
        met = [(status, count) for status in Status if (count := self._counts[status])]
        if not met:
            scope = self._store.scope
            return f"0 files exported: the store has none for tenant {scope.tenant} and profile {scope.profile}"
        taken = {f"{count:,} {status}": count for status, count in met if status in self._statuses}
        left = {
            f"{count:,} {status} ({_WHY_LEFT_OUT.get(status, 'not asked for')})": count
            for status, count in met
            if status not in self._statuses
        }
        return f"{_count_phrase(taken, 'exported')}; {_count_phrase(left, 'left out')}"


def escape_bytes(text: str) -> str:
    """The text with each byte that is not UTF-8 as a hex escape, since strict parsers refuse a lone surrogate."""
    return encode_path(text).decode(errors="backslashreplace")


def _count_phrase(groups: dict[str, int], verb: str) -> str:
    return f"{counted(sum(groups.values()), 'files')} {verb}" + (f": {', '.join(groups)}" if groups else "")


def _damaged(store: Store, entry: Entry) -> StoreError:
    return StoreError(f"the store {store.folder} has lost part of {entry.path}. `store verify` names the damage.")
