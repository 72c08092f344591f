"""Links to a workbook's cells by their labels: writes a link for a cell, and finds its cell in a later workbook."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from unabridged.addresses import cell_address
from unabridged.errors import UsageError
from unabridged.template.values.label_text import Period, read_label
from unabridged.template.values.labels import Labels, name_of, period_text, shown
from unabridged.template.values.moves import Moves
from unabridged.template.values.timelines import Timeline, check_follow
from unabridged.template.values.workbooks import Sheet, Workbook, split_reference

#: The keys of an entry that say where its cell is, besides "cell".
LABEL_KEYS = frozenset({"row", "column", "section", "period", "follow", "repeat"})

#: Labels that mean nothing without their section, even while a sheet has only one of them.
_GENERIC = frozenset({"total", "subtotal", "sub total", "other", "others", "all", "sum", "average"})


_Keys = Mapping[str, Any]


class _GoneError(UsageError):
    """No cell has a link's labels."""


class Place(NamedTuple):
    """A cell of a workbook, which may be empty."""

    sheet: Sheet
    row: int
    column: int

    @property
    def labels(self) -> Labels:
        return self.sheet.labels.of(self.row, self.column)

    @property
    def address(self) -> str:
        return cell_address(self.sheet.name, self.row, self.column)

    @property
    def period(self) -> Period | None:
        return self.labels.period or self.sheet.period

    @property
    def period_text(self) -> str:
        return self.labels.period_text or (self.sheet.name if self.sheet.period else "")


class Link(NamedTuple):
    """What an entry says of its cell."""

    sheet: str
    row: Sequence[str] = ()
    column: Sequence[str] = ()
    section: Sequence[str] = ()
    #: The heading or sheet's name that gives the period, if the labels give none.
    period: str = ""
    follow: str = ""
    #: Which of how many cells it is, where no label tells them apart.
    repeat: Sequence[int] = ()

    @property
    def dated(self) -> Period | None:
        return name_of(self.row, self.column).period or read_label(self.period).period

    def keys(self) -> dict[str, Any]:
        """The link as an entry's keys, but for the sheet. A single label is written without a list."""
        given = {key: value for key, value in self._asdict().items() if value and key != "sheet"}
        return {
            key: value if isinstance(value, str) else value[0] if len(value) == 1 else [*value]
            for key, value in given.items()
        }

    def __str__(self) -> str:
        parts = {"row": self.row, "column": self.column, "section": self.section}
        return ", ".join(f"{what} {' / '.join(labels)!r}" for what, labels in parts.items() if labels)


def read_link(sheet: str, entry: Mapping[str, Any]) -> Link:
    def texts(key: str) -> list[str]:
        given = entry.get(key, [])
        listed = [*given] if isinstance(given, list | tuple) else [given]
        if not all(isinstance(text, str) and text.strip() for text in listed):
            raise UsageError(f'"{key}" must be a label in quotes, or a list of them. Write it as the sheet has it.')
        return listed

    repeat = entry.get("repeat", [])
    is_pair = isinstance(repeat, list | tuple) and len(repeat) == 2 and all(str(one).isdecimal() for one in repeat)
    if repeat != [] and not (is_pair and 0 < int(repeat[0]) <= int(repeat[1])):
        raise UsageError('"repeat" says which of several like cells is meant. Write [2, 3] for the second of three.')
    follow = check_follow(entry["follow"]) if "follow" in entry else ""
    link = Link(
        sheet, texts("row"), texts("column"), texts("section"), " ".join(texts("period")), follow, [*map(int, repeat)]
    )
    if link.keys() and not (link.row or link.column):
        raise UsageError(f'"{next(iter(link.keys()))}" needs a "row" or a "column". Give a label, or the "cell" alone.')
    return link


def link_to(book: Workbook, sheet: Sheet, row: int, column: int) -> dict[str, Any]:
    """The entry for a cell, which `find_cell` finds again. If the cell has a period, the entry follows the latest."""
    place = Place(sheet, row, column)
    return {"cell": place.address, **describe(book, place).keys()}


