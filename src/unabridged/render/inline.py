"""Inline Markdown: a string with its spans, and the bracketed remarks that stand for pictures, gaps and doubts."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged.model import Block, DoubtMark, Figure, Gap, Label, Mark, Note, Reason, Span
from unabridged.render import escape, phrases
from unabridged.render.view import View

PENDING = "[change pending]"
DESCRIBED = "described by a model"

_STRIKE = "~~"
_DELIMITERS = {Mark.BOLD: "**", Mark.ITALIC: "*", Mark.STRIKE: _STRIKE}
_TAGS = {Mark.SUPERSCRIPT: "sup", Mark.SUBSCRIPT: "sub"}
_LITERAL = (Mark.CODE, Mark.MATH)
# Up to 600 characters: to the end, or to that of a sentence or a word.
_STRETCH = r".{1,600}$|.{200,599}[.!?。](?: |(?<=。))|.{1,600} |.{1,600}"
_LINE = re.compile(r"[^\n]+")
# Where spans overlap, the later of these is cut at the ends of the earlier.
_OUTER_FIRST = [
    Mark.INSERTED,
    Mark.HIDDEN,
    Mark.LINK,
    Mark.MATH,
    Mark.STRIKE,
    Mark.BOLD,
    Mark.ITALIC,
    *_TAGS,
    Mark.CODE,
]
_RANK = {mark: rank for rank, mark in enumerate(_OUTER_FIRST)}


class _Markup(str):
    """A piece of output that is ours, and so is not escaped."""

    __slots__ = ()


class _Emphasis(NamedTuple):
    """Bold, italic or struck text, whose delimiters can't be written until its neighbours are known."""

    delimiter: str
    pieces: "list[str | _Emphasis]"


def render(text: str, spans: Sequence[Span], view: View, *, emphasis: bool = True, alone: bool = True) -> str:
    """The text and its spans as Markdown. Line breaks stay "\\n", for the caller to set.

    Without `emphasis`, bold is left out, as a heading wants.
    """
    if not spans:
        return escape.inline(text, alone=alone)
    if emphasis and (quick := _emphasis_alone(text, spans)) is not None:
        return quick
    unseen = {Mark.GENERATED} if view.changes else {Mark.GENERATED, Mark.INSERTED, Mark.DELETED}
    shown = [span for span in spans if span.mark not in unseen and (emphasis or span.mark is not Mark.BOLD)]
    result = _Writer(text, shown).write() if shown else escape.inline(text, alone=alone)
    if len(shown) < len(spans) and not view.changes and any(s.mark in (Mark.INSERTED, Mark.DELETED) for s in spans):
        return f"{result.rstrip()} {PENDING}".lstrip()
    return result


def code(text: str) -> str:
    # CommonMark 6.1: the fence is longer than any run of backticks inside.
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in (text[:1], text[-1:]) else ""
    return f"{fence}{padding}{escape.visible(text)}{padding}{fence}"


def latex(source: str) -> str:
    """LaTeX on one line, spaced so that a renderer without mathematics finds no tag or link in it."""
    spaced = re.sub(r"<(?=\S)|\](?=[(:])|\[(?=\^)", r"\g<0> ", escape.one_line(source))
    return re.sub(r"(\\.)|\$", lambda match: match[1] or r"\$", spaced).replace("`", "'")


def bracketed(text: str) -> str:
    """Text on one line, escaped to stand inside markup of ours."""
    return escape.inline(escape.one_line(text), alone=False, brackets=True)


def remark(block: Block) -> str:
    """The bracketed line for a picture, a label, a gap or a doubt; nothing for any other block."""
    if isinstance(block, Figure):
        marker = f"[{block.marker}: {bracketed(block.alt)}]" if block.alt.strip() else f"[{block.marker}]"
        return f"!{marker}({escape.path(block.file)})" if block.file else marker
    if isinstance(block, Label):
        return f"[{bracketed(block.text)}]"
    if isinstance(block, Gap) and block.visible:
        verdict = "degraded" if block.omission.reason is Reason.DEGRADED else "not read"
        return f"[{verdict}: {bracketed(phrases.explanation(block.omission))}]"
    if isinstance(block, DoubtMark):
        return f"[doubt: {bracketed(phrases.why_in_doubt(block.doubt))}]"
    return ""


def description(figure: Figure) -> list[str]:
    """The bracketed lines for what a model says of a figure. Each is short, so that a cut seldom parts its mark."""
    if figure.not_described:
        return [remark(Gap(figure.not_described))]
    stretches = re.findall(_STRETCH, escape.one_line(figure.description)) if figure.description else []
    return [f"[{DESCRIBED}: {bracketed(stretch)}]" for stretch in stretches]


