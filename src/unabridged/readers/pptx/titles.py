"""Which shape is a slide's title."""

from collections.abc import Sequence

from unabridged.readers.families.drawing.markup import A, integer
from unabridged.readers.families.slides.titles import as_title, title_among
from unabridged.readers.pptx.layouts import family
from unabridged.readers.pptx.names import P
from unabridged.readers.pptx.shapes import Shape

# Sizes of type are in hundredths of a point.
_TEXT_BOX_SIZE = 1800


def title_of(shapes: Sequence[Shape], slide_height: int) -> Shape | None:
    """The first title placeholder; or else the highest text, when it is short and in the largest type."""
    for shape in shapes:
        if family(shape.kind) == "title":
            return shape
    place = title_among(shapes, slide_height, _size, lambda shape: shape.element.tag == P + "sp")
    return None if place is None else shapes[place]._replace(blocks=as_title(shapes[place].blocks))


def _size(shape: Shape) -> int:
    return max(
        (integer(run.get("sz"), _TEXT_BOX_SIZE) for run in shape.element.iter(A + "rPr")), default=_TEXT_BOX_SIZE
    )
