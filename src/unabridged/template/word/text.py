"""Puts new text in the runs of a Word paragraph, in their formatting."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, islice
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template.model import Passage, Patch, Piece
from unabridged.template.word.markup import ENCODED, NOT_XML, decoded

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

_SIGN = re.compile(r"[^\w\s]+")
_WORD = re.compile(r"(\d+(?:[.,]\d+)*)|([^\W\d]+)|(\s+)|(.)")


class Slice(NamedTuple):
    """The part of a piece that an old value takes up."""

    piece: Piece
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.piece.text[self.start : self.end]


class TextEditor:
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
        if not passage.pieces:
            return [self._new_run(passage, text)]
        return [patch for old, new in self.divided(passage, start, end, text) for patch in self._written(old, new)]

    def divided(self, passage: Passage, start: int, end: int, text: str) -> list[tuple[Slice, str]]:
        """Each part of `passage.text[start:end]`, with the share of `text` that takes its place."""
        slices = self._slices(passage, start, end)
        if len(slices) <= 1:
            return [(only, text) for only in slices]
        cut = any(start < edge < end for binding in passage.bindings for edge in (binding.start, binding.end))
        alike = not cut and len({self._formatting(old.piece) for old in slices}) == 1
        texts = [text, *[""] * (len(slices) - 1)] if alike else _distributed([old.text for old in slices], text)
        return list(zip(slices, texts, strict=True))

    def _slices(self, passage: Passage, start: int, end: int) -> list[Slice]:
        pieces = passage.pieces
        if len(pieces) <= 1:
            return [Slice(piece, start, end) for piece in pieces]
        if passage is not self._last:
            self._last, self._offsets = passage, [0, *accumulate(len(piece.text) for piece in pieces)]
        offsets = self._offsets
        first = min(bisect_right(offsets, start), len(pieces)) - 1
        if end <= offsets[first + 1]:
            return [Slice(pieces[first], start - offsets[first], end - offsets[first])]
        return [
            Slice(pieces[index], max(start - offsets[index], 0), min(end, offsets[index + 1]) - offsets[index])
            for index in range(first, max(bisect_left(offsets, end), first + 1))
            if index == first or pieces[index].start < pieces[index].end
        ]

    def _is_element(self, piece: Piece) -> bool:
        """Whether a piece is a tab, a break or the like, and not the content of a `w:t`."""
        head = self._data[piece.start : piece.start + 2]
        return head[:1] == b"<" and head[1:] not in b"!?/"

    def _formatting(self, piece: Piece) -> object:
        if self._is_element(piece):
            return piece.start
        found = _RUN_PROPERTIES.search(self._data, piece.run.start, piece.start)
        return piece.run.parent, _PROOFING.sub(b"", found[0]) if found else b""

    def _written(self, old: Slice, text: str) -> list[Patch]:
        piece, start, end = old
        if text == piece.text[start:end]:
            return []
        if self._is_element(piece):
            encoded = text_elements(piece.text[:start] + text + piece.text[end:], self._prefix(piece.start))
            if piece.start == piece.end:  # it lies between runs
                encoded = encoded and b"<%br>%b</%br>" % (prefix := self._prefix(piece.start), encoded, prefix)
            return [Patch(self._part, piece.start, piece.end, encoded)]
        is_literal = piece.end - piece.start == len(piece.text)  # one byte for each character
        if is_literal and _SIMPLE.fullmatch(text):
            return [Patch(self._part, piece.start + start, piece.start + end, text.encode())]
        tag = self._data.rfind(b"<", 0, piece.start)
        broken = _BREAK.search(text)
        encoded = _text_content(text, self._prefix(tag) if broken else b"")
        if is_literal:
            first, last = piece.start + start, piece.start + end
        else:
            (first, leaves), (last, enters) = self._byte_at(piece, start), self._byte_at(piece, end)
            encoded = b"]]>" * leaves + encoded + b"<![CDATA[" * enters
        patches = [Patch(self._part, first, last, encoded)]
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
        encoded = self._data[piece.start : piece.end].decode()
        at, inside = index, False
        for found in ENCODED.finditer(encoded):
            if at <= found.start():
                break
            length = len(decoded(found))
            if inside := at < found.start() + length:
                at += len("<![CDATA[")
                break
            at += len(found[0]) - length
        return piece.start + len(encoded[:at].encode()), inside

    def _new_run(self, passage: Passage, text: str) -> Patch:
        """A patch that gives a paragraph without text a run, formatted as its paragraph mark is."""
        start, end = passage.element.start, passage.element.end
        prefix, own = self._prefix(start), _PARAGRAPH_PROPERTIES.match(self._data, start, end)
        found = _RUN_PROPERTIES.search(self._data, start, own.end() if own else start)
        run = b"<%br>%b%b</%br>" % (
            prefix,
            _REVISION.sub(b"", found[0]) if found else b"",
            text_elements(text, prefix),
            prefix,
        )
        if self._data.endswith(b"/>", start, end):
            return Patch(self._part, end - 2, end, b">%b</%bp>" % (run, prefix))
        close = self._data.rfind(b"<", start, end)
        return Patch(self._part, close, close, run)

    def _prefix(self, tag: int) -> bytes:
        found = _PREFIX.match(self._data, tag)
        return (found and found[1]) or b""


def _text_content(text: str, prefix: bytes) -> bytes:
    """The content of a `w:t`, which a tab or a line break closes and opens again."""
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    w = prefix.decode()
    opening = f"<{w}t{_PRESERVE.decode()}>"
    return _BREAK.sub(lambda found: f"</{w}t><{w}{'tab' if found[0] == chr(9) else 'br'}/>{opening}", escaped).encode()


def text_elements(text: str, prefix: bytes) -> bytes:
    """The content of a run that shows this text."""
    space = _PRESERVE if text != text.strip() or _BREAK.search(text) else b""
    return b"<%bt%b>%b</%bt>" % (prefix, space, _text_content(text, prefix), prefix) if text else b""


def _distributed(olds: list[str], text: str) -> list[str]:
    """Divide new text among runs of different formatting. A sign or unit keeps its run, and so does the figure."""
    if (words := _word_for_word(olds, text)) is not None:
        return words
    news = [""] * len(olds)
    first, last = 0, len(olds) - 1
    while first < last and (kept := _kept_prefix(olds[first], text)):
        news[first], text = kept, text[len(kept) :]
        first += 1
    while first < last and (kept := _kept_prefix(olds[last][::-1], text[::-1])[::-1]):
        news[last], text = kept, text[: -len(kept)]
        last -= 1
    main = max(
        range(first, last + 1), key=lambda at: (any(map(str.isdigit, olds[at])), any(map(str.isalnum, olds[at])))
    )
    news[main] = text
    return news


def _word_for_word(olds: list[str], text: str) -> list[str] | None:
    """Divide the text word by word, if the runs part between words and it has the old pattern: `1`, `st`, ` May`."""
    words = [_WORD.findall(old) for old in olds]
    pattern = [found.lastindex for old in olds for found in _WORD.finditer(old)]
    news = list(_WORD.finditer(text))
    if pattern != [found.lastindex for found in news]:
        return None
    left = (found[0] for found in news)
    return ["".join(islice(left, len(own))) for own in words]


def _kept_prefix(old: str, text: str) -> str:
    """The start of `text` that belongs in the run of `old`: the same again, or one sign for another."""
    if text.startswith(old):
        splits_number = old[-1:].isdigit() and text[len(old) : len(old) + 1].isdigit()
        return "" if splits_number or old == text else old
    sign = _SIGN.match(text) if _SIGN.fullmatch(old) else None
    return sign[0] if sign and sign[0] != text else ""