def describe(book: Workbook, place: Place) -> Link:
    """The link that leads back to a place. It has no labels if none do."""
    labels, sheet = place.labels, place.sheet
    period = "" if labels.name.period else place.period_text
    plain = Link(sheet.name, shown(labels.row), shown(labels.column), period=period)
    for follow in [*_follows(book, place)[:1], ""] if plain.row or plain.column else ():
        link = _told_apart(book, plain._replace(follow=follow), place)
        with suppress(UsageError):
            if find(book, link) == place:
                return link
    return Link(sheet.name)


def _told_apart(book: Workbook, link: Link, place: Place) -> Link:
    """The link with the labels of its section that tell its cell from the others of its name."""

    def twins(section: Sequence[str]) -> int:
        found = _named(place.sheet, link._replace(section=section))
        return len(found) - len({one.period for one in found})

    groups, headings, sheet = place.labels.groups, place.labels.headings, place.sheet
    nearest = [text for text in shown(headings[:1]) if read_label(text).words]
    is_generic = bool(link.row) and read_label(link.row[-1]).words in _GENERIC and len(link.row) == 1
    section = nearest if is_generic and not groups and not _heads_table(place) else []
    left = twins(section)
    above = sheet.labels.parents(place.row, place.column) if left else ()
    parents = [cell for cell in above if not sheet.labels.is_repeated(cell)]
    choices = [*([text] for text in shown(groups)), nearest, *([text] for text in shown(parents))]
    choices += [[text, *nearest] for text in shown(headings[1:])]
    for choice in choices:
        if left and (fewer := twins(more := [*dict.fromkeys([*choice, *section])])) < left:
            section, left = more, fewer
    link = link._replace(section=section)
    others = (other for other in book.readable() if other.words != sheet.words and other.is_plan == sheet.is_plan)
    if any(_named(other, link) for other in others):  # its name is then no mere address
        link = link._replace(section=[place.sheet.name, *section])
    same = _matches(book, link, [place.sheet])
    return link._replace(repeat=[same.index(place) + 1, len(same)]) if len(same) > 1 and place in same else link


def _heads_table(place: Place) -> bool:
    """Whether the nearest heading is the table's corner or its title, and so no section of it."""
    labels = place.labels
    return bool(labels.column) and all(cell.row <= labels.column[-1].row for cell in labels.headings[:1])


def find_cell(book: Workbook, entry: Mapping[str, Any], moves: Moves) -> Place:
    """The cell that an entry's "cell" and labels name today."""
    title, area = split_reference(entry["cell"])
    if area.height * area.width > 1:
        raise UsageError(f'{entry["cell"]} is more than one cell. Name one, or give a table or chart a "range".')
    link = read_link(title, entry)
    if not link.keys():
        moves.unmoved.add(moves.id)
        return Place(book.sheet(title, entry["cell"]), area.top, area.left)
    place = find(book, link)
    record(book, link, place, moves)
    moves.shifted(
        place.sheet.name, (area.top, area.left), (place.row, place.column), link.follow and place.labels.name.way
    )
    return place


def record(book: Workbook, link: Link, place: Place, moves: Moves) -> None:
    """Tell `moves` of a link's new sheet and period."""
    if link.sheet and link.sheet.casefold() != place.sheet.name.casefold():
        moves.note(f"sheet {link.sheet!r} is now {place.sheet.name!r}")
    moves.labelled.add(moves.id)
    if not link.follow or place.period == link.dated:
        moves.unmoved.add(moves.id)
    if link.follow.startswith("period") and not book.report_period:
        moves.note(
            f"{place.period_text} is kept, as later periods have figures too and no --period says which is meant"
        )
    elif link.follow:
        old = link.period or period_text(link.row, link.column)
        moves.followed(place.sheet.name, link.follow, old, place.period_text)
        if link.follow == "latest" and link.dated and place.period:
            moves.latest[link.dated, place.period] = place.period_text
            moves.errors.update((f"{place.sheet.name}!{error}", None) for error in _timeline(book, place)[0].errors)
        for label in _timeline(book, place)[0].passed_over if place.period else ():
            moves.note(f"{label} in {place.sheet.name!r} was not taken for the latest period, so check it")


