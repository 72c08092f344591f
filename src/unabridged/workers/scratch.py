"""A worker's private temporary folder. Its host holds a lock on it, so one without a lock is left from a dead run."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress

_PREFIX = "unabridged-worker-"


class Scratch:
    def __init__(self) -> None:
        while True:  # another run may sweep the folder away before it is locked
            self.path = tempfile.mkdtemp(prefix=_PREFIX)
            with suppress(BlockingIOError, FileNotFoundError):
                self._lock = _locked(self.path)
                if os.path.isdir(self.path):
                    return
                os.close(self._lock)

    def remove(self) -> None:
        _remove(self.path, self._lock)


def sweep() -> None:
    """Remove the folders of hosts that were killed. Another user's can't be opened, and stay."""
    with suppress(OSError), os.scandir(tempfile.gettempdir()) as entries:
        for entry in entries:
            if entry.name.startswith(_PREFIX) and entry.is_dir(follow_symlinks=False):
                with suppress(OSError):
                    _remove(entry.path, _locked(entry.path))


def _locked(folder: str) -> int:
    if sys.platform == "win32":
        return os.open(os.path.join(folder, "lock"), os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)

    import fcntl

    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(handle)
        raise
    return handle


def _remove(folder: str, lock: int) -> None:
    os.close(lock)
    shutil.rmtree(folder, ignore_errors=True)
