"""Measures `unabridged serve` against `ingest`, with OCR off. The figures are on the last line.

32 clients post a folder's files, and damaged copies of some, in several rounds. Each reply must be what the library
gives for that file. A last round meets a short queue, and large files. It exits with 1 if a reply is wrong, the
server's memory grows, or its throughput is under 0.8 of that of `ingest`. Linux only.
"""

import argparse
import hashlib
import http.client
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from ingest_runs import cap_memory, ingest

import unabridged
from unabridged.service.errors import refusal_of

CLIENTS = 32
DAMAGED_SHARE = 0.1
LEAST_RATIO = 0.8
MOST_GROWTH_MIB = 24
LARGE_BYTES = 20_000_000


def copy_with_damage(source: Path, folder: Path, every: int) -> list[Path]:
    """Each `every`th file, and some again: cut short, or with a stretch overwritten."""
    chance = random.Random(1)
    folder.mkdir()
    for number, path in enumerate(sorted(path for path in source.rglob("*") if path.is_file())[::every]):
        (folder / f"{number}{path.suffix}").write_bytes(data := path.read_bytes())
        if data and chance.random() < DAMAGED_SHARE:
            at = chance.randrange(len(data))
            rest = chance.choice([b"", chance.randbytes(200) + data[at + 200 :]])
            (folder / f"{number}-damaged{path.suffix}").write_bytes(data[:at] + rest)
    paths = sorted(folder.iterdir())
    chance.shuffle(paths)
    return paths


def digest(markdown: str, status: str) -> str:
    return f"{status} {hashlib.sha256(markdown.encode()).hexdigest()}"


def right_answer(path: Path) -> str:
    try:
        with unabridged.open(path, ocr="off", cache=False) as document:
            return digest(document.markdown(), document.coverage.status)
    except unabridged.UnabridgedError as error:
        return refusal_of(error).code


@contextmanager
def serving(*flags: str) -> Iterator[tuple[int, int]]:
    """The server's process id and port."""
    command = [sys.executable, "-m", "unabridged", "serve", "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.pid, int(re.search(r":(\d+)", process.stderr.readline())[1])
        finally:
            process.terminate()
        if (said := process.stderr.read()) or process.wait():
            sys.exit(f"the server ended with {process.wait()}: {said}")


def peak_mib(pid: int) -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def post_all(port: int, paths: list[Path], answers: dict[Path, str]) -> Counter[str]:
    """How many replies were right, wrong and busy. After a 503, a client waits as it is told and posts again."""

    def post(path: Path) -> list[str]:
        outcomes = []
        while True:
            with closing(http.client.HTTPConnection("127.0.0.1", port, blocksize=1 << 16)) as connection:
                with path.open("rb") as file:
                    size = {"Content-Length": str(path.stat().st_size)}
                    connection.request("POST", f"/read?ocr=off&name={quote(path.name)}", file, size)
                reply = connection.getresponse()
                body = json.load(reply)
            if reply.status != 503:
                break
            outcomes.append("busy")
            time.sleep(int(reply.headers["Retry-After"]))
        got = digest(body["markdown"], body["coverage"]["status"]) if reply.status == 200 else body["error"]["code"]
        if got != answers[path]:
            print(f"{path.name}: {got}, not {answers[path]}")
        return [*outcomes, "right" if got == answers[path] else "wrong"]

    with ThreadPoolExecutor(CLIENTS) as clients:
        return Counter(outcome for outcomes in clients.map(post, paths) for outcome in outcomes)


def measure(arguments: argparse.Namespace, scratch: Path) -> int:
    paths, jobs = copy_with_damage(arguments.folder, scratch / "files", arguments.every), ["--jobs", arguments.jobs]
    large = [scratch / f"large{number}.txt" for number in range(4)]
    for path in large:
        line = f"{path.name} is long. " * 50 + "\n"
        path.write_text(line * (LARGE_BYTES // len(line)))
    with ProcessPoolExecutor(int(arguments.jobs)) as processes:
        answers = dict(zip(paths + large, processes.map(right_answer, paths + large), strict=True))
    outcomes: Counter[str] = Counter()
    ratios, peaks = [], []
    for number in range(arguments.rounds):
        ingested = ingest(scratch / "files", scratch / f"store{number}", jobs).seconds
        start = time.perf_counter()  # as for `ingest`, the start counts
        with serving(*jobs) as (pid, port):
            outcomes += post_all(port, paths, answers)
            served = time.perf_counter() - start
            peaks.append(peak_mib(pid))
        ratios.append(ingested / served)
        print(f"ingest {ingested:.1f} s, serve {served:.1f} s, the server's peak {peaks[-1]:.0f} MiB")
    with serving(*jobs, "--queue", "16") as (pid, port):
        outcomes += post_all(port, paths[:CLIENTS], answers)
        early = peak_mib(pid)
        outcomes += post_all(port, large + paths, answers)
        late = max(peak_mib(pid), *peaks)
    ratio, refused = statistics.median(ratios), sum(" " not in answers[path] for path in paths)
    replies = " ".join(f"{name} {outcomes[name]}" for name in ("right", "wrong", "busy"))
    print(f"files {len(paths)} refused {refused} {replies} early_mib {early:.0f} peak_mib {late:.0f} ratio {ratio:.2f}")
    return int(outcomes["wrong"] > 0 or late - early > MOST_GROWTH_MIB or ratio < LEAST_RATIO)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only each Nth file")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--jobs", default="2")
    cap_memory()
    with tempfile.TemporaryDirectory() as scratch:
        return measure(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    sys.exit(main())
