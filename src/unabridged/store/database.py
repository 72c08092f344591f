"""The store's SQLite file: creating, opening and upgrading it, and reporting its errors."""

import errno
import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from unabridged.errors import UnabridgedError
from unabridged.store import schema

if sys.platform != "win32":
    import fcntl

FILE_NAME = "store.sqlite"
STAGING_PREFIX = ".staging-"

#: SQLite's own wait for a lock ignores Ctrl+C, so a writer waits briefly and tries again.
_BUSY_SECONDS = 0.2
_WRITE_TIMEOUT_SECONDS = 600.0
_READ_TIMEOUT_SECONDS = 30.0
_STALE_STAGING_SECONDS = 60.0
#: The log grows to the size of the largest transaction, and is cut back to this afterwards.
_LOG_BYTES = 16 << 20

_CANNOT_WRITE = frozenset({sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN})

_FULL = (
    "can't be written to: the disk is full or failing ({}). Free some space and run again; what was committed is safe."
)
_DAMAGED = "is damaged ({}). Restore it from a backup, or ingest into a new folder."
_DENIED = "can't be opened or changed ({}). Check the permissions of the folder and its files."
_EXPLANATIONS = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: _FULL,
    sqlite3.SQLITE_NOTADB: "is damaged, or is no store ({}). Restore it from a backup, or name another folder.",
    sqlite3.SQLITE_BUSY: "is held by another program ({}). Let that finish, and run again.",
    sqlite3.SQLITE_READONLY: _DENIED,
    sqlite3.SQLITE_CANTOPEN: _DENIED,
    sqlite3.SQLITE_PERM: _DENIED,
    sqlite3.SQLITE_TOOBIG: "can't hold so large a value ({}). Leave the file out.",
}
_NO_ROOM = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO})


class StoreError(UnabridgedError):
    """The store is missing, damaged, too new or out of room."""


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn the errors of SQLite and the disk into a `StoreError` that says what to do."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise StoreError(f"the store {folder} {_EXPLANATIONS.get(code_of(error), _DAMAGED).format(error)}") from error
    except UnicodeDecodeError as error:  # SQLite's message quotes a damaged schema, which `sqlite3` can't decode
        raise StoreError(f"the store {folder} {_DAMAGED.format('it holds text that is not UTF-8')}") from error
    except OSError as error:
        explanation = _FULL if error.errno in _NO_ROOM else _DENIED
        raise StoreError(f"the store {folder} {explanation.format(error.strerror or error)}") from error


def code_of(error: Exception) -> int:
    """SQLite's primary result code, which is the low byte of an extended one."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def checked(rows: sqlite3.Cursor, shape: Any) -> list[Any]:
    """Fetch all rows, and check that each has the type `shape`.

    SQLite lets any column hold any value ("Datatypes In SQLite", 1), so damage may show only as a wrong type.
    """
    found: list[Any] = msgspec.convert([rows.fetchall()], _rows_struct(shape), builtin_types=(bytes,)).rows
    return found


@cache
def _rows_struct(shape: Any) -> Any:
    """A struct that holds a list of rows, since msgspec caches its analysis only of a struct's types."""
    return msgspec.defstruct("Rows", [("rows", list[shape])], array_like=True)


def for_writing(folder: Path, create: bool = False) -> sqlite3.Connection:
    """Open the store to write to it, after upgrading it to the current version."""
    if create:
        _make_folder(folder)
    with ExitStack() as exits:
        connection = _connect(folder, "mode=rwc" if create else "mode=rw", _READ_TIMEOUT_SECONDS)
        exits.callback(connection.close)
        version = _version(connection, folder)  # before anything is changed
        connection.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000:.0f}")
        for setting in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
            _execute_retrying(connection, f"PRAGMA {setting}")
        connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        if version < len(schema.MIGRATIONS):
            _migrate(connection, folder)
            _sync(folder)
        clear_staging(folder, _STALE_STAGING_SECONDS)
        exits.pop_all()
    return connection


def for_reading(folder: Path, upgrade: bool = True) -> sqlite3.Connection:
    """Open the store read-only. An older one is upgraded: in a temporary copy if read-only, or without `upgrade`."""
    if not (folder / FILE_NAME).is_file():
        raise _no_store(folder)
    try:
        return _reader(folder, "mode=rw", upgrade)
    except sqlite3.OperationalError as error:
        # "Write-Ahead Logging", 5: where the log's index can't be made, as in a read-only folder or on a full disk,
        # the file opens only as immutable. That ignores the log, which must therefore be empty.
        log = folder / f"{FILE_NAME}-wal"
        if code_of(error) not in _CANNOT_WRITE or (log.exists() and log.stat().st_size):
            raise
        return _reader(folder, "immutable=1", upgrade)


def _reader(folder: Path, parameters: str, upgrade: bool) -> sqlite3.Connection:
    with ExitStack() as exits:
        connection = _connect(folder, parameters, _READ_TIMEOUT_SECONDS)
        exits.callback(connection.close)
        connection.execute("PRAGMA query_only = ON")
        if not (version := _version(connection, folder)):
            raise _no_store(folder)
        if version < len(schema.MIGRATIONS):
            if not upgrade:
                return _upgraded_copy(connection, folder)
            try:
                for_writing(folder).close()
            except sqlite3.OperationalError as error:
                if code_of(error) not in _CANNOT_WRITE:
                    raise
                return _upgraded_copy(connection, folder)
        exits.pop_all()
    return connection


