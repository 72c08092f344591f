"""Links a report's values to the cells of the workbook that it was written from.

`contexts` gathers what the report says of each value, `cells` indexes the workbook, `matching` weighs the candidates,
and `entries` words the result as a values file.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from unabridged.errors import UsageError
from unabridged.source import Input
from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.directions import named_words
from unabridged.template.linking.cells import CellIndex
from unabridged.template.linking.charts import link_charts
from unabridged.template.linking.contexts import Contexts
from unabridged.template.linking.directions import direction_entries
from unabridged.template.linking.entries import Entries, Entry
from unabridged.template.linking.figures import figure_of
from unabridged.template.linking.matching import Matcher, Sought
from unabridged.template.linking.tables import link_tables
from unabridged.template.linking.wording import LabelReader
from unabridged.template.model import DATE_SHAPES, Report
from unabridged.template.opening import open_report
from unabridged.template.saving import check_target, save
from unabridged.template.values.label_text import read_label
from unabridged.template.values.workbooks import ValuesFolder, Workbook

#: The report's language is told from this many of its paragraphs.
_LANGUAGE_PASSAGES = 500


class Unlinked(NamedTuple):
    """A value that is ambiguous or has no cell, with the entries that it may have."""

    id: str
    value: str
    label: str
    why: str
    candidates: Sequence[Entry]

    def __str__(self) -> str:
        cells = "; ".join(filter(None, map(_described, self.candidates)))
        return f"{self.id}: {self.why}{f': {cells}' if cells else ''}"


class Linked(NamedTuple):
    """The result of linking: the `entries` of the values file by id, what is `unlinked`, and what needs no link."""

    entries: dict[str, Entry]
    unlinked: list[Unlinked]
    #: The ids of the periods, years and period-end dates that no cell has, which `--period` moves.
    periods: list[str]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "links": {id: entry for id, entry in self.entries.items() if "unlinked" not in entry},
            "unlinked": [one._asdict() for one in self.unlinked],
            "periods": self.periods,
            "notes": self.notes,
        }


def link(
    file: Input,
    workbook: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    names: Sequence[str] = (),
    force: bool = False,
) -> Linked:
    """Find the cell of each value of a report, and write the links to `out` as a values file.

    An `out` that has other entries may have been mended by hand, and is replaced only with `force`.
    """
    if out is not None:
        check_target(os.fspath(out), [file, workbook])
    report, path = open_report(file), Path(os.path.realpath(workbook))
    if not path.is_file():
        raise UsageError(f"there is no workbook {os.fspath(workbook)}. Check the path.")
    folder = Path(os.path.realpath(Path(out).parent if out is not None else Path.cwd()))
    name = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else ""
    with closing(ValuesFolder(folder, path)) as files:
        book = files.workbook(None)
        linked = _link(report, Inventory(report, tuple(names)), book, name)
        damaged = (sheet.name for sheet in book.sheets if not sheet.is_whole)
        linked.notes.extend(f"Sheet {name!r} can't be read whole, so nothing is linked to it." for name in damaged)
    if not name:
        linked.notes.append("The workbook is outside the links' folder, so give it to each refresh with --workbook.")
    if out is not None:
        if not force:
            _check_unmended(Path(out), linked.entries)
        save(os.fspath(out), _as_json(linked.entries).encode())
    return linked


def _link(report: Report, inventory: Inventory, book: Workbook, name: str) -> Linked:
    conventions = literals.Conventions.learn((slot.value, slot.shape) for slot in inventory.slots)
    labels = LabelReader(passage.text for passage in report.passages[:_LANGUAGE_PASSAGES])
    index, contexts = CellIndex(book, labels), Contexts(report, inventory, labels)
    own = (
        slot
        for slot in inventory.slots
        if slot.shape in DATE_SHAPES and labels.read(slot.value).period == contexts.period
    )
    book.report_period = next((read_label(slot.value).period for slot in own), None)
    values = [Sought(slot, contexts.of(slot), figure_of(slot, conventions)) for slot in inventory.slots]
    matcher = Matcher(index, values)
    entries = Entries(index, matcher, conventions, name)
    matcher.match(entries.cells_holding)
    sure = {value.slot: value.chosen.match.spot for value in values if value.chosen}
    found, fed = link_tables(inventory, index, labels, conventions, sure)
    found |= link_charts(report, inventory, index, labels, conventions)
    found = {id: {"workbook": name} | one if name and "unlinked" not in one else one for id, one in found.items()}
    left = [value for value in values if value.slot.id not in fed]
    found |= entries.of(left)
    found |= direction_entries(report, inventory, found, conventions)
    slots = {value.slot.id: value.slot for value in left}
    ordered = {id: found[id] for id in _in_order(report, inventory) if id in found} | found
    unlinked = [_unlinked(id, entry, slots.get(id)) for id, entry in ordered.items() if "unlinked" in entry]
    return Linked(ordered, unlinked, [id for id, slot in slots.items() if id not in found and not slot.bound], [])


def _in_order(report: Report, inventory: Inventory) -> Iterator[str]:
    """The ids of the slots, tables and charts, in the report's order."""
    parts = {part: at for at, part in enumerate(dict.fromkeys(passage.element.part for passage in report.passages))}
    elements = {id: table.element for id, table in inventory.tables.items()} | inventory.charts
    elements |= {slot.id: slot.passage.element for slot in (*inventory.slots, *named_words(report, inventory).values())}
    return iter(sorted(elements, key=lambda id: (parts.get(elements[id].part, 0), elements[id].start)))


def _unlinked(id: str, entry: Entry, slot: Slot | None) -> Unlinked:
    value, label = (slot.value, slot.label) if slot else ("", "")
    return Unlinked(id, value, label, entry["unlinked"], entry.get("candidates", []))


def _described(candidate: Entry) -> str:
    """A candidate's address, with its labels."""
    labels = [candidate.get(key, []) for key in ("section", "row", "column")]
    names = ", ".join(name for label in labels for name in ([label] if isinstance(label, str) else label))
    address = candidate.get("cell") or candidate.get("range") or candidate.get("sheet", "")
    return f"{address} ({names})" if names else str(address)


def _as_json(entries: Mapping[str, Entry]) -> str:
    lines = (json.dumps({id: entry}, ensure_ascii=False)[1:-1] for id, entry in entries.items())
    return "{" + ",".join(f"\n  {line}" for line in lines) + "\n}\n"


def _check_unmended(out: Path, entries: Mapping[str, Entry]) -> None:
    """Raises `UsageError` if replacing the file would lose anything."""
    try:
        old = json.loads(out.read_bytes().strip() or "{}")
    except FileNotFoundError:
        return
    except (OSError, ValueError, RecursionError):
        old = None
    what = "is no links file"
    if isinstance(old, dict):
        new = json.loads(_as_json(entries))
        if not (lost := [id for id, entry in old.items() if entry != new.get(id)]):
            return
        more = f" and {len(lost) - 1} more" if lost[1:] else ""
        what = f"has another entry for {lost[0]}{more}, perhaps mended by hand"
    raise UsageError(f"{out} {what}. Name another file, or pass --force to replace it.")
