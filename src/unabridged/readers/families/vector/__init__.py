"""Reads the text that an EMF, WMF or SVG picture stores, and finds the bitmaps that it wraps.

`parsers.vector` and `svg` make a drawing of the file. `visibility` sets aside the text that can't be seen, `layers`
hands the rest to the page layout, and `bitmaps` makes figures.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.errors import DamagedError, LimitError, UnsafeError, cause_of
from unabridged.limits import Limits
from unabridged.model import Block, Gap, Omission, OmissionCode, Reason, Rectangle, Unit, gaps
from unabridged.parsers.vector import format_of, unpacked
from unabridged.parsers.vector.drawing import EVERYWHERE, Drawing, fitting

WHOLE: Rectangle = (0, 0, 1, 1)


class VectorContents(NamedTuple):
    """What a vector picture holds."""

    #: Paragraphs and tables, a `Figure` for each bitmap, and a `Gap` for each loss. There are none for clip art.
    blocks: Sequence[Block] = ()
    #: The strings as they are stored, for the ledger.
    stored: Sequence[str] = ()


def read_vector(data: bytes, limits: Limits, region: Rectangle = WHOLE) -> VectorContents | None:
    """The contents of a vector picture; None for any other bytes. Damage and limits give gaps.

    `region` is what a crop leaves in view, as shares of the width and height.
    """
    if not (name := format_of(data)):
        return None
    try:
        drawing = _drawing(name, unpacked(data, limits), limits)
    except LimitError as error:
        return VectorContents([Gap(Omission("picture", Reason.LIMIT, cause=cause_of(error), remedy=error.remedy))])
    except (DamagedError, UnsafeError) as error:
        return VectorContents([gaps.damaged("picture", cause_of(error))])
    blocks: list[Block] = []
    if drawing.runs or drawing.bitmaps:
        blocks += _blocks(drawing, region)
    if drawing.unread_glyphs:
        blocks.append(_unread_glyphs(drawing.unread_glyphs))
    if drawing.fault:
        blocks.append(gaps.damaged("picture", drawing.fault))
    return VectorContents(blocks, [run.text for run in drawing.runs])


def size_of(data: bytes, limits: Limits) -> tuple[float, float] | None:
    """The width and height of a vector picture in points, if it states them."""
    from unabridged.parsers.vector import emf, wmf

    try:
        name, data = format_of(data), unpacked(data, limits)
        if name == "svg":
            from unabridged.readers.families.vector.svg import size_of

            return size_of(data, limits)
        return emf.size_of(data) if name == "emf" else wmf.size_of(data)
    except (DamagedError, LimitError, UnsafeError, struct.error):
        return None


def _drawing(name: str, data: bytes, limits: Limits) -> Drawing:
    if name != "svg":
        from unabridged.parsers.vector import metafile

        return metafile.drawing_of(data, limits)
    from unabridged.parsers.vector.svg import has_content

    if not has_content(data):
        return Drawing(limits)
    from unabridged.readers.families.vector import svg

    return svg.drawing_of(data, limits)


def _blocks(drawing: Drawing, region: Rectangle) -> list[Block]:
    from unabridged.readers.families.vector.bitmaps import figures_of

    view = drawing.view if drawing.view == EVERYWHERE else fitting(WHOLE, drawing.view).box(*region)
    figures = figures_of(drawing, view)
    if not any(run.text.strip() for run in drawing.runs):
        return [figure for figure, _ in figures]
    from unabridged.readers.families.vector.layers import laid_out

    return laid_out(drawing, view, figures)


def _unread_glyphs(count: int) -> Gap:
    cause = "the picture stores only their numbers in a font that it does not hold"
    advice = "save the picture as PNG, and read that"
    return Gap(
        Omission("text in a picture", Reason.DEGRADED, count, Unit.GLYPHS, cause, advice, code=OmissionCode.UNDECODABLE)
    )
