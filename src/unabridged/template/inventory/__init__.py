"""Finds what can be refreshed in a report: its slots, tables, charts and pictures, each under a stable id."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, zip_longest

from unabridged.template import literals
from unabridged.template.anchors import Anchor, anchor_of
from unabridged.template.inventory import tables
from unabridged.template.inventory.naming import Ids, brief, digest, excerpt, keywords, near_keys
from unabridged.template.inventory.spans import ValueSpan, frozen_between, loose_spans, revised_spans, value_spans
from unabridged.template.inventory.tables import TableLayout
from unabridged.template.model import Element, Kind, Passage, Report, Shape, Table

_TITLE_WORDS = 3
#: How much of the text on each side of a value is handed to `near_keys`, in characters.
_NEAR = 80
_DIGIT = re.compile(r"[\d¼-¾⅐-⅞]")


@dataclass(slots=True, eq=False)
class Slot:
    """A value that can be refreshed, at `passage.text[start:end]`."""

    id: str
    value: str
    shape: Shape
    passage: Passage
    start: int
    end: int
    #: The bookmark or `data-bind` that marks it, or nothing.
    bound: str
    confidence: float
    _inventory: "Inventory" = field(repr=False)

    @property
    def label(self) -> str:
        return self._inventory.label_of(self)

    @property
    def anchor(self) -> Anchor:
        runs = self._inventory.runs_of(self)
        return anchor_of(runs[0] if runs else self.passage.element)


class Inventory:
    """A report's slots, tables, charts and pictures in order. Labels, anchors and drawings' ids are made on demand."""

    def __init__(self, report: Report, names: Sequence[str] = ()) -> None:
        self._report = report
        self._names = names = tuple(names)
        explicit = report.format == "html"
        self._spans = {p: found for p in report.passages if (found := value_spans(p, names, explicit=explicit))}
        self._ids = Ids()
        self._cell_contexts: dict[Passage, tables.CellContext] = {}
        self._offsets: dict[Passage, list[int]] = {}
        self.layouts: dict[Table, TableLayout] = {table: self._laid_out(table) for table in report.tables}
        worded = (p for p in report.passages if len(p.text) > 1)
        self._revised = {p: spans for p in worded if (spans := revised_spans(p, self._spans.get(p, ()))) is not None}
        self._bound = self._bound_ids()
        self.tables: dict[str, Table] = self._named_tables()
        self.slots: list[Slot] = self._slots()
        #: By id, what has the form of a value but is none: a caption's number, or a part of a duration.
        self._set_aside: dict[str, Slot] = {}
        #: The ids of those, and of loose digits, that became slots because the values name them.
        self.admitted: set[str] = set()
        self._revise()

    @cached_property
    def loose_digits(self) -> list[Slot]:
        """The digits that are in no slot and may be data. Each has an id, by which it can be admitted."""
        return [slot for slot in self._unclaimed_digits if not literals.is_unit_label(slot.value)]

    @cached_property
    def _unclaimed_digits(self) -> list[Slot]:
        taken: dict[Passage, list[tuple[int, int]]] = {}
        for slot in (*self.slots, *self._set_aside.values()):
            taken.setdefault(slot.passage, []).append((slot.start, slot.end))
        return [
            self._late_slot(passage, span, "digits.")
            for passage in self._report.passages
            if _DIGIT.search(self._frozen(passage))
            for span in loose_spans(passage, taken.get(passage, ()))
        ]

    def admit(self, named: Mapping[str, object]) -> None:
        """Make slots of the loose digits and the values set aside that have an entry, by id, in `named`.

        A duration gives way to its parts if one of the later ones is named, or if the first is given as it stands.
        """
        others = self._set_aside
        if any(id.startswith("digits.") for id in named):
            others = others | {slot.id: slot for slot in self._unclaimed_digits}
        ids = {slot.id for slot in self.slots} if others else ()
        wanted = [slot for id, slot in others.items() if id in named and (id not in ids or named[id] == slot.value)]
        if not wanted:
            return
        starts = {(slot.passage, slot.start) for slot in wanted}
        split = {s for s in self.slots if s.shape is Shape.UNIT and not starts.isdisjoint(_places(s))}
        places = {place for slot in split for place in _places(slot)}
        parts = [slot for slot in self._set_aside.values() if (slot.passage, slot.start) in places]
        self.admitted = {slot.id for slot in wanted}.difference(slot.id for slot in parts)
        self._put_in_order({*self.slots, *wanted, *parts} - split)

    def _revise(self) -> None:
        """Heed the phrases around the slots, now that each has its id. A duration takes that of its first part."""
        if not self._revised:
            return
        olds = {(s.passage, s.start): s for s in self.slots if s.passage in self._revised}
        slots = {slot for slot in self.slots if slot.passage not in self._revised}
        for passage, spans in self._revised.items():
            for span in spans:
                old = olds.get((passage, span.start))
                is_same = old is not None and old.end == span.end
                slots.add(old if old and is_same else self._late_slot(passage, span, id=old.id if old else ""))
        self._set_aside = {slot.id: slot for slot in olds.values() if slot not in slots}
        self._put_in_order(slots)

    def _late_slot(self, passage: Passage, span: ValueSpan, prefix: str = "", id: str = "") -> Slot:
        """A slot whose id is claimed after those of the scan, and so changes none of them."""
        start, end, shape, confidence, _ = span
        text = passage.text
        near = next(near_keys([text[max(0, start - _NEAR) : start], text[end : end + _NEAR]]))
        if context := self._cell_contexts.get(passage):
            key = f"{context.key}.{near}".rstrip(".")
        else:
            key = _story_prefix(passage) + (near or "value")
        return Slot(
            id or self._ids.claim(prefix + key), text[start:end], shape, passage, start, end, "", confidence, self
        )

    def _put_in_order(self, slots: set[Slot]) -> None:
        order = {passage: at for at, passage in enumerate(self._report.passages)}
        self.slots = sorted(slots, key=lambda slot: (order[slot.passage], slot.start, slot.end))

    @cached_property
    def charts(self) -> dict[str, Element]:
        return self._drawings(Kind.CHART)

    @cached_property
    def pictures(self) -> dict[str, Element]:
        return self._drawings(Kind.PICTURE)

    @cached_property
    def alt_texts(self) -> dict[Element, str]:
        texts = reversed(self._report.auxiliary_texts())
        return {one.element: one.text for one in texts if one.element and one.place == "alt text"}

    def runs_of(self, slot: Slot) -> list[Element]:
        pieces = slot.passage.pieces
        if slot.passage not in self._offsets:
            self._offsets[slot.passage] = list(accumulate(len(piece.text) for piece in pieces))
        ends = self._offsets[slot.passage]
        if slot.start == slot.end:
            return [piece.run for piece in pieces if not piece.text][:1]
        within = pieces[bisect_right(ends, slot.start) : bisect_right(ends, slot.end - 1) + 1]
        return [piece.run for piece in within if piece.text]

    def context_of(self, slot: Slot) -> tables.CellContext | None:
        """The row and column of a slot that lies in a table."""
        return self._cell_contexts.get(slot.passage)

    def body_of(self, slot: Slot) -> Table | None:
        """The table in which a slot lies below the header."""
        return self._bodies.get(slot.passage) if slot.passage in self._cell_contexts else None

    @cached_property
    def _bodies(self) -> dict[Passage, Table]:
        rows = ((table, row) for table, layout in self.layouts.items() for row in table.rows[layout.first :])
        return {passage: table for table, row in rows for cell in row for passage in cell.passages}

    def label_of(self, slot: Slot) -> str:
        if slot.bound:
            return slot.bound
        passage = slot.passage
        label = excerpt(passage.text, slot.start, slot.end)
        if context := self._cell_contexts.get(passage):
            label = context.label(label, slot.start)
        elif not label and (caption := self._captions.get(passage)):
            label = brief(caption.text)
        label = label or slot.shape.value
        return label if passage.story == "body" else f"{label} ({passage.story})"

    def _laid_out(self, table: Table) -> TableLayout:
        layout = tables.layout_of(table, self._spans)
        for cell in tables.counting_cells(table, layout):
            for passage in cell.passages:
                if not passage.bindings:
                    self._spans.pop(passage, None)
        return layout

    def _bound_ids(self) -> dict[tuple[Passage, ValueSpan], str]:
        """The ids of bound values. They are claimed before all others, so that a name is its own id."""
        bound = [(p, span) for p, spans in self._spans.items() if p.bindings for span in spans if span.bound]
        names = {name: self._ids.claim(name) for name in dict.fromkeys(span.bound for _, span in bound)}
        return {(p, span): names.pop(span.bound, "") or self._ids.claim(span.bound) for p, span in bound}

    def _named_tables(self) -> dict[str, Table]:
        named = {}
        titles = [self._title(table) for table in self._report.tables]
        uses = Counter(titles)
        spans: tables.Spans = {**dict.fromkeys(self._revised, ()), **self._spans}
        for table, title in zip(self._report.tables, titles, strict=True):
            if uses[title] > 1 and (heading := _short(self._heading(table.element))) not in ("", title):
                title = f"{heading}.{title}"
            key = self._ids.claim(f"table.{title}".rstrip("."))
            named[key] = table
            self._cell_contexts.update(
                tables.cell_contexts(table, key.removeprefix("table."), self.layouts[table], spans)
            )
        return named

    def _title(self, table: Table) -> str:
        """The words for a table's id. They never come from the body's rows, which a refresh may replace."""
        header = table.rows[0] if self.layouts[table].first else ()
        return (
            table.element.name
            or _short(self._masked(table.name).removeprefix("Table "))
            or _short(" ".join(tables.frozen_of(cell, self._spans) for cell in header))
            or _short(self._heading(table.element))
        )

    def _slots(self) -> list[Slot]:
        wanted = list(self._wanted_keys())
        uses = Counter(key for passage, keys, _ in wanted if passage not in self._cell_contexts for key in set(keys))
        slots = []
        for passage, keys, frozen in wanted:
            for (start, end, shape, confidence, bound), key in zip(self._spans[passage], keys, strict=True):
                if bound:
                    key = self._bound[passage, ValueSpan(start, end, shape, confidence, bound)]
                else:
                    # Numbering these would hand a figure's id to a like paragraph that is added above it.
                    key = self._ids.claim(f"{key}.{digest(frozen)}" if uses[key] > 1 else key)
                slots.append(Slot(key, passage.text[start:end], shape, passage, start, end, bound, confidence, self))
        return slots

    def _wanted_keys(self) -> Iterator[tuple[Passage, list[str], str]]:
        """Each passage that has values, a key for each of them, and the frozen text that they come from."""
        for passage, spans in self._spans.items():
            frozen = frozen_between(passage.text, spans)
            text = " ".join(frozen)
            if context := self._cell_contexts.get(passage):
                has_words = context.cell is not context.row[0] and not text.isspace()
                near = near_keys(frozen) if has_words else [""] * len(spans)
                yield passage, [f"{context.key}.{key}" if key else context.key for key in near], ""
                continue
            if not keywords(text) and (caption := self._captions.get(passage)):
                text = self._frozen(caption)
            prefix = _story_prefix(passage)
            yield passage, [prefix + (key or _short(text) or "value") for key in near_keys(frozen)], text

    @cached_property
    def _captions(self) -> dict[Passage, Passage]:
        """For a value that stands alone, the words before it, or those after it where it opens a card or a box."""
        in_grid = {p for t in self._report.tables for row in t.rows if len(row) > 1 for c in row for p in c.passages}
        filled = [p for p in self._report.passages if p not in in_grid and p.text.strip()]
        captions, before = {}, None
        for passage, after in zip_longest(filled, filled[1:]):
            if passage not in self._spans or keywords(self._frozen(passage)):
                before = passage
                continue
            near = [p for p in (before, after) if p and p.story == passage.story and keywords(self._frozen(p))]
            if near:
                captions[passage] = next((p for p in near if p.element.parent is passage.element.parent), near[0])
        return captions

    def _drawings(self, kind: Kind) -> dict[str, Element]:
        named = {}
        for element in self._report.drawings:
            if element.kind is kind:
                alt_text = self._masked(self.alt_texts.get(element, ""))
                title = element.name or _short(alt_text) or _short(self._heading(element))
                named[self._ids.claim(f"{kind}.{title}".rstrip("."))] = element
        return named

    def _frozen(self, passage: Passage) -> str:
        return " ".join(frozen_between(passage.text, self._spans.get(passage, ())))

    def _masked(self, text: str) -> str:
        loose = Passage(self._report.root, "", text, ())
        return " ".join(frozen_between(text, value_spans(loose, self._names, explicit=False)))

    @cached_property
    def _headings(self) -> list[Passage]:
        return sorted((p for p in self._report.passages if p.element.role == "heading"), key=_position)

    def _heading(self, element: Element) -> str:
        """The frozen text of the last heading before an element."""
        index = bisect_right(self._headings, (element.part, element.start), key=_position) - 1
        is_found = index >= 0 and self._headings[index].element.part == element.part
        return self._frozen(self._headings[index]) if is_found else ""


def _story_prefix(passage: Passage) -> str:
    return "" if passage.story == "body" else passage.story.replace(" ", "-") + "."


def _places(slot: Slot) -> Iterator[tuple[Passage, int]]:
    return ((slot.passage, at) for at in range(slot.start, slot.end))


def _position(passage: Passage) -> tuple[str, int]:
    return passage.element.part, passage.element.start


def _short(text: str) -> str:
    return "-".join(keywords(text)[:_TITLE_WORDS])
