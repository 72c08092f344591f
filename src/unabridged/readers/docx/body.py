"""Streams the children of the body: through the parser, or in a long one through the `scanner` first."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged.model import Block
from unabridged.parsers import xml
from unabridged.parsers.xml import Element
from unabridged.readers.docx.markup import W
from unabridged.readers.docx.story import Story

#: In a shorter body, too little markup repeats for the scanner to gain on the parser.
LONG_BODY_BYTES = 1 << 18
_BODY = W + "body"


class Unparsed(NamedTuple):
    """Neighbouring children of the body with the same name, still as bytes."""

    name: str  # the local name
    size: int  # how many they are
    #: Gives their blocks, from the first one's number among those of its name; or None, and then they need `parse`.
    read: Callable[[int], Sequence[Block] | None]
    parse: Callable[[], Iterable[Element]]


def body_children(story: Story) -> Iterator[Element | Unparsed]:
    if story.package.archive.size(story.part) < LONG_BODY_BYTES:
        yield from story.package.stream(story.part, _BODY)
        return
    from unabridged.readers.docx.scanner import scan

    chunks = story.package.chunks(story.part)
    head = yield from scan(story, next(chunks), chunks)
    yield from xml.stream(itertools.chain([head], chunks), story.part, _BODY, story.package.limits)
