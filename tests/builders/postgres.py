"""A PostgreSQL server in a scratch folder, which listens only on a Unix socket there."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

PROGRAMS = os.environ.get("POSTGRES_BIN")
needs_postgres = pytest.mark.skipif(not PROGRAMS, reason="POSTGRES_BIN names no folder of PostgreSQL with pgvector")
_NOBODY = 65534
_START_SECONDS = 120


@contextmanager
def server():
    """Gives the connection string. The folder is not pytest's, which only its owner may enter."""
    user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="pg-", dir="/tmp") as folder:
        if user:
            shutil.chown(folder, _NOBODY, _NOBODY)
        options = {"cwd": folder, "env": {"PATH": os.defpath}, **user}
        setup = "-D", "data", "-U", "test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        subprocess.run([Path(PROGRAMS, "initdb"), *setup], check=True, **options)
        place = "-k", folder, "-p", "5432", "-c", "listen_addresses="
        with subprocess.Popen([Path(PROGRAMS, "postgres"), "-D", "data", "-F", *place], **options) as process:
            try:
                address = f"host={folder} port=5432 user=test dbname=postgres"
                deadline = time.monotonic() + _START_SECONDS
                while subprocess.run([Path(PROGRAMS, "pg_isready"), "-q", "-d", address], **options).returncode:
                    assert process.poll() is None, "the server ended"
                    assert time.monotonic() < deadline, "the server did not start"
                    time.sleep(0.1)
                yield address
            finally:
                process.send_signal(signal.SIGINT)  # "fast shutdown", which waits for no client
