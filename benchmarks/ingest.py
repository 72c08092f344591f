"""Measures `unabridged ingest`, with OCR off. The figures are on the last line.

speed FOLDER   two jobs against xberg's bare batch conversion, and a second run
kills FOLDER   `kill -9` at seeded random moments and a last run, against one clean run
bucket FOLDER...  the folders in an S3 bucket on loopback, read locally and on two Dask workers, against the disk
scale          time and the host's peak memory for 10,000 and 100,000 small files
question       `store search` on 100,000 files, with the start of the command
cost           the host's own CPU time by file, by MB of source and by MB of text
"""

import argparse
import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from itertools import zip_longest
from pathlib import Path

from ingest_runs import cap_memory, contents, in_store, ingest, ingest_arguments, listing, python, write_notes

MB = 10**6
#: Like ours, this run includes starting Python. It keeps headers, footers and notes, as we do, and stores nothing.
_XBERG = """
import asyncio, pathlib, sys, xberg
keep = xberg.ContentFilterConfig(
    include_headers=True, include_footers=True, include_footnotes=True, strip_repeating_text=False
)
config = xberg.ExtractionConfig(output_format="markdown", use_cache=False, disable_ocr=True, content_filter=keep)
paths = sorted(path for path in pathlib.Path(sys.argv[1]).rglob("*") if path.is_file())
batch = asyncio.run(xberg.extract_batch([xberg.ExtractInput(uri=str(path)) for path in paths], config))
print(len(batch.results))
"""


def speed(arguments: argparse.Namespace, scratch: Path) -> str:
    folder = shutil.copytree(arguments.folder, scratch / "files", ignore=shutil.ignore_patterns(*arguments.without))
    rounds = []
    for number in range(arguments.rounds):
        start = time.perf_counter()
        converted = int(python("-c", _XBERG, folder).stdout.split()[-1])
        peer = time.perf_counter() - start
        store = scratch / f"store{number}"
        first, second = (ingest(folder, store, arguments.flags).seconds for _ in range(2))
        print(
            f"xberg {peer:.2f} s for the {converted} files that it converts, first {first:.2f} s, second {second:.2f} s"
        )
        rounds.append((peer, first, second))
    peer, first, second = map(statistics.median, zip(*rounds, strict=True))
    times = f"xberg {peer:.2f} first {first:.2f} second {second:.2f}"
    return f"files {len(listing(store))} {times} ratio {first / peer:.2f} share {second / first:.3f}"


def kills(arguments: argparse.Namespace, scratch: Path) -> str:
    folder, flags, clean, store = arguments.folder, arguments.flags, scratch / "clean", scratch / "killed"
    whole = ingest(folder, clean, flags).seconds
    start_up = ingest(folder, clean, flags).seconds
    expected = contents(clean)
    files = {str(path) for path in folder.rglob("*") if path.is_file()}
    outcomes = files & {entry["path"] for entry in listing(clean)}
    differing: set[str] = set()
    unsound = 0

    def judge() -> None:
        nonlocal unsound
        for name, found in contents(store).items():
            if found != expected[name]:
                differing.add(name)
                print(name, *next(pair for pair in zip_longest(expected[name], found) if pair[0] != pair[1]), sep="\n")
        unsound += in_store(store, "verify").returncode

    # Each run goes on from the last, so short lives spread the kills over the whole of the work.
    chance = random.Random(arguments.seed)
    landed = 0
    while landed < arguments.kills:
        life = chance.uniform(0, start_up + 4 * whole / arguments.kills)
        if _killed(ingest_arguments(folder, store, flags), life):
            landed += 1
        else:
            judge()
            shutil.rmtree(store)
    last = ingest(folder, store, flags).seconds
    judge()
    print(f"a clean run took {whole:.1f} s, and the last {last:.1f} s. What differs: {sorted(differing) or 'nothing'}")
    return f"files {len(files)} outcomes {len(outcomes)} kills {landed} differing {len(differing)} unsound {unsound}"


