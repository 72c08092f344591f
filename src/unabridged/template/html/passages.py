"""Makes a passage of the text in each block of a web page, and patches that text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template.html.page import joins, readable
from unabridged.template.html.tokens import RAW, SPACE
from unabridged.template.html.tree import InlineText, Tree
from unabridged.template.model import Binding, Element, Kind, Passage, Patch, Piece, Shape, shared_start, spliced

_NOTE_MARK = re.compile(r"[\[(]?[0-9]{1,3}[\])]?")
_POWER = re.compile("(?<=[a-z])[23]")  # as in m² and ft³
_LOOK_BACK = 40  # characters: more than the longest reference


class _PassageLayout(NamedTuple):
    starts: list[int]  # of each piece in the text, and then the text's length
    collapsed: list[Piece]  # the white space that is not shown, in the order of its bytes
    line_break: str


class Passages:
    """All the passages of a page, with the values that its author marked in them."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._page = tree, tree.page
        self._layouts: dict[Passage, _PassageLayout] = {}
        self.all = [passage for inline in tree.inline_texts if inline.pieces and (passage := self._read(inline))]
        #: The elements whose text is one value.
        self.bound: set[Element] = set()
        self._bind()

    def _read(self, inline: InlineText) -> Passage | None:
        block, story, preformatted, _ = inline.context
        pieces, gone = (inline.pieces, []) if preformatted else _collapse(inline.pieces)
        if all(piece.text and not piece.text.strip(SPACE) for piece in pieces):
            return None
        if block.kind is Kind.GROUP:
            block.kind = Kind.PARAGRAPH
        passage = Passage(block, story, "".join([piece.text for piece in pieces]), pieces)
        starts = [0, *accumulate(len(piece.text) for piece in pieces)]
        passage.computed = list(_note_marks(passage, starts))
        line_break = self._page.line_end if preformatted or block.tag in RAW else "<br>"
        self._layouts[passage] = _PassageLayout(starts, sorted(gone, key=_start), line_break)
        return passage

    def _bind(self) -> None:
        """Bind each marked element as one value, unless it holds several paragraphs or another marked element."""
        tree = self._tree
        owners: dict[Element | None, Element | None] = {}
        wrappers = set()
        for element in tree.elements:
            owners[element] = owners.get(element.parent)
            if tree.is_marked(element):
                wrappers.add(owners[element])
                owners[element] = element
        spans: defaultdict[Element, dict[Passage, tuple[int, int]]] = defaultdict(dict)
        for passage in self.all:
            for piece, at in zip(passage.pieces, self._layouts[passage].starts, strict=False):
                if (owner := owners.get(piece.run)) and (piece.text.strip(SPACE) or not piece.text):
                    spans[owner][passage] = spans[owner].get(passage, (at, at))[0], at + len(piece.text)
        bindings: defaultdict[Passage, list[Binding]] = defaultdict(list)
        for owner, found in spans.items():
            if len(found) == 1 and owner not in wrappers:
                [(passage, (start, end))] = found.items()
                self.bound.add(owner)
                shape = tree.get(owner, "data-shape").lower()
                name = tree.get(owner, "data-bind") or owner.name
                bindings[passage].append(Binding(start, end, name, Shape(shape) if shape else None))
        for passage, bound in bindings.items():
            passage.bindings = bound

    def replaced(self, passage: Passage, start: int, end: int, text: str) -> list[Patch]:
        if passage.text[start:end] == text:
            return []
        start, end, text = _narrowed(passage.text[start:end], start, text)
        layout, page = self._layouts[passage], self._page
        touched = range(bisect_right(layout.starts, start) - 1, bisect_left(layout.starts, end))
        if start == end:
            touched = self._insertion(passage, start)
        spellings = {"\n": layout.line_break}
        patches: list[Patch] = []
        for index in touched:
            piece, at = passage.pieces[index], layout.starts[index]
            head, tail = piece.text[: max(start - at, 0)], piece.text[end - at :]
            written, new = page.between(piece.start, piece.end), "" if patches else text
            if readable(written) == piece.text:
                first = piece.start + len(page.encode(written[: len(head)]))
                last = piece.end - len(page.encode(written[end - at :]))
            else:
                first, last, new = piece.start, piece.end, head + new + tail
                if written.startswith("&") and written.endswith(";") and not piece.text.isspace():
                    spellings[piece.text] = written
            patches.append(Patch("", first, last, self._spelled(new, spellings, passage, index, head)))
        # White space that had collapsed into a space that goes would show in its place.
        following = passage.pieces[touched.stop : touched.stop + 1] if passage.text[start:end].endswith(" ") else ()
        limit = following[0].start if following else patches[-1].start
        low, high = (bisect_left(layout.collapsed, at, key=_start) for at in (patches[0].end, limit))
        patches += [Patch("", piece.start, piece.end, b"") for piece in layout.collapsed[low:high]]
        return _merged(sorted(patches))

    def marked(self, passage: Passage, start: int, end: int, text: str, tags: Sequence[str]) -> list[Patch]:
        """`replaced`, with the whole old text in a `del` and the new in an `ins`, or with just one of these `tags`.

        Each stretch between two of the page's own tags gets its own, so that the elements still nest.
        """
        page, patches = self._page, self.replaced(passage, start, end, text)
        stretches = _merged(sorted([*self._covering(passage, start, end), *patches]))
        marks = []
        for _, first, last, _ in stretches:
            inside = [patch for patch in patches if first <= patch.start and patch.end <= last]
            contents = {"del": page.data[first:last], "ins": spliced(page.data, inside, first, last)}
            data = b"".join(page.encode(f"<{tag}>") + contents[tag] + page.encode(f"</{tag}>") for tag in tags)
            marks.append(Patch("", first, last, data))
        return marks

    def _covering(self, passage: Passage, start: int, end: int) -> Iterator[Patch]:
        """The byte ranges of `passage.text[start:end]`, as empty patches."""
        starts, page = self._layouts[passage].starts, self._page
        for index in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            piece, at = passage.pieces[index], starts[index]
            first, last, written = piece.start, piece.end, page.between(piece.start, piece.end)
            if readable(written) == piece.text:
                first += len(page.encode(written[: max(start - at, 0)]))
                last -= len(page.encode(written[end - at :]))
            if first < last:
                yield Patch("", first, last, b"")

    def _insertion(self, passage: Passage, at: int) -> range:
        """The piece that takes text where there was none: an empty element's, or else the one before."""
        starts = self._layouts[passage].starts
        empty = range(bisect_left(starts, at), bisect_right(starts, at) - 1)
        if len(empty) > 1:
            line = self._page.line(passage.pieces[empty[0]].start)
            raise UsageError(f"line {line}: two empty values touch. Put a space between them, or a value in one.")
        before = max(empty.start - 1, 0)
        return empty or range(before, before + 1)

    def _spelled(self, text: str, spellings: dict[str, str], passage: Passage, index: int, head: str) -> bytes:
        markup = self._page.escaped(text, spellings)
        piece, earlier = passage.pieces[index], passage.pieces[max(index - 1, 0)]
        before = self._page.between(earlier.start, earlier.end) if index and earlier.end == piece.start else ""
        if markup and joins((before + head)[-_LOOK_BACK:], markup):
            markup = f"&#{ord(markup[0])};{markup[1:]}"
        return self._page.encode(markup)


