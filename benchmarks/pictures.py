"""What looking at pictures costs the files that hold no picture of text, and the files in which OCR runs.

Usage: python benchmarks/pictures.py FOLDER... [--skip pdf,png] [--save DIR]

Each file is read with OCR off and on. Times are CPU time, with that of the engine. A file holds no picture of text if
OCR found neither words nor illegible writing in it, so a run in vain counts against us. The exit status is 1 if such
files take too long in total.
"""

import argparse
import os
import sys
from pathlib import Path
from unittest import mock

import unabridged
from unabridged.ocr import page

TARGET = 1.5
_SLOWEST_SHOWN = 8


def timed(file: Path, ocr: str) -> tuple[float, unabridged.Document]:
    start = sum(os.times()[:4])
    document = unabridged.extract(file, ocr=ocr)
    document.markdown()
    return sum(os.times()[:4]) - start, document


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--skip", default="", help="suffixes to leave out")
    parser.add_argument("--save", type=Path, help="a folder for the Markdown of the files in which OCR ran")
    arguments = parser.parse_args()
    files = sorted(file for folder in arguments.folders for file in folder.rglob("*.*") if file.is_file())
    times = []
    for file in (file for file in files if file.suffix[1:] not in arguments.skip.split(",")):
        try:
            timed(file, "off")  # which loads its reader
            off, _ = timed(file, "off")
            with mock.patch.object(page, "read", wraps=page.read) as runs:
                on, document = timed(file, "auto")
        except unabridged.UnabridgedError:
            continue
        is_illegible = any(omission.code == "illegible" for omission in document.coverage.omissions)
        outcome = "words" if document.coverage.ocr else "illegible" if is_illegible else "no text"
        if runs.called:
            print(f"{on:6.1f} s {runs.call_count:3} images  {outcome:12} {file}", flush=True)
            if arguments.save:
                (arguments.save / f"{file.name}.md").write_text(document.markdown(), encoding="utf-8")
        if outcome == "no text":
            times.append((off, on, file))
    print("\nMost time added:")
    for off, on, file in sorted(times, key=lambda row: row[0] - row[1])[:_SLOWEST_SHOWN]:
        print(f"{on - off:6.2f} s  {file}")
    off, on = (sum(row[column] for row in times) for column in (0, 1))
    print(f"\n{len(times)} files without a picture of text: {off:.1f} s off, {on:.1f} s on, {on / off:.2f} times")
    return on > TARGET * off


if __name__ == "__main__":
    sys.exit(main())
