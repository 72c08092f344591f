"""How an isolated worker starts: it ties its life to the host's, confines itself, and only then serves."""

import os
import pickle
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from typing import NamedTuple

from unabridged.limits import GIB
from unabridged.workers.channel import Channel
from unabridged.workers.confinement import confine
from unabridged.workers.system import die_with, end_family, forbid_core_dumps


class Setup(NamedTuple):
    #: Pickled apart, so that nothing which it imports runs unconfined.
    serve: bytes
    readable: Sequence[str] | None
    scratch: str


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
        confine(setup.readable, [setup.scratch, os.devnull])
    threading.Thread(target=_end_with_host, args=(lifeline,), daemon=True).start()
    serve = pickle.loads(setup.serve)
    for standard in (0, 2):
        os.dup2(nowhere, standard)
    with suppress(EOFError, ConnectionError):
        channel.send(b"")
        serve(channel)
    end_family(os.getpid())


def _end_with_host(lifeline: int) -> None:
    os.read(lifeline, 1)
    end_family(os.getpid())
