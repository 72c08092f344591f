"""Rich Text documents (specification 1.9.1)."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial

from unabridged.model import (
    Attachment,
    Block,
    Contents,
    Gap,
    Notice,
    Omission,
    OmissionCode,
    PartKind,
    PartPlan,
    Reason,
    Role,
    Unit,
)
from unabridged.model.gaps import damaged
from unabridged.parsers.rtf import Group, Tree
from unabridged.readers.families.headings import with_headings
from unabridged.readers.families.word.fields import ReferenceTarget
from unabridged.readers.families.word.stories import marking_repeats
from unabridged.readers.rtf.controls import START
from unabridged.readers.rtf.definitions import Definitions, settings_of
from unabridged.readers.rtf.destinations import DESTINATIONS, MARGINS
from unabridged.readers.rtf.story import FilePass, Story
from unabridged.source import Source

#: A part is present when the file has one of these groups.
_PARTS = {PartKind.NOTES: ("footnote",), PartKind.COMMENTS: ("annotation",), PartKind.MARGINS: tuple(MARGINS)}

_TEXTS = {"title": "title", "author": "author", "subject": "subject", "keywords": "keywords"}
_TIMES = {"creatim": "created", "revtim": "modified"}


def read(source: Source) -> Contents:
    tree = source.shared(Tree)
    file = _File(source, tree)
    kinds = [PartKind.BODY, *(kind for kind, names in _PARTS.items() if not tree.names.isdisjoint(names))]
    plans = [PartPlan(kind.value, kind, partial(file.blocks, kind), (kind.value,)) for kind in kinds]
    return Contents(plans, partial(_read_metadata, tree.root), attachments=file.attachments)


class _File:
    """Reads a file's parts. They are interleaved, so one pass reads all, and each is kept until it is asked for."""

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
    def _bookmarks(self) -> Mapping[str, ReferenceTarget]:
        """The body's bookmarks. They take a pass of their own, since a reference may precede its target."""
        file_pass = FilePass(self._source, self._tree.root, DESTINATIONS, None)
        body = Story(file_pass, Role.BODY, "body")
        body.walk(self._tree.root, START)
        body.flow.finish()
        return file_pass.numbers.found

    def _read(self) -> FilePass:
        file_pass = FilePass(self._source, self._tree.root, DESTINATIONS, lambda: self._bookmarks)
        body = Story(file_pass, Role.BODY, "body")
        body.walk(self._tree.root, START)
        # Headers go before footers, and those of ordinary pages first.
        margins = sorted(file_pass.margins, key=lambda box: (box.role is Role.FOOTER, "page" in box.label))
        self._waiting = {
            PartKind.BODY: [
                *with_headings(body.flow.finish()),
                *_faults(self._tree, file_pass.definitions.decoder.faults),
            ],
            PartKind.NOTES: [*file_pass.notes[""], *file_pass.notes["e"]],
            PartKind.COMMENTS: file_pass.notes["c"],
            PartKind.MARGINS: list(marking_repeats(margins)),
        }
        return file_pass


def _faults(tree: Tree, undecoded: int) -> Iterator[Block]:
    if undecoded:
        cause = "its code stands for no character in its font's code page, so it is shown as U+FFFD"
        advice = "open the file in its own program, and save it again"
        code = OmissionCode.UNDECODABLE
        omission = Omission("undecodable character", Reason.DEGRADED, undecoded, cause=cause, advice=advice, code=code)
        yield Gap(omission, visible=False)
    if tree.unclosed and tree.ends_in_brace:
        yield damaged("end of the document", "a group is never closed, so the file lacks a brace or is cut short")
    elif tree.unclosed:
        yield damaged("end of the document", "the file is cut short", Unit.PARTS)
    if any(map(str.isalnum, tree.trailer)):
        yield Notice(f"{len(tree.trailer):,} bytes follow the document's closing brace, and are no part of it")


def _read_metadata(root: Group) -> dict[str, str]:
    definitions = Definitions(root)
    info = root.child("info")
    found = {}
    for entry in (*info.groups(), *(entry for pair in info.groups("upr") for entry in pair.child("ud").groups())):
        if entry.name in _TEXTS:
            found[_TEXTS[entry.name]] = definitions.plain_text(entry).strip()
        elif entry.name in _TIMES:
            settings = settings_of(entry)
            year, month, day, hour, minute = (settings.get(word) or 0 for word in ("yr", "mo", "dy", "hr", "min"))
            with suppress(ValueError, OverflowError):  # a time that was never set is all zeros
                found[_TIMES[entry.name]] = datetime(year, month, day, hour, minute).isoformat()
    return {key: value for key, value in found.items() if value}
