"""One run of `ingest`: walks the folders, reads each new or changed file, and records the outcome in the store."""

import hashlib
import io
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby, islice

import msgspec

from unabridged.detect import credentials
from unabridged.errors import UsageError
from unabridged.ingest import outcomes
from unabridged.ingest.capture import UncapturedError, captured, reading_name, signature_of
from unabridged.ingest.jobs import Capture, Job, default_seconds
from unabridged.ingest.rules import CREDENTIALS, Rules
from unabridged.ingest.session import Completion, KeyedLock, RunSession
from unabridged.ingest.walk import Excluded, File, Folder, Unreadable, lies_under, outermost, walk
from unabridged.limits import Limits
from unabridged.plugins import Roster
from unabridged.retrieval.tokenizer import plain
from unabridged.store import Store
from unabridged.store.database import FILE_NAME
from unabridged.store.records import BACKLOG, Fault, FileReading, FileRecord, Status, StoreEntry, VersionState
from unabridged.store.staging import Staging
from unabridged.version import __version__

_KEY_DIGITS = 32

#: More than the bytes of a file that are searched for a key.
_FRAGMENTS = 2048


class Run:
    """The steps of one `ingest`, in their order: `screen`, `read_all` and `prune`."""

    def __init__(self, session: RunSession, roots: Sequence[str], rules: Rules, job: Job, readers: Roster) -> None:
        self._session = session
        self._store, self._writer, self._summary = session.store, session.writer, session.summary
        self._roots, self._rules, self._job = roots, rules, job
        self._limits = Limits(**dict(job.recipe.limits))
        self._locks = KeyedLock(session.cancelled)
        self._unlisted: list[str] = []
        self._password_tried: set[tuple[str, str]] = set()
        #: The SHA-256 of each archive or mail from which this run has left credentials out.
        self._with_credentials: set[str | None] = set()
        self._store_file = os.path.join(os.path.realpath(self._store.folder), FILE_NAME)
        pinned = job.recipe.reader and readers.find(job.recipe.reader)
        chosen = f"{pinned}:{pinned.digest}" if pinned else readers.fingerprint
        # A plug-in's reading also depends on our version, which decodes, judges and renders for it.
        self._basis = msgspec.json.encode([job.recipe, chosen, __version__])
        self._mounts = frozenset(self._store.mounts())

    def count(self) -> None:
        """Count the files in a second walk, for a progress bar."""
        total = 0
        for found in walk(self._roots, self._rules, self._store_file):
            if self._session.cancelled.is_set():
                return
            total += not isinstance(found, Folder)
        self._session.expected = total

    def read_all(self) -> None:
        """Give every file that the walk finds an outcome. Unchanged files and known bytes are not read again."""
        for found in walk(self._roots, self._rules, self._store_file):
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
                case Folder(path):
                    self._visit_folder(path, entry)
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
        causes = dict.fromkeys(self._unmounted(), "it is no longer a mount point")
        causes |= {root: "it has no files to read" for root in self._roots if not self._has_files(root)}
        for folder, cause in causes.items():
            if count := sum(entry.status is not Status.EXCLUDED for entry in _gone_under(self._store, folder)):
                raise UsageError(
                    f"{folder}: {cause}, and --prune would retire {count:,} of the store's files. "
                    "If its disk is not mounted, mount it. If the files were deleted, add --force."
                )

    def prune(self, force: bool) -> None:
        self._writer.commit()
        if not force:
            self.check_mounted()  # a disk may have gone during the run
        for root in outermost(self._roots):
            for entry in _gone_under(self._store, root):
                self._session.poll()
                if not any(lies_under(entry.path, folder) for folder in self._unlisted):
                    self._writer.retire(entry)
                    self._summary.retired += 1
        for folder in self._unmounted():
            self._writer.note_mount(folder, is_mount=False)

    def _unmounted(self) -> list[str]:
        """The folders under the roots that an earlier run met as mount points, and that are none now."""
        under = (mount for mount in self._store.mounts() if any(lies_under(mount, root) for root in self._roots))
        return [mount for mount in under if not os.path.ismount(mount)]

    def _has_files(self, root: str) -> bool:
        for found in walk([root], self._rules, self._store_file):
            if isinstance(found, File):
                with suppress(OSError), open(found.path, "rb") as file:
                    if not self._rules.by_content(found.path, found.status.st_size, file):
                        return True
        return False

    def _visit_folder(self, path: str, entry: StoreEntry | None) -> None:
        if entry and entry.key is None:  # it was excluded, or could not be listed
            self._writer.retire(entry)
        if path not in self._mounts and os.path.ismount(path):
            self._writer.note_mount(path, is_mount=True)

    def _visit_file(self, file: File, entry: StoreEntry | None) -> None:
        key = hashlib.sha256(self._basis + reading_name(file.path).encode()).hexdigest()[:_KEY_DIGITS]
        if entry and entry.signature == self._signed(file, signature_of(file.status)):
            if entry.status is Status.EXCLUDED:
                return self._exclude(FileRecord(file.path, entry.size, entry.signature), entry.reason, entry)
            if entry.key == key and not self._deserves_another_try(entry):
                self._summary.unchanged += 1
                self._summary.statuses[entry.status] += 1
                return None
        return self._session.submit(partial(self._capture_and_read, file, entry, key))

    def _signed(self, file: File, signature: str) -> str:
        """The signature with our version and the content rules added, so that a change of either checks it again."""
        return signature and ":".join([signature, __version__, *self._rules.suspected(file.path, file.status.st_size)])

    def _capture_and_read(self, file: File, entry: StoreEntry | None, key: str) -> Completion:
        """Copy and read a file in a background thread, and return the step that the writing thread runs next."""
        try:
            with captured(file.path, self._limits, self._session.cancelled) as (capture, signature):
                record = FileRecord(file.path, capture.size, self._signed(file, signature), capture.sha256)
                if rule := self._rules.by_content(file.path, file.status.st_size, capture.file):
                    return partial(self._exclude, record, rule, entry)
                return self._read(record, capture, entry, key)
        except UncapturedError as error:
            return partial(self._fail, FileRecord(file.path, file.status.st_size), str(error), entry)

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
        named = [root for root in self._roots if root != folder and lies_under(root, folder)]
        for entry in self._store.entries(set(Status) - {Status.EXCLUDED}, under=folder):
            if entry.path != folder and not any(lies_under(entry.path, root) for root in named):
                self._session.poll()
                self._writer.exclude(FileRecord(entry.path, entry.size), rule)

    def _fail(self, file: FileRecord, cause: str, entry: StoreEntry | None) -> None:
        if not _is_recorded(entry, file, Status.FAILED, cause):
            self._writer.fail(file, cause)
        self._summary.statuses[Status.FAILED] += 1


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


def _gone_under(store: Store, folder: str) -> Iterator[StoreEntry]:
    """The stored files under a folder that no longer exist.

    Only the file system is asked, so neither an excluded file nor another run's new file is taken for deleted.
    """
    is_real = lru_cache(maxsize=64)(lambda parent: os.path.realpath(parent) == parent)
    for entry in store.entries(under=folder):
        if _is_gone(entry) or not is_real(os.path.dirname(entry.path)):
            yield entry


def _is_gone(entry: StoreEntry) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(entry.path).st_mode) and entry.key is not None
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
