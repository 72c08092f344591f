"""Puts new values into a report, and leaves all its other bytes alone."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from unabridged.errors import UsageError
from unabridged.source import Input
from unabridged.template.anchors import Anchor, anchor_of
from unabridged.template.model import ChartData, Edit, Patch, Report
from unabridged.template.opening import open_report
from unabridged.template.refreshing.digits import with_digits
from unabridged.template.refreshing.planning import Plan, ValuesError, plan
from unabridged.template.refreshing.stale import Finding, findings
from unabridged.template.saving import check_target, save
from unabridged.template.values import ValuesInput, load


class Change(NamedTuple):
    """A slot, table, chart or picture that the refresh changed."""

    id: str
    old: str
    new: str
    anchor: Anchor


class Refreshed:
    """The result of a refresh: its `changes`, what may be `stale`, and `notes` on how values were read."""

    def __init__(self, report: Report, planned: Plan, stale: list[Finding]) -> None:
        self._report, self._plan = report, planned
        self.stale = stale
        self.notes = planned.notes
        #: How links moved from the cells that they were made for.
        self.links = planned.links
        #: The repeats that were set, and the periods and dates that moved or stayed.
        self.inferred = planned.inferred

    @cached_property
    def changes(self) -> list[Change]:
        texts = self._plan.texts
        of_slots = [Change(slot.id, slot.value, texts[slot.id], slot.anchor) for slot in self._plan.changed]
        return [*of_slots, *self._changed_objects()]

    @property
    def change_count(self) -> int:
        """The length of `changes`, without the cost of their anchors."""
        return len(self._plan.changed) + len(list(self._changed_objects()))

    def _changed_objects(self) -> Iterator[Change]:
        planned, found = self._plan, self._plan.inventory
        for id, table in found.tables.items():
            if body := planned.rows.get(table):
                yield Change(id, f"{body.last - body.first} rows", f"{len(body.rows)} rows", anchor_of(table.element))
        for id, chart in found.charts.items():
            if (data := planned.charts.get(chart)) and data != (old := self._report.chart(chart)):
                yield Change(id, _size(old), _size(data), anchor_of(chart))
        for id, picture in found.pictures.items():
            if picture in planned.pictures:
                yield Change(id, "a picture", f"one of {len(planned.pictures[picture])} bytes", anchor_of(picture))

    def to_dict(self) -> dict[str, Any]:
        return {
            "changes": [{**change._asdict(), "anchor": change.anchor._asdict()} for change in self.changes],
            "stale": [finding.to_dict() for finding in self.stale],
            "notes": self.notes,
            "links": self.links,
            **self.inferred.to_dict(),
        }


def _size(data: ChartData) -> str:
    return f"{len(data.series)} series of {len(data.categories)}"


def refresh(
    file: Input,
    values: ValuesInput | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    names: Sequence[str] = (),
    workbook: str | os.PathLike[str] | None = None,
    period: str | None = None,
    tracked: bool = False,
) -> Refreshed:
    """Write the report to `out` with new values: a values file, or a mapping like its JSON. No `out` is a dry run.

    `workbook` is read in place of the one that the values link to.
    `period`, such as "Q3 2026", moves the report's periods, years and period-end dates on to that one.
    With `tracked`, the changes are written as Word's tracked changes, or as `del` and `ins` in a web page.
    """
    if values is None and period is None:
        raise UsageError("a refresh needs new values or a new period. Give --values, --period or both.")
    given, names = load(values, workbook, period), tuple(names)
    if out is not None:
        check_target(os.fspath(out), [file, *given.files])
    report = open_report(file, tracked=tracked)
    planned = plan(report, given, names, period)
    data = report.patched(*_edits(report, planned))
    result = Refreshed(report, planned, with_digits(findings(report, planned, names), report, planned))
    if out is not None:
        save(os.fspath(out), data)
    return result


def _edits(report: Report, planned: Plan) -> tuple[list[Patch], dict[str, bytes | None]]:
    """The patches and whole parts that carry out a plan."""
    patches: list[Patch] = []
    parts: dict[str, bytes | None] = {}
    problems: list[str] = []

    @contextmanager
    def blamed_on(id: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            problems.append(f"{id}: {error}")

    def take(id: str, edit: Edit) -> None:
        patches.extend(edit.patches)
        parts.update(edit.parts)
        planned.notes += [f"{id}: {warning}" for warning in edit.warnings]

    for slot in planned.changed:
        try:
            patches += report.replaced(slot.passage, slot.start, slot.end, planned.texts[slot.id])
        except UsageError as error:
            problems.append(f"{slot.id}: {error}")
    for id, table in planned.inventory.tables.items():
        if table in planned.rows:
            with blamed_on(id):
                patches += report.with_rows(table, *planned.rows[table])
    for id, chart in planned.inventory.charts.items():
        if chart in planned.charts:
            with blamed_on(id):
                take(id, report.with_chart(chart, planned.charts[chart]))
    if ids := ", ".join(id for id, picture in planned.inventory.pictures.items() if picture in planned.pictures):
        with blamed_on(ids):
            take(ids, report.with_pictures(planned.pictures))
    if problems:
        raise ValuesError(problems)
    planned.notes += report.warnings(patches)
    return patches, parts
