"""Once a file is cached, a window at its end and a search, against a peer's conversion of the whole.

Usage: python benchmarks/cached.py FILE... [--peers PYTHON]

PYTHON is an interpreter that has office-oxide and firecrawl-anydoc. Each figure is a median, taken both with a new
`unabridged.open` in a running process, as a server has, and in a new process. The exit status is 1 unless the former
are all under a tenth of the peer's time in a running process.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import unabridged

TARGET = 0.1
_RUNS = 5
_PEER_RUNS = 3
_MATCHES = 20
_PEER = "import sys, time, {0}; t = time.perf_counter(); {0}.to_markdown(sys.argv[1]); print(time.perf_counter() - t)"


def seconds(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median(work) -> float:
    return statistics.median(seconds(work) for _ in range(_RUNS))


def peer_seconds(python: str, peer: str, file: Path) -> tuple[float, float]:
    """The conversion alone, and its whole process."""
    inner = []

    def convert():
        inner.append(float(subprocess.check_output([python, "-c", _PEER.format(peer), file], timeout=120)))

    outer = [seconds(convert) for _ in range(_PEER_RUNS)]
    return statistics.median(inner), statistics.median(outer)


def last_place(file: Path) -> tuple[str, str]:
    """The address of the last block or row, and the longest word there."""
    with unabridged.open(file, cache=False) as document:
        *_, block = max(reversed(document.parts), key=lambda part: part.kind in ("body", "page", "sheet")).blocks()
        at = f"{block.sheet}!A{block.numbers[-1]}" if hasattr(block, "sheet") else block.address
        words = block.rows[-1] if hasattr(block, "sheet") else document.window(at=at, all=True).content.split()
    return at, max(words, key=len)


def window(file: Path, at: str) -> None:
    with unabridged.open(file) as document:
        assert document.window(at=at).content


def search(file: Path, word: str) -> None:
    with unabridged.open(file) as document:
        assert document.find(word, limit=_MATCHES, all=True).total


def command(*arguments) -> None:
    subprocess.run([sys.executable, "-m", "unabridged", *arguments], check=True, capture_output=True)


def measure(file: Path, python: str) -> bool:
    at, word = last_place(file)
    filling = seconds(partial(search, file, word))
    peer = "anydoc" if file.suffix == ".pdf" else "office_oxide"
    conversion, process = peer_seconds(python, peer, file)
    print(f"{file.name}: first search {filling:.2f} s; {peer} {conversion:.2f} s, as a process {process:.2f} s")
    find = ("find", "--all", "--max-count", str(_MATCHES))
    tasks = {
        f"window at {at}": (partial(window, file, at), partial(command, "read", file, "--at", at)),
        f"search for {word}": (partial(search, file, word), partial(command, *find, word, file)),
    }
    met = True
    for name, works in tasks.items():
        warm, fresh = map(median, works)
        met &= warm < TARGET * conversion
        print(f"  {name}: running {warm:.3f} s ({warm / conversion:.1%}), new {fresh:.3f} s ({fresh / process:.1%})")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        verdicts = [measure(file, arguments.peers) for file in arguments.files]
        print(f"starting the command line, to print its version: {median(partial(command, '--version')):.3f} s")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
