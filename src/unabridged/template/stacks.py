"""Stacks: rows of a table whose cells each hold several lines, which a reader takes for rows of their own."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from unabridged.template.model import Cell, Passage, label_key


class Line(NamedTuple):
    """A paragraph of a cell, or the part of one between line breaks: `passage.text[start:end]`."""

    passage: Passage
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end].strip()


class Restacking(NamedTuple):
    """The changes that give a stacked row other lines."""

    #: New text for a stretch of a paragraph, which may add or remove line breaks.
    texts: list[tuple[Line, str]]
    removed: list[Passage]
    #: The texts of new paragraphs, by the one that they follow, and are copies of.
    added: dict[Passage, list[str]]


def stack_of(row: Sequence[Cell]) -> list[list[Line]]:
    """For each cell of a stacked row, its lines that stand level with the first cell's. Empty for any other row."""
    if len(row) < 2 or (len(row[0].passages) < 2 and not any("\n" in passage.text for passage in row[0].passages)):
        return []
    lines = [lines_of(cell) for cell in row]
    filled = [[line for line in own if line.text] for own in lines]
    has_figures = any(sum(any(map(str.isdecimal, line.text)) for line in own) > 1 for own in filled[1:])
    if len(filled[0]) < 2 or not has_figures:
        return []
    if all(len(own) in (0, len(filled[0])) for own in filled):  # blank lines only make room
        return [own or blank[:1] for own, blank in zip(filled, lines, strict=True)]
    labelled = [at for at, line in enumerate(lines[0]) if line.text]
    known = set(labelled)
    if all(at in known for own in lines for at, line in enumerate(own) if line.text):  # a heading has a blank beside it
        return [[own[at] for at in labelled if at < len(own)] for own in lines]
    return []


def lines_of(cell: Cell) -> list[Line]:
    lines = []
    for passage in cell.passages:
        start = 0
        for text in passage.text.split("\n"):
            lines.append(Line(passage, start, start + len(text)))
            start += len(text) + 1
    return lines


def matched(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """For each new label, the place of the old one that it stands for. With as many as before, that is its own."""
    if len(old) == len(new):
        return list(range(len(old)))
    places: list[int | None] = [None] * len(new)
    matcher = SequenceMatcher(None, [*map(label_key, old)], [*map(label_key, new)])
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        for index, place in zip(range(start, end), range(new_start, new_end), strict=False):
            places[place] = index
    return places


def restacking(row: Sequence[Cell], texts: Sequence[str]) -> Restacking | None:
    """The changes that put the lines of `texts` in a stacked row, each with its label. None for any other row."""
    stack = stack_of(row)
    if not (stack and all(stack) and len(texts) == len(row)):
        return None
    columns = [text.split("\n") for text in texts]
    if any(len(column) > len(columns[0]) for column in columns):
        return None
    labels = [line.text for line in stack[0]]
    if len(columns[0]) != len(labels) and texts[0].split() == " ".join(labels).split():  # the same stack, as one text
        return None
    places = matched(labels, columns[0])
    if places[0] is None:  # a new line follows the one that it copies, so those at the top move down
        top = next((at, place) for at, place in enumerate(places) if place is not None)
        places[0], places[top[0]] = top[1], None
    changes = Restacking([], [], {})
    for cell, lines, column in zip(row, stack, columns, strict=True):
        in_paragraphs = len(row[0].passages) > 1 if len(lines) == 1 else len(cell.passages) > 1
        column += [""] * (len(places) - len(column))
        _restack(lines, list(zip(places, column, strict=True)), in_paragraphs, changes)
    return changes


def _restack(lines: list[Line], new: list[tuple[int | None, str]], in_paragraphs: bool, changes: Restacking) -> None:
    """Add the changes for one cell. `new` has each line's text, and the place of the old line that it stands for."""
    while len(new) > 1 and not new[-1][1] and (new[-1][0] is None or new[-1][0] >= len(lines)):
        new.pop()
    texts: dict[Line, list[str]] = {}
    for place, text in new:
        if place is not None and (place < len(lines) or not texts):
            own = texts.setdefault(lines[min(place, len(lines) - 1)], [])
        own.append(text)
    last_kept = {line.passage: line for line in texts}
    for line in lines:
        passage, start, end = line
        if line in texts:
            text, *more = texts[line]
            if more and in_paragraphs and end - start == len(passage.text):
                changes.added[passage], more = more, []
            if more or text.split() != line.text.split():
                indent = len(old := passage.text[start:end]) - len(old.lstrip()) if line.text else 0
                inner = Line(passage, start + indent, start + indent + len(line.text))
                changes.texts.append((inner, "\n".join([text, *more])))
        elif kept := last_kept.get(passage):  # it goes with one of its line breaks
            gone = Line(passage, start, end + 1) if start < kept.start else Line(passage, start - 1, end)
            changes.texts.append((gone, ""))
        elif changes.removed[-1:] != [passage]:
            changes.removed.append(passage)
