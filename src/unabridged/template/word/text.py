"""Puts new text in the runs of a passage."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template.model import Passage, Patch, Piece
from unabridged.template.word.dealing import dealt
from unabridged.template.word.markup import NOT_XML, SPELLED, meaning

_BREAK = re.compile(r"\r\n?|[\n\t]")
#: Text that needs no escape, no element for a break, and no care for white space at its ends.
_SIMPLE = re.compile(r"(?! )[^&<>\r\n\t]+(?<! )")
_PREFIX = re.compile(rb"<([^\s/>:]+:)?")
_SPACE = re.compile(rb"""\sxml:space\s*=\s*["'](\w*)["']""")
_RUN_PROPERTIES = re.compile(rb"<((?:[^\s/>:]+:)?rPr)>.*</\1>", re.DOTALL)
_PARAGRAPH_PROPERTIES = re.compile(rb"<[^<]*<((?:[^\s/>:]+:)?pPr)>.*?</\1>", re.DOTALL)
_PROOFING = re.compile(rb"<(?:\w+:)?(?:lang|noProof)\b[^>]*>|</?(?:\w+:)?rPr>")
_REVISION = re.compile(rb"<(?:\w+:)?(?:ins|del|moveFrom|moveTo)\b[^>]*/>|<((?:\w+:)?rPrChange)\b.*</\1>", re.DOTALL)
_PRESERVE = b' xml:space="preserve"'
_WHITE = (" ", "\t", "\n")


class Share(NamedTuple):
    """The part of a piece that an old value takes up."""

    piece: Piece
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.piece.text[self.start : self.end]


class Editor:
    """Edits the passages of one part."""

    def __init__(self, part: str, data: bytes) -> None:
        self._part, self._data = part, data
        self._last: Passage | None = None
        self._offsets: list[int] = []

    def replaced(self, passage: Passage, start: int, end: int, text: str) -> list[Patch]:
        if found := NOT_XML.search(text):
            raise UsageError(f"{text!r} has the character U+{ord(found[0]):04X}, which Word can't store. Remove it.")
        if passage.text[start:end] == text:
            return []
        shares = self._shares(passage, start, end)
        if not shares:
            return [self._new_run(passage, text)]
        if len(shares) == 1:
            return self._written(shares[0], text)
        cut = any(start < edge < end for binding in passage.bindings for edge in (binding.start, binding.end))
        alike = not cut and len({self._look(share.piece) for share in shares}) == 1
        texts = [text, *[""] * (len(shares) - 1)] if alike else dealt([share.text for share in shares], text)
        return [patch for share, new in zip(shares, texts, strict=True) for patch in self._written(share, new)]

    def _shares(self, passage: Passage, start: int, end: int) -> list[Share]:
        pieces = passage.pieces
        if len(pieces) <= 1:
            return [Share(piece, start, end) for piece in pieces]
        if passage is not self._last:
            self._last, self._offsets = passage, [0, *accumulate(len(piece.text) for piece in pieces)]
        offsets = self._offsets
        first = min(bisect_right(offsets, start), len(pieces)) - 1
        if end <= offsets[first + 1]:
            return [Share(pieces[first], start - offsets[first], end - offsets[first])]
        return [
            Share(pieces[index], max(start - offsets[index], 0), min(end, offsets[index + 1]) - offsets[index])
            for index in range(first, max(bisect_left(offsets, end), first + 1))
            if index == first or pieces[index].start < pieces[index].end
        ]

    def _is_element(self, piece: Piece) -> bool:
        """Whether it is a tab, a break or the like, and not the content of a `w:t`."""
        head = self._data[piece.start : piece.start + 2]
        return head[:1] == b"<" and head[1:] not in b"!?/"

    def _look(self, piece: Piece) -> object:
        if self._is_element(piece):
            return piece.start
        found = _RUN_PROPERTIES.search(self._data, piece.run.start, piece.start)
        return piece.run.parent, _PROOFING.sub(b"", found[0]) if found else b""

    def _written(self, share: Share, text: str) -> list[Patch]:
        piece, start, end = share
        if text == piece.text[start:end]:
            return []
        if self._is_element(piece):
            spelled = _elements(piece.text[:start] + text + piece.text[end:], self._prefix(piece.start))
            if piece.start == piece.end:  # it lies between runs
                spelled = spelled and b"<%br>%b</%br>" % (prefix := self._prefix(piece.start), spelled, prefix)
            return [Patch(self._part, piece.start, piece.end, spelled)]
        is_literal = piece.end - piece.start == len(piece.text)  # one byte for each character
        if is_literal and _SIMPLE.fullmatch(text):
            return [Patch(self._part, piece.start + start, piece.start + end, text.encode())]
        tag = self._data.rfind(b"<", 0, piece.start)
        broken = _BREAK.search(text)
        spelled = _spelled(text, self._prefix(tag) if broken else b"")
        if is_literal:
            first, last = piece.start + start, piece.start + end
        else:
            (first, leaves), (last, enters) = self._byte_at(piece, start), self._byte_at(piece, end)
            spelled = b"]]>" * leaves + spelled + b"<![CDATA[" * enters
        patches = [Patch(self._part, first, last, spelled)]
        # XML 1.0, 2.10: without the attribute, Word drops white space at either end.
        leads = start == 0 and (text or piece.text[end : end + 1]).startswith(_WHITE)
        trails = end == len(piece.text) and (text or piece.text[:start]).endswith(_WHITE)
        if broken or leads or trails:
            if not (space := _SPACE.search(self._data, tag, piece.start)):
                patches.insert(0, Patch(self._part, piece.start - 1, piece.start, _PRESERVE + b">"))
            elif space[1] != b"preserve":
                patches.insert(0, Patch(self._part, *space.span(), _PRESERVE))
        return patches

    def _byte_at(self, piece: Piece, index: int) -> tuple[int, bool]:
        """The offset of a character, and whether it lies inside a CDATA section."""
        spelled = self._data[piece.start : piece.end].decode()
        at, inside = index, False
        for found in SPELLED.finditer(spelled):
            if at <= found.start():
                break
            length = len(meaning(found))
            if inside := at < found.start() + length:
                at += len("<![CDATA[")
                break
            at += len(found[0]) - length
        return piece.start + len(spelled[:at].encode()), inside

    def _new_run(self, passage: Passage, text: str) -> Patch:
        """A paragraph without text gets a run, formatted as its mark is."""
        start, end = passage.element.start, passage.element.end
        prefix, own = self._prefix(start), _PARAGRAPH_PROPERTIES.match(self._data, start, end)
        found = _RUN_PROPERTIES.search(self._data, start, own.end() if own else start)
        run = b"<%br>%b%b</%br>" % (
            prefix,
            _REVISION.sub(b"", found[0]) if found else b"",
            _elements(text, prefix),
            prefix,
        )
        if self._data.endswith(b"/>", start, end):
            return Patch(self._part, end - 2, end, b">%b</%bp>" % (run, prefix))
        close = self._data.rfind(b"<", start, end)
        return Patch(self._part, close, close, run)

    def _prefix(self, tag: int) -> bytes:
        found = _PREFIX.match(self._data, tag)
        return (found and found[1]) or b""


def _spelled(text: str, prefix: bytes) -> bytes:
    """The content of a `w:t`, which a tab or a line break closes and opens again."""
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    w = prefix.decode()
    opening = f"<{w}t{_PRESERVE.decode()}>"
    return _BREAK.sub(lambda found: f"</{w}t><{w}{'tab' if found[0] == chr(9) else 'br'}/>{opening}", escaped).encode()


def _elements(text: str, prefix: bytes) -> bytes:
    space = _PRESERVE if text != text.strip() or _BREAK.search(text) else b""
    return b"<%bt%b>%b</%bt>" % (prefix, space, _spelled(text, prefix), prefix) if text else b""
