"""Runs the command line as a user would, under a timeout and a memory cap, and measures the host's process. Linux."""

import json
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SECONDS = 3600
MEMORY_BYTES = 6 << 30
#: The workers are left out of these figures. `ru_maxrss` would not do, since it survives `exec` (getrusage(2)).
_MEASURED = """
import re, sys, time
from unabridged.cli import main
status = main(sys.argv[1:])
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.process_time(), peak, file=sys.stderr)
sys.exit(status)
"""
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_VOCABULARY = 50_000


class Run(NamedTuple):
    seconds: float
    host_cpu_seconds: float
    host_peak_mib: float


def cap_memory() -> None:
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))


def python(*arguments: object) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, timeout=SECONDS, check=False)
    if done.returncode not in (0, 1) or (b"Traceback" in done.stderr and done.returncode):
        sys.exit(f"{arguments[2:]} ended with {done.returncode}:\n{done.stderr.decode(errors='replace')[-2000:]}")
    return done


def ingest_arguments(folder: Path | str, store: Path, flags: list[str]) -> list[str]:
    return ["ingest", str(folder), "--store", str(store), "--ocr", "off", *flags]


def ingest(folder: Path | str, store: Path, flags: list[str]) -> Run:
    start = time.perf_counter()
    done = python("-c", _MEASURED, *ingest_arguments(folder, store, flags))
    seconds = time.perf_counter() - start
    if b"Traceback" in done.stderr:
        sys.exit(done.stderr.decode(errors="replace"))
    cpu, peak = done.stderr.split()[-2:]
    return Run(seconds, float(cpu), int(peak) / 1024)


def in_store(store: Path, *command: object) -> subprocess.CompletedProcess[bytes]:
    return python("-m", "unabridged", "store", *command, "--store", store)


def listing(store: Path) -> list[dict]:
    return json.loads(in_store(store, "list", "--json").stdout)


def contents(store: Path) -> dict[str, list]:
    """All that a user can get out of a store."""
    pages = store.with_name(f"{store.name}-pages")
    in_store(store, "export", "--all", "--format", "pages", "--prune", "-o", pages)
    written = sorted(pages.rglob("*.md"))
    return {
        "listing": listing(store),
        "backlog": in_store(store, "backlog", "--json").stdout.splitlines(),
        "chunks": in_store(store, "export", "--all", "--format", "chunks").stdout.splitlines(),
        "ndjson": in_store(store, "export", "--all", "--format", "ndjson").stdout.splitlines(),
        "pages": [(page.relative_to(pages), line) for page in written for line in page.read_bytes().splitlines()],
    }


def write_notes(folder: Path, count: int, paragraphs: int) -> int:
    """Distinct Markdown files, a thousand to a folder, whose words follow Zipf's law. Returns their bytes."""
    chance = random.Random(count)
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(1, 4))) for _ in range(_VOCABULARY)]
    size = 0
    for number in range(count):
        path = folder / f"{number // 1000:03}" / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = (" ".join(words[int(_VOCABULARY ** chance.random()) - 1] for _ in range(60)) for _ in range(paragraphs))
        size += path.write_text(f"# Note {number}\n\n" + ".\n\n".join(text) + ".\n")
    return size
