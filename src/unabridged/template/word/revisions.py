"""Writes the markup of tracked changes in a part of a Word file (ECMA-376 Part 1, 17.13.5)."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from unabridged.template.model import Element, Patch, Piece, applied
from unabridged.template.word.markup import Node, escaped, parse
from unabridged.template.word.text import text_elements

AUTHOR = "unabridged"

Action = Literal["ins", "del"]

ID = re.compile(rb"""(\s[\w.-]+:id\s*=\s*["'])(\d{1,10})""")
_FORMAT_CHANGE = re.compile(rb"<((?:[\w.-]+:)?rPrChange)\b(?:[^>]*/>|.*</\1>)", re.DOTALL)
_DELETED_NAMES = {"t": "delText", "instrText": "delInstrText"}
_TEXT_TAG = re.compile(rb"(</?(?:[\w.-]+:)?)t(?=[\s>])")
_REOPENED = re.compile(rb"<((?:[\w.-]+:)?(?:ins|moveTo))\s[^<>]*>$")
_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


class Cut(NamedTuple):
    """The deletion of `piece.text[start:end]`, and the texts that are inserted after it, each like a run."""

    start: int
    end: int
    inserted: Sequence[tuple[Element, str]]


class Revisions:
    """Marks changes in one part. `ids` gives numbers that no annotation of the file has."""

    def __init__(self, part: str, data: bytes, ids: Iterator[int], date: str) -> None:
        self._part, self._data, self._ids, self._date = part, data, ids, date
        #: For a run, the start tag and properties of a new one like it.
        self._new_heads: dict[Element, bytes] = {}

    def in_run(self, run: Element, cuts: Mapping[Piece, Sequence[Cut]]) -> Iterator[Patch]:
        """Patches that split a run at these cuts. Its other content stays in place, since a text box may change too."""
        node = self._node(run)
        w, at, is_open = node.prefix, node.start, False
        head, close = self._head(node), f"</{node.name}>".encode()
        pieces = {piece.start: piece for piece in cuts}
        written: list[bytes] = []

        def keep(content: bytes) -> None:
            nonlocal is_open
            written.extend((b"" if is_open else self._renumbered(head), content))
            is_open = True

        def change(content: bytes) -> None:
            nonlocal is_open
            written.extend((close * is_open, content))
            is_open = False

        if barrier := pieces.get(node.start):
            written += [self._insertion(cut.inserted, run, w) for cut in cuts[barrier]]
        for child in node.children:
            if child.local == "rPr":
                continue
            if not (
                piece := pieces.get(child.inner if child.local == "t" and child.inner < child.end else child.start)
            ):
                keep(b"")
                yield Patch(self._part, at, child.start, b"".join(written))
                at = child.end
                written.clear()
                continue
            done = 0
            for start, end, inserted in sorted(cuts[piece], key=lambda cut: cut[:2]):
                if done < start:
                    keep(_content(child, piece.text[done:start]))
                if start < end:
                    old = _TEXT_TAG.sub(rb"\1delText", _content(child, piece.text[start:end]))
                    change(self._wrapped("del", w, self._renumbered(head) + old + close))
                if inserted:
                    change(self._insertion(inserted, run, w))
                done = end
            if done < len(piece.text):
                keep(_content(child, piece.text[done:]))
        rest = b"".join(written) + close * is_open
        # An insertion that was divided at its very end is not opened again.
        if (idle := _REOPENED.search(rest)) and self._data.startswith(closing := b"</%b>" % idle[1], node.end):
            yield Patch(self._part, at, node.end + len(closing), rest[: idle.start()])
        else:
            yield Patch(self._part, at, node.end, rest)

    def new(self, markup: bytes, *, with_mark: bool = True) -> bytes:
        """A new row, paragraph or run, marked as inserted."""
        return applied(markup, self.whole("ins", parse(self._part, markup), with_mark=with_mark))

    def whole(self, action: Action, node: Node, *, with_mark: bool = True) -> Iterator[Patch]:
        """Patches that mark all of a row or a paragraph as inserted or deleted, unless it is deleted already."""
        w = node.prefix
        if node.local == "r":
            yield node.preceded(self._tag(action, w, ">"))
            for text in node.findall(*_DELETED_NAMES) if action == "del" else ():
                name = w + _DELETED_NAMES[text.local]
                yield text.replaced(b'<%b xml:space="preserve">%b</%b>' % (name.encode(), text.content, name.encode()))
            yield node.followed(f"</{w}{action}>".encode())
            return
        if node.local == "tr":
            yield from self._flagged(action, node, "trPr")
        elif node.local == "p" and with_mark:
            yield from self.paragraph_mark(action, node)
        for child in node.children:
            if child.prefix == w and child.local not in ("del", "moveFrom") and not child.local.endswith("Pr"):
                yield from self.whole(action, child)

    def paragraph_mark(self, action: Action, paragraph: Node) -> Iterator[Patch]:
        return self._flagged(action, paragraph, "pPr", "rPr")

    def cell_format(self, cell: Node) -> bytes:
        """The record of a cell's properties before they change."""
        old = cell.find("tcPr")
        if old and old.find("tcPrChange"):
            return b""
        w = cell.prefix
        return self._wrapped("tcPrChange", w, old.raw if old else f"<{w}tcPr/>".encode())

    def _flagged(self, action: Action, node: Node, *path: str) -> Iterator[Patch]:
        """A patch that puts a flag in the properties at `path`, which are made where they are missing."""
        w = node.prefix
        while path and (found := node.find(path[0])):
            node, path = found, path[1:]
        if not path and node.find(action):
            return
        data = self._tag(action, w, "/>")
        for name in reversed(path):
            data = f"<{w}{name}>".encode() + data + f"</{w}{name}>".encode()
        # The schema fixes the order: first in a paragraph, a row and a mark; otherwise before the records of changes.
        if node.local in ("p", "tr", "rPr"):
            following = [child for child in node.children if child.local not in ("tblPrEx", "ins") or node.local == "p"]
        else:
            following = node.findall("sectPr", "pPrChange", "trPrChange")
        yield following[0].preceded(data) if following else node.appended(data)

    def _insertion(self, texts: Sequence[tuple[Element, str]], place: Element, w: str) -> bytes:
        runs = b""
        for model, text in texts:
            if model not in self._new_heads:
                self._new_heads[model] = _FORMAT_CHANGE.sub(b"", self._head(self._node(model)))
            runs += self._new_heads[model] + text_elements(text, w.encode()) + f"</{w}r>".encode()
        data = self._wrapped("ins", w, runs) if runs else b""
        if data and (outer := place.parent) and outer.tag in ("ins", "moveTo"):
            # A deletion may lie in someone's insertion, but a new insertion divides it.
            opening = self._data[outer.start : self._data.index(b">", outer.start) + 1]
            return f"</{w}{outer.tag}>".encode() + data + self._renumbered(opening)
        return data

    def _node(self, element: Element) -> Node:
        return parse(self._part, self._data, element.start, element.end)

    def _head(self, run: Node) -> bytes:
        """A run's start tag and properties."""
        return self._data[run.start : own.end if (own := run.find("rPr")) else run.inner]

    def _renumbered(self, markup: bytes) -> bytes:
        return ID.sub(lambda found: b"%b%d" % (found[1], next(self._ids)), markup)

    def _wrapped(self, name: str, w: str, content: bytes) -> bytes:
        return self._tag(name, w, ">") + content + f"</{w}{name}>".encode()

    def _tag(self, name: str, w: str, end: str) -> bytes:
        # An attribute takes no default namespace.
        a, declared = (w, "") if w else ("w:", f' xmlns:w="{_NAMESPACE}"')
        attributes = f'{a}id="{next(self._ids)}" {a}author="{AUTHOR}" {a}date="{self._date}"'
        return f"<{w}{name}{declared} {attributes}{end}".encode()


def _content(child: Node, text: str) -> bytes:
    """The markup for some of the text of a run's child. A tab or a break is one character, and stays as it is."""
    if child.local != "t":
        return child.raw
    name = child.name.encode()
    return b'<%b xml:space="preserve">%b</%b>' % (name, escaped(text).encode(), name)