def find(book: Workbook, link: Link) -> Place:
    """The one cell that a link's labels name. Raises `UsageError` if there is none, or several."""
    if link.follow.startswith("period") and not book.report_period:
        link = link._replace(follow="")
    named = [sheet for sheet in book.sheets if sheet.name.casefold() == link.sheet.casefold()]
    family = book.family(link.sheet) if link.follow else []
    if family and link.period != link.sheet:  # each period's sheet is a copy of the last, with more in it
        family = [sheet for sheet in family if _is_latest(book, sheet)]
    is_plan = read_label(link.sheet).is_plan
    sheets = family or named or [sheet for sheet in book.readable() if sheet.is_plan == is_plan or not link.sheet]
    found = _matches(book, link, sheets) or _matches(book, link, sheets, loosely=True)
    if link.repeat and len(found) == link.repeat[1] and len({place.sheet for place in found}) == 1:
        return found[link.repeat[0] - 1]
    if len(found) == 1 and not link.repeat:
        return found[0]
    if found:
        listed = ", ".join(place.address for place in found[:4]) + (", …" if len(found) > 4 else "")
        before = f", where there were {link.repeat[1]}" if link.repeat else ""
        raise UsageError(
            f'{link} is ambiguous in {book.name}: it fits {listed}{before}. Give its "section", or the "cell" alone.'
        )
    where = f"sheet {sheets[0].name!r} of {book.name}" if family or named else book.name
    if link.sheet and not (family or named):
        where += f" has no sheet {link.sheet!r}, and it"
    raise _GoneError(f"{where} has no {_lacking(link, sheets)}. Mend the link, or the workbook.")


def _lacking(link: Link, sheets: Sequence[Sheet]) -> str:
    for what, labels in (("row", link.row), ("column", link.column), ("section", link.section)):
        for label in labels:
            if not any(sheet.labels.has(label) or sheet.name == label for sheet in sheets):
                return f"{what} {label!r}"
    if link.follow and any(_named(sheet, link) for sheet in sheets):
        return f"cell in the {link.follow!r} period for what was {link}"
    return f"cell with {link}"


def _matches(book: Workbook, link: Link, sheets: Sequence[Sheet], *, loosely: bool = False) -> list[Place]:
    """The places of a link's name and section that are in its period."""
    found, then = [], link.dated
    for place in (place for sheet in sheets for place in _named(sheet, link, loosely=loosely)):
        period = place.period
        if not period:
            fits = link.follow in ("", "latest")
        elif link.follow:
            fits = (not then or then.unit == period.unit) and link.follow in _follows(book, place)
        else:
            fits = period == then or (not then and not place.labels.name.period)
        found += [place] * fits
    return found


def _follows(book: Workbook, place: Place) -> list[str]:
    """The values of "follow" that name a place's period, the plainest first."""
    if not (period := place.period):
        return []
    timeline, line = _timeline(book, place)
    latest = timeline.latest
    if place.labels.period and (latest is None or (place.sheet.is_plan and latest == timeline.last)):
        # A budget keeps step with the actual figures on other sheets.
        actual = (sheet.timelines.latest(period) for sheet in book.readable() if not sheet.is_plan)
        latest = max((number for number in actual if number is not None), default=latest)
    names = [*timeline.follows(line, timeline.last if latest is None else latest)]
    last = [name.replace("latest", "last") for name in timeline.follows(line, timeline.last) if "latest" in name]
    # A report shows this figure, so its period has come, however few figures it has.
    is_early = any("+" in name for name in names) and not (place.labels.is_plan or place.sheet.is_plan)
    names = [*last, *names] if is_early else [*names, *last]
    if (now := book.report_period and timeline.number_of(book.report_period)) is None:
        return names
    own = [name.replace("latest", "period") for name in timeline.follows(line, now) if "latest" in name]
    # Figures for periods after the report's are forecasts, whatever their headings say.
    return [*own, *names] if (timeline.last if latest is None or is_early else latest) > now else [*names, *own]


