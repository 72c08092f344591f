"""Measure `unabridged.check` against known losses.

Usage: python benchmarks/audit.py CORPUS [OUTPUTS] [--changes] [--samples] [--deep] [--every N] [-v]

CORPUS has files/ and words.json.gz, the words that each file holds. OUTPUTS has a folder for each other tool, with
its Markdown of files/docx/a.docx as docx/a.docx.md. `check` should fail a text that lacks a tenth of the words, and
pass one that lacks none. --changes makes one fault at a time in each of their texts that passes, and in our own: a
lost minus, an added one, a lost or moved decimal point, and two swapped cells. --samples gives it a random share of
each document's paragraphs, shuffled, and with their lines kept or wrapped anew. --deep counts the complete documents
on which the deep form raises an alarm.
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
#: A number that stands alone, and not at the start of a line, where it may be a list's label.
NUMBER = re.compile(r"(?<=[^\s#*>-] )-?\d[\d,]*(?:\.\d+)?(?=%?(?: |[.,]? *$))", re.MULTILINE)
NOT_TEXT = re.compile(r"<!--.*?-->|!?\[[^\]\n]*\]|^#.*|<[^>\n]*>|\$[^$\n]*\$", re.MULTILINE)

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


def faults(text: str, source: str, chance: random.Random) -> Iterator[tuple[str, str]]:
    """The text with one fault of each kind that it has room for, in a number or a row that comes from the source."""
    known = {float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", source)} - {0}
    content = NOT_TEXT.sub(lambda found: "\0" * len(found[0]), text)
    numbers = [found for found in NUMBER.finditer(content) if abs(float(found[0].replace(",", ""))) in known]
    edits = {
        "a lost minus": (r"^-(.*)", r"\1"),
        "an added minus": (r"^(\d.*)", r"-\1"),
        "a lost point": (r"\.(?=\d)", ""),
        "a moved point": (r"(\d)\.(\d)", r".\1\2"),
    }
    for kind, (pattern, replacement) in edits.items():
        if fitting := [found for found in numbers if re.search(pattern, found[0])]:
            found = chance.choice(fitting)
            wrong = re.sub(r"(?<![\d,])\.", "0.", re.sub(pattern, replacement, found[0]))
            yield kind, text[: found.start()] + wrong + text[found.end() :]
    rows = [row for row in re.finditer(r"^\|.*\|$", content, re.MULTILINE) if "\\|" not in row[0]]
    for row in chance.sample(rows, min(len(rows), 20)):
        cells = row[0].split("|")
        filled = {cell.strip(): at for at, cell in enumerate(cells) if letters(cell) and cell.strip() in source}
        if len(filled) > 1 and "\0" not in row[0]:
            one, other = chance.sample(sorted(filled.values()), 2)
            cells[one], cells[other] = cells[other], cells[one]
            yield "swapped cells", text[: row.start()] + "|".join(cells) + text[row.end() :]
            return


def changes(document: unabridged.Document, name: str, outputs: Path | None) -> Iterator[Trial]:
    source = "\n".join(text for part in document.parts for block in part.blocks() for text in paragraphs(block))
    paths = [tool / f"{name}.md" for tool in sorted(outputs.iterdir())] if outputs else []
    texts = [("the peers'", path.read_text(encoding="utf-8")) for path in paths if path.exists()]
    for whose, text in [("our", document.markdown()), *texts]:
        if compare(document, text).passes():
            for kind, wrong in faults(text, source, random.Random(name)):
                report = compare(document, wrong)
                yield f"{kind} in {whose} text: is listed", bool(report.changed), report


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
    if arguments.changes:
        yield from changes(document, name, arguments.outputs)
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
    for flag in ("--changes", "--samples", "--deep", "-v"):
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
                shown += [*report.invented[:1], *report.changed[:2]]
                print(f"  {measure[:20]} {name} {report.ratio:.3f}", *shown, flush=True)
    for measure, results in sorted(outcomes.items()):
        print(f"{measure}: {sum(results)} of {len(results)} ({sum(results) / len(results):.3f})")


if __name__ == "__main__":
    main()
