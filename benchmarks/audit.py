"""Measure `unabridged.check` against known losses.

Usage: python benchmarks/audit.py CORPUS [OUTPUTS] [--samples] [--deep] [--every N] [-v]

CORPUS has files/ and words.json.gz, the words that each file holds. OUTPUTS has a folder for each other tool, with
its Markdown of files/docx/a.docx as docx/a.docx.md. `check` should fail a text that lacks a tenth of the words, and
pass one that lacks none. --samples gives it a random share of each document's paragraphs, shuffled, and with
their lines kept or wrapped anew. --deep counts the complete documents on which the deep form raises an alarm.
"""

import argparse
import gzip
import html
import json
import random
import re
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import unabridged
from unabridged.audit import Report, compare
from unabridged.coverage.tally import letters
from unabridged.model import Block, Grid, Lines, Mark, Role, Table, Text, children

SHARES = (0.02, 0.5, 0.9)
TOLERANCE = 0.03
LARGE_LOSS = 0.1
FEWEST_PARAGRAPHS = 10

#: What is measured, whether it came out right, and the report behind that.
Trial = tuple[str, bool, Report]


def lacking(words: list[str], markdown: str) -> float:
    text = html.unescape(re.sub(r"\]\([^)\s]*\)|<!--.*?-->|<br\s*/?>", " ", markdown))
    text = unicodedata.normalize("NFKC", text).casefold()
    rest = set(words) - set(re.findall(r"[^\W\d_]+", text))
    run = re.sub(r"[\W\d_]", "", text)
    return sum(word not in run for word in rest) / max(len(words), 1)


def peers(document: unabridged.Document, name: str, words: list[str], outputs: Path) -> Iterator[Trial]:
    for tool in sorted(outputs.iterdir()):
        if (path := tool / f"{name}.md").exists():
            lost = lacking(words, path.read_text(encoding="utf-8"))
            if lost >= LARGE_LOSS:
                report = compare(document, path)
                yield f"{tool.name}: fails when a tenth is lacking", not report.passes(), report
            elif not lost:
                report = compare(document, path)
                yield f"{tool.name}: passes when no word is lacking", report.passes(), report


def paragraphs(block: Block) -> Iterator[str]:
    """A sheet's row counts as one. Labels that the reader makes are no text of the source."""
    if block.role in (Role.BOILERPLATE, Role.DELETED):
        return
    if isinstance(block, Text):
        ours = {at for span in block.spans if span.mark is Mark.GENERATED for at in range(span.start, span.end)}
        text = "".join(character for at, character in enumerate(block.text) if at not in ours)
        yield f"{block.label} {text}" if getattr(block, "typed", False) else text
    elif isinstance(block, Grid):
        yield from map(" ".join, block.rows)
    elif isinstance(block, Lines):
        yield from block.text.split("\n")
    elif isinstance(block, Table):
        yield block.caption
    for child in children(block):
        yield from paragraphs(child)


def samples(document: unabridged.Document, name: str) -> Iterator[Trial]:
    texts = [text for part in document.parts for block in part.blocks() for text in paragraphs(block) if letters(text)]
    if len(texts) < FEWEST_PARAGRAPHS or document.coverage.status != "complete":
        return
    for share in SHARES:
        chosen = random.Random(name).sample(texts, max(round(share * len(texts)), 1))
        truth = sum(map(letters, chosen)) / sum(map(letters, texts))
        for form, text in (("kept", "\n\n".join(chosen)), ("wrapped", textwrap.fill(" ".join(chosen)))):
            report = compare(document, text)
            yield (
                f"{share:.0%} of paragraphs, {form}: within {TOLERANCE}",
                abs(report.ratio - truth) <= TOLERANCE,
                report,
            )


def trials(name: str, words: list[str], arguments: argparse.Namespace) -> Iterator[Trial]:
    try:
        document = unabridged.extract(arguments.corpus / "files" / name, ocr="off")
    except unabridged.UnabridgedError:
        return
    if arguments.outputs:
        yield from peers(document, name, words, arguments.outputs)
    if arguments.samples:
        yield from samples(document, name)
    if arguments.deep and document.coverage.status == "complete":
        report = compare(document)
        yield "deep form: passes a complete document", report.passes(), report
        yield "deep form: finds no invented number", not report.invented, report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("outputs", type=Path, nargs="?")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth file")
    for flag in ("--samples", "--deep", "-v"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    reference = json.loads(gzip.decompress((arguments.corpus / "words.json.gz").read_bytes()))
    outcomes = defaultdict(list)
    for name in sorted(reference)[:: arguments.every]:
        for measure, is_right, report in trials(name, reference[name], arguments):
            outcomes[measure].append(is_right)
            if arguments.v and not is_right:
                largest = sorted(report.missing, key=lambda entry: -entry.characters)[:2]
                shown = [(entry.role, entry.characters, entry.text[:50]) for entry in largest]
                print(f"  {measure[:20]} {name} {report.ratio:.3f}", *shown, *report.invented[:1], flush=True)
    for measure, results in sorted(outcomes.items()):
        print(f"{measure}: {sum(results)} of {len(results)} ({sum(results) / len(results):.3f})")


if __name__ == "__main__":
    main()
