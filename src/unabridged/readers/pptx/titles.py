"""Which shape is a slide's title. Many authors, and most programs, use a plain text box for it."""

from collections.abc import Sequence

from unabridged.model import Paragraph, Text, descend
from unabridged.readers.pptx.layouts import family
from unabridged.readers.pptx.names import P
from unabridged.readers.pptx.shapes import Shape, as_title
from unabridged.readers.shared.drawing.markup import A, integer

# Sizes of type are in hundredths of a point.
_TEXT_BOX_SIZE = 1800
_SMALLEST_TITLE = 2000
#: A title starts within this share of the slide's height from the top.
_TOP_SHARE = 0.25
#: In type as large as this, it may stand anywhere, as on a cover or a divider.
_COVER_TITLE = 3600
_MOST_PARAGRAPHS = 2
_MOST_CHARACTERS = 160


def title_of(shapes: Sequence[Shape], slide_height: int) -> Shape | None:
    """The first title placeholder; or else the highest text, when it is short and in the largest type."""
    for shape in shapes:
        if family(shape.kind) == "title":
            return shape
    texts = [shape for shape in shapes if any(isinstance(block, Text) for block in descend(shape.blocks))]
    tops = [(shape.rect.top, index) for index, shape in enumerate(texts) if shape.rect]
    if not tops:
        return None
    highest = texts.pop(min(tops)[1])
    if not _is_short_text(highest):
        return None
    size = _size(highest)
    smallest = _SMALLEST_TITLE if min(tops)[0] < slide_height * _TOP_SHARE else _COVER_TITLE
    if size < smallest or any(_size(other) >= size for other in texts):
        return None
    return highest._replace(blocks=as_title(highest.blocks))


def _is_short_text(shape: Shape) -> bool:
    lines = [block.text for block in shape.blocks if isinstance(block, Paragraph)]
    text = "".join(lines)
    return (
        shape.element.tag == P + "sp"
        and len(shape.blocks) == len(lines) <= _MOST_PARAGRAPHS
        and len(text) <= _MOST_CHARACTERS
        and any(map(str.isalpha, text))
    )


def _size(shape: Shape) -> int:
    return max(
        (integer(run.get("sz"), _TEXT_BOX_SIZE) for run in shape.element.iter(A + "rPr")), default=_TEXT_BOX_SIZE
    )
