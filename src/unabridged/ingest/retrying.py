"""Lists a store's backlog of shallow, failed and doubtful files, and retries them with other recipes."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import msgspec

from unabridged.errors import UsageError
from unabridged.ingest import outcomes, recipes
from unabridged.ingest.capture import UncapturedError, UnfetchedError, captured, reading_name
from unabridged.ingest.recipes import Attempt, RetryOptions, Step
from unabridged.ingest.session import Completion, RunSession
from unabridged.ingest.urls import Urls
from unabridged.limits import Limits
from unabridged.plugins import Roster
from unabridged.remote.urls import is_url
from unabridged.store import Store
from unabridged.store.paths import name_of, outermost
from unabridged.store.records import BACKLOG, DOUBTABLE, FileReading, Status, StoreEntry
from unabridged.store.staging import Staging

_ATTEMPT = msgspec.json.Decoder(Attempt)
_INGEST_AGAIN = Step("ingest", "its bytes were never captured: remove the cause, and ingest it again", None)
_INGEST_OUTDATED = Step("ingest", "an older version read it: ingest it again", None)
_INGEST_WITH_LIMIT = Step("limit", "ingest it again with a higher --limit file_bytes=N", None)


@dataclass(frozen=True, slots=True)
class Item:
    """A file in the backlog."""

    path: str
    sha256: str | None
    status: Status
    cause: str
    #: The next recipe: ocr, password, limit, timeout, memory, encoding, reader, again or ingest. None if none is left.
    next: str | None
    advice: str
    #: Whether a retry can run it with nothing more from the user.
    ready: bool
    #: How many recipes retries have tried.
    tried: int
    #: Whether an older version read it.
    outdated: bool = False


def entries_of(store: Store, under: Sequence[str]) -> Iterator[StoreEntry]:
    """The shallow, failed and doubtful files under the paths, or without any in the whole scope."""
    places: Sequence[str | None] = outermost(under)
    for path in places or [None]:
        entries = store.entries(BACKLOG | DOUBTABLE, under=path)
        yield from (entry for entry in entries if entry.status in BACKLOG or entry.reason)


def count_doubtful(store: Store, under: Sequence[str]) -> int:
    store.writer.commit()
    return sum(entry.status not in BACKLOG for entry in entries_of(store, under))


def item_of(store: Store, entry: StoreEntry, readers: Roster) -> Item:
    """A file's line in the backlog, with the best recipe to try next."""
    if not (reading := store.reading(entry)):
        # Of a file that was never captured, a store keeps only this text. It chooses the advice, and no action.
        step = _INGEST_WITH_LIMIT if "--limit file_bytes" in entry.reason else _INGEST_AGAIN
        return Item(entry.path, None, entry.status, entry.reason, step.name, step.description, False, 0)
    attempts = _attempts(store, entry, reading)
    steps = _steps(entry, reading, attempts, readers, RetryOptions())
    ready = next((step for step in steps if step.job), None)
    best = ready or (_INGEST_OUTDATED if entry.outdated else next(iter(steps), None))
    last_resort = ": ".join(filter(None, ["no recipe is left", outcomes.advice_for_people(reading)]))
    name, advice = (best.name, best.description) if best else (None, last_resort)
    cause = outcomes.cause_of(reading)
    if attempts[-1].cause not in ("", cause):
        cause += f"; the last retry did worse: {attempts[-1].cause}"
    tried = len(attempts) - 1
    return Item(entry.path, entry.sha256, entry.status, cause, name, advice, ready is not None, tried, entry.outdated)


def _attempts(store: Store, entry: StoreEntry, reading: FileReading) -> list[Attempt]:
    return [_ATTEMPT.decode(outcome) for outcome in store.tries(entry).values()] or [Attempt.of(reading, entry.size)]


def _steps(
    entry: StoreEntry, reading: FileReading, attempts: Sequence[Attempt], readers: Roster, given: RetryOptions
) -> list[Step]:
    try:
        if reading.recipe.reader:
            readers.find(reading.recipe.reader)
    except UsageError:
        return [Step("reader", f"make the reader {reading.recipe.reader} available again; it is never replaced", None)]
    suffix = os.path.splitext(reading_name(name_of(entry.path)))[1][1:]
    return list(recipes.next_steps(reading, attempts, suffix, entry.size, readers, given))


