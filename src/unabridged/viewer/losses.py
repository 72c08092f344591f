"""Marks the losses on the page's sections and entries: those in the ledger, or those that an audit finds."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged import audit
from unabridged.addresses import last_line
from unabridged.audit import wording
from unabridged.audit.numbers import NUMBER
from unabridged.coverage.ledger import Coverage, PartCoverage
from unabridged.coverage.tally import counted
from unabridged.document.document import Document
from unabridged.model import Block, Gap, Grid, Lines, Omission, Paragraph, Reason, Text, descend
from unabridged.render import phrases
from unabridged.render.phrases import percent
from unabridged.render.view import View
from unabridged.viewer import markup
from unabridged.viewer.sections import BlockEntry, Section

_ROW = re.compile(r"(.*![A-Z]+|(?:.*/)?L)(\d+)(?:[:-][A-Z]*\d+)?")
#: So many words in a row tell a place.
_RUN = 3
# Chinese, Japanese and Thai have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
#: A long line may hold many blocks, so it is cut at a space.
_PASSAGE = re.compile(r".{1,600}(?:\s|$)|.{1,600}")


class AlignedPassage(NamedTuple):
    """A piece of the given text, and the block that it is shown beside."""

    line: int  # counted from 1
    text: str
    block: int  # an index


class AddressIndex:
    """Finds where the page shows an address: at a block, a row of one, or else a part."""

    def __init__(self, sections: list[Section]) -> None:
        self._sections = sections
        self.parts = {section.address: section for section in sections}
        self.entries = [entry for section in sections for entry in section.entries]
        self._blocks = {entry.address: entry for entry in reversed(self.entries)}
        self._rows: defaultdict[str, list[tuple[int, int, BlockEntry]]] = defaultdict(list)
        for entry in self.entries:
            if isinstance(block := entry.block, Grid | Lines) and (row := _row(entry.address)):
                last = block.numbers[-1] if isinstance(block, Grid) else last_line(block)
                self._rows[row[0]].append((row[1], last, entry))
        for ranges in self._rows.values():
            ranges.sort(key=lambda item: item[0])

    def entry(self, address: str) -> BlockEntry | None:
        if found := self._blocks.get(address) or self._blocks.get(re.sub(r":\d+$", "", address)):
            return found
        if not (row := _row(address)):
            return None
        ranges = self._rows[row[0]]
        index = bisect_right(ranges, row[1], key=lambda item: item[0]) - 1
        return ranges[index][2] if index >= 0 and row[1] <= ranges[index][1] else None

    def section(self, address: str) -> Section:
        """The section for an address. What lies in no part gets a section of its own."""
        for name in (address, address.rpartition("!")[0], address.rpartition("+")[0]):
            if name in self.parts:
                return self.parts[name]
        self._sections.append(Section(address))
        return self.parts.setdefault(address, self._sections[-1])


def _row(address: str) -> tuple[str, int] | None:
    """The sheet or text file, and the first row or line."""
    match = _ROW.fullmatch(address)
    return (match[1].rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), int(match[2])) if match else None


class Verdict(NamedTuple):
    """What the top of the page says."""

    ratio: float
    headline: str
    details: Sequence[str]


def from_ledger(sections: list[Section], coverage: Coverage) -> Verdict:
    """Mark the ledger's losses, for a page that shows our own Markdown."""
    shown = AddressIndex(sections)
    for entry in shown.entries:
        gaps = _gaps(entry)
        entry.losses += map(_loss, gaps)
        if gaps and isinstance(entry.block, Gap):
            entry.text = ""  # the loss says the same
    listed: set[Omission] = set()
    for line in coverage.parts:
        listed.update(line.omissions)
        if line.part in shown.parts or line.missing.weight or _losses(line.omissions):
            _enter(line, shown.section(line.part))
    for omission in _losses(coverage.omissions):
        if omission not in listed:
            shown.section(omission.address).losses.append(_loss(omission))
    headline, _, rest = phrases.coverage_line(coverage, View()).partition(". ")
    ratio = coverage.ratio if coverage.extracted.weight or coverage.empty else 0
    return Verdict(ratio, headline.partition(" (")[0], [*filter(None, [rest]), *coverage.notices])


def _enter(line: PartCoverage, section: Section) -> None:
    losses = _losses(line.omissions)
    marked = {_sort_of(omission) for entry in section.entries for omission in _gaps(entry)}
    section.losses += [_loss(omission) for omission in losses if _sort_of(omission) not in marked]
    if line.unexplained.weight:
        section.losses.append(markup.loss("Unexplained", f"{line.unexplained} of the source did not come out"))
    if line.estimate.weight:
        section.ratio = 1 - line.missing.weight / line.estimate.weight
    else:  # a scan has no text to count
        section.ratio = 0 if losses and not line.extracted.weight else 1


def _sort_of(omission: Omission) -> tuple[object, ...]:
    """What stays the same when the ledger adds up a part's gaps."""
    return omission.code, omission.reason, omission.unit, omission.subject


def _losses(omissions: Iterable[Omission]) -> list[Omission]:
    return [omission for omission in omissions if omission.reason is not Reason.POLICY]


def _gaps(entry: BlockEntry) -> list[Omission]:
    return _losses(block.omission for block in descend([entry.block]) if isinstance(block, Gap))


def _loss(omission: Omission) -> str:
    return markup.loss("Degraded" if omission.reason is Reason.DEGRADED else "Not read", phrases.explanation(omission))


#: So many passages stand beside one block, and so many missing ones and invented numbers are listed.
MOST_PASSAGES = 2000
MOST_LOSSES = 5000


