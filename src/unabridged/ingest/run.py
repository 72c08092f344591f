"""One run of `ingest`: walks its sources, reads each new or changed file, and records the outcome in the store."""

import hashlib
import io
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice

import msgspec

from unabridged.detect import credentials
from unabridged.errors import RemoteError, UsageError
from unabridged.ingest import outcomes
from unabridged.ingest.capture import UncapturedError, UnfetchedError, reading_name
from unabridged.ingest.jobs import Capture, Job, default_seconds
from unabridged.ingest.rules import CREDENTIALS, Rules
from unabridged.ingest.session import Completion, KeyedLock, RunSession
from unabridged.ingest.sources import Excluded, File, FileSource, Folder, Unreached, Unreadable
from unabridged.limits import Limits
from unabridged.plugins import Roster
from unabridged.remote.urls import is_url
from unabridged.retrieval.tokenizer import plain
from unabridged.store import Store
from unabridged.store.paths import lies_under
from unabridged.store.records import BACKLOG, Fault, FileReading, FileRecord, Status, StoreEntry, VersionState
from unabridged.store.staging import Staging
from unabridged.version import __version__

_KEY_DIGITS = 32

#: More than the bytes of a file that are searched for a key.
_FRAGMENTS = 2048


class Run:
    """The steps of one `ingest`, in their order: `screen`, `read_all` and `prune`."""

    def __init__(
        self,
        session: RunSession,
        sources: Sequence[FileSource],
        rules: Rules,
        job: Job,
        limits: Limits,
        readers: Roster,
    ) -> None:
        self._session = session
        self._store, self._writer, self._summary = session.store, session.writer, session.summary
        self._sources, self._rules, self._job, self._limits = sources, rules, job, limits
        #: The source of each file and folder that was named.
        self.roots = {root: source for source in sources for root in source.roots}
        session.spare_threads = max(source.copies_ahead for source in sources)
        self._locks = KeyedLock(session.cancelled)
        self._unlisted: list[str] = []
        self._password_tried: set[tuple[str, str]] = set()
        #: The SHA-256 of each archive or mail from which this run has left credentials out.
        self._with_credentials: set[str | None] = set()
        pinned = job.recipe.reader and readers.find(job.recipe.reader)
        chosen = f"{pinned}:{pinned.digest}" if pinned else readers.fingerprint
        # A plug-in's reading also depends on our version, which decodes, judges and renders for it.
        self._basis = msgspec.json.encode([job.recipe, chosen, __version__])
        self._mounts = frozenset(self._store.mounts())

    def count(self) -> None:
        """Count the files in a second walk, for a progress bar."""
        total = 0
        for found in chain.from_iterable(source.walk() for source in self._sources):
            if self._session.cancelled.is_set():
                return
            total += not isinstance(found, Folder)
        self._session.expected = total

    def read_all(self, prune: bool) -> None:
        """Give every file that the walk finds an outcome. Unchanged files and known bytes are not read again."""
        for found in chain.from_iterable(source.walk() for source in self._sources):
            self._session.poll()
            entry = self._store.entry(found.path)
            match found:
                case File():
                    self._visit_file(found, entry)
                case Excluded(path, rule, folder, size):
                    self._exclude(FileRecord(path, size), rule, entry)
                    if folder:
                        self._exclude_inside(path, rule)
                case Unreadable(path, cause):
                    self._unlisted.append(path)
                    self._fail(FileRecord(path), f"{cause}. Check its permissions.", entry)
                case Unreached(path, cause, is_gone):
                    if not (is_gone and prune and entry and entry.key):
                        self._unlisted.append(path)
                        self._fail_to_reach(FileRecord(path), cause, entry)
                case Folder():
                    self._visit_folder(found, entry)
        self._session.finish()

    def screen(self) -> None:
        """Erases the credentials that older versions stored, anywhere in the scope."""
        if self._store.is_screened() or not self._rules.is_on(CREDENTIALS):
            return
        for entry in self._store.entries(versions=True):
            self._session.poll()
            if entry.outdated and self._rules.holds(CREDENTIALS, entry.path) and _holds_credentials(self._store, entry):
                self._erase(entry)
        self._writer.note_screened()
        self._writer.commit()

    def check_mounted(self) -> None:
        """Refuse to prune a root with nothing left to read, or a folder that is no longer a mount point."""
        suspects = [(*mount, "it is no longer a mount point") for mount in self._unmounted().items()]
        for root, source in self.roots.items():
            if root not in self._unlisted and not source.has_files(root, self._store):
                suspects.append((root, source, "it has no files to read"))
        for folder, source, cause in suspects:
            with suppress(RemoteError):  # then nothing is pruned either
                if count := sum(gone.status is not Status.EXCLUDED for gone in source.gone_under(folder, self._store)):
                    advice = "Check the URL" if is_url(folder) else "If its disk is not mounted, mount it"
                    raise UsageError(
                        f"{folder}: {cause}, and --prune would retire {count:,} of the store's files. "
                        f"{advice}. If the files were deleted, add --force."
                    )

    def prune(self, force: bool) -> None:
        self._writer.commit()
        if not force:
            self.check_mounted()  # a disk may have gone during the run
        for root, source in self.roots.items():
            try:
                for entry in () if root in self._unlisted else source.gone_under(root, self._store):
                    self._session.poll()
                    if not any(lies_under(entry.path, folder) for folder in self._unlisted):
                        self._writer.retire(entry)
                        self._summary.retired += 1
            except RemoteError as error:
                self._summary.unreached[root] = f"nothing was pruned, since {error}"
                self._summary.statuses[Status.FAILED] += 1
            self._writer.commit()  # the next root may lie inside this one
        for folder in self._unmounted():
            self._writer.note_mount(folder, is_mount=False)

    def _unmounted(self) -> dict[str, FileSource]:
        """The folders under the roots that an earlier run met as mount points, and that are none now."""
        former = [mount for mount in self._store.mounts() if not os.path.ismount(mount)]
        return {mount: source for mount in former for root, source in self.roots.items() if lies_under(mount, root)}

    def _visit_folder(self, folder: Folder, entry: StoreEntry | None) -> None:
        if entry and entry.key is None:  # it was excluded, or could not be listed
            self._writer.retire(entry)
        if folder.is_mount and folder.path not in self._mounts:
            self._writer.note_mount(folder.path, is_mount=True)

    def _visit_file(self, file: File, entry: StoreEntry | None) -> None:
        key = hashlib.sha256(self._basis + reading_name(file.name).encode()).hexdigest()[:_KEY_DIGITS]
        if entry and file.signature and entry.signature == self._signed(file, file.signature):
            if entry.status is Status.EXCLUDED:
                return self._exclude(FileRecord(file.path, entry.size, entry.signature), entry.reason, entry)
            if entry.key == key and not self._deserves_another_try(entry):
                self._summary.unchanged += 1
                self._summary.statuses[entry.status] += 1
                return None
        return self._session.submit(partial(self._capture_and_read, file, entry, key))

    def _signed(self, file: File, signature: str) -> str:
        """The signature with our version and the content rules added, so that a change of either checks it again."""
        return signature and ":".join([signature, __version__, *self._rules.suspected(file.name, file.size)])

    def _capture_and_read(self, file: File, entry: StoreEntry | None, key: str) -> Completion:
        """Copy and read a file in a background thread, and return the step that the writing thread runs next."""
        try:
            with file.captured(self._limits, self._session.cancelled) as (capture, signature):
                record = FileRecord(file.path, capture.size, self._signed(file, signature), capture.sha256)
                if rule := self._rules.by_content(file.name, file.size, capture.file):
                    return partial(self._exclude, record, rule, entry)
                return self._read(record, capture, entry, key)
        except UncapturedError as error:
            # A passing fault costs a file its stored text only if that is known to be of another version.
            is_stale = entry and entry.signature and file.signature and not file.is_at(entry)
            fail = self._fail_to_reach if isinstance(error, UnfetchedError) and not is_stale else self._fail
            return partial(fail, FileRecord(file.path, file.size), str(error), entry)

    def _read(self, file: FileRecord, capture: Capture, entry: StoreEntry | None, key: str) -> Completion:
        self._locks.acquire((capture.sha256, key))
        status = self._store.status_of(capture.sha256, key)
        known = _entry_for(file, key, status) if status else None
        if known and not self._deserves_another_try(known):
            return partial(self._link, file, key, known.status, entry)
        reading, staged = self._session.extract(file.path, capture, self._job_for(capture.size))
        if outcomes.wants_password(reading):
            self._password_tried.add((capture.sha256, key))
        return partial(self._commit, file, key, reading, staged, known, entry)

    def _job_for(self, size: int) -> Job:
        return replace(self._job, seconds=default_seconds(size)) if self._job.grows else self._job

    def _deserves_another_try(self, entry: StoreEntry) -> bool:
        """Whether this run has the password, time or memory that an earlier reading lacked."""
        if entry.status not in BACKLOG or not (reading := self._store.reading(entry)):
            return False
        if self._job.password and outcomes.wants_password(reading):
            return (entry.sha256, entry.key) not in self._password_tried
        fault = reading.failure and reading.failure.fault
        if fault is Fault.OVERDUE:
            return self._job_for(entry.size).seconds > reading.seconds
        return fault is Fault.MEMORY and self._job.memory_bytes > reading.memory_bytes

    def _link(self, file: FileRecord, key: str, status: Status, entry: StoreEntry | None) -> None:
        """Record a file whose bytes already have a reading."""
        self._erase_if_it_had_members(entry)
        self._writer.put(file, key)
        self._locks.release((file.sha256, key))
        self._summary.statuses[status] += 1
        if entry and (entry.sha256, entry.key) == (file.sha256, key):
            self._summary.unchanged += 1
        else:
            self._summary.reused += 1

    def _commit(
        self,
        file: FileRecord,
        key: str,
        reading: FileReading,
        staged: Staging,
        known: StoreEntry | None,
        entry: StoreEntry | None,
    ) -> None:
        """Record a new reading, unless the store has a better one of the same bytes."""
        status = reading.status
        if left_out := outcomes.count_credentials(reading):
            self._summary.attached_credentials += left_out
            self._with_credentials.add(file.sha256)
        locks_out = entry and entry.sha256 == file.sha256 and self._would_lock_out(reading, entry)
        if entry and entry.outdated and locks_out:
            # Only the password could replace the older version's text, which so becomes an earlier version.
            self._writer.fail(file, outcomes.cause_of(reading))
        if entry and locks_out and not entry.outdated:
            staged.close()
            status = entry.status
        elif known:
            earlier = self._store.reading(known)
            if earlier and outcomes.is_better(earlier, reading):
                staged.close()
                status = earlier.status
            else:
                self._writer.replace(known, reading, staged)
            self._writer.put(file, key)
        else:
            self._erase_if_it_had_members(entry)
            self._writer.put(file, key, reading, staged)
        self._locks.release((file.sha256, key))
        self._summary.statuses[status] += 1
        self._summary.read += 1

    def _would_lock_out(self, reading: FileReading, entry: StoreEntry) -> bool:
        """Whether a reading that lacked the password would replace one that had it. No password is stored."""
        if not outcomes.wants_password(reading) or not (earlier := self._store.reading(entry)):
            return False
        return not outcomes.wants_password(earlier) and outcomes.is_better(earlier, reading)

    def _exclude(self, file: FileRecord, rule: str, entry: StoreEntry | None) -> None:
        if not _is_recorded(entry, file, Status.EXCLUDED, rule):
            for earlier in self._store.entries(versions=True, under=file.path) if rule == CREDENTIALS else ():
                if earlier.key and (earlier.sha256 == file.sha256 or _holds_credentials(self._store, earlier)):
                    self._erase(earlier)
            self._writer.exclude(msgspec.structs.replace(file, sha256=None), rule)
        self._summary.statuses[Status.EXCLUDED] += 1
        self._summary.rules[rule] += 1

    def _erase_if_it_had_members(self, entry: StoreEntry | None) -> None:
        """Erases an earlier reading of the same bytes that took in the credentials which this run leaves out."""
        earlier = entry and entry.sha256 in self._with_credentials and self._store.reading(entry)
        if entry and earlier and (earlier.recipe.credentials or entry.outdated):
            self._erase(entry)

    def _erase(self, entry: StoreEntry) -> None:
        self._writer.erase(entry, CREDENTIALS)
        self._summary.erased += 1

    def _exclude_inside(self, folder: str, rule: str) -> None:
        """Exclude the stored files inside a folder that is now excluded, except those that this run names."""
        named = [root for root in self.roots if root != folder and lies_under(root, folder)]
        for entry in self._store.entries(set(Status) - {Status.EXCLUDED}, under=folder):
            if entry.path != folder and not any(lies_under(entry.path, root) for root in named):
                self._session.poll()
                self._writer.exclude(FileRecord(entry.path, entry.size), rule)

    def _fail(self, file: FileRecord, cause: str, entry: StoreEntry | None) -> None:
        if not _is_recorded(entry, file, Status.FAILED, cause):
            self._writer.fail(file, cause)
        self._summary.statuses[Status.FAILED] += 1

    def _fail_to_reach(self, file: FileRecord, cause: str, entry: StoreEntry | None) -> None:
        """Count a URL as failed, but leave its reading in the store if it has one."""
        self._summary.unreached[file.path] = cause
        if entry and entry.key:
            self._summary.statuses[Status.FAILED] += 1
        else:
            self._fail(file, cause, entry)


