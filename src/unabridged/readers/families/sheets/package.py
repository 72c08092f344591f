"""What xlsx and xlsb packages hold in the same way: the list of sheets, and each sheet's comments and drawings."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Block, Label, Note, PartKind, PartPlan, Role
from unabridged.model.gaps import damaged
from unabridged.parsers.opc import Package
from unabridged.readers.families.sheets.annotations import CellNotes, paragraphs
from unabridged.readers.families.sheets.markup import ControlLayout, decoded, is_set
from unabridged.readers.families.sheets.workbook import STORES, store_notice, with_sheet_labels
from unabridged.source import Source

if TYPE_CHECKING:
    from unabridged.readers.families.sheets.toggles import Toggles

_DRAWN = frozenset({"drawing", "vmlDrawing", "image", "oleObject", "package"})
#: How Excel signs the note that it writes, for older versions, as a copy of a thread.
_COPY_AUTHOR = "tc="


def related(package: Package, sheet: str, type: str) -> list[str]:
    """The parts that a sheet links to with this type. Empty if its relationships are damaged."""
    with suppress(DamagedError):  # the drawings name it
        return package.related(sheet, type) if sheet else []
    return []


def toggles_of(package: Package, sheet: str, layout: Callable[[], ControlLayout]) -> "Toggles | None":
    if not related(package, sheet, "vmlDrawing"):
        return None
    from unabridged.readers.families.sheets.drawings import read_toggles
    from unabridged.readers.families.sheets.toggles import Toggles

    return Toggles(read_toggles(package, sheet, cache(layout)))


def drawings_of(package: Package, sheet: str) -> Iterator[Block]:
    try:
        links = [link for link in package.relationships(sheet).values() if link.type in _DRAWN]
    except DamagedError as error:
        yield damaged("the sheet's drawings, notes and links", error)
        return
    if links and sheet:
        from unabridged.readers.families.sheets.drawings import drawing_blocks

        yield from drawing_blocks(package, sheet, links)


class Tab(NamedTuple):
    """A sheet as the workbook lists it."""

    number: int  # counted from 1
    name: str
    part: str
    hidden: bool
    #: Excel 5's code modules are listed as sheets, with no part.
    is_module: bool


def sheet_plans(
    package: Package, tabs: Iterable[Tab], content: Callable[[Tab], Iterable[Block]], fault: str = ""
) -> Iterator[PartPlan]:
    """A plan for each sheet. What the workbook's own part links to, such as pictures in cells, counts with the first.

    A part is read once however many tabs list it, or a small file could expand past every limit. `fault` is why
    the list of sheets ends early.
    """

    def blocks(tab: Tab) -> Iterator[Block]:
        if tab.number == 1:
            yield from (store_notice(type) for type in STORES if package.related(package.main, type))
            if fault:
                yield damaged("the rest of the list of sheets", fault)
        yield from with_sheet_labels(() if tab.is_module else content(tab), tab.hidden)

    owners: dict[str, Tab] = {}
    for tab in tabs:
        if tab.part and (owner := owners.setdefault(tab.part, tab)) is not tab:
            yield PartPlan(tab.name, PartKind.SHEET, partial(_same_as, owner))
        else:
            counted = (tab.part, package.main) if tab.number == 1 else (tab.part,)
            yield PartPlan(tab.name, PartKind.SHEET, partial(blocks, tab), counted)


def _same_as(owner: Tab) -> list[Block]:
    return [Label(f"the same sheet as {owner.name}")]


def _people(source: Source) -> dict[str | None, str]:
    """The names of the authors of threaded comments, by id."""
    package = source.shared(Package)
    parts = package.related(package.main, "person")
    return {person.get("id"): person.get("displayName", "") for part in parts for person in package.xml(part)}


class ThreadedNotes(CellNotes):
    """A sheet's threaded comments ([MS-XLSX] 2.3.7), and the notes that `read_notes` adds from each comments part."""

    def __init__(self, package: Package, tab: Tab, read_notes: Callable[[CellNotes, str], None]) -> None:
        super().__init__(tab.name, tab.number)
        self._package = package
        self._threaded: set[str] = set()
        for type, read in (("threadedComment", self._read_threads), ("comments", partial(read_notes, self))):
            for part in related(package, tab.part, type):
                try:
                    read(part)
                except DamagedError as error:
                    self.gaps.append(damaged("comments", error))

    def add_note(self, reference: str, author: str, blocks: list[Block]) -> None:
        is_copy = author.startswith(_COPY_AUTHOR)
        if not (is_copy and reference in self._threaded):
            super().add_note(reference, "" if is_copy else author, blocks)

    def _read_threads(self, part: str) -> None:
        root = self._package.xml(part)
        people = {}
        try:
            people = self._package.source.shared(_people)
        except DamagedError as error:
            self.gaps.append(damaged("the authors of comments", error))
        threads: dict[str | None, list[Block]] = {}
        for comment in root.iterfind("{*}threadedComment"):
            blocks = paragraphs(decoded(comment.findtext("{*}text", "")))
            author, parent = people.get(comment.get("personId"), ""), comment.get("parentId")
            if parent and parent in threads:
                threads[parent].append(Note(blocks, label="Reply", author=author, role=Role.COMMENT))
            else:
                threads[comment.get("id")] = blocks
                self._threaded.add(reference := comment.get("ref", ""))
                self.add(reference, "Resolved comment" if is_set(comment, "done") else "Comment", author, blocks)
