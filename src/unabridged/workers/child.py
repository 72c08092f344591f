"""What runs inside a worker."""

import faulthandler
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from unabridged.errors import UnabridgedError

#: So long after its deadline, a worker that nobody has ended ends itself.
_GRACE_SECONDS = 5


class Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float
    memory_bytes: int


class Said(Enum):
    PROGRESS = auto()
    RETURNED = auto()
    RAISED = auto()
    OUT_OF_MEMORY = auto()


def serve(connection: Connection) -> None:
    if sys.platform != "win32":
        os.setsid()  # a group of its own, which the programs that it starts will share
    os.dup2(2, 1)  # the parent's standard output may carry a protocol
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError), open(os.devnull, "w") as nowhere:
        while True:
            call: Call = connection.recv()
            # This timer needs no interpreter lock, which a regular expression would never give up.
            faulthandler.dump_traceback_later(call.seconds + _GRACE_SECONDS, exit=True, file=nowhere)
            _let_kernel_watch_parent()
            _cap_memory(call.memory_bytes)
            _answer(call, connection)
            faulthandler.cancel_dump_traceback_later()
    end_family(os.getpid())


def end_family(pid: int) -> None:
    """End a worker and the programs that it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL)


def _answer(call: Call, connection: Connection) -> None:
    try:
        result = call.function(*call.arguments)
        if isinstance(result, Generator):
            steps, result = result, None
            for result in steps:
                connection.send((Said.PROGRESS, result))
        connection.send((Said.RETURNED, result))
    except Exception as error:
        if isinstance(error, MemoryError) or isinstance(error.__cause__, MemoryError):
            connection.send((Said.OUT_OF_MEMORY, None))
        elif isinstance(error, UnabridgedError):
            connection.send((Said.RAISED, error))
        else:  # not every exception survives pickling
            traceback.print_exc()
            connection.send((Said.RAISED, RuntimeError(f"{type(error).__name__}: {error}")))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        end_family(os.getpid())


def _let_kernel_watch_parent() -> None:
    """Linux can end the group when the parent's pipe closes (fcntl(2), F_SETSIG), even while no thread can run.

    A write would do the same, so this waits for a call: by then the parent has written its last to that pipe.
    """
    if sys.platform == "linux" and (parent := multiprocessing.parent_process()):
        import fcntl

        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)


def _cap_memory(size: int) -> None:
    """Linux counts every private, writable mapping as data (getrlimit(2)). Other systems may not enforce this."""
    if sys.platform != "win32":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        with suppress(ValueError, OverflowError, OSError):
            resource.setrlimit(
                resource.RLIMIT_DATA, (size if hard == resource.RLIM_INFINITY else min(size, hard), hard)
            )
