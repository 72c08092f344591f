"""Gives a figure the numbered caption that stands beside it, in formats that have no pages."""

import re
from collections.abc import Iterable, Iterator

from unabridged.model import Block, Figure, Paragraph, Text

#: A longer paragraph is running text, whatever it starts with.
_MOST_CHARS = 1500
#: The rest of a figure's number, and the first letter of a word that no sign parts from it.
_NEXT_WORD = r"(?:[.-]?\d)*[a-z]?,? (\w)"


def with_captions(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same blocks. A picture takes the caption above it, unless that is another's, or else the one below."""
    above: Block | None = None  # the last block, unless it may be the caption of what stands before it
    wants_caption = False  # whether the last block is a picture, a chart or a table that has none
    waiting: list[Figure] = []
    try:
        for block in blocks:
            if waiting:
                waiting[0].caption = _caption(block)
                yield waiting.pop()
            if type(block) is Figure and block.is_picture:
                block.caption = block.caption or _caption(above)
                above, wants_caption = None, not block.caption
                if wants_caption:
                    waiting.append(block)
                    continue
            else:
                above, wants_caption = None if wants_caption else block, not isinstance(block, Text)
            yield block
    except Exception:
        yield from waiting
        raise
    yield from waiting


def _caption(block: Block | None) -> str:
    if not isinstance(block, Paragraph) or len(block.text) > _MOST_CHARS:
        return ""
    from unabridged.titles import CAPTION, TABLE_CAPTION  # slow to load, so only a picture does

    text = " ".join(block.text.split())
    if not (label := CAPTION.match(text)) or TABLE_CAPTION.match(text):
        return ""
    following = re.match(_NEXT_WORD, text[label.end() :])
    return "" if following and following[1].islower() else text  # "Figure 2 shows" starts a sentence
