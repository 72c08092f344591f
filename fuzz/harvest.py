"""Keep the files that the tests of the formats build, as seeds: `harvest.py FOLDER [pytest's arguments]`."""

import os
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

from unabridged import Limits
from unabridged.document.session import Session

TESTS = Path(__file__).parents[1] / "tests"
AREAS = "detect document parsers readers"
#: A property test reads a hundred files that are much alike.
_FILES_OF_A_TEST = 4
_MOST_BYTES = 40_000


def main(folder: Path, arguments: list[str]) -> int:
    kept: Counter[str] = Counter()
    start = Session.__init__

    def start_and_keep(session, opened, *more, **options):
        test, source = os.environ.get("PYTEST_CURRENT_TEST", "").partition("[")[0], opened.plain
        # A file that a test reads under other limits is a bomb, and slow before any damage.
        if source.size < _MOST_BYTES and kept[test] < _FILES_OF_A_TEST and source.options.limits == Limits():
            kept[test] += 1
            suffix = source.suffix if opened.kind.has_suffix(source.suffix) else opened.kind.suffixes.partition(" ")[0]
            (folder / f"{source.sha256[:8]}.{suffix}").write_bytes(source.read())
        start(session, opened, *more, **options)

    folder.mkdir(parents=True, exist_ok=True)
    with mock.patch.object(Session, "__init__", start_and_keep):
        return pytest.main(arguments or [str(TESTS / area) for area in AREAS.split()])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
