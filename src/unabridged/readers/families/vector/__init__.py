"""Reads the text that an EMF, WMF or SVG picture stores, and finds the bitmaps that it wraps.

`parsers.vector` and `svg` make a drawing of the file. `visibility` sets aside the text that can't be seen, `lines`
joins the rest, `layers` hands it to the page layout, and `bitmaps` makes figures.
"""

import re

from unabridged.errors import DamagedError
from unabridged.limits import Limits
from unabridged.model import Block, Crop, Formula, Gap, Label, Omission, OmissionCode, Reason, Unit, gaps
from unabridged.parsers.vector import format_of, unpacked
from unabridged.parsers.vector.drawing import EVERYWHERE, WHOLE, Drawing, fitting

# What comes before an equation's MTEF, with its length: up to MathType 6, and since.
_MATHTYPE = rb"MathTypeUU(..)|AppsMFCC.{6}(.{4})Design Science[^\0]{0,40}\0"


def read_vector(data: bytes, limits: Limits, crop: Crop | None = None, *, by_page: bool = False) -> list[Block] | None:
    """The blocks of a vector picture, with a `Figure` for each bitmap and a `Gap` for each loss.

    There are none for clip art. For the bytes of anything else, the result is None. A picture that can't be
    opened, or is past a limit, raises an error. `by_page` is for a file of its own, whose pages a reader can turn.
    """
    if not (name := format_of(data)):
        return None
    pages = _drawings(name, data := unpacked(data, limits), limits, by_page)
    if name == "wmf" and pages[0].runs and (formula := _equation(data, pages[0])):
        return [formula]
    blocks: list[Block] = []
    for number, page in enumerate(pages, 1):
        blocks += [Label(f"page {number}")] * (len(pages) > 1) + _with_gaps(page, crop)
    return blocks


def _with_gaps(drawing: Drawing, crop: Crop | None) -> list[Block]:
    blocks = _blocks(drawing, crop) if drawing.runs or drawing.bitmaps else []
    if drawing.unread_glyphs:
        blocks.append(_unread_glyphs(drawing.unread_glyphs))
    if drawing.fault:
        blocks.append(gaps.damaged("picture", drawing.fault))
    return blocks


def _drawings(name: str, data: bytes, limits: Limits, by_page: bool) -> list[Drawing]:
    if name != "svg":
        from unabridged.parsers.vector import metafile

        return [metafile.drawing_of(data, limits)]
    from unabridged.parsers.vector.svg import has_content

    if not has_content(data):
        return []
    from unabridged.readers.families.vector import svg

    return svg.drawings_of(data, limits, by_page=by_page)


def _equation(data: bytes, drawing: Drawing) -> Formula | None:
    """The formula that a picture shows, if MathType left its source in a comment, and the picture has no other text."""
    if not (found := re.search(_MATHTYPE, data, re.DOTALL)):
        return None
    from unabridged.readers.families.equations import mtef

    try:
        latex = mtef.equation(data[found.end() :][: int.from_bytes(found[1] or found[2], "little")])
    except (DamagedError, mtef.NotUnderstoodError):
        return None
    text = "".join(run.text.strip() for run in drawing.runs)
    return Formula(text, latex=latex) if latex and len(text) <= len(latex) else None


def _blocks(drawing: Drawing, crop: Crop | None) -> list[Block]:
    from unabridged.readers.families.vector.bitmaps import figures_of

    view = drawing.view
    if crop and view != EVERYWHERE and (drawing.size or not crop.in_points):
        view = fitting(WHOLE, view).box(*crop.region(drawing.size or (1, 1)))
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
