"""Rich Text documents (specification 1.9.1)."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial

from unabridged.model import Attachment, Block, Contents, Gap, Notice, Omission, PartKind, PartPlan, Reason, Role, Unit
from unabridged.model.gaps import damaged
from unabridged.parsers.rtf import Tree
from unabridged.readers.families.word.fields import Target
from unabridged.readers.rtf.controls import START
from unabridged.readers.rtf.destinations import DESTINATIONS
from unabridged.readers.rtf.metadata import read_metadata
from unabridged.readers.rtf.notes import MARGINS, ordered_margins
from unabridged.readers.rtf.story import Reading, Story
from unabridged.source import Source

#: A part is present when the file has one of these groups.
_PARTS = {PartKind.NOTES: ("footnote",), PartKind.COMMENTS: ("annotation",), PartKind.MARGINS: tuple(MARGINS)}


def read(source: Source) -> Contents:
    tree = source.shared(Tree)
    file = _File(source, tree)
    kinds = [PartKind.BODY, *(kind for kind, names in _PARTS.items() if not tree.names.isdisjoint(names))]
    plans = [PartPlan(kind.value, kind, partial(file.blocks, kind), (kind.value,)) for kind in kinds]
    return Contents(plans, partial(read_metadata, tree.root), attachments=file.attachments)


class _File:
    """The parts are interleaved, so one pass reads them all. Each waits here until it is asked for."""

    def __init__(self, source: Source, tree: Tree) -> None:
        self._source = source
        self._tree = tree
        self._waiting: dict[PartKind, Sequence[Block]] = {}

    def blocks(self, kind: PartKind) -> Sequence[Block]:
        if kind not in self._waiting:
            self._read()
        return self._waiting.pop(kind)

    def attachments(self) -> Sequence[Attachment]:
        return self._read().attachments if "objdata" in self._tree.names else ()

    @cached_property
    def _bookmarks(self) -> Mapping[str, Target]:
        """They take a pass of their own: a reference may come before what it points at."""
        reading = Reading(self._source, self._tree.root, DESTINATIONS, None)
        body = Story(reading, Role.BODY, "body")
        body.walk(self._tree.root, START)
        body.flow.finish()
        return reading.numbers.found

    def _read(self) -> Reading:
        reading = Reading(self._source, self._tree.root, DESTINATIONS, lambda: self._bookmarks)
        body = Story(reading, Role.BODY, "body")
        body.walk(self._tree.root, START)
        self._waiting = {
            PartKind.BODY: [*body.flow.finish(), *_faults(self._tree, reading.definitions.decoder.faults)],
            PartKind.NOTES: [*reading.notes[""], *reading.notes["e"]],
            PartKind.COMMENTS: reading.notes["c"],
            PartKind.MARGINS: list(ordered_margins(reading.margins)),
        }
        return reading


def _faults(tree: Tree, undecoded: int) -> Iterator[Block]:
    if undecoded:
        cause = "its code stands for no character in its font's code page, so it is shown as U+FFFD"
        advice = "open the file in its own program, and save it again"
        yield Gap(Omission("undecodable character", Reason.DEGRADED, undecoded, cause=cause, advice=advice), False)
    if tree.unclosed and tree.ends_in_brace:
        yield damaged("end of the document", "a group is never closed, so the file lacks a brace or is cut short")
    elif tree.unclosed:
        yield damaged("end of the document", "the file is cut short", Unit.PARTS)
    if any(map(str.isalnum, tree.trailer)):
        yield Notice(f"{len(tree.trailer):,} bytes follow the document's closing brace, and are no part of it")
