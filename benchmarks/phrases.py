"""Pick phrases from files' Markdown, find each, and check that a window at the first address shows it.

Usage: python benchmarks/phrases.py [--files N] [--phrases N] [--seed N] [-v] FOLDER...

A phrase is up to five words that follow each other in the rendered Markdown, with only spaces or commas between them.
The Markdown's own remarks and markup are no text of the document, and are left out. Exits with 1 below the target.
"""

import argparse
import random
import re
import statistics
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

import unabridged

TARGET = 0.99
MOST_CHARS = 10_000
MATCHES_SHOWN = 5
PHRASE_WORDS = 5
FEWEST_CHARS = 6

OURS = re.compile(
    r"""
    <!--.*?--> | </?su[bp]> | <br> | \]\([^)\s]*\) | ^```.* | \*\*[^*\n]+:\*\*
  | \[\^[\w-]+\](?::\ (?:Comment|Reply|Endnote|Note|Resolved)[^:\n]*:)?
  | \[(?:picture|media|hidden|attached\ file): | \[supplement,[^\]]*\]
  | \[(?:not\ read|degraded|read\ by\ OCR|hidden|change\ pending|picture|media|the\ document\ is|empty|blank)[^\]]*\]
    """,
    re.VERBOSE | re.MULTILINE,
)
RUN = re.compile(r"[^\W_]+(?:,? [^\W_]+)*")


def phrases(markdown: str, count: int, chance: random.Random) -> list[str]:
    runs = [run.split() for run in RUN.findall(OURS.sub("|", markdown)) if len(run) >= FEWEST_CHARS]
    picked = []
    for words in chance.choices(runs, list(map(len, runs)), k=count) if runs else ():
        first = chance.randrange(max(len(words) - PHRASE_WORDS, 0) + 1)
        picked.append(" ".join(words[first : first + PHRASE_WORDS]))
    return list(dict.fromkeys(picked))


def bare(markdown: str) -> str:
    """Letters and digits alone, since the first match may differ from the phrase in case, accents and markup."""
    text = re.sub(r"</?su[bp]>|<br>|\[\^[\w-]+\]|\[hidden:", "", markdown)
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold())


def attempt(document: unabridged.Document, phrase: str) -> tuple[str, int]:
    """What went wrong, if anything, and the characters of both replies."""
    matches = document.find(phrase, limit=MATCHES_SHOWN)
    if not matches:
        return "not found", len(str(matches))
    try:
        window = document.window(at=matches[0].address)
    except unabridged.AddressError:
        return f"{matches[0].address} is refused", len(str(matches))
    readings = window.content, re.sub(r"\]\([^)\s]*\)|<!--.*?-->", "", window.content)
    shown = any(bare(phrase) in bare(reading) for reading in readings)
    return "" if shown else f"not shown at {matches[0].address}", len(str(matches)) + len(window.text)


def sample(folders: list[Path], most: int, chance: random.Random) -> list[Path]:
    by_suffix = defaultdict(list)
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        by_suffix[path.suffix].append(path)
    return [path for paths in by_suffix.values() for path in chance.sample(paths, min(most, len(paths)))]


def summary(name: str, tries: list[tuple[str, int]]) -> float:
    sizes = [size for _, size in tries]
    share = sum(not fault and size < MOST_CHARS for fault, size in tries) / len(tries)
    print(f"{name:12} {len(tries):6,} {share:8.2%} {statistics.median(sizes):8,.0f} {max(sizes):8,}")
    return share


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=20, help="of each suffix")
    parser.add_argument("--phrases", type=int, default=8, help="of each file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the failures")
    arguments = parser.parse_args()
    tries = defaultdict(list)
    for path in sample(arguments.folders, arguments.files, random.Random(arguments.seed)):
        try:
            document = unabridged.extract(path, ocr="off")
        except unabridged.UnabridgedError:
            continue
        for phrase in phrases(document.markdown(), arguments.phrases, random.Random(f"{arguments.seed} {path.name}")):
            fault, size = attempt(document, phrase)
            tries[document.kind].append((fault, size))
            if arguments.verbose and (fault or size >= MOST_CHARS):
                print(f"{path}: {phrase!r}: {fault or f'{size:,} characters'}", file=sys.stderr)
    if not tries:
        parser.error("those folders hold no document with text")
    print(f"{'kind':12} {'tries':>6} {'shown':>8} {'median':>8} {'most':>8}")
    for kind in sorted(tries):
        summary(kind, tries[kind])
    return int(summary("all", [one for kind in tries.values() for one in kind]) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
