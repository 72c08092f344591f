"""Puts the failures of SQLite and the disk into words."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from unabridged.errors import UnabridgedError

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
    """The primary result code, which is the low byte of an extended one."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
