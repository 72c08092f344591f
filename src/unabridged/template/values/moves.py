"""Collects how links moved from the cells that they were made for, and says it in a few lines."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from unabridged.addresses import column_letters
from unabridged.readers.families.sheets.markup import Position

#: A line names no more ids or shifts than this.
_NAMED = 4


class Moves:
    """The moves of a values file's links, grouped by what happened. `id` is the entry that is being read."""

    def __init__(self) -> None:
        self.id = ""
        self._ids: dict[str, dict[str, None]] = defaultdict(dict)  # by the line that tells of them
        self._stayed: dict[str, dict[str, None]] = defaultdict(dict)
        self._shifts: dict[str, dict[str, None]] = defaultdict(dict)  # by sheet
        self._shifted: dict[str, dict[str, None]] = defaultdict(dict)
        self._has_advanced = False

    def renamed(self, old: str, new: str) -> None:
        self._ids[f"sheet {old!r} is now {new!r}"][self.id] = None

    def followed(self, sheet: str, follow: str, old: str, new: str) -> None:
        if old and old != new:
            self._ids[f"{old} is now {new}"][self.id] = None
            self._has_advanced = True
        elif follow == "latest" and new:
            self._stayed[f"the latest period in {sheet!r} is still {new}"][self.id] = None

    def passed_over(self, sheet: str, periods: Iterable[str]) -> None:
        for period in periods:
            self._ids[f"{period} in {sheet!r} was not taken for the latest period, so check it"][self.id] = None

    def grew(self, labels: Iterable[str]) -> None:
        for label in labels:
            self._ids[f"{label!r} is new"][self.id] = None

    def shifted(self, sheet: str, old: Position, new: Position, way: str) -> None:
        """Note a link's new address, but for the way that its periods run."""
        rows = [f"row {old[0]} to {new[0]}"] * (old[0] != new[0] and way not in ("down", "both"))
        columns = [f"column {column_letters(old[1])} to {column_letters(new[1])}"] * (
            old[1] != new[1] and way not in ("across", "both")
        )
        for shift in (*rows, *columns):
            self._shifts[sheet][shift] = self._shifted[sheet][self.id] = None

    def lines(self) -> Iterator[str]:
        shifts = {f"in {sheet!r}, {_some(self._shifts[sheet])}": ids for sheet, ids in self._shifted.items()}
        for line, ids in (self._ids | shifts | (self._stayed if self._has_advanced else {})).items():
            yield f"{line} ({next(iter(ids)) if len(ids) == 1 else f'{len(ids)} links'})"


def _some(items: Iterable[str]) -> str:
    listed = [*items]
    return ", ".join(listed[:_NAMED]) + (f" and {len(listed) - _NAMED} more" if len(listed) > _NAMED else "")