def from_audit(sections: list[Section], document: Document, text: str) -> Verdict:
    """Set someone else's text beside the source, and mark what is missing, changed or invented."""
    report = audit.compare(document, text)
    if not any(section.entries for section in sections):
        sections[0].entries.append(BlockEntry(sections[0].address, Paragraph(""), "", "", []))
    shown = AddressIndex(sections)
    _mark_missing(report.missing[:MOST_LOSSES], shown)
    for change in report.changed[:MOST_LOSSES]:
        loss = markup.loss(f"Changed at {change.address}", wording.change(change))
        (shown.entry(change.address) or shown.section(change.part)).losses.append(loss)
    _set_text(text.replace("\r\n", "\n").replace("\r", "\n"), report.invented[:MOST_LOSSES], shown)
    for share in report.parts:
        if share.address in shown.parts:
            shown.parts[share.address].ratio = share.ratio
    missing, invented = len(report.missing), len(report.invented)
    details = [f"{counted(missing, 'passages')} missing, and {counted(invented, 'numbers')} that the source lacks."]
    if report.changed:
        details.append(f"The text has changed a sign, a point or a row in {counted(len(report.changed), 'places')}.")
    if max(missing, invented, len(report.changed)) > MOST_LOSSES:
        details.append(f"The first {MOST_LOSSES:,} of each are marked. `unabridged check --json` lists them all.")
    return Verdict(report.ratio, f"{percent(report.ratio)} of the source is in the text", details)


def _mark_missing(missing: Sequence[audit.Missing], shown: AddressIndex) -> None:
    order = {id(entry): index for index, entry in enumerate(shown.entries)}
    for passage in missing:
        first, last = shown.entry(passage.address), shown.entry(passage.end)
        label = "Not read" if passage.unread else f"Missing {passage.role}"
        if not first or first.address != passage.address:
            label += f" at {passage.address}"
        if passage.characters:
            label += f" ({counted(passage.characters, 'characters')})"
        (first or shown.section(passage.part)).losses.append(markup.loss(label, passage.text))
        if first and last:
            for entry in shown.entries[order[id(first)] + 1 : order[id(last)] + 1]:
                entry.continues_loss = not markup.SET_ASIDE.intersection(entry.tags) or entry is last


def _set_text(text: str, invented: Sequence[audit.Invented], shown: AddressIndex) -> None:
    entries = shown.entries
    unplaced = {found.number: found for found in invented}
    numbers = set(unplaced)
    lines: list[list[str]] = [[] for _ in entries]
    cut: Counter[int] = Counter()
    for passage in aligned([entry.block for entry in entries], text):
        held = [number for number in dict.fromkeys(NUMBER.findall(passage.text)) if number in numbers]
        first_here = [unplaced.pop(n) for n in held if n in unplaced and unplaced[n].line <= passage.line]
        entries[passage.block].losses += map(_invention, first_here)
        if first_here or len(lines[passage.block]) < MOST_PASSAGES:
            lines[passage.block].append(_line(passage, held))
        else:
            cut[passage.block] += 1
    for index, entry in enumerate(entries):
        entry.text = "".join(lines[index])
        if cut[index]:
            entry.text += f'<p class="note">Not shown: {counted(cut[index], "more lines")} of the text.</p>'
    for found in unplaced.values():
        shown.section("the text").losses.append(_invention(found))


def _invention(found: audit.Invented) -> str:
    return markup.loss(f"Not in the source: {found.number}", f"at line {found.line:,}")


def _line(passage: AlignedPassage, invented: Sequence[str]) -> str:
    pieces, start = [], 0
    for number in NUMBER.finditer(passage.text) if invented else ():
        if number[0] in invented:
            pieces += [markup.text(passage.text[start : number.start()]), f"<mark>{markup.text(number[0])}</mark>"]
            start = number.end()
    return f'<span class="line" data-line="{passage.line}">{"".join(pieces)}{markup.text(passage.text[start:])}</span>'


def aligned(blocks: Sequence[Block], text: str) -> Iterator[AlignedPassage]:
    """The text's passages, each with its block.

    A passage goes where its rarest run of words comes next. One that the source lacks stays with the last. This
    settles only where a passage is shown.
    """
    places, starts = _index(blocks)
    position = 0
    for number, line in enumerate(text.split("\n"), 1):
        for passage in _PASSAGE.findall(line.rstrip()):
            if found := [places[run] for run in _runs(_words(passage)) if run in places]:
                rarest = min(found, key=len)
                position = rarest[bisect_left(rarest, position) % len(rarest)] + 1
            yield AlignedPassage(number, passage, max(bisect_right(starts, position - 1) - 1, 0))


def _index(blocks: Sequence[Block]) -> tuple[dict[str, list[int]], list[int]]:
    """The positions of each run of words, and the position at which each block starts."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    starts, position = [], 0
    for block in blocks:
        starts.append(position)
        lines = [_words(line) for line in _lines(block)]
        words = [word for line in lines for word in line]
        for offset, run in enumerate(_runs(words) if len(words) >= _RUN else ()):
            places[run].append(position + offset)
        for line in lines:
            if 0 < len(line) < _RUN:
                places[" ".join(line)].append(position)
            position += len(line)
    return places, starts


def _lines(outer: Block) -> Iterator[str]:
    for block in descend([outer]):
        if isinstance(block, Text | Lines):
            yield from block.text.split("\n")
        elif isinstance(block, Grid):
            yield from map(" ".join, block.rows)


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _runs(words: list[str]) -> Iterable[str]:
    return (" ".join(words[start : start + _RUN]) for start in range(max(len(words) - _RUN, 0) + 1))
