"""The library leaves its host's process as it found it."""

import re
import subprocess
import sys
from pathlib import Path

import unabridged

SAMPLES = Path(__file__).parents[2] / "samples"

_HOST = """
import decimal, gc, locale, os, signal, sys, threading, warnings

calls = []
for name in "freeze unfreeze disable enable collect set_threshold set_debug".split():
    setattr(gc, name, lambda *_, name=name: calls.append(name))

def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    hooks = sys.excepthook, sys.gettrace(), list(gc.callbacks), list(warnings.filters)
    settings = sys.getrecursionlimit(), sys.getswitchinterval(), sys.dont_write_bytecode, list(sys.path)
    numbers = locale.setlocale(locale.LC_ALL), decimal.getcontext().prec
    return handlers, hooks, settings, numbers, dict(os.environ), os.getcwd(), threading.active_count()

before = state()
import unabridged

for path in sys.argv[1:]:
    unabridged.extract(path, ocr="off").markdown()
    unabridged.check(path, ocr="off")
assert not calls, calls
assert state() == before
"""


def test_importing_and_reading_change_nothing_in_the_process():
    samples = [path for path in SAMPLES.iterdir() if path.suffix in (".docx", ".xlsx", ".pdf")]
    assert samples
    subprocess.run([sys.executable, "-c", _HOST, *samples], check=True)


def test_one_module_alone_imports_the_collector():
    sources = Path(unabridged.__file__).parent.rglob("*.py")
    users = [path.name for path in sources if re.search(r"(?m)^\s*(import|from) gc\b", path.read_text("utf-8"))]
    assert users == ["collector.py"]
