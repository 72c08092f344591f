"""The host's side of a worker that it does not trust.

The worker is a new interpreter and not a fork, so it has none of the host's memory, handles or environment, and
never imports the host's main module.
"""

import pickle
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from unabridged.workers import needs
from unabridged.workers.channel import Channel
from unabridged.workers.errors import WorkerError
from unabridged.workers.inside import Setup
from unabridged.workers.lending import TICK_SECONDS
from unabridged.workers.scratch import Scratch
from unabridged.workers.system import end_family, memory_of

_EXIT_SECONDS = 1
_NEAR_CAP = 0.8
_START = "import sys; sys.path[:] = sys.argv[2:]; from unabridged.workers.inside import main; main(int(sys.argv[1]))"


class Isolated:
    """Runs `serve(channel)`, which is pickled. It may read only `readable`, unless that is None."""

    def __init__(self, serve: Callable[[Channel], None], readable: Sequence[str] | None) -> None:
        with ExitStack() as exits:
            scratch = Scratch()
            exits.callback(scratch.remove)
            ours, theirs = socket.socketpair()
            exits.enter_context(ours).settimeout(TICK_SECONDS)
            with theirs:
                self._process = exits.enter_context(_started(theirs, scratch.path))
            exits.callback(self._kill)
            self._setup = Setup(pickle.dumps(serve), readable, scratch.path)
            self._exits = exits.pop_all()
        self.channel = Channel(ours)
        self._memory_at_start = self._memory_seen = 0
        self._next_look = 0.0

    def prepare(self) -> None:
        """Wait until it is confined and ready. So far it has seen no document, so what it says is its own."""
        try:
            self.channel.send(pickle.dumps(self._setup))
            self.channel.receive(0)
        except (EOFError, ConnectionError) as error:
            cause = self.cause_of_death()
            self._kill()
            said = self._process.stderr.read().decode(errors="replace").strip() if self._process.stderr else ""
            raise WorkerError(f"a worker could not start: {said.splitlines()[-1] if said else cause}") from error
        self._memory_at_start = memory_of(self._process.pid)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def growth(self) -> int:
        """How many more bytes it holds than when it was ready."""
        return max(memory_of(self._process.pid) - self._memory_at_start, 0)

    def look(self) -> None:
        """Note how much memory it has, at most once a tick. Nothing tells that after its death."""
        if (now := time.monotonic()) >= self._next_look:
            self._next_look = now + TICK_SECONDS
            self._memory_seen = memory_of(self._process.pid) or self._memory_seen

    def was_near(self, cap: int) -> bool:
        """A native library that is refused memory aborts, as it would for any other fault."""
        return self._memory_seen >= _NEAR_CAP * cap

    def cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            code = self._process.wait(_EXIT_SECONDS)
            how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"
            return f"the worker process died ({how})"
        return "the worker process hung up"

    def end(self) -> None:
        self._exits.close()

    def _kill(self) -> None:
        end_family(self._process.pid)
        self._process.kill()


def _started(connection: socket.socket, folder: str) -> "subprocess.Popen[bytes]":
    """In a group of its own, which a terminal's Ctrl+C does not reach. Its input stays open while the host lives."""
    handle = connection.fileno()
    options: dict[str, Any]
    if sys.platform == "win32":
        connection.set_inheritable(True)
        inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        options = {"startupinfo": inherited, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    else:
        options = {"pass_fds": [handle], "start_new_session": True}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, str(handle), *needs.import_path()],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        cwd=folder,
        env=needs.environment(folder),
        **options,
    )