def _timeline(book: Workbook, place: Place) -> tuple[Timeline, int]:
    return place.sheet.timelines.of(place.row, place.column) or book.timeline(place.sheet)


def _is_latest(book: Workbook, sheet: Sheet) -> bool:
    timeline, line = book.timeline(sheet)
    return "latest" in timeline.follows(line, timeline.last if timeline.latest is None else timeline.latest)


def _named(sheet: Sheet, link: Link, *, loosely: bool = False) -> list[Place]:
    """The places that have a link's words and section, in whatever period."""
    section = {read_label(text).words for text in link.section} - {""}
    places = (sheet.labels.named_loosely if loosely else sheet.labels.named)(link.row, link.column)
    return [place for at in places if _is_in(place := Place(sheet, *at), section)]


def _is_in(place: Place, section: set[str]) -> bool:
    """Whether these are words of the labels around a cell. Outer headings count only under the nearest one."""
    if not section:
        return True
    nearest = [read_label(cell.shown).words for cell in place.labels.headings[:1]]
    headings = place.labels.headings if section.issuperset(filter(None, nearest)) else ()
    around = (*place.labels.groups, *headings, *place.sheet.labels.parents(place.row, place.column))
    return section <= {place.sheet.words, *(read_label(cell.shown).words for cell in around)}


def link_to_range(book: Workbook, sheet: Sheet, rows: Sequence[int], columns: Sequence[int]) -> dict[str, Any]:
    """The entry for the figures in some rows and columns, which `find_range` finds again.

    "down" has a link for each row, and "across" one for each column. "grow" names the edges that take in new lines.
    """
    down = [describe(book, Place(sheet, row, columns[0])) for row in rows]
    across = [describe(book, Place(sheet, rows[0], column)) for column in columns]
    entry: dict[str, Any] = {"sheet": sheet.name}
    for key, links, numbers in (("down", down, rows), ("across", across, columns)):
        entry[key] = [_line(key, link, down[0], number) for link, number in zip(links, numbers, strict=True)]
    if not all(link.keys() for link in (*down, *across)):
        return {"sheet": sheet.name, "down": [*rows], "across": [*columns]}
    first = Place(sheet, rows[0], columns[0])
    for key, numbers in (("down", rows), ("across", columns)):
        if (
            len(numbers) > 1
            and first.labels.name.way not in (key, "both")
            and [*numbers] == _block(first, key, _has_total(first, key, numbers))
        ):
            entry.setdefault("grow", []).append(key)
    return entry


def _line(way: str, link: Link, first: Link, number: int) -> object:
    """A row or column of a range, as what differs from its first cell: most often a label alone."""
    own, other = ("row", "column") if way == "down" else ("column", "row")
    keys = {key: value for key, value in link.keys().items() if key != other}
    for key in ("section", "period", "follow", "repeat"):
        is_own = (key == "follow" and name_of(link.row, link.column).way == "across") == (way == "across")
        if key in keys and not is_own and keys[key] == first.keys().get(key):
            del keys[key]
    return keys[own] if set(keys) == {own} and isinstance(keys[own], str) else keys


