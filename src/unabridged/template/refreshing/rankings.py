"""Finds the superlatives that introduce a table whose numbers changed: "The three largest routes:"."""

import re
from collections.abc import Iterator, Sequence

from unabridged.template.inventory.tables import text_of
from unabridged.template.model import AMOUNTS, Passage, Report, Table
from unabridged.template.refreshing.claims import superlatives
from unabridged.template.refreshing.planning import Plan

_CAPTION = re.compile(r"\s*(?:Table|Exhibit|Figure)\s+[A-Z]?\d+(?:[.-]\d+)*\s*(?:[:.–—-]|[A-Z])")


def rankings(report: Report, plan: Plan) -> Iterator[tuple[str, Passage, str]]:
    """Each superlative in the lead-in or caption of a changed table, after the table's id and the passage."""
    changed = {plan.inventory.body_of(slot) for slot in plan.changed if slot.shape in AMOUNTS}
    changed.update(table for table in plan.rows if _has_other_rows(table, plan))
    if not (tables := {id: table for id, table in plan.inventory.tables.items() if table in changed}):
        return
    filled = [passage for passage in report.passages if passage.text.strip()]
    order = {passage: at for at, passage in enumerate(filled)}
    in_grid = {p for table in report.tables for row in table.rows if len(row) > 1 for c in row for p in c.passages}
    for id, table in tables.items():
        if places := [order[p] for row in table.rows for cell in row for p in cell.passages if p in order]:
            first, last = min(places), max(places)
            for passage in _introducing(table, filled[max(first - 2, 0) : first], filled[last + 1 : last + 2]):
                if passage not in in_grid:
                    yield from ((id, passage, word) for word in superlatives(passage.text))


def _has_other_rows(table: Table, plan: Plan) -> bool:
    first, last = plan.inventory.layouts[table]
    return [list(map(text_of, row)) for row in table.rows[first:last]] != list(map(list, plan.rows[table].rows))


def _introducing(table: Table, before: Sequence[Passage], after: Sequence[Passage]) -> list[Passage]:
    """The paragraph before a table, the one before that if the nearer is a caption, and a caption below."""
    has_caption = before and (_CAPTION.match(before[-1].text) or before[-1].text.strip() == table.name)
    return [*(before if has_caption else before[-1:]), *(one for one in after if _CAPTION.match(one.text))]
