"""The cell styles (18.8.10), with the number format, font and fill of each."""

from functools import cached_property

from unabridged.model.spans import STRIKE, SUBSCRIPT, SUPERSCRIPT, Style
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.colors import BLACK, WHITE, from_hex
from unabridged.readers.families.sheets.cell_styles import CellStyle, Colour, Colours, tinted
from unabridged.readers.families.sheets.markup import decoded, index, listed
from unabridged.readers.families.sheets.number_formats import BUILT_IN, parse_number
from unabridged.readers.families.sheets.rich_text import Font

_STYLES: dict[tuple[str, str | None], Style] = {
    ("vertAlign", "superscript"): SUPERSCRIPT,
    ("vertAlign", "subscript"): SUBSCRIPT,
    **dict.fromkeys([("strike", None), ("strike", "1"), ("strike", "true")], STRIKE),
}


def _stated(colour: Element) -> Colour:
    """A colour that is given in RGB. A sheet ignores the opacity that precedes it."""
    return from_hex(colour.get("rgb", "")[-6:])


class Styles:
    """A workbook's style sheet. Most styles are never used, so each is resolved on first use."""

    def __init__(self, root: Element | None, package: Package | None = None) -> None:
        self._styles, self._parents, formats, self._fonts, self._fills, self._conditional, colours = (
            [] if root is None else listed(root, name)
            for name in ("cellXfs", "cellStyleXfs", "numFmts", "fonts", "fills", "dxfs", "colors")
        )
        self._own = {index(f.get("numFmtId")): f.get("formatCode", "") for e in formats for f in e.iter("{*}numFmt")}
        palette = [_stated(one) for holder in colours for one in holder.iterchildren("{*}rgbColor")]
        self._colours = Colours(palette, package)
        self._cell_styles: dict[int, CellStyle] = {}

    def __len__(self) -> int:
        return len(self._styles)

    def cell_style(self, at: int) -> CellStyle:
        if at not in self._cell_styles:
            # A style in an AlternateContent takes one place, whichever of its versions is read.
            style = next(self._styles[at].iter("{*}xf"), self._styles[at])
            number, font, fill = (self._setting(style, name) for name in ("numFmtId", "fontId", "fillId"))
            self._cell_styles[at] = CellStyle(
                decoded(self._own.get(number, BUILT_IN.get(number, ""))),
                self.font(self._fonts[font]) if font < len(self._fonts) else Font(),
                self._fill(self._fills[fill]) if fill < len(self._fills) else WHITE,
            )
        return self._cell_styles[at]

    @cached_property
    def striking(self) -> set[int]:
        """The numbers of the conditional formats (18.8.14) that strike."""
        found = (at for at, one in enumerate(self._conditional) if next(one.iter("{*}strike"), None) is not None)
        return {at for at in found if STRIKE in self.font(self._conditional[at]).styles}

    def is_check_box(self, at: int) -> bool:
        """Whether a style shows TRUE or FALSE as a check box, which is all that Excel uses `xfComplement` for."""
        return next(self._styles[at].iter("{*}xfComplement"), None) is not None

    def font(self, font: Element) -> Font:
        """The font of a cell or of a run."""
        styles, colour = [], None
        for found in font.iter("{*}vertAlign", "{*}strike", "{*}color"):
            if (name := local_name(found)) == "color":
                colour = self._colour(found)
            elif (setting := (name, found.get("val"))) in _STYLES:
                styles.append(_STYLES[setting])
        return Font(tuple(dict.fromkeys(styles)), colour)

    def _setting(self, style: Element, name: str) -> int:
        parent = index(style.get("xfId")) or 0
        return index(style.get(name, self._parents[parent].get(name) if parent < len(self._parents) else None)) or 0

    def _fill(self, fill: Element) -> Colour:
        if (pattern := next(fill.iter("{*}patternFill"), None)) is None:
            return None if len(fill) else WHITE
        type, colour = pattern.get("patternType", "none"), pattern.find("{*}fgColor")
        if type != "solid":
            return WHITE if type == "none" else None
        return BLACK if colour is None else self._colour(colour)  # openpyxl leaves black out, as the default

    def _colour(self, element: Element) -> Colour:
        if (at := index(element.get("theme"))) is not None:
            colour = self._colours.themed(at)
        elif (at := index(element.get("indexed"))) is not None:
            colour = self._colours.indexed(at)
        else:
            colour = _stated(element)
        return tinted(colour, parse_number(element.get("tint", "0")) or 0)
