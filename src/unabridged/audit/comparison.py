"""Compares a text with a document, and builds the report.

`matching` finds which passages the text lacks, `numbers` what it invents, and `changes` what it alters. The ledger adds
what could not be read from the source.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import repeat
from typing import Any

from unabridged import api
from unabridged.audit import changes, normalize, numbers
from unabridged.audit.matching import Matcher, PendingPassage
from unabridged.audit.normalize import excerpts
from unabridged.audit.passages import Passage, PassageCollector
from unabridged.audit.report import Missing, Report, Share
from unabridged.coverage.ledger import Coverage, PartCoverage
from unabridged.coverage.tally import CELL_WEIGHT
from unabridged.detect import detect
from unabridged.document.document import Document, Part
from unabridged.document.guard import as_refusal
from unabridged.errors import UsageError
from unabridged.kinds import TEXT_KINDS
from unabridged.model import Omission, OmissionCode, Reason, Unit
from unabridged.options import Options
from unabridged.parsers.text import decode
from unabridged.render import phrases
from unabridged.source import Input, Source, label_of

Text = str | os.PathLike[str]

#: What is assumed of something unread whose size is not known: about a page.
_UNKNOWN_SIZE = 1500

#: How much of a missing passage is quoted.
_QUOTED = 300
_FLOW = frozenset({"text", "heading", "list item", "formula"})
_LETTERS_IN = {Unit.CHARACTERS: 1, Unit.GLYPHS: 1, Unit.BYTES: 1, Unit.CELLS: CELL_WEIGHT}


def check(source: Input, text: Text | None = None, **options: Any) -> Report:
    """Measure how much of `source` a text holds.

    `text` is the text itself, or a Path to it. Without one, the document's own Markdown is checked. `options` are those
    of `open`.
    """
    options.pop("describe", None)  # a model's words count for nothing here
    with api.open(source, **options) as document:
        return compare(document, text)


def compare(document: Document, text: Text | None = None) -> Report:
    """`check` for a document that is open."""
    content, figures, in_order = (document.markdown(), "", "") if text is None else _content(text, document.kind)
    plain = normalize.plain(content)
    matcher, collector = Matcher(plain._replace(text=f"{plain.text}\n{figures}")), PassageCollector()
    addresses: list[str] = []
    dropped: dict[str, list[Missing]] = {}
    passages: list[tuple[str, Passage]] = []
    for part in _leaves(document):
        addresses.append(part.address)
        texts, extras = len(matcher.texts), len(collector.extras)
        of_part = list(collector.passages(part.blocks()))
        matcher.offer(of_part)
        passages += zip(repeat(part.address), of_part)
        if text is None:
            dropped[part.address] = _dropped_by_reader(part, matcher.texts[texts:], collector.extras[extras:])
        collector.extras += [part.address, part.label]
    pending = matcher.finish()
    missing = _missing_entries(pending, addresses) + _unread(document.finish(), dropped)

    source = normalize.plain("\n".join([*matcher.texts, *collector.extras, *document.metadata.values()]))
    ways = (way for one in pending for way in one.spellings())
    invented = numbers.invented(plain.text, "\n".join([source.text, *source.markup]), ways)
    shares = _shares(dict(zip(addresses, matcher.sizes, strict=True)), missing)
    order = {share.address: index for index, share in enumerate(shares)}
    size = sum(share.characters for share in shares)
    ratio = sum(share.held for share in shares) / size if size else 1.0
    changed = changes.find(passages, normalize.plain(in_order).text if figures else plain.text)
    return Report(ratio, sorted(missing, key=lambda entry: order[entry.part]), invented, shares, changed)


def _content(text: Text, kind: str) -> tuple[str, str, str]:
    """The text to check and, if it is JSON, also its bare numbers and all its values in order."""
    content = text.replace("\r\n", "\n").replace("\r", "\n") if isinstance(text, str) else read_text(text)
    return (None if kind.startswith("json") else normalize.from_json(content)) or (content, "", "")


def read_text(file: Input) -> str:
    """Read the text to check from a file. It may be empty, as a tool that failed leaves it."""
    with as_refusal(label_of(file)), closing(Source.open(file, Options())) as source:
        kind = detect(source)
        if kind not in TEXT_KINDS and kind.name not in ("empty", "binary"):
            raise UsageError(f"this is {kind.description}, not a text to check. Name the source first.")
        # A tool may leave control codes in its text, but not in every other byte as UTF-16 does.
        if kind.name == "binary" and sum(byte < ord("\t") for byte in source.head) > len(source.head) / 3:
            raise UsageError("this is binary data, or UTF-16 without its mark. If it is text, save it as UTF-8.")
        return "".join(piece.text for piece in decode(source))


def _leaves(document: Document) -> Iterator[Part]:
    for part in document.parts:
        child = part.document
        yield from _leaves(child) if child else [part]


def _dropped_by_reader(part: Part, texts: Sequence[str], extras: Sequence[str]) -> list[Missing]:
    """The passages of the census's own text that are in no block."""
    if (counted := part.source_text()) is None:
        return []
    source, read = "".join(counted), "\n".join([*texts, *extras])
    lacking = Counter(normalize.key_of(normalize.composed(source))) - Counter(
        normalize.key_of(normalize.composed(read))
    )
    if not lacking:
        return []
    matcher = Matcher(normalize.PlainText(normalize.composed(read), []), is_raw=True)
    matcher.offer(Passage(part.address, "source text", line) for line in source.splitlines())
    return _missing_entries(matcher.finish(), [part.address])


