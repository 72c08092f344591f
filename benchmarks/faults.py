"""Make readers lose content behind the ledger's back, and count how often the status stays complete.

Usage: python benchmarks/faults.py [FOLDER or FILE]... [OPTION]...

Small built files of every format are tried too. With --deep the renderer loses the content, and
`unabridged.check` must notice. docs/coverage.md explains the method.
"""

import argparse
import gzip
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from random import Random

from injection.kinds import OVERWRITTEN
from injection.trials import CLEAN, Trial, trials

import unabridged


def loaded(file: Path) -> tuple[str, bytes]:
    """A web page that is stored packed is tried as a page."""
    if file.name.endswith(".html.gz"):
        return file.stem, gzip.decompress(file.read_bytes())
    return file.name, file.read_bytes()


def chosen(paths: Sequence[Path], only: Sequence[str], most: int | None, seed: int) -> Iterator[tuple[str, bytes]]:
    """Up to `most` files of each format, drawn by the seed."""
    files = sorted(file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file())
    Random(seed).shuffle(files)
    by_format = defaultdict(list)
    for file in files:
        name, data = loaded(file)
        by_format[unabridged.sniff(data, name=name).kind].append(file)
    for format, found in by_format.items():
        if not only or format in only:
            yield from map(loaded, found[:most])


def built(only: Sequence[str], count: int, seed: int) -> Iterator[tuple[str, bytes]]:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from builders.samples import BUILDERS, sample

    return (sample(kind, seed * count + at) for kind in BUILDERS if not only or kind in only for at in range(count))


def caught(tried: Sequence[Trial]) -> float:
    return sum(trial.noticed for trial in tried) / len(tried) if tried else 0.0


def grouped(tried: Sequence[Trial], key: Callable[[Trial], str]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in sorted(tried, key=key):
        groups[key(trial)].append(trial)
    return groups


def print_table(title: str, groups: dict[str, list[Trial]]) -> None:
    print(f"{title:18} {'files':>6} {'alarms':>6} {'faults':>6} {'missed':>6} {'caught':>6}")
    for name, group in groups.items():
        faults = [trial for trial in group if trial.fault != CLEAN]
        alarms = sum(trial.noticed for trial in group if trial.fault == CLEAN)
        files, missed = len({trial.file for trial in group}), sum(not trial.noticed for trial in faults)
        print(f"{name:18} {files:6} {alarms:6} {len(faults):6} {missed:6} {caught(faults):6.3f}")
    print()


def report(tried: Sequence[Trial], verbose: bool) -> None:
    clean = [trial for trial in tried if trial.fault == CLEAN]
    faults = [trial for trial in tried if trial.fault != CLEAN]
    if verbose:
        for trial in sorted(tried, key=lambda trial: (trial.format, trial.fault)):
            if trial.fault == CLEAN and trial.noticed:
                print(f"alarm  {trial.format} {trial.file}")
            elif trial.fault != CLEAN and not trial.noticed:
                print(f"missed {trial.format} {trial.file}: {trial.fault} ({trial.detail}), {trial.loss:.1%}")
    print_table("format", grouped([trial for trial in tried if trial.fault != OVERWRITTEN], lambda trial: trial.format))
    print_table("fault", grouped(faults, lambda trial: trial.fault))
    losses = [trial for trial in faults if trial.fault != OVERWRITTEN]
    worst = min(map(caught, grouped(losses, lambda trial: trial.format).values()), default=0.0)
    figures = f"caught {caught(losses):.4f} worst {worst:.4f} alarm {caught(clean):.4f}"
    print(f"all files {len(clean)} faults {len(losses)} {figures} with_overwritten {caught(faults):.4f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=lambda names: names.split(","), default=[], help="these formats alone")
    parser.add_argument("--files", type=int, help="at most so many files of each format")
    parser.add_argument("--built", type=int, default=3, help="so many built files of each format (3)")
    parser.add_argument("--deep", action="store_true", help="break the renderer, and ask unabridged.check")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses and the false alarms")
    arguments = parser.parse_args()
    tried: list[Trial] = []
    real = chosen(arguments.paths, arguments.only, arguments.files, arguments.seed)
    for name, data in chain(real, built(arguments.only, arguments.built, arguments.seed)):
        try:
            tried += trials(name, data, arguments.seed, deep=arguments.deep)
        except unabridged.UnabridgedError as error:
            if arguments.verbose:
                print(f"refused {error}")
    report(tried, arguments.verbose)
    return 0 if tried else 1


if __name__ == "__main__":
    sys.exit(main())
