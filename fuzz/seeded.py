"""Read damaged files under a cap on memory and time. Each fault gets a line, and the last line has the figures."""

import argparse
import faulthandler
import resource
import signal
import sys
import traceback
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from cases import case, outcome

MEMORY_BYTES = 1 << 30
CPU_SECONDS = 5


class Overdue(BaseException):
    """No guard of the library catches it."""


def overdue(*_: object) -> None:
    raise Overdue(f"it took more than {CPU_SECONDS} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--files", type=Path, metavar="FOLDER", help="damage the small files here, not built ones")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the inputs that fail here")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGPROF, overdue)
    faulthandler.enable()
    counts = Counter(read=0, refused=0, guarded=0, faults=0)
    for number in range(arguments.first, arguments.first + arguments.count):
        name, data = case(arguments.seed, number, arguments.files)
        faulthandler.dump_traceback_later(20 * CPU_SECONDS, exit=True)  # native code is deaf to signals
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            if (result := outcome(name, data, number)) not in counts:
                print(f"{number} {name}: guarded: {result}", flush=True)
            counts[result if result in counts else "guarded"] += 1
        except (Exception, Overdue) as error:
            counts["faults"] += 1
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "unabridged" in frame.filename]
            places = " ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[-4:])
            print(f"{number} {name}: {type(error).__name__}: {str(error)[:150]} {places}", flush=True)
            if arguments.keep:
                arguments.keep.mkdir(exist_ok=True)
                (arguments.keep / f"{number}-{name}").write_bytes(data)
        signal.setitimer(signal.ITIMER_PROF, 0)
    print("all inputs", counts.total(), *(f"{name} {count}" for name, count in counts.items()))
    return bool(counts["faults"])


if __name__ == "__main__":
    sys.exit(main())
