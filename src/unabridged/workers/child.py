"""The worker's side: it ties its life to the host's, confines itself, and then runs one task after another.

Tasks are pickled, since the worker trusts its host. Nothing that goes the other way is.
"""

import faulthandler
import math
import os
import pickle
import socket
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from typing import NamedTuple

from unabridged.collector import relax_collector
from unabridged.limits import GIB
from unabridged.workers.channel import Channel, End, Value, encoded
from unabridged.workers.files import received_file
from unabridged.workers.sandbox import confine
from unabridged.workers.system import die_with, forbid_core_dumps, kill_group, memory_capped

#: So long after its deadline, a worker that nobody has ended ends itself.
_GRACE_SECONDS = 5
#: What a worker is sent to do. It answers on the channel.
Task = Callable[[Channel], None]


class Setup(NamedTuple):
    """The host's first message. The worker answers with an empty one when it is ready."""

    #: None where there is no Landlock.
    readable: Sequence[str] | None
    writable: Sequence[str]
    preload: Sequence[str]


def main(handle: int) -> None:
    connection = socket.socket(fileno=handle)
    connection.set_inheritable(False)
    channel = Channel(connection, takes_handles=sys.platform == "linux")
    lifeline, nowhere = os.dup(0), os.open(os.devnull, os.O_RDWR)
    die_with(lifeline)
    forbid_core_dumps()
    setup: Setup = pickle.loads(channel.receive(GIB))
    if setup.readable is not None:
        # The importer keeps its listing of each folder on the path. So it finds an allowed package even in a
        # folder that may not be listed any more.
        PathFinder.find_spec("-")
        confine(setup.readable, [*setup.writable, os.devnull])
    threading.Thread(target=_end_with_host, args=(lifeline,), daemon=True).start()
    for module in setup.preload:
        import_module(module)
    relax_collector()
    for standard in (0, 2):
        os.dup2(nowhere, standard)
    with suppress(EOFError, ConnectionError):
        channel.send(b"")
        while True:
            task: Task = pickle.loads(channel.receive(GIB))
            task(channel)
    kill_group(os.getpid())


def run_call(
    function: Callable[..., object], sizes: Sequence[int], seconds: float, memory_bytes: int, channel: Channel
) -> None:
    """A worker's task: call `function` on the files of these sizes, and reply with its values and how it ended."""
    files = [received_file(channel, size) for size in sizes]
    if seconds < math.inf:
        # This timer needs no interpreter lock, which a regular expression would never give up.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True, file=sys.stderr)
    end = End()
    try:
        with memory_capped(memory_bytes):
            result = function(*files)
            for value in result if isinstance(result, Generator) else [result]:
                channel.send(encoded(Value(value)))
    except Exception as error:
        end = End.of(error)
    for file in files:
        file.close()
    faulthandler.cancel_dump_traceback_later()
    channel.send(encoded(end))


def _end_with_host(lifeline: int) -> None:
    os.read(lifeline, 1)
    kill_group(os.getpid())