def _start(piece: Piece) -> int:
    return piece.start


def _narrowed(old: str, start: int, new: str) -> tuple[int, int, str]:
    """Leaves out what the texts share at each end, so that a "$" or an "m" keeps its own element and spelling.

    One old character stays in, to give the new ones their place.
    """
    head = min(shared_start(old, new), max(len(old) - 1, 0))
    tail = shared_start(old[head + 1 :][::-1], new[head:][::-1])
    return start + head, start + len(old) - tail, new[head : len(new) - tail]


def _merged(patches: list[Patch]) -> list[Patch]:
    merged = patches[:1]
    for patch in patches[1:]:
        if patch.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(patch.end, merged[-1].end), data=merged[-1].data + patch.data)
        else:
            merged.append(patch)
    return merged


def _note_marks(passage: Passage, starts: list[int]) -> Iterator[tuple[int, int]]:
    """The ranges of raised numbers, which refer to notes and are no part of the figure before them."""
    for piece, at in zip(passage.pieces, starts, strict=False):
        run, end = piece.run, at + len(piece.text)
        raised = run.tag == "sup" or (run.tag == "a" and run.parent is not None and run.parent.tag == "sup")
        if raised and _NOTE_MARK.fullmatch(piece.text) and not _POWER.fullmatch(passage.text, at, end):
            yield at, end


def _collapse(pieces: Sequence[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The pieces that are shown, and the spaces that are not: at a line's ends, or after another (CSS Text 4.1)."""
    kept: list[Piece] = []
    gone: list[Piece] = []
    for piece in pieces:
        if piece.text == "\n" and kept and kept[-1].text == " ":
            gone.append(kept.pop())
        (gone if piece.text == " " and (not kept or kept[-1].text in (" ", "\n")) else kept).append(piece)
    if kept and kept[-1].text == " ":
        gone.append(kept.pop())
    return kept, gone