def _unread(coverage: Coverage, dropped: dict[str, list[Missing]]) -> list[Missing]:
    """The report's entries for all that the ledger says could not be read from the source."""
    found: list[Missing] = []
    for line in coverage.parts:
        # OCR may have been read in place of the stored text.
        found += _entries_of_part(line, [] if line.uncounted else dropped.pop(line.part, []))
    in_parts = {id(omission) for line in coverage.parts for omission in line.omissions}
    of_whole = (o for o in coverage.omissions if id(o) not in in_parts and o.reason is not Reason.POLICY)
    return found + [_entry_of_omission(o, o.address) for o in of_whole if o.code is not OmissionCode.NOT_DESCRIBED]


def _shares(sizes: dict[str, int], missing: Iterable[Missing]) -> list[Share]:
    lacking: dict[str, int] = defaultdict(int)
    for entry in missing:
        size = entry.characters or _UNKNOWN_SIZE
        lacking[entry.part] += size
        sizes[entry.part] = sizes.get(entry.part, 0) + size * entry.unread
    return [Share(address, size, size - lacking[address]) for address, size in sizes.items()]


def _missing_entries(pending: Iterable[PendingPassage], parts: Sequence[str]) -> list[Missing]:
    """The holes as `Missing` entries. Holes of one part and role are joined if no letter was found between them."""
    runs: list[list[PendingPassage]] = []
    end = -1
    for one in pending:
        if one.holes:
            last = runs[-1][-1] if one.offset + one.holes[0][0] == end else None
            if last and last.part == one.part and _are_alike(last.passage.role, one.passage.role):
                runs[-1].append(one)
            else:
                runs.append([one])
            end = one.offset + one.holes[-1][1]
    return [_entry_of_run(run, parts[run[0].part]) for run in runs]


def _are_alike(first: str, second: str) -> bool:
    return first == second or (first in _FLOW and second in _FLOW)


def _entry_of_run(run: list[PendingPassage], part: str) -> Missing:
    first, last = run[0].passage, run[-1].passage
    text = " ".join(" ".join(" … ".join(excerpts(one.text, one.holes)) for one in run[:_QUOTED]).split())
    text = text if len(text) <= _QUOTED else text[:_QUOTED] + "…"
    role = first.role if all(one.passage.role == first.role for one in run) else "text"
    size = sum(end - start for one in run for start, end in one.holes)
    return Missing(first.address, role, text, size, last.address, part)


def _entry_of_omission(omission: Omission, part: str) -> Missing:
    size = omission.count * _LETTERS_IN.get(omission.unit, 0)
    if omission.reason is Reason.DEGRADED or omission.unit in _LETTERS_IN:  # it came out, or it was measured
        size = size or omission.count or 1
    address = omission.address or part
    return Missing(address, omission.subject, phrases.explanation(omission), size, address, part, unread=True)


def _entries_of_part(line: PartCoverage, shown: Sequence[Missing]) -> Iterator[Missing]:
    """The entries for what the reader lost of a part. `shown` are the lost passages, where the census has them."""
    named = [
        _entry_of_omission(omission, line.part) for omission in line.omissions if omission.reason is not Reason.POLICY
    ]
    yield from named
    if not any(entry.characters for entry in named) or line.unexplained.weight:
        yield from (replace(entry, unread=True) for entry in shown)
    rest = line.missing.weight - sum(entry.characters for entry in [*named, *shown])
    if rest > 0:
        cause = "the census counts more text here than the reader gave"
        yield Missing(line.part, "unexplained rest", cause, rest, line.part, line.part, unread=True)