def _upgraded_copy(original: sqlite3.Connection, folder: Path) -> sqlite3.Connection:
    """Copy an older store to a private, temporary database, and upgrade that."""
    with ExitStack() as exits:
        copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        exits.callback(copy.close)
        original.backup(copy)
        _migrate(copy, folder)
        copy.execute("PRAGMA query_only = ON")
        exits.pop_all()
    return copy


def vacuum(connection: sqlite3.Connection) -> None:
    """Write the file anew from its live rows, without its free pages or the slack inside pages."""
    try:
        _execute_retrying(connection, "VACUUM")
    except sqlite3.OperationalError:
        with suppress(sqlite3.OperationalError):
            empty_log(connection, 0)  # or the unfinished copy would keep the disk full
        raise


def empty_log(connection: sqlite3.Connection, wait_seconds: float) -> bool:
    """Move the log into the file, and cut it to nothing. False if it is in use for longer than the wait."""
    deadline = time.monotonic() + wait_seconds
    # A checkpoint that is blocked raises nothing: it says so in its first column.
    while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
        if time.monotonic() > deadline:
            return False
        time.sleep(_BUSY_SECONDS)
    return True


def size_of(folder: Path) -> int:
    """The bytes of the store's file and its log."""
    size = 0
    for name in (FILE_NAME, f"{FILE_NAME}-wal"):
        with suppress(OSError):
            size += (folder / name).stat().st_size
    return size


def announce_run(folder: Path) -> ExitStack:
    """Take a shared lock on the folder, which `has_runs` sees until it is closed or the process ends."""
    exits = ExitStack()
    if sys.platform != "win32":
        with suppress(OSError):
            exits.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_SH)
    return exits


def has_runs(folder: Path) -> bool:
    """Whether a run is writing to the store. Windows and some mounts can't lock a folder, and so can't tell."""
    if sys.platform != "win32":
        with suppress(OSError), ExitStack() as exits:
            exits.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
    return False


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    try:
        _execute_retrying(connection, "BEGIN IMMEDIATE")
        yield
        connection.execute("COMMIT")
    finally:
        connection.rollback()  # does nothing after a commit


def _connect(folder: Path, parameters: str, timeout: float) -> sqlite3.Connection:
    address = f"{(folder / FILE_NAME).absolute().as_uri()}?{parameters}"
    return sqlite3.connect(address, timeout=timeout, isolation_level=None, check_same_thread=False, uri=True)


def _execute_retrying(connection: sqlite3.Connection, statement: str) -> None:
    """Run a statement, and try again while another program holds the lock."""
    deadline = time.monotonic() + _WRITE_TIMEOUT_SECONDS
    while True:
        try:
            connection.execute(statement).fetchall()
            return
        except sqlite3.OperationalError as error:
            if code_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_BUSY_SECONDS / 10)  # a change of journal mode fails without waiting


def _version(connection: sqlite3.Connection, folder: Path) -> int:
    """The store's format version, or 0 for the empty database that a run leaves if it is killed while making one."""
    application, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != schema.APPLICATION_ID and (application or version or tables):
        raise StoreError(f"{folder / FILE_NAME} is another program's database. Name another folder for the store.")
    if version > (known := len(schema.MIGRATIONS)):
        raise StoreError(
            f"the store {folder} has format {version}, and this release knows up to {known}. Upgrade unabridged."
        )
    return int(version)


def _migrate(connection: sqlite3.Connection, folder: Path) -> None:
    with transaction(connection):
        for step in schema.MIGRATIONS[_version(connection, folder) :]:  # another run may have come first
            step(connection)
        connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")


def _no_store(folder: Path) -> StoreError:
    return StoreError(f"there is no store in {folder}. Check the name, or make one with `unabridged ingest`.")


def _make_folder(folder: Path) -> None:
    """Make the store's folder and an empty file in it, both private to their owner."""
    if folder.exists() and not folder.is_dir():
        raise StoreError(f"{folder} is a file, and a store is a folder. Name a new or empty folder.")
    missing = [each for each in (folder.absolute(), *folder.absolute().parents) if not each.exists()]
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for each in missing:
        _sync(each.parent)
    with os.scandir(folder) as found:
        occupied = any(not each.name.startswith((".", FILE_NAME, "lost+found")) for each in found)
    if occupied and not (folder / FILE_NAME).exists():
        raise StoreError(f"{folder} holds other files and is no store. Name a new or empty folder.")
    with suppress(FileExistsError):  # SQLite gives the log and its index the permissions of this file
        (folder / FILE_NAME).touch(0o600, exist_ok=False)


def _sync(folder: Path) -> None:
    """Flush a folder to disk, so that a new name in it survives a power cut. Windows and some mounts can't."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def clear_staging(folder: Path, age_seconds: float) -> None:
    """Delete the staging files of dead runs. Without O_TMPFILE, a live run's has a name only for an instant."""
    for path in folder.glob(f"{STAGING_PREFIX}*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime >= age_seconds:
                path.unlink()


def encode_path(path: str) -> bytes:
    """A path as it is stored. The bytes of a name that is not UTF-8 are kept as they were."""
    return path.encode(errors="surrogateescape")


def decode_path(path: bytes) -> str:
    return path.decode(errors="surrogateescape")