def find_range(book: Workbook, entry: Mapping[str, Any], moves: Moves) -> tuple[Sheet, list[int], list[int]]:
    """The sheet, rows and columns that an entry from `link_to_range` names today."""
    title, down, across = entry.get("sheet", ""), entry.get("down"), entry.get("across")
    if not (isinstance(title, str) and down and across and isinstance(down, list) and isinstance(across, list)):
        raise UsageError('a linked range has a "sheet", and lists of labels "down" and "across". Give all three.')
    if not any(isinstance(line, str | Mapping) for line in (*down, *across)):
        if not all(str(line).isdecimal() for line in (*down, *across)):
            raise UsageError('"down" and "across" list labels, or else numbers of rows and columns. Give either.')
        return book.sheet(title, title), [*map(int, down)], [*map(int, across)]
    lefts = [line if isinstance(line, Mapping) else {"row": line} for line in down]
    tops = [line if isinstance(line, Mapping) else {"column": line} for line in across]
    grow = entry.get("grow", [])
    if not isinstance(grow, list) or not all(way in ("down", "across") for way in grow):
        raise UsageError('"grow" lists the edges that take in new lines. Write ["down"], ["across"] or both.')
    first, left, top = _corner(
        book, title, lefts if "down" in grow else lefts[:1], tops if "across" in grow else tops[:1]
    )
    rows = _lines(book, first, "down", [read_link(title, {**top, **line}) for line in lefts], "down" in grow, moves)
    columns = _lines(
        book, first, "across", [read_link(title, {**left, **line}) for line in tops], "across" in grow, moves
    )
    return first.sheet, rows, columns


def _corner(book: Workbook, title: str, lefts: Sequence[_Keys], tops: Sequence[_Keys]) -> tuple[Place, _Keys, _Keys]:
    """The first of a range's cells that is still there and is no total, with its row's and its column's keys."""
    faults: list[_GoneError] = []
    for left, top in [*((left, tops[0]) for left in lefts), *((lefts[0], top) for top in tops[1:])]:
        link = read_link(title, {**top, **left})
        try:
            if not (faults and _is_total(" ".join([*link.row, *link.column]))):
                return find(book, link), left, top
        except _GoneError as error:
            faults.append(error)
    raise faults[0]


def _lines(book: Workbook, first: Place, way: str, links: Sequence[Link], grows: bool, moves: Moves) -> list[int]:
    """The numbers of a range's rows or columns. If it grows, those that are gone drop out, and new ones come in."""
    numbers = []
    for link in links:
        try:
            place = find(book, link)
        except _GoneError:
            if not grows:
                raise
            moves.note(f"{' '.join(link.row if way == 'down' else link.column)!r} is gone")
            continue
        numbers.append(place.row if way == "down" else place.column)
        if place != _along(first, way, numbers[-1]):
            raise UsageError(f"{link} is no longer in one table with the range's other cells. Link it again.")
        record(book, link, place, moves)
    if not grows or not set(numbers) <= set(block := _block(first, way, _has_total(first, way, numbers))):
        return numbers
    for number in sorted(set(block) - set(numbers)):
        moves.note(f"{_label(first, way, number)!r} is new")
    return block


def _along(first: Place, way: str, number: int) -> Place:
    return first._replace(row=number) if way == "down" else first._replace(column=number)


def _label(first: Place, way: str, number: int) -> str:
    labels = _along(first, way, number).labels
    return " ".join(shown(labels.row if way == "down" else labels.column[-1:]))


def _has_total(first: Place, way: str, numbers: Sequence[int]) -> bool:
    return any(_is_total(_label(first, way, number)) for number in numbers)


def _is_total(label: str) -> bool:
    return not {"total", "totals", "subtotal", "sum"}.isdisjoint(read_label(label).words.split())


def _block(first: Place, way: str, has_total: bool) -> list[int]:
    """The rows or columns in one run with a cell's, between headings, blanks and totals."""
    start = first.row if way == "down" else first.column

    def run(step: int) -> Iterator[int]:
        number = start + step
        while number > 0 and (label := _label(first, way, number)) and _is_beside(first, _along(first, way, number)):
            if _is_total(label):
                yield from [number] * (has_total and step > 0)
                return
            yield number
            number += step

    return [*reversed([*run(-1)]), start, *run(1)]


def _is_beside(first: Place, place: Place) -> bool:
    """Whether a cell in the same row or column is in the same section and period, and in a row with figures."""
    one, other, sheet = first.labels, place.labels, place.sheet.labels
    is_in_line = one.row == other.row if first.row == place.row else one.column == other.column
    is_like = (one.groups, one.headings[:1], one.period) == (other.groups, other.headings[:1], other.period)
    return is_in_line and is_like and any(sheet.is_figure(place.row, at) for at in sheet.cells.row(place.row))
