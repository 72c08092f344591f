"""Word 97-2003 documents and templates ([MS-DOC]), and those of Word 6 and 95."""

from collections.abc import Iterator
from functools import partial

from unabridged.model import Block, Contents, Gap, Omission, PartKind, PartPlan, Reason, Role, Unit
from unabridged.parsers.doc import Structure, WordBinary
from unabridged.readers.doc.blocks import read_blocks, unanchored_boxes
from unabridged.readers.doc.margins import read_margins
from unabridged.readers.doc.notes import read_notes
from unabridged.readers.doc.story import COMMENT, ENDNOTE, FOOTNOTE, Story, WordFile
from unabridged.source import Source

_NOTE_KINDS = {PartKind.NOTES: (FOOTNOTE, ENDNOTE), PartKind.COMMENTS: (COMMENT,)}
_MARGINS = ("headers", "header boxes")


def read(source: Source) -> Contents:
    binary = source.shared(WordBinary)
    file = WordFile(binary)
    plans = [PartPlan("body", PartKind.BODY, partial(_read_body, file), ("body", "boxes"))]
    for part_kind, kinds in _NOTE_KINDS.items():
        if present := [kind for kind in kinds if binary.stories[kind.story]]:
            stories = tuple(kind.story for kind in present)
            plans.append(PartPlan(part_kind.value, part_kind, partial(read_notes, file, present), stories))
    if any(file.has_text(binary.stories[name]) for name in _MARGINS):
        plans.append(PartPlan("margins", PartKind.MARGINS, partial(read_margins, file), _MARGINS))
    return Contents(plans, binary.compound.metadata, attachments=file.attachments)


def _read_body(file: WordFile) -> Iterator[Block]:
    binary = file.binary
    story = Story(file, Role.BODY)
    if binary.text and (binary.character_runs.damaged or binary.paragraph_runs.damaged or file.formats.styles.damaged):
        story.degraded("formatting", "tables, headings, lists, and hidden or deleted text may pass as plain text")
    yield from read_blocks(story, binary.stories["body"])
    yield from unanchored_boxes(story)
    yield from file.missing("body", "boxes")
    if count := len(binary.plc(Structure.SUBDOCUMENTS, 12).items):
        cause = "it is a file of its own, which Word merges in on opening"
        yield Gap(Omission("subdocument", Reason.UNSUPPORTED, count, Unit.ATTACHMENTS, cause, "read that file too"))
