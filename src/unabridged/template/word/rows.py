"""Replaces the rows of a Word table. Those that stay are patched in place, and new ones are copies of a neighbour."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template import literals, stacks
from unabridged.template.model import Cell, Passage, Patch, Report, Table, spliced
from unabridged.template.word.markup import Node, parse
from unabridged.template.word.revisions import Revisions

#: ECMA-376 17.13: the ends of bookmarks, comments, permissions and moves, which are paired by their id.
_RANGE_END = re.compile(r"(bookmark|perm|\w+Range)(?:Start|End)")
#: What belongs to one row alone, or has an id that may not be repeated.
_NOT_COPIED = frozenset(
    {"footnoteReference", "endnoteReference", "commentReference", "drawing", "pict", "object", "AlternateContent"}
    | {"del", "moveFrom", "cellIns", "cellDel", "cellMerge", "vMerge", "tblHeader", "oMath", "oMathPara"}
    | {"rPrChange", "pPrChange", "tcPrChange", "trPrChange", "tblPrExChange", "sdtPr", "sdtEndPr"}
)
_UNWRAPPED = frozenset({"ins", "moveTo", "hyperlink", "sdt", "sdtContent"})
_IDS = (":paraId", ":textId")
_WORDS = re.compile(r"\s+|\S+")

#: The longest pattern of shading, in rows: two bands of three.
_LONGEST_CYCLE = 6
#: ECMA-376 17.4.69: the first children of `tcPr`, in the order that they must have.
_CELL_PROPERTIES = ("cnfStyle", "tcW", "gridSpan", "hMerge", "vMerge", "tcBorders", "shd")


class _Row(NamedTuple):
    number: int  # in the table, counted from 1
    node: Node
    outer: Node  # the row with the content controls that hold nothing else
    cells: Sequence[Cell]


_Replace = Callable[[Passage, int, int, str], Sequence[Patch]]


class Tracking(NamedTuple):
    """What `with_rows` needs to track its changes."""

    revisions: Revisions
    #: Changes text without tracking, as in a copy that is then inserted as a whole.
    replace: _Replace
    #: Takes the patches that mark rows, paragraphs and cells as changed.
    marks: list[Patch]


def with_rows(
    report: Report, table: Table, first: int, last: int, rows: Sequence[Sequence[str]], tracking: Tracking | None = None
) -> list[Patch]:
    """Patches that put these rows in the place of `table.rows[first:last]`."""
    if not all(table.rows[first:last]):
        raise UsageError("the table has a row without cells. Delete that row in Word.")
    found = list(_rows_of(report, table))
    old = [row for row in found if first < row.number <= last]
    if rows and not old:
        raise UsageError("the table has no row whose style new rows could take. Add one in Word.")
    if not rows and len(old) == len(found):
        raise UsageError("a table can't lose all its rows. Give at least one.")

    formatting = _RowFormatting([row.node for row in old], len(rows))
    kept = _kept(old, rows, formatting.ends_in_total)
    _check_merges(old, kept, next((row for row in found if row.number > last), None))
    patches: list[Patch] = []
    outright, marks = (tracking.replace, tracking.marks) if tracking else (report.replaced, patches)
    previous = None
    for place, (index, texts) in enumerate(zip(kept, rows, strict=True)):
        model = _model(old, place, texts, formatting.ends_in_total) if index is None else index
        if index is None:
            changes = [*_filled(outright, old[model], place, texts, is_copy=True), *formatting.patches(model, place)]
            copy = _copy(old[model], changes)
            copy = tracking.revisions.new(copy) if tracking else copy
            marks.append(previous.followed(copy) if previous else old[0].outer.preceded(copy))
        else:
            patches += _filled(report.replaced, old[model], place, texts, tracking=tracking)
            marks += formatting.patches(model, place, tracking.revisions if tracking else None)
            previous = old[index].outer
    staying = set(kept)
    gone = [row for index, row in enumerate(old) if index not in staying]
    _check_fields(gone)
    if tracking:
        marks += [patch for row in gone for patch in tracking.revisions.whole("del", row.node)]
    else:
        patches += _removed([row.outer for row in gone])
    return patches


def _rows_of(report: Report, table: Table) -> Iterator[_Row]:
    element = table.element
    root = parse(element.part, report.parts()[element.part], element.start, element.end)
    nodes = {cell.start: row for row in root.iter("tr") for cell in _cell_nodes(row)}
    wrappers = {
        content.children[0]: control
        for control in root.iter()
        for content in control.findall("sdtContent")
        if len(content.children) == 1
    }
    for number, cells in enumerate(table.rows, 1):
        if cells:
            node = outer = nodes[cells[0].element.start]
            while outer in wrappers:
                outer = wrappers[outer]
            yield _Row(number, node, outer, cells)


def _kept(old: Sequence[_Row], rows: Sequence[Sequence[str]], ends_in_total: bool) -> list[int | None]:
    """For each new row, the old one that it goes into.

    A row stays with its label, and so do its notes and bookmarks.
    """
    if len(old) == len(rows):
        return list(range(len(old)))
    labels = [" ".join(_text(row.cells[0]).split()) for row in old]
    new_labels = [" ".join("".join(texts[:1]).split()) for texts in rows]
    if ends_in_total and rows and (new_labels[-1] == labels[-1] or new_labels[-1] not in labels):
        return [*stacks.matched(labels[:-1], new_labels[:-1]), len(old) - 1]
    return stacks.matched(labels, new_labels)


def _model(old: Sequence[_Row], place: int, texts: Sequence[str], ends_in_total: bool) -> int:
    """The row to copy: a near one of the same width and the same band, and not the last if another will do."""

    def unfitness(index: int) -> tuple[bool, ...]:
        is_last = index == len(old) - 1 and (ends_in_total or len(old) > 2)
        return len(old[index].cells) != len(texts), is_last, (place - index) % 2 == 1

    near = min(place, len(old) - 1)
    return min(range(near, max(near - _LONGEST_CYCLE, -1), -1), key=unfitness)


def _check_merges(old: Sequence[_Row], kept: Sequence[int | None], below: _Row | None) -> None:
    """Refuse to change the row above a merged cell, which continues whatever stands above it (ECMA-376 17.4.84)."""
    rows = [*old, below]
    for above, index in zip([-1, *kept], [*kept, len(old)], strict=True):
        row = None if index is None or above == index - 1 else rows[index]
        if row and any(map(_continues, _cell_nodes(row.node))):
            raise UsageError(
                f"row {row.number} of the table has a cell that is merged with the one above, so no row can be "
                "added or removed there. Split the cell in Word, or keep the number of rows."
            )


def _continues(cell: Node) -> bool:
    merge = cell.find("tcPr", "vMerge")
    return merge is not None and merge.get("val") != "restart"


def _text(cell: Cell) -> str:
    return "\n".join(passage.text for passage in cell.passages).strip()


def _filled(
    replace: _Replace,
    row: _Row,
    place: int,
    texts: Sequence[str],
    *,
    is_copy: bool = False,
    tracking: Tracking | None = None,
) -> Iterator[Patch]:
    if len(texts) != len(row.cells):
        raise UsageError(
            f"new row {place + 1} has {len(texts)} cells, and row {row.number} of the table has {len(row.cells)}. "
            'Give one value for each cell, with "" for an empty one.'
        )
    if changes := stacks.restacking(row.cells, texts):
        for line, text in changes.texts:
            yield from _rewritten(replace, line, text)
        if tracking:
            tracking.marks.extend(_tracked_paragraphs(row, changes, tracking))
        else:
            yield from _paragraphs(row, changes, replace)
        return
    for column, (cell, node, text) in enumerate(zip(row.cells, _cell_nodes(row.node), texts, strict=True), 1):
        if text.split() == _text(cell).split():
            continue
        if not cell.passages or (text and _continues(node) and not is_copy):
            raise UsageError(
                f"cell {column} in row {row.number} of the table is merged with the one above or has no paragraph, "
                f'so it can\'t show {text!r}. Give "" for it.'
            )
        passages = [passage for passage in cell.passages if passage.text] or cell.passages[:1]
        for passage, own in zip_longest(passages, text.split("\n", len(passages) - 1), fillvalue=""):
            assert isinstance(passage, Passage)
            yield from _rewritten(replace, stacks.Line(passage, 0, len(passage.text)), str(own))


def _paragraphs(row: _Row, changes: stacks.Restacking, replace: _Replace) -> Iterator[Patch]:
    """Patches that add and remove the paragraphs of a stacked row."""
    nodes = {node.start: node for node in row.node.iter("p")}
    yield from _removed([nodes[passage.element.start] for passage in changes.removed])
    for passage, texts in changes.added.items():
        node = nodes[passage.element.start]
        yield node.followed(b"".join(_paragraph_copy(node, passage, text, replace) for text in texts))


def _tracked_paragraphs(row: _Row, changes: stacks.Restacking, tracking: Tracking) -> Iterator[Patch]:
    """`_paragraphs`, tracked. A cell's last paragraph mark can't come or go, so the one before the change does."""
    nodes, revisions = {node.start: node for node in row.node.iter("p")}, tracking.revisions
    removed = set(changes.removed)
    for cell in row.cells:
        last = cell.passages[-1]
        for passage in cell.passages:
            node, texts = nodes[passage.element.start], changes.added.get(passage, ())
            if passage in removed:
                yield from revisions.whole("del", node, with_mark=passage is not last)
            for number, text in enumerate(texts, 1):
                copy = _paragraph_copy(node, passage, text, tracking.replace)
                yield node.followed(revisions.new(copy, with_mark=passage is not last or number < len(texts)))
        if last in removed or last in changes.added:
            kept = next(passage for passage in reversed(cell.passages) if passage not in removed)
            yield from revisions.paragraph_mark("del" if last in removed else "ins", nodes[kept.element.start])


def _paragraph_copy(node: Node, passage: Passage, text: str, replace: _Replace) -> bytes:
    return _cleaned(node, _rewritten(replace, stacks.Line(passage, 0, len(passage.text)), text))


def _rewritten(replace: _Replace, line: stacks.Line, text: str) -> Sequence[Patch]:
    """Patches that give a line this text. Unless it is one value, words that stay at either end are left alone."""
    passage, start, end = line
    if text == passage.text[start:end]:
        return ()
    old, new = _WORDS.findall(passage.text, start, end), _WORDS.findall(text)
    if len(old) > 1 and line.text == "".join(old) and literals.is_one(line.text):
        return replace(passage, start, end, text)
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    while min(len(old), len(new)) > 1 and old[0] == new[0]:
        start += len(old[0])
        del old[0], new[0]
    return replace(passage, start, start + len("".join(old)), "".join(new))


def _copy(row: _Row, changes: Sequence[Patch]) -> bytes:
    _check_fields([row])
    if any(row.node.iter("tbl")):
        raise UsageError(f"row {row.number} of the table holds another table, and can't be copied. Add rows in Word.")
    return _cleaned(row.node, changes)


def _cleaned(model: Node, changes: Sequence[Patch]) -> bytes:
    """The XML of a changed copy of a row or a paragraph, without what may stand only once in a file."""
    inside = [patch for patch in changes if patch.part == model.part and model.start < patch.start < model.end]
    copy = parse(model.part, spliced(model.data, inside, model.start, model.end))
    patches = []
    for node in copy.iter():
        if node.local in _NOT_COPIED or _RANGE_END.fullmatch(node.local):
            patches.append(node.replaced())
        elif node.local in _UNWRAPPED:
            patches += node.unwrapped()
        else:
            patches += [node.with_attribute(name, None) for name in node.attributes if name.endswith(_IDS)]
    return spliced(copy.data, patches)


def _removed(rows: Sequence[Node]) -> Iterator[Patch]:
    """Patches that remove rows or paragraphs. A bookmark or the like that reaches outside leaves its end behind."""
    ends = [
        [((found[1], node.get("id")), node) for node in row.iter() if (found := _RANGE_END.fullmatch(node.local))]
        for row in rows
    ]
    counts = Counter(key for own in ends for key, _ in own)
    for row, own in zip(rows, ends, strict=True):
        yield row.replaced(b"".join(node.raw for key, node in own if counts[key] == 1))


def _check_fields(rows: Sequence[_Row]) -> None:
    steps = Counter(node.get("fldCharType") for row in rows for node in row.node.iter("fldChar"))
    if steps["begin"] != steps["end"]:
        raise UsageError(f"a field reaches out of row {rows[0].number} of the table. Add or remove rows in Word.")


def _cell_nodes(row: Node) -> list[Node]:
    found = []
    for child in row.findall("tc", "sdt", "sdtContent", "customXml"):
        found += [child] if child.local == "tc" else _cell_nodes(child)
    return found


class _RowFormatting:
    """The banding and edge borders that go by a row's position, for when `count` rows replace these."""

    def __init__(self, rows: Sequence[Node], count: int) -> None:
        self._rows, self._count = [_cell_nodes(row) for row in rows], count
        #: Whether the last row's type sets it apart from two or more that are alike.
        self.ends_in_total = len(rows) > 2 and _typeface(rows[-3]) == _typeface(rows[-2]) != _typeface(rows[-1])
        banded = self._rows[:-1] if self.ends_in_total else self._rows
        self._bands = [_cycle([_property(cell, "shd") for cell in column]) for column in zip(*banded, strict=False)]

    def patches(self, index: int, place: int, revisions: Revisions | None = None) -> Iterator[Patch]:
        """Patches that format the old row `index`, or a copy of it, to stand at `place`."""
        last = len(self._rows) - 1
        if self._count == len(self._rows) or (self.ends_in_total and index == last):
            return
        inner = max(min(max(index, 1), last - 1), 0)
        edge = {0: 0, self._count - 1: last}.get(place, inner)
        own, bordered = self._rows[index], self._rows[edge]
        for column, cell in enumerate(own):
            wanted = {"tcBorders": _property(bordered[column], "tcBorders")} if len(bordered) == len(own) else {}
            if len(own) == len(self._bands) and (band := self._bands[column]):
                wanted["shd"] = band[place % len(band)]
            if wanted := {tag: data for tag, data in wanted.items() if data != _property(cell, tag)}:
                record = revisions.cell_format(cell) if revisions else b""
                yield _restyled(cell, wanted | {"tcPrChange": record} if record else wanted)


