"""Sets someone else's text beside the source, with what an audit finds missing or invented."""

from collections import Counter
from collections.abc import Sequence

from unabridged import audit
from unabridged.audit import wording
from unabridged.audit.numbers import NUMBER
from unabridged.coverage.tally import counted
from unabridged.document.document import Document
from unabridged.model import Paragraph
from unabridged.render.phrases import percent
from unabridged.viewer import markup
from unabridged.viewer.alignment import Passage, aligned
from unabridged.viewer.findings import Verdict
from unabridged.viewer.places import Places
from unabridged.viewer.sections import Entry, Section

#: So many passages stand beside one block, and so many missing ones and invented numbers are listed.
MOST_PASSAGES = 2000
MOST_LOSSES = 5000


def from_audit(sections: list[Section], document: Document, text: str) -> Verdict:
    report = audit.compare(document, text)
    if not any(section.entries for section in sections):
        sections[0].entries.append(Entry(sections[0].address, Paragraph(""), "", "", []))
    places = Places(sections)
    _mark_missing(report.missing[:MOST_LOSSES], places)
    for change in report.changed[:MOST_LOSSES]:
        loss = markup.loss(f"Changed at {change.address}", wording.change(change))
        (places.entry(change.address) or places.section(change.part)).losses.append(loss)
    _set_text(text.replace("\r\n", "\n").replace("\r", "\n"), report.invented[:MOST_LOSSES], places)
    for share in report.parts:
        if share.address in places.parts:
            places.parts[share.address].ratio = share.ratio
    missing, invented = len(report.missing), len(report.invented)
    details = [f"{counted(missing, 'passages')} missing, and {counted(invented, 'numbers')} that the source lacks."]
    if report.changed:
        details.append(f"The text has changed a sign, a point or a row in {counted(len(report.changed), 'places')}.")
    if max(missing, invented, len(report.changed)) > MOST_LOSSES:
        details.append(f"The first {MOST_LOSSES:,} of each are marked. `unabridged check --json` lists them all.")
    return Verdict(report.ratio, f"{percent(report.ratio)} of the source is in the text", details)


def _mark_missing(missing: Sequence[audit.Missing], places: Places) -> None:
    order = {id(entry): index for index, entry in enumerate(places.entries)}
    for passage in missing:
        first, last = places.entry(passage.address), places.entry(passage.end)
        label = "Not read" if passage.unread else f"Missing {passage.role}"
        if not first or first.address != passage.address:
            label += f" at {passage.address}"
        if passage.characters:
            label += f" ({counted(passage.characters, 'characters')})"
        (first or places.section(passage.part)).losses.append(markup.loss(label, passage.text))
        if first and last:
            for entry in places.entries[order[id(first)] + 1 : order[id(last)] + 1]:
                entry.continues_loss = not markup.SET_ASIDE.intersection(entry.tags) or entry is last


def _set_text(text: str, invented: Sequence[audit.Invented], places: Places) -> None:
    entries = places.entries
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
        places.section("the text").losses.append(_invention(found))


def _invention(found: audit.Invented) -> str:
    return markup.loss(f"Not in the source: {found.number}", f"at line {found.line:,}")


def _line(passage: Passage, invented: Sequence[str]) -> str:
    pieces, start = [], 0
    for number in NUMBER.finditer(passage.text) if invented else ():
        if number[0] in invented:
            pieces += [markup.text(passage.text[start : number.start()]), f"<mark>{markup.text(number[0])}</mark>"]
            start = number.end()
    return f'<span class="line" data-line="{passage.line}">{"".join(pieces)}{markup.text(passage.text[start:])}</span>'