def _is_recorded(entry: StoreEntry | None, file: FileRecord, status: Status, reason: str) -> bool:
    wanted = file.size, file.signature, None, status, reason
    return entry is not None and (entry.size, entry.signature, entry.key, entry.status, entry.reason) == wanted


def _entry_for(file: FileRecord, key: str, status: Status) -> StoreEntry:
    """What the file's entry would be if it took over the stored reading."""
    return StoreEntry(
        file.path, 0, VersionState.CURRENT, file.size, file.signature, file.sha256, status, "", key, "", None, None, 0
    )


def _holds_credentials(store: Store, entry: StoreEntry) -> bool:
    """Whether a version of a file, or one of its attachments or members, has credentials in its stored text."""
    if not (reading := store.reading(entry)):
        return False
    parts = reading.coverage.parts if reading.coverage else []
    names = [entry.path, *(line.part for line in parts if line.extracted.attachments)]
    if any(credentials.by_name(name) or name.lower().endswith(".key") for name in names):
        return True
    for _, fragments in groupby(store.fragments(entry), lambda fragment: fragment.part):
        markdown = "".join(fragment.own_text for fragment in islice(fragments, _FRAGMENTS))
        # Plain text and JSON are stored as they are written, and other kinds with Markdown's escapes.
        if any(credentials.by_content("", io.BytesIO(text.encode())) for text in (markdown, plain(markdown)[0])):
            return True
    return False
