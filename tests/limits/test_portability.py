"""One file of every format gives the same output, wherever and however the library runs."""

import gc
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import unabridged

from builders import samples

_PRINT = """
import json, pathlib, sys, unabridged
unabridged.document.cached.SMALL_BYTES = 0
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    with unabridged.open(path, ocr="off") as document:
        outputs = [document.window().text, str(document.outline()), document.find("e").total, document.markdown()]
        print(json.dumps([*outputs, document.to_dict(), [chunk.to_dict() for chunk in document.chunks()]]))
"""
_IMPORT = "import unabridged.document.cached\n"
_LOCALE = "import locale\nlocale.setlocale(locale.LC_ALL, '')\n"
_WITHOUT_UNIX = """
import os, signal, sys
sys.modules.update(dict.fromkeys("fcntl resource pwd grp termios tty pty".split()))
for name in "fork pread pwrite getuid geteuid getgid sched_getaffinity killpg setsid O_NONBLOCK O_TMPFILE".split():
    delattr(os, name) if hasattr(os, name) else None
del signal.SIGKILL, signal.SIGALRM, signal.SIGPIPE
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for name, data in (samples.sample(kind, 1) for kind in samples.BUILDERS):
        (folder / name).write_bytes(data)
    (folder / "dates.xlsx").write_bytes((Path(__file__).parents[2] / "samples" / "orders.xlsx").read_bytes())
    return folder


def printed(folder, cache, start="", **variables):
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "PYTHONHASHSEED": "1", "TZ": "UTC0"} | variables
    done = subprocess.run(
        [sys.executable, "-c", start + _IMPORT + _PRINT, folder], capture_output=True, env=environment
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.splitlines()


@pytest.fixture(scope="module")
def usual(folder, tmp_path_factory):
    lines = printed(folder, tmp_path_factory.mktemp("cache"), LC_ALL="C.UTF-8")
    assert len(lines) == len(samples.BUILDERS) + 1
    return lines


def test_hash_seed_locale_and_time_zone_change_nothing(folder, usual, tmp_path):
    elsewhere = {"PYTHONHASHSEED": "2", "TZ": "NPT-5:45", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert printed(folder, tmp_path, _LOCALE, **elsewhere) == usual


@pytest.mark.skipif(sys.platform == "win32", reason="it takes away what only Unix has")
def test_reading_needs_nothing_of_unix(folder, usual, tmp_path):
    assert printed(folder, tmp_path, _WITHOUT_UNIX) == usual


def test_threads_may_read_at_once(folder):
    def read(path):
        return unabridged.extract(path, ocr="off").to_dict()

    paths = [path for path in sorted(folder.iterdir()) for _ in range(8 if path.suffix == ".pdf" else 3)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(6) as pool:
            together = list(pool.map(read, paths))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(read, paths))
    assert gc.isenabled()
