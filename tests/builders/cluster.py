"""A real cluster of `dask scheduler` and `dask worker` processes, which binds and calls 127.0.0.1 alone."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from builders.jobs import children_of, eventually

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
# Given plain "tcp", a worker probes its route to the scheduler with a UDP socket, even when it is told its host.
LOOPBACK += ["--protocol", "tcp://"]


def patiently(condition):
    """Dask takes long to start on a busy machine."""
    return next(filter(None, (eventually(condition) for _ in range(4))), None)


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.workers = []
        self._started = []

    def __enter__(self):
        found = self.folder / "scheduler.json"
        # The timeout ends the cluster if the tests themselves are killed.
        flags = "--port", "0", "--idle-timeout", "300s", "--scheduler-file", str(found)
        self.scheduler = self._start("scheduler", *flags)
        if not patiently(lambda: found.exists() and found.read_text().endswith("}")):
            self.__exit__()
            raise AssertionError(self.log())
        self.address = json.loads(found.read_text())["address"]
        return self

    def __exit__(self, *exception):
        for process in self._started:
            self.kill(process)

    def staffed(self, count, *flags):
        """With so many workers of one thread. Each is a daemon process under a nanny, unless `flags` say otherwise."""
        wanted = self.log().count("Registered to:") + count - len(self.workers)
        while len(self.workers) < count:
            name = f"worker{len(self._started)}"
            self.workers.append(self._start("worker", self.address, "--nthreads", "1", "--name", name, *flags))
        assert patiently(lambda: self.log().count("Registered to:") >= wanted), self.log()
        return self

    def log(self):
        return (self.folder / "log").read_text()

    def kill(self, process):
        """A worker goes with its nanny, as when a machine is lost."""
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if process in self.workers:
            self.workers.remove(process)

    def readers_under(self, worker):
        """The confined processes, which are the nanny's grandchildren."""
        with suppress(OSError):
            return [reader for child in children_of(worker.pid) for reader in children_of(child)]
        return []

    def _start(self, *arguments):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
                cwd=self.folder,
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder), "TMPDIR": str(self.folder)},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._started.append(process)
        return process
