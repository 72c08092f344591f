"""What the parts of a document share, and the state of one pass through one of them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from unabridged.containers.opc import Package
from unabridged.containers.xml import Element
from unabridged.errors import DamagedError
from unabridged.model import Block, Gap, Mark, Omission, Reason, Role
from unabridged.readers.docx.index import Index
from unabridged.readers.docx.markup import W
from unabridged.readers.docx.numbering import Numbering, numbering_keys
from unabridged.readers.docx.styles import Styles, style_keys
from unabridged.readers.shared import spans
from unabridged.readers.shared.gaps import damaged


class NoteKind(NamedTuple):
    name: str  # of its element; with an "s", of its part's root and of the link to that part
    prefix: str  # of its references


FOOTNOTE, ENDNOTE, COMMENT = NoteKind("footnote", ""), NoteKind("endnote", "e"), NoteKind("comment", "c")


class Change(NamedTuple):
    """The tracked change that some content lies in."""

    mark: Mark
    author: str


_CHANGES = {
    W + "ins": Mark.INSERTED,
    W + "moveTo": Mark.INSERTED,
    W + "cellIns": Mark.INSERTED,
    W + "del": Mark.DELETED,
    W + "moveFrom": Mark.DELETED,
    W + "cellDel": Mark.DELETED,
}
CHANGE_TAGS = frozenset(_CHANGES)


def is_deletion(change: Change | None) -> bool:
    return change is not None and change.mark is Mark.DELETED


def within(outer: Change | None, element: Element) -> Change | None:
    """The change that holds where `element` applies. What is both inserted and deleted is deleted."""
    mark = _CHANGES.get(str(element.tag))
    if mark is None or (mark is Mark.INSERTED and is_deletion(outer)):
        return outer
    return Change(mark, element.get(W + "author", ""))


def is_note(element: Element) -> bool:
    """ECMA-376 Part 1, 17.18.33: the other types are the rules and notices that are printed around the notes."""
    return element.get(W + "type", "normal") == "normal"


def _note_keys(element: Element) -> list[Hashable]:
    return [element.get(W + "id")] if is_note(element) else []


class WordFile:
    """The package, with the definitions that any part may refer to."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.styles = self._index("styles", style_keys)
        self.numbering = self._index("numbering", numbering_keys)
        self.notes = {kind: self._index(kind.name + "s", _note_keys) for kind in (FOOTNOTE, ENDNOTE, COMMENT)}

    def parts(self, type: str) -> list[str]:
        """The parts that the main part links with this type."""
        try:
            return list(dict.fromkeys(self.package.related(self.package.main, type)))
        except DamagedError:
            return []  # the body names the fault

    def _index(self, type: str, keys: Callable[[Element], Iterable[Hashable]]) -> Index:
        return Index(self.package, next(iter(self.parts(type)), ""), W + type, keys)


@dataclass(slots=True)
class Field:
    """A field that has begun and not ended. It may run over many paragraphs."""

    form: Element | None = None
    code: list[str] = field(default_factory=list)
    in_result: bool = False
    has_result: bool = False
    #: The link on its result: its own, or that of a field around it.
    link: spans.Style | None = None


class Story:
    """One pass through one part. Losses wait in `gaps` until the block that they concern is out."""

    def __init__(self, file: WordFile, part: str, role: Role = Role.BODY) -> None:
        self.file = file
        self.package = file.package
        self.part = part
        self.role = role
        self.fields: list[Field] = []
        self.gaps: list[Gap] = []
        self._reported: set[Omission] = set()
        without_styles = "headings, lists and hidden text may pass as plain text"
        self.styles = Styles(partial(self._definition, file.styles, "style sheet", without_styles))
        without_lists = "list items may lack their numbers"
        self.numbering = Numbering(partial(self._definition, file.numbering, "numbering", without_lists), self.styles)

    def take_gaps(self) -> list[Gap]:
        gaps, self.gaps = self.gaps, []
        return gaps

    def report_once(self, gap: Gap) -> None:
        if gap.omission not in self._reported:
            self._reported.add(gap.omission)
            self.gaps.append(gap)

    def link_target(self, relationship: str) -> str:
        try:
            link = self.package.relationships(self.part).get(relationship)
        except DamagedError as error:
            self.report_once(damaged("list of links", error))
            return ""
        return link.target if link else ""

    def note_reference(self, kind: NoteKind, id: str | None) -> str:
        """Notes are numbered in the order of their part, so that it can be read without the body."""
        try:
            entry = self.file.notes[kind].find(id)
        except DamagedError:
            return ""  # the part of the notes names the fault
        if entry is None:
            self.gaps.append(damaged(kind.name, f"the text refers to a {kind.name} that the file lacks"))
        return f"{kind.prefix}{entry.number}" if entry else ""

    def _definition(self, index: Index, subject: str, effect: str, key: Hashable) -> Element | None:
        try:
            entry = index.find(key)
        except DamagedError as error:
            cause = f"{error}, so {effect}"
            self.report_once(Gap(Omission(subject, Reason.DEGRADED, cause=cause, advice="get an intact copy")))
            return None
        return entry.element if entry else None


#: Reads block-level elements, given the path of their parent. Tables and text boxes are handed one for what they hold.
BlockReader = Callable[[Iterable[Element], str, Story, Change | None], Iterator[Block]]
