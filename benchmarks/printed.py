"""Print Word files to PDF with LibreOffice, read them back, and score the reading order and the headings.

Usage: python benchmarks/printed.py FOLDER FILE... [--tools unabridged,liteparse,anydoc] [-v]

FOLDER keeps the PDFs between runs. The reference is the Markdown of the Word file's body, and every tool's Markdown
is scored against it by the same rules:

    order     the F1 of the runs of four words, so a passage that is moved, cut or interrupted costs its seams
    sequence  of the runs that both have once, the greatest share that stands in the same order
    headings  the F1 of the headings' words, over the files where the reference or the tool has any
    levels    the same, where a heading must also have the right rank among the levels of the matched headings

A file that a tool refuses scores nothing. Word files whose authors made headings by hand have none in the reference,
so `styled` gives the headings' F1 over the files that have some.
"""

import argparse
import bisect
import html
import re
import statistics
from collections import Counter, defaultdict
from pathlib import Path

from office import convert

import unabridged

RUN = 4
LEAST_WORDS = 30
MARKUP = re.compile(
    r"<!--.*?-->|</?\w+[^<>\n]*>|\[\^[^\]]*\]|(?<=\])\([^)\n]*\)|\[(?:picture|figure)[^\]]*\]|[*_\\]", re.DOTALL
)
HEADING = re.compile(r"^(#{1,6}) +(.*)", re.MULTILINE)
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


def ours():
    return lambda path: unabridged.extract(path, ocr="off").markdown()


def liteparse():
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True, keep_headers_footers=True)
    return lambda path: parser.parse(path).text


def anydoc():
    from anydoc import to_markdown

    return to_markdown


TOOLS = {"unabridged": ours, "liteparse": liteparse, "anydoc": anydoc}


def words(markdown):
    return re.findall(r"[^\W_]+", html.unescape(MARKUP.sub("", markdown.replace("<br>", " "))).casefold())


def runs(markdown):
    found = words(markdown)
    return [tuple(found[at : at + RUN]) for at in range(len(found) - RUN + 1)]


def headings(markdown):
    found = ((len(marks), " ".join(words(title))) for marks, title in HEADING.findall(FENCED.sub("", markdown)))
    return [(level, title) for level, title in found if title]


def f1(wanted, got):
    return 2 * (Counter(wanted) & Counter(got)).total() / (len(wanted) + len(got))


def in_sequence(wanted, got):
    counts, theirs = Counter(wanted), Counter(got)
    places = {run: at for at, run in enumerate(wanted) if counts[run] == theirs[run] == 1}
    ends = []  # the least end of a rising sequence of each length
    for place in (places[run] for run in got if run in places):
        at = bisect.bisect(ends, place)
        ends[at : at + 1] = [place]
    return len(ends) / len(places) if places else 0


def ranked(found, shared):
    levels = sorted({level for level, title in found if title in shared})
    return [(bisect.bisect_left(levels, level), title) for level, title in found]


def scores(reference, markdown):
    wanted, got = runs(reference), runs(markdown)
    found = {"order": f1(wanted, got), "sequence": in_sequence(wanted, got)}
    wanted, got = headings(reference), headings(markdown)
    if wanted or got:
        titles = [[title for _, title in each] for each in (wanted, got)]
        shared = set(titles[0]) & set(titles[1])
        found |= {"headings": f1(*titles), "levels": f1(ranked(wanted, shared), ranked(got, shared))}
    return found | ({"styled": found["headings"]} if wanted else {})


def reference_of(file):
    try:
        parts = unabridged.extract(file).parts
    except unabridged.UnabridgedError:
        return ""
    return "\n".join(part.markdown() for part in parts if part.kind == "body")


def attempt(read, path):
    try:
        return read(str(path))
    except Exception:  # each tool has errors of its own
        return ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--tools", default=",".join(TOOLS))
    parser.add_argument("-v", "--verbose", action="store_true", help="show each file's scores")
    arguments = parser.parse_args()
    references = {file: text for file in arguments.files if len(words(text := reference_of(file))) >= LEAST_WORDS}
    printed = convert(list(references), "pdf", arguments.folder)
    for name in arguments.tools.split(","):
        read, totals = TOOLS[name](), defaultdict(list)
        for file, copy in printed.items():
            found = scores(references[file], attempt(read, copy))
            for measure, score in found.items():
                totals[measure].append(score)
            if arguments.verbose:
                print(f"  {name} {file.name}", *(f"{measure} {score:.2f}" for measure, score in found.items()))
        print(f"{name:11}", *(f"{key} {statistics.mean(each):.3f} ({len(each)}) " for key, each in totals.items()))


if __name__ == "__main__":
    main()
