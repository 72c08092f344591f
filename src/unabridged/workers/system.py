"""What the operating system does for a worker: ends it, caps its memory, and gives it a scratch folder."""

import mmap
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from unabridged.limits import MIB

_SCRATCH_PREFIX = "unabridged-worker-"


def kill_group(pid: int) -> None:
    """End a worker and the programs that it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL)


def die_with(pipe: int) -> None:
    """Have Linux kill this process group when `pipe` closes (fcntl(2), F_SETSIG), even while no thread can run.

    A write to the pipe would do the same.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _cap_memory(size: int) -> None:
    """Linux counts every private, writable mapping as data (getrlimit(2)). Other systems may not enforce this."""
    if sys.platform != "win32":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        with suppress(ValueError, OverflowError, OSError):
            resource.setrlimit(
                resource.RLIMIT_DATA, (size if hard == resource.RLIM_INFINITY else min(size, hard), hard)
            )


@contextmanager
def memory_capped(size: int) -> Iterator[None]:
    """Cap this process's memory inside the block. Afterwards there is room again to say what went wrong."""
    _cap_memory(size)
    try:
        yield
    finally:
        _cap_memory(sys.maxsize)


def needs_more_than(cap: int) -> str:
    return f"it needs more than {cap // MIB:,} MiB of memory"


def memory_of(pid: int) -> int:
    """How much of its cap a process has used: the sixth field of statm (proc(5)), or 0 where there is none."""
    try:
        with open(f"/proc/{pid}/statm", "rb", buffering=0) as file:
            return int(file.read(256).split()[5]) * mmap.PAGESIZE
    except OSError:
        return 0


def forbid_core_dumps() -> None:
    """Turn core dumps off. One would leave a document, and its password, on the disk."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class Scratch:
    """A worker's private temporary folder. Its host holds a lock on it, so an unlocked one is left from a dead run."""

    def __init__(self) -> None:
        while True:  # another run may sweep the folder away before it is locked
            self.path = tempfile.mkdtemp(prefix=_SCRATCH_PREFIX)
            with suppress(BlockingIOError, FileNotFoundError):
                self._lock = _locked(self.path)
                if os.path.isdir(self.path):
                    return
                os.close(self._lock)

    def remove(self) -> None:
        os.close(self._lock)
        shutil.rmtree(self.path, ignore_errors=True)


def sweep_scratch() -> None:
    """Remove the folders of hosts that were killed. Another user's can't be opened, and stay."""
    with suppress(OSError), os.scandir(tempfile.gettempdir()) as entries:
        for entry in entries:
            if entry.name.startswith(_SCRATCH_PREFIX) and entry.is_dir(follow_symlinks=False):
                with suppress(OSError):
                    os.close(_locked(entry.path))
                    shutil.rmtree(entry.path, ignore_errors=True)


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