def note_label(note: Note) -> str:
    return bracketed(f"{note.label or 'Note'} by {note.author}" if note.author else note.label)


def _emphasis_alone(text: str, spans: Sequence[Span]) -> str | None:
    """A fast path for ordinary text whose spans are emphases that lie apart and in order. Else None."""
    if not escape.is_ordinary(text):
        return None
    out: list[str] = []
    at = 0
    for start, end, mark, _, _ in spans:
        inside = text[start:end]
        if not (inside[:1].isalnum() and inside[-1].isalnum()):
            start += len(inside) - len(inside.lstrip())
            inside = inside.strip()
            end = start + len(inside)
            before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
            if not (inside and _holds(before, inside[0]) and _holds(after, inside[-1])):
                return None
        between, delimiter = text[at:start], _DELIMITERS.get(mark)
        if not delimiter or (at and not between.strip()):
            return None
        out += (between, delimiter, inside, delimiter)
        at = end
    return "".join(out) + text[at:]


class _Writer:
    """Writes a text with spans of any kind. It applies the outermost mark first, then the rest inside and between."""

    def __init__(self, text: str, spans: Sequence[Span]) -> None:
        self._text = text
        self._points: dict[int, list[Span]] = defaultdict(list)
        self._ranges: list[Span] = []
        self._has_math = "$" in text and any(span.mark is Mark.MATH for span in spans)
        for span in spans:
            if span.mark in (Mark.NOTE, Mark.DELETED) or (span.mark is Mark.MATH and span.start == span.end):
                self._points[min(span.start, len(text))].append(span)
            else:
                self._ranges.append(span)

    def write(self) -> str:
        self._ranges.sort()
        return _join(self._pieces(0, len(self._text), self._ranges, False), False)

    def _pieces(self, start: int, end: int, spans: list[Span], brackets: bool) -> Iterator[str | _Emphasis]:
        if not spans:
            yield from self._plain(start, end)
            return
        mark = min((span.mark for span in spans), key=_RANK.__getitem__)
        inner = _Sweep([span for span in spans if span.mark is not mark])
        at = start
        for span in self._tight([span for span in spans if span.mark is mark], start, end):
            yield from self._pieces(at, span.start, inner.within(at, span.start), brackets)
            yield from self._points_at(span.start)
            yield self._wrapped(span, inner.within(span.start, span.end), brackets)
            at = span.end
        yield from self._pieces(at, end, inner.within(at, end), brackets)

    def _tight(self, spans: list[Span], start: int, end: int) -> Iterator[Span]:
        """Spans of one mark, joined where only spaces part them, cut at line breaks, and without outer spaces."""
        text = self._text
        joined: list[Span] = []
        for span in spans:
            last = joined[-1] if joined else None
            if last and last[2:] == span[2:] and span.mark is not Mark.MATH and not text[last.end : span.start].strip():
                joined[-1] = last._replace(end=max(last.end, span.end))
            else:
                joined.append(span)
        for span in joined:
            left, right = max(span.start, start), min(span.end, end)
            start = max(start, right)
            if span.mark is Mark.MATH:
                if left == span.start:
                    yield span._replace(end=right)
                continue
            for line in _LINE.finditer(text, left, right):
                if kept := line[0].strip():
                    first = line.start() + line[0].index(kept[0])
                    yield Span(first, first + len(kept), *span[2:])

    def _wrapped(self, span: Span, inner: list[Span], brackets: bool) -> str | _Emphasis:
        mark, source = span.mark, self._text[span.start : span.end]
        after = self._points.pop(span.end, None)  # a reference at the very end stands outside the markup
        if mark is Mark.CODE and brackets and "]:" in source:  # it would end the label of a link definition
            result: str | _Emphasis = _Markup(_join(self._plain(span.start, span.end), brackets))
        elif mark in _LITERAL:
            inside = [p for at in range(span.start, span.end) for p in self._points.pop(at, ())] if self._points else []
            after = inside + (after or [])
            result = _Markup(code(source) if mark is Mark.CODE else f"${latex(span.value)}$")
        elif mark in _DELIMITERS:
            result = _Emphasis(_DELIMITERS[mark], list(self._pieces(span.start, span.end, inner, brackets)))
        else:
            brackets = brackets or mark not in _TAGS
            result = _enclosed(span, _join(self._pieces(span.start, span.end, inner, brackets), brackets), source)
        if after:
            self._points[span.end] = after
        return result

    def _plain(self, start: int, end: int) -> Iterator[str]:
        if self._points:
            for at in range(start, end + 1):
                if at in self._points:
                    yield from self._literal(self._text[start:at])
                    yield from self._points_at(at)
                    start = at
        yield from self._literal(self._text[start:end])

    def _literal(self, text: str) -> list[str]:
        """Some text, in pieces. Near a formula a dollar sign is always escaped, as renderers pair them differently."""
        if not self._has_math:
            return [text]
        return [_Markup(r"\$") if piece == "$" else piece for piece in re.split(r"(\$)", text)]

    def _points_at(self, at: int) -> Iterator[_Markup]:
        for span in self._points.pop(at, ()):
            if span.mark is Mark.NOTE:
                yield _Markup(f"[^{span.value}]")
            elif span.mark is Mark.MATH:
                yield _Markup(f"${latex(span.value)}$")
            else:
                deleted = escape.inline(" ".join(span.value.split()), alone=False, brackets=True)
                yield _Markup(f"[{_change('deleted', span.author)}: {deleted}]")


