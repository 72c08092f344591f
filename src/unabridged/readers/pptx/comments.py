"""A slide's comments: the old kind (ECMA-376 Part 1, 19.4), and the threads of Office 2021 and later (MS-PPTX)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from unabridged.errors import DamagedError
from unabridged.model import SHOWN_BY_ALL, Block, Formula, Mark, Note, Paragraph, Role, Span, Text, descend, gaps
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.markup import child
from unabridged.readers.families.drawing.text import read_text
from unabridged.readers.families.slides.blocks import with_role
from unabridged.readers.pptx.deck import Deck, Slide
from unabridged.readers.pptx.shapes import locator


class Comments:
    """Reads the comments of a deck's slides."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck

    def read(self, slide: Slide, parts: Sequence[str], content: Sequence[Block]) -> list[Block]:
        """A slide's comments.

        A comment on a shape leaves its reference at the end of that shape's text, among `content`.
        """
        texts = {b.locator: b for b in descend(content) if isinstance(b, Text) and not isinstance(b, Formula)}
        notes: list[Block] = []
        for part in parts:
            try:
                comments = self._deck.package.xml(part).findall("{*}cm")
            except DamagedError as error:
                notes.append(gaps.damaged("comments", error))
                continue
            for comment in comments:
                shape = next(comment.iter("{*}spMk"), None)
                text = None if shape is None else texts.get(locator(slide.part, shape.get("id", "")))
                for note in self._thread(part, comment):
                    if text is not None and text.role not in SHOWN_BY_ALL:
                        note.ref = f"{slide.address}-c{len(notes) + 1}"
                        text.spans = [*text.spans, Span(len(text.text), len(text.text), Mark.NOTE, note.ref)]
                    notes.append(note)
        return with_role(notes, Role.COMMENT)

    def _thread(self, part: str, comment: Element) -> Iterator[Note]:
        label = "Resolved comment" if comment.get("status") in ("resolved", "closed") else "Comment"
        is_reply = next(comment.iter("{*}parentCm"), None) is not None
        yield self._note(part, comment, "Reply" if is_reply else label)
        yield from (self._note(part, reply, "Reply") for reply in comment.iter("{*}reply"))

    def _note(self, part: str, comment: Element, label: str) -> Note:
        body = child(comment, "{*}txBody")
        text = comment.findtext("{*}text") or ""
        blocks = [Paragraph(text.replace("\r", "\n"))] if body is None else read_text(self._deck.origin(part), body)
        return Note(blocks, label=label, author=self._authors.get(comment.get("authorId"), ""), locator=part)

    @cached_property
    def _authors(self) -> dict[str | None, str]:
        package = self._deck.package
        names: dict[str | None, str] = {}
        for part in package.related(package.main, "commentAuthors") + package.related(package.main, "authors"):
            with suppress(DamagedError):  # the comments stand without their authors
                names |= {author.get("id"): author.get("name", "") for author in package.xml(part)}
        return names
