"""A first and a second `query` of a large workbook, against office_oxide's conversion of the whole.

Usage: python benchmarks/query.py FILE [SQL] [--peers PYTHON]

PYTHON is an interpreter that has office-oxide. The contenders take turns, and each figure is the least of its runs.
The exit status is 1 unless a first query takes at most three times the conversion, and a second one a fifth of it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial

from cached import command, seconds

import unabridged

FIRST, SECOND = 3, 0.2
_RUNS = 5
_PEER = "import sys, office_oxide; office_oxide.to_markdown(sys.argv[1])"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file")
    parser.add_argument("sql", nargs="?", default="select sum(units) from Orders")
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    arguments = parser.parse_args()
    convert = partial(subprocess.run, [arguments.peers, "-c", _PEER, arguments.file], check=True)
    query = partial(command, "query", arguments.file, arguments.sql)
    runs = []
    with unabridged.open(arguments.file, cache=False) as document:
        again = partial(document.query, arguments.sql)
        again()
        for _ in range(_RUNS):
            with tempfile.TemporaryDirectory() as folder:
                os.environ["XDG_CACHE_HOME"] = folder
                runs.append([seconds(work) for work in (convert, query, query, again)])
    conversion, *ours = map(min, zip(*runs, strict=True))
    print(f"office_oxide, as a process: {conversion:.2f} s")
    for name, time in zip(("first query", "second, in a new process", "second, on one Document"), ours, strict=True):
        print(f"{name}: {time:.3f} s, {time / conversion:.2f} times that")
    return 0 if ours[0] <= FIRST * conversion and max(ours[1:]) <= SECOND * conversion else 1


if __name__ == "__main__":
    sys.exit(main())