def _join(pieces: Iterable[str | _Emphasis], brackets: bool) -> str:
    """Escape the text among the pieces, and see that no two neighbours make markup between them."""
    out: list[str] = []
    for kind, run in itertools.groupby(_emphasised(pieces, brackets), type):
        items = list(run)
        for item in [escape.inline("".join(items), alone=False, brackets=brackets)] if kind is str else items:
            before = out[-1][-1] if out else " "
            if (before == "]" and item[0] in "(:") or (before == "[" and item[0] == "^"):
                item = "\\" + item
            elif before in "!<&" and _would_join(out[-1], item):
                out[-1] = f"{out[-1][:-1]}\\{before}"
            out.append(item)
    return "".join(out)


def _emphasised(pieces: Iterable[str | _Emphasis], brackets: bool) -> Iterator[str]:
    """Each emphasis as markup, or where its delimiters would not hold, as its bare pieces. A strike always stays."""
    waiting = list(filter(None, pieces))[::-1]
    before = " "
    while waiting:
        piece = waiting.pop()
        if isinstance(piece, _Emphasis):
            content = _join(piece.pieces, brackets)
            after = waiting[-1][0][0] if waiting else " "
            if piece.delimiter == _STRIKE:
                piece = _Markup(f"{_gap(before, content[0])}~~{content}~~{_gap(after, content[-1])}")
            elif _holds(before, content[0]) and _holds(after, content[-1]):
                piece = _Markup(piece.delimiter + content + piece.delimiter)
            else:
                waiting += filter(None, reversed(piece.pieces))
                continue
        before = piece[-1]
        yield piece


class _Sweep:
    """Finds the spans that touch each of a rising series of ranges, in one pass."""

    def __init__(self, spans: list[Span]) -> None:
        self._waiting = spans[::-1]
        self._open: list[Span] = []

    def within(self, start: int, end: int) -> list[Span]:
        while self._waiting and self._waiting[-1].start < end:
            self._open.append(self._waiting.pop())
        self._open = [span for span in self._open if span.end > start]
        return self._open[:] if start < end else []


def _would_join(previous: str, item: str) -> bool:
    """Whether the last character of `previous` and the start of `item` would make a picture, a tag or an entity."""
    if (len(previous) - 1 - len(previous[:-1].rstrip("\\"))) % 2:
        return False
    return item[0] == "[" if previous[-1] == "!" else not item[0].isspace()


def _holds(outside: str, inside: str) -> bool:
    """Whether an emphasis delimiter between these two characters takes effect (CommonMark 6.2)."""
    return outside not in "*~" and (inside.isalnum() or outside.isspace() or _is_punctuation(outside))


def _gap(outside: str, inside: str) -> str:
    """A space, if a strike's delimiter needs one to take effect. To drop the strike would change the meaning."""
    return "" if _holds(outside, inside) or (outside == "*" and inside.isalnum()) else " "


def _is_punctuation(character: str) -> bool:
    return not character.isalnum() and (character.isascii() or character in "‘’“”«»–—…、。，：；（）")


def _enclosed(span: Span, content: str, source: str) -> _Markup:
    if span.mark in _TAGS:
        return _Markup(f"<{_TAGS[span.mark]}>{content}</{_TAGS[span.mark]}>")
    if span.mark is Mark.HIDDEN:
        return _Markup(f"[hidden: {content}]")
    if span.mark is Mark.INSERTED:
        return _Markup(f"[{_change('inserted', span.author)}: {content}]")
    target = escape.url(span.value)
    if not target:
        return _Markup(content)
    if target == source == content and re.match(r"https?://", target):
        return _Markup(f"<{target}>")
    guard = "\\" if content[0] == "^" else ""
    return _Markup(f"[{guard}{content}]({target})")


def _change(verb: str, author: str) -> str:
    return f"{verb} by {escape.inline(escape.one_line(author), alone=False, brackets=True)}" if author else verb
