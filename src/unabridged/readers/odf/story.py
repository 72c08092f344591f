"""The state of an OpenDocument reader: what sheets or pages share, and one pass through a body of text."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.limits import deepest, too_deep
from unabridged.model import Block, Role
from unabridged.parsers.odf import DC, OFFICE, STYLE, TEXT, XML_ID, integer
from unabridged.parsers.odf_divisions import Divisions
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.slides.order import Rect
from unabridged.readers.families.word.field_numbers import FieldNumbers
from unabridged.readers.odf.lists import Lists
from unabridged.readers.odf.objects import Objects
from unabridged.readers.odf.styles import PLAIN, Style, Styles

#: Frames, cells, notes and deletions inside one another, at the default of the limit `nesting`.
_DEEPEST = 48


class Change(NamedTuple):
    """A tracked insertion or deletion."""

    element: Element  # text:insertion or text:deletion
    author: str

    @property
    def deletes(self) -> bool:
        return self.element.tag == TEXT + "deletion"


@dataclass
class Story:
    """The state of one pass through one body of text."""

    styles: Styles
    objects: Objects
    reader: Callable[[Iterable[Element], str, "Story"], Iterator[Block]]
    role: Role = Role.BODY
    #: The references of the notes and comments that other parts give, by the element that shows them.
    #: One that is not here stands where it is anchored.
    refs: Mapping[Element, str] = field(default_factory=dict)
    changes: Mapping[str, Change] = field(default_factory=dict)
    controls: Mapping[str, Element] = field(default_factory=dict)
    #: Whether its paragraphs are those of a slide or sheet, which have no headings, quotations or code.
    in_drawing: bool = False
    #: Where links inside the document lead, by the name that they give.
    link_targets: Mapping[str, str] = field(default_factory=dict)
    numbers: FieldNumbers = field(default_factory=lambda: FieldNumbers(dict, in_body=False))
    #: By name: the level of the heading whose number a sequence shows before its own, and what stands between them.
    sequences: Mapping[str, tuple[int, str]] = field(default_factory=dict)
    #: Whether a paragraph is sure to stand on plain white.
    is_on_white: Callable[[Element], bool] = field(default=lambda paragraph: False)
    #: The slide, where shapes may lie beside it, and the names of its layers that are switched off.
    view: Rect | None = None
    hidden_layers: Collection[str | None] = ()
    #: The ids of the slide's shapes that come, go or move.
    animated: Collection[str | None] = ()
    #: On a slide, the style of the shape or cell that is being read.
    holder: Style = PLAIN
    #: The changes that have started and not ended, and the deletions whose text has been given.
    open_changes: dict[str, Change] = field(default_factory=dict)
    emitted_deletions: set[str] = field(default_factory=set)
    #: Cells that tables have made by repeating.
    repeats: int = 0
    depth: int = 0

    def __post_init__(self) -> None:
        self.lists = Lists(self.styles)

    def blocks(self, elements: Iterable[Element], path: str) -> list[Block]:
        with self.deeper():
            return list(self.reader(elements, path, self))

    @contextmanager
    def deeper(self) -> Iterator[None]:
        if self.depth >= deepest(limits := self.objects.file.limits, _DEEPEST):
            raise too_deep("its tables and frames nest", limits, _DEEPEST)
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def detached_blocks(self, elements: Iterable[Element], path: str, role: Role | None = None) -> list[Block]:
        """Reads a note, shape or the like, which a tracked change that is open around its anchor does not reach."""
        outer = self.open_changes, self.role
        self.open_changes, self.role = {}, role or self.role
        try:
            return self.blocks(elements, path)
        finally:
            self.open_changes, self.role = outer

    def mark_change(self, mark: Element) -> None:
        id = mark.get(TEXT + "change-id", "")
        if mark.tag == TEXT + "change-end":
            self.open_changes.pop(id, None)
        elif id in self.changes:
            self.open_changes[id] = self.changes[id]


def tracked_changes(root: Element) -> dict[str, Change]:
    """The tracked insertions and deletions (5.5), by id. A change of format alone leaves the text as it is."""
    return {
        id: Change(change, change.findtext(f"*/{DC}creator", ""))
        for region in root.iter(TEXT + "changed-region")
        for change in reversed(list(region.iterchildren(TEXT + "insertion", TEXT + "deletion")))
        if (id := region.get(TEXT + "id") or region.get(XML_ID))
    }


def sequences(body: Element) -> dict[str, tuple[int, str]]:
    return {
        found.get(TEXT + "name", ""): (
            integer(found.get(TEXT + "display-outline-level"), 0),
            found.get(TEXT + "separation-character", "."),
        )
        for text in body
        for declarations in text.iterchildren(TEXT + "sequence-decls")
        for found in declarations
    }


def with_locators(elements: Iterable[Element], path: str) -> Iterator[tuple[Element, str, str]]:
    counts: dict[str, int] = {}
    for element in elements:
        tag = tag_of(element)
        counts[tag] = count = counts.get(tag, 0) + 1
        yield element, tag, f"{path}/{tag.rpartition('}')[2]}[{count}]"


class DividedDocument:
    """The base of a spreadsheet or a presentation, whose sheets or pages are parsed one at a time."""

    def __init__(self, content: Divisions, objects: Objects) -> None:
        self.content = content
        self._objects = objects

    @property
    def _fault(self) -> DamagedError | None:
        """The damage that lies in no one sheet or page."""
        return self.content.fault or self.content.rest.fault

    @cached_property
    def _styles(self) -> Styles:
        return Styles(self.content.styles.root, self.content.rest.root)

    @cached_property
    def _masters(self) -> dict[str | None, Element]:
        found = self.content.styles.root.iterfind(f"{OFFICE}master-styles/{STYLE}master-page")
        return {master.get(STYLE + "name"): master for master in found}
