"""Runs the steps from lines to passages, for each column in reading order, and sets the footnotes apart."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from unabridged.layout import footnotes, passages, rows
from unabridged.layout.geometry import Line
from unabridged.layout.headings import BodyStyle
from unabridged.layout.passages import Passage
from unabridged.layout.reading_order import Fragment, columns
from unabridged.layout.rows import Row, with_drop_caps
from unabridged.layout.tables import TableCandidate


class Flow(NamedTuple):
    """A layer's passages and tables in reading order, and its footnotes."""

    content: list[Passage | TableCandidate]
    notes: list[footnotes.Footnote]

    @property
    def passages(self) -> list[Passage]:
        return [each for each in self.content if isinstance(each, Passage)]


def flow(
    lines: Sequence[Line], tables: Sequence[TableCandidate], body: BodyStyle, titles: Collection[str] = ()
) -> Flow:
    """Orders lines and tables into a flow. `titles` has the `title_key` of each of the page's bookmarks."""
    mirrored = rows.is_right_to_left(lines)
    marks = footnotes.raised_marks({*lines, *(phrase.source for table in tables for phrase in table.phrases)})
    found = Flow([], [])
    for column in columns(with_drop_caps(lines), tables, mirrored=mirrored):
        margin = min([item.left for item in column])
        stretches = list(_stretches(column, mirrored))
        if marks and isinstance(last := stretches[-1], list):
            above, notes = footnotes.split(last, marks, body.size)
            stretches[-1] = list(above)
            found.notes.extend(notes)
        for stretch in stretches:
            if isinstance(stretch, TableCandidate):
                found.content.append(stretch)
                continue
            for at, passage in enumerate(_passages(stretch, body, titles)):
                passage.margin = margin
                _add(found.content, passage, heads_column=at == 0)
    return found


def _stretches(column: Sequence[Fragment], mirrored: bool) -> Iterator[list[Row] | TableCandidate]:
    for _, group in groupby([item.content for item in column], type):
        contents = list(group)
        yield from [content for content in contents if isinstance(content, TableCandidate)]
        if lines := [content for content in contents if isinstance(content, Line)]:
            yield [Row(line, mirrored) for line in rows.joined(lines)]


def _passages(stretch: list[Row], body: BodyStyle, titles: Collection[str]) -> Iterator[Passage]:
    for run, is_code in [(stretch, False)] if body.fixed_width else passages.code_runs(stretch):
        yield from [Passage(run, flows=False, code=True)] if is_code else passages.gather(run, titles)


def _add(content: list[Passage | TableCandidate], passage: Passage, *, heads_column: bool) -> None:
    before = content[-1] if content else None
    if isinstance(before, Passage) and passages.carries_on(before, passage, heads_column=heads_column):
        before.rows += passage.rows
    else:
        content.append(passage)