def _killed(command: list[str], life: float) -> bool:
    with subprocess.Popen(
        [sys.executable, "-m", "unabridged", *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as host:
        try:
            host.wait(life)
        except subprocess.TimeoutExpired:
            host.kill()
    if host.returncode not in (0, -signal.SIGKILL):
        sys.exit(f"a run after a kill ended with {host.returncode}")
    return host.returncode != 0


def bucket(arguments: argparse.Namespace, scratch: Path) -> str:
    """Three stores must be equal but for what a file's place decides: its path and its signature."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from builders.cluster import Cluster
    from builders.servers import Bucket, s3_server

    folder = scratch.resolve() / "docs"
    for number, each in enumerate(arguments.folders):
        shutil.copytree(each, folder / f"{number}-{each.name}")
    files = [path for path in folder.rglob("*") if path.is_file()]
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with s3_server() as server:
        s3 = Bucket(*server)
        os.environ.update(s3.environment)
        for path in files:
            s3.put(f"docs/{path.relative_to(folder)}", path.read_bytes())
        url = f"{s3.url}/docs"
        times = {"disk": ingest(folder, scratch / "disk", arguments.flags).seconds}
        times["local"] = ingest(url, scratch / "local", arguments.flags).seconds
        before = len(s3.downloads)
        times["second"] = ingest(url, scratch / "local", [*arguments.flags, "--prune"]).seconds
        again = sum(key.startswith("docs/") for key in s3.downloads[before:])
        with Cluster(scratch) as cluster:
            times["cluster"] = ingest(url, scratch / "cluster", ["--scheduler", cluster.staffed(2).address]).seconds
    expected, differing = _placeless(scratch / "disk", str(folder)), 0
    for name in ("local", "cluster"):
        for pair in zip_longest(expected, _placeless(scratch / name, url)):
            if pair[0] != pair[1] and (differing := differing + 1) == 1:
                print(name, *pair, sep="\n")
    unsound = sum(in_store(scratch / name, "verify").returncode for name in ("local", "cluster"))
    seconds = " ".join(f"{name}_s {value:.1f}" for name, value in times.items())
    counts = f"keys {len(files)} entries {len(listing(scratch / 'local'))} lines {len(expected)}"
    return f"{counts} {seconds} downloaded_again {again} differing {differing} unsound {unsound}"


def _placeless(store: Path, root: str) -> list[bytes]:
    """A store's listing, backlog, text and ledgers, without the start of each path."""
    entries = [json.dumps(entry | {"signature": ""}).encode() for entry in listing(store)]
    backlog = in_store(store, "backlog", "--json").stdout.splitlines()
    text = in_store(store, "export", "--all", "--format", "ndjson").stdout.splitlines()
    return [line.replace(root.encode(), b"") for line in (*entries, *backlog, *text)]


def scale(arguments: argparse.Namespace, scratch: Path) -> str:
    runs = []
    for count in (arguments.files // 10, arguments.files):
        folder, store = scratch / f"notes{count}", scratch / f"store{count}"
        write_notes(folder, count, paragraphs=2)
        run, again = (ingest(folder, store, arguments.flags) for _ in range(2))
        if sum(entry["status"] == "complete" for entry in listing(store)) != count:
            sys.exit(f"not all of {count} files are complete")
        for name, (seconds, _, peak) in (("first", run), ("second", again)):
            print(f"{count:,} files, {name} run: {seconds:.1f} s, {peak:.0f} MiB")
        runs.append(run)
    few, many = runs
    times = f"few_s {few.seconds:.1f} many_s {many.seconds:.1f} time_growth {many.seconds / few.seconds:.2f}"
    peaks = f"few_mib {few.host_peak_mib:.0f} many_mib {many.host_peak_mib:.0f}"
    return f"files {arguments.files} {times} {peaks} memory_growth {many.host_peak_mib / few.host_peak_mib:.2f}"


def question(arguments: argparse.Namespace, scratch: Path) -> str:
    """Questions of six words, drawn as the text's are, so that most are common. The best of three runs counts."""
    folder, store = scratch / "notes", scratch / "store"
    write_notes(folder, arguments.files, paragraphs=8)
    ingest(folder, store, arguments.flags)
    times = []
    for path in sorted(folder.glob("000/*"))[:20]:
        asked = " ".join(path.read_text().split()[3:9])
        times.append(min(timeit.repeat(partial(in_store, store, "search", asked), number=1, repeat=3)))
    size = (store / "store.sqlite").stat().st_size / MB
    return f"files {arguments.files} store_mb {size:.0f} median_s {statistics.median(times):.2f} max_s {max(times):.2f}"


def cost(arguments: argparse.Namespace, scratch: Path) -> str:
    """Three loads, each heavy in one thing, less what the others explain and what any run costs."""

    def milliseconds(name: str) -> float:
        return 1000 * ingest(scratch / name, scratch / f"{name}-store", arguments.flags).host_cpu_seconds

    write_notes(scratch / "one", 1, paragraphs=1)
    fixed = milliseconds("one")
    write_notes(scratch / "small", arguments.files, paragraphs=1)
    by_file = (milliseconds("small") - fixed) / (arguments.files - 1)

    count, size = 10, 20 * MB
    (scratch / "noise").mkdir()
    for number in range(count):  # captured, hashed and sent, but refused at once
        (scratch / "noise" / f"{number}.dat").write_bytes(bytes(16) + random.Random(number).randbytes(size - 16))
    by_source = (milliseconds("noise") - fixed - count * by_file) / (count * size / MB)

    text = write_notes(scratch / "long", count, paragraphs=5000) / MB
    by_text = (milliseconds("long") - fixed - count * by_file) / text - by_source
    return f"start_ms {fixed:.0f} file_ms {by_file:.2f} source_mb_ms {by_source:.2f} text_mb_ms {by_text:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    numbers = {speed: {"rounds": 3}, kills: {"kills": 20, "seed": 1}, scale: {"files": 100_000}, cost: {"files": 3000}}
    numbers |= {question: {"files": 100_000}, bucket: {}}
    for measure, defaults in numbers.items():
        command = commands.add_parser(measure.__name__)
        command.set_defaults(measure=measure)
        command.add_argument("--scheduler", help="on this Dask cluster, in place of two local jobs")
        if measure in (speed, kills):
            command.add_argument("folder", type=lambda name: Path(name).resolve())
        if measure is bucket:
            command.add_argument("folders", type=Path, nargs="+")
        if measure is speed:
            command.add_argument("--without", nargs="+", default=[], metavar="NAME", help="files that neither reads")
        for name, default in defaults.items():
            command.add_argument(f"--{name}", type=int, default=default, help=f"by default {default}")
    arguments = parser.parse_args()
    arguments.flags = ["--scheduler", arguments.scheduler] if arguments.scheduler else ["--jobs", "2"]
    cap_memory()
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            os.environ[name] = os.path.join(scratch, name)
        print("all", arguments.measure(arguments, Path(scratch)))


if __name__ == "__main__":
    main()
