"""Collects how links moved from the cells that they were made for, and says it in a few lines."""

from collections import defaultdict
from collections.abc import Iterator

from unabridged.addresses import column_letters
from unabridged.errors import UsageError
from unabridged.readers.families.sheets.markup import Position
from unabridged.template.values.label_text import Period, read_label

#: A line names no more shifts than this.
_NAMED = 4
#: Whether it is a column, with its old number and its new.
_Shift = tuple[bool, int, int]


class Moves:
    """The moves of a values file's links, grouped by what happened. `id` is the entry that is being read."""

    def __init__(self) -> None:
        self.id = ""
        self._ids: dict[str, dict[str, None]] = defaultdict(dict)  # by the line that tells of them
        self._stayed: dict[str, dict[str, None]] = defaultdict(dict)
        self._shifts: dict[str, set[_Shift]] = defaultdict(set)  # by sheet
        self._shifted: dict[str, dict[str, None]] = defaultdict(dict)
        self._has_advanced = False
        #: The ids whose links have labels, and those with a link that is in no other period than before.
        self.labelled: set[str] = set()
        self.unmoved: set[str] = set()
        #: The errors in the period after the latest, which may be why it did not count.
        self.errors: dict[str, None] = {}
        #: The label of each latest period, by the period that was linked and the one that it is now.
        self.latest: dict[tuple[Period, Period], str] = {}

    def note(self, line: str) -> None:
        self._ids[line][self.id] = None

    def followed(self, sheet: str, follow: str, old: str, new: str) -> None:
        if old and old != new:
            self.note(f"{old} is now {new}")
            self._has_advanced = True
        elif follow == "latest" and new:
            self._stayed[f"the latest period in {sheet!r} is still {new}"][self.id] = None

    def shifted(self, sheet: str, old: Position, new: Position, way: str) -> None:
        """Note a link's new address, but for the way that its periods run."""
        for edge, before, after in (("down", old[0], new[0]), ("across", old[1], new[1])):
            if before != after and way not in (edge, "both"):
                self._shifts[sheet].add((edge == "across", before, after))
                self._shifted[sheet][self.id] = None

    def check(self, old: str, new: str) -> Iterator[str]:
        """Hold the workbook's latest period against a report's step, and yield a note if they differ.

        Raises `UsageError` if the workbook is surely of another period. A report may lag, or count fiscal years.
        """
        before, after = read_label(old).period, read_label(new).period
        like = {pair: label for pair, label in self.latest.items() if after and pair[1].unit == after.unit}
        if not like or before == after or any(_is_same(now, after) for _, now in like):
            return
        problem = f"the workbook's latest period is {next(iter(like.values()))}, and the report's is to be {new}"
        if self.errors:
            problem += f" ({', '.join([*self.errors][:_NAMED])})"
        if all(then == now for then, now in like) or any(_is_same(then, before) for then, _ in like):
            raise UsageError(f"{problem}. Pass that period's workbook with --workbook, or another --period.")
        yield f"{problem}, so check that it is the right workbook."

    def lines(self) -> Iterator[str]:
        shifts = {f"in {sheet!r}, {_told(self._shifts[sheet])}": ids for sheet, ids in self._shifted.items()}
        for line, ids in (self._ids | shifts | (self._stayed if self._has_advanced else {})).items():
            yield f"{line} ({next(iter(ids)) if len(ids) == 1 else f'{len(ids)} links'})"


def _is_same(one: Period, other: Period | None) -> bool:
    return other is not None and one.nth == other.nth and (one.year == other.year or not (one.year and other.year))


def _told(shifts: set[_Shift]) -> str:
    named = (
        f"column {column_letters(old)} to {column_letters(new)}" if is_column else f"row {old} to {new}"
        for is_column, old, new in sorted(shifts)[:_NAMED]
    )
    return ", ".join(named) + (f" and {len(shifts) - _NAMED} more" if len(shifts) > _NAMED else "")