def _typeface(row: Node) -> tuple[bool, str]:
    """Whether a row's first text is bold, and its first paragraph's style."""
    run, style = next(row.iter("r"), None), next(row.iter("pStyle"), None)
    bold = run.find("rPr", "b") if run else None
    return bold is not None and bold.get("val") not in ("0", "false", "off"), style.get("val") if style else ""


def _cycle(shades: Sequence[bytes]) -> Sequence[bytes]:
    """The shortest pattern of shades that repeats. Without one, shading is a highlight, and stays with its row."""
    for length in (1, 2, 4, _LONGEST_CYCLE):
        is_shown = length <= 2 or len(shades) > length
        if is_shown and all(shade == shades[index % length] for index, shade in enumerate(shades)):
            return shades[:length]
    return ()


def _property(cell: Node, tag: str) -> bytes:
    return node.raw if (node := cell.find("tcPr", tag)) else b""


def _restyled(cell: Node, wanted: dict[str, bytes]) -> Patch:
    properties = cell.find("tcPr")
    content = {child.local: child.raw for child in (properties.children if properties else ())} | wanted
    data = b"".join([*(content.pop(tag, b"") for tag in _CELL_PROPERTIES), *content.values()])
    if properties:
        return properties.replaced(spliced(cell.data, [properties.filled(data)], properties.start, properties.end))
    name = f"{cell.prefix}tcPr".encode()
    return Patch(cell.part, cell.inner, cell.inner, b"<%s>%s</%s>" % (name, data, name))
