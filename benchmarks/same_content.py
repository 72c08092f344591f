"""Save documents in their sibling formats with LibreOffice, and compare the structure that is read from each.

Usage: python benchmarks/same_content.py FILE... [-v]     (docx and xlsx files; needs soffice)

LibreOffice first saves each file in its own format too, and that copy is the reference, so that what LibreOffice
loses on loading does not count. The score is the F1 of the headings, list items and table rows.
"""

import argparse
import statistics
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from office import convert

import unabridged
from unabridged.model import Grid, Heading, ListItem, Role, Table, Text, descend

SIBLINGS = {"docx": ("doc", "odt", "rtf"), "xlsx": ("xls", "ods")}


def words(blocks):
    return " ".join(word for block in descend(blocks) if isinstance(block, Text) for word in block.text.split())


def structure(path):
    found = Counter()
    parts = [part for part in unabridged.extract(path).parts if part.kind in ("body", "sheet")]
    for block in descend(block for part in parts for block in part.blocks()):
        if block.role is Role.DELETED:
            continue
        if isinstance(block, Heading):
            found["heading", block.level, block.label.strip(), words([block])] += 1
        elif isinstance(block, ListItem):
            found["item", block.depth, block.label.strip(), words([block])] += 1
        elif isinstance(block, Table) and not any(cell.value for row in block.rows for cell in row):
            rows = (tuple(filter(None, (words(cell.blocks) for cell in row))) for row in block.rows)
            found.update(("row", *row) for row in rows if row)
        elif isinstance(block, Grid):
            found.update(
                ("row", n, *map(str.strip, filter(None, row))) for n, row in zip(block.numbers, block.rows, strict=True)
            )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="show the first differences of each file")
    arguments = parser.parse_args()
    scores = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for own, siblings in SIBLINGS.items():
            files = [file for file in arguments.files if file.suffix == f".{own}"]
            saved = {suffix: convert(files, suffix, Path(scratch)) for suffix in (own, *siblings)}
            for file, reference in saved[own].items():
                wanted = structure(reference)
                for suffix in siblings if wanted else ():
                    got = structure(saved[suffix][file]) if file in saved[suffix] else Counter()
                    scores[suffix].append(2 * (wanted & got).total() / (wanted.total() + got.total()))
                    if arguments.verbose and wanted != got:
                        print(f"{file.name} as {suffix}: {scores[suffix][-1]:.2f}")
                        print(
                            f"  lacks {list(wanted - got)[:2]}"[:300],
                            f"  has   {list(got - wanted)[:2]}"[:300],
                            sep="\n",
                        )
    for suffix, found in scores.items():
        print(f"{suffix:4} {len(found)} files, {found.count(1)} the same, mean F1 {statistics.mean(found):.3f}")


if __name__ == "__main__":
    main()
