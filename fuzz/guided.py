"""Coverage-guided fuzzing with atheris: `guided.py FOLDER [libFuzzer's flags]`. The seeds are written to FOLDER."""

import sys
from pathlib import Path
from zlib import crc32

import atheris

sys.path.append(str(Path(__file__).parents[1] / "tests"))

with atheris.instrument_imports(include=["unabridged"]):
    from cases import outcome, seeds

    for name, data in seeds():  # a reader is imported, and so instrumented, when its format is first met
        outcome(name, data, 0)


def read(data: bytes) -> None:
    outcome("", data, crc32(data))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name, data in seeds():
        if not data.startswith(b"PK"):  # no change of a zip's bytes gets past its checksums
            (folder / name).write_bytes(data)
    atheris.Setup([sys.argv[0], "-timeout=20", "-rss_limit_mb=2048", *sys.argv[1:]], read)
    atheris.Fuzz()