@dataclass(slots=True)
class _Case:
    """Some bytes, and all the files in the backlog that have them."""

    entries: list[StoreEntry]
    best: FileReading
    attempts: list[Attempt]
    password_tried: bool = False
    read: bool = False
    improved: bool = False


class Retry:
    """One run of `store retry`. Each recipe is recorded before the next starts, so an interruption loses only one."""

    def __init__(self, session: RunSession, readers: Roster, given: RetryOptions, urls: Urls) -> None:
        self._session, self._urls = session, urls
        self._store, self._writer, self._summary = session.store, session.writer, session.summary
        self._readers, self._given = readers, given
        self._cases: list[_Case] = []

    def try_all(self, under: Sequence[str]) -> None:
        by_bytes: dict[object, list[StoreEntry]] = {}
        for entry in entries_of(self._store, under):
            by_bytes.setdefault((entry.sha256, entry.key) if entry.key else entry.path, []).append(entry)
        self._session.expected = sum(map(len, by_bytes.values()))
        for entries in by_bytes.values():
            self._session.poll()
            if reading := self._store.reading(entries[0]):
                self._cases.append(_Case(entries, reading, _attempts(self._store, entries[0], reading)))
                self._advance()
            else:
                self._summary.unchanged += 1
                self._summary.statuses[Status.FAILED] += 1
        self._session.finish(self._advance)

    def _advance(self) -> None:
        while self._cases:
            case = self._cases.pop()
            if step := self._next_step(case):
                self._session.submit(partial(self._try, case, step))
            else:
                self._close(case)

    def _next_step(self, case: _Case) -> Step | None:
        if case.best.status not in BACKLOG and not (case.best.doubts or case.best.lacks_engine):
            return None
        steps = _steps(case.entries[0], case.best, case.attempts, self._readers, self._given)
        return next(
            (step for step in steps if step.job and not (step.name == "password" and case.password_tried)), None
        )

    def _try(self, case: _Case, step: Step) -> Completion:
        """Run one recipe, in a worker thread. Any of the case's files will do, if it still has the same bytes."""
        assert step.job is not None
        job = replace(step.job, password=self._given.password, grows=self._given.seconds is None)
        patience, unreached = self._given.limits.get("network_seconds", Limits().network_seconds), {}
        for entry in case.entries:
            no_larger = Limits(file_bytes=entry.size, network_seconds=patience)
            copier = self._urls.captured if is_url(entry.path) else captured
            try:
                with copier(entry.path, no_larger, self._session.cancelled) as (capture, _):
                    if capture.sha256 == entry.sha256:
                        return partial(self._record, case, step, *self._session.extract(entry.path, capture, job))
            except UncapturedError as error:
                if isinstance(error, UnfetchedError):
                    unreached[entry.path] = str(error)
        return partial(self._give_up, case, unreached)

    def _give_up(self, case: _Case, unreached: dict[str, str]) -> None:
        self._summary.unreached |= unreached
        self._close(case, stale=not unreached)

    def _record(self, case: _Case, step: Step, reading: FileReading, staged: Staging) -> None:
        entry, better = case.entries[0], outcomes.is_better(reading, case.best)
        case.read = True
        is_kept = better or recipes.got_further(reading, case.best, step)
        case.improved |= better or (is_kept and outcomes.settles_doubts(reading, case.best))
        case.password_tried |= step.name == "password"
        if len(case.attempts) == 1:
            self._note(entry, case.attempts)
        if not (step.name == "password" and outcomes.wants_password(reading)):  # a wrong password uses up no recipe
            assert step.job is not None
            job, cause = step.job, "" if is_kept or step.name == "reader" else outcomes.cause_of(reading)
            case.attempts.append(Attempt(job.recipe, job.seconds, job.memory_bytes, reading.failure, cause))
        if is_kept:
            case.best = reading
            self._writer.replace(entry, reading, staged)
        else:
            staged.close()
        self._note(entry, case.attempts)
        self._cases.append(case)

    def _note(self, entry: StoreEntry, attempts: Sequence[Attempt]) -> None:
        self._writer.note_try(entry, f"{len(attempts):04}", msgspec.json.encode(attempts[-1]).decode())

    def _close(self, case: _Case, stale: bool = False) -> None:
        summary, count = self._summary, len(case.entries)
        summary.statuses[case.best.status] += count
        summary.improved += count * case.improved
        if stale:
            summary.stale += count
        elif case.read:
            summary.read += 1
            summary.reused += count - 1
        else:
            summary.unchanged += count
