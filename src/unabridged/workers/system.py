"""What the operating system does for a worker: ends it, and caps its memory."""

import mmap
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def end_family(pid: int) -> None:
    """End a worker and the programs that it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL)


def die_with(pipe: int) -> None:
    """Linux can end our group when a pipe closes (fcntl(2), F_SETSIG), even while no thread can run.

    A write to the pipe would do the same.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def cap_memory(size: int) -> None:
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
    """Afterwards there is room again to say what went wrong."""
    cap_memory(size)
    try:
        yield
    finally:
        cap_memory(sys.maxsize)


def memory_of(pid: int) -> int:
    """How much of its cap a process has used: the sixth field of statm (proc(5)), or 0 where there is none."""
    try:
        with open(f"/proc/{pid}/statm", "rb", buffering=0) as file:
            return int(file.read(256).split()[5]) * mmap.PAGESIZE
    except OSError:
        return 0


def forbid_core_dumps() -> None:
    """A dump would leave a document, and its password, on the disk."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
