"""The cache's files: private to the user, replaced atomically, and evicted by last use."""

import os
import re
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

from unabridged.errors import UsageError
from unabridged.limits import GIB

BOUND_VARIABLE = "UNABRIDGED_CACHE_BYTES"
_DEFAULT_BOUND = GIB
#: A temporary file that has not grown for so long was left by a process that died.
_ABANDONED_SECONDS = 3600
_TEMPORARY = ".draft"
#: Nothing else in the folder is ever removed.
_OURS = r"[0-9a-f]{40}\.[\w.]+"


class TooLarge(Exception):
    """One file would take more than the whole cache may."""


class CacheFolder:
    """The cache's folder. A fault of the file system is never an error: the file is just not there, or not kept."""

    def __init__(self) -> None:
        self.path = os.path.join(_home(), "unabridged")
        self.bound = _bound()

    def has(self, name: str) -> bool:
        if file := self.open(name):
            file.close()
        return file is not None

    def open(self, name: str) -> IO[bytes] | None:
        """Open a file, which counts as a use. It stays whole for its reader, even if it is then replaced or evicted."""
        path = os.path.join(self.path, name)
        try:
            self._check_owner()
            with suppress(OSError):
                os.utime(path, ns=(time.time_ns(),) * 2)
            return open(path, "rb")
        except OSError:
            return None

    def write(self, name: str, chunks: Iterable[bytes]) -> bool:
        """Store a file, and say whether it was stored. No chunk is asked for unless the folder can be written to."""
        temporary = os.path.join(self.path, f"{name}.{os.urandom(8).hex()}{_TEMPORARY}")
        try:
            self._make()
            with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                for chunk in chunks:
                    if file.tell() + len(chunk) > self.bound:
                        raise TooLarge
                    file.write(chunk)
            os.utime(temporary, ns=(time.time_ns(),) * 2)
            os.replace(temporary, os.path.join(self.path, name))
            self._evict()
        except OSError:
            return False
        finally:
            with suppress(OSError):
                os.unlink(temporary)
        return True

    def remove(self, name: str) -> None:
        with suppress(OSError):
            os.unlink(os.path.join(self.path, name))

    def _make(self) -> None:
        if not os.path.isabs(self.path):
            raise FileNotFoundError("the user has no home folder")
        for path in (os.path.dirname(self.path), self.path):
            os.makedirs(path, 0o700, exist_ok=True)
        if (mode := self._check_owner()) & 0o077:
            os.chmod(self.path, mode & 0o700)

    def _check_owner(self) -> int:
        """Refuse another user's folder, since its owner decides what is in it. Gives the folder's mode."""
        status = os.stat(self.path)
        if hasattr(os, "geteuid") and status.st_uid != os.geteuid():
            raise PermissionError("the folder is another user's")
        return status.st_mode

    def _evict(self) -> None:
        files: list[tuple[int, int, str]] = []
        for name in filter(re.compile(_OURS).fullmatch, os.listdir(self.path)):
            with suppress(OSError):  # another process may be evicting too
                status = os.stat(os.path.join(self.path, name))
                if not name.endswith(_TEMPORARY):
                    files.append((status.st_mtime_ns, status.st_size, name))
                elif time.time() - status.st_mtime > _ABANDONED_SECONDS:
                    self.remove(name)
        excess = sum(size for _, size, _ in files) - self.bound
        for _, size, name in sorted(files):
            if excess <= 0:
                break
            self.remove(name)
            excess -= size


def _home() -> str:
    # The XDG Base Directory Specification has a relative path ignored.
    if os.path.isabs(chosen := os.environ.get("XDG_CACHE_HOME", "")):
        return chosen
    usual = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA") or "~/AppData/Local"}
    return os.path.expanduser(usual.get(sys.platform, "~/.cache"))


def _bound() -> int:
    text = os.environ.get(BOUND_VARIABLE) or str(_DEFAULT_BOUND)
    if not text.isdecimal():
        raise UsageError(f"{BOUND_VARIABLE} is {text!r}. Set it to a whole number of bytes, or 0 for no cache.")
    return int(text)
