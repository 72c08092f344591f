"""What a table's style strikes, hides or shades, and in which cells (ECMA-376 Part 1, 17.7.6)."""

from collections.abc import Sequence

from unabridged.parsers.xml import Element
from unabridged.readers.docx.markup import VAL, W, child, integer, is_on, shading_of, value
from unabridged.readers.families.drawing.backdrops import CLEAR, WHITE

_TOGGLES = (W + "strike", W + "dstrike", W + "vanish")
#: 17.4.56: the attributes of w:tblLook, and the bits of its value that older files have instead.
_LOOKS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}
_USUAL_LOOK = "04A0"
_WHOLE = "wholeTable"


class TableStyle:
    """`chain` has the style's definition last, after those that it is based on."""

    def __init__(self, chain: Sequence[Element]) -> None:
        #: By the kind of region: whether each toggle is on.
        self._regions: dict[str, dict[object, bool]] = {}
        self._band_sizes = [1, 1]
        for style in chain:
            for region in (style, *style.iterchildren(W + "tblStylePr")):
                run = child(region, "rPr")
                settings = self._regions.setdefault(_WHOLE if region is style else region.get(W + "type", ""), {})
                settings |= {} if run is None else {found.tag: is_on(found) for found in run.iterchildren(*_TOGGLES)}
            for at, name in enumerate(("tblStyleRowBandSize", "tblStyleColBandSize")):
                self._band_sizes[at] = max(integer(value(child(style, "tblPr"), name), self._band_sizes[at]), 1)
        self.has_toggles = any(any(settings.values()) for settings in self._regions.values())
        shadings = (shading_of(found) for style in chain for found in style.iter(W + "shd"))
        self.has_shading = any(paint not in (CLEAR, WHITE) for paint in shadings)

    def toggles(self, setting: Element | None, row: int, rows: int, column: int, columns: int) -> frozenset[object]:
        """The tags of those that are on in a cell. `setting` is its table's w:tblLook."""
        look = _look(setting)
        top, bottom = "firstRow" in look and row == 0, "lastRow" in look and row == rows - 1
        left, right = "firstColumn" in look and column == 0, "lastColumn" in look and column == columns - 1
        down = (row - ("firstRow" in look)) // self._band_sizes[0] % 2 + 1
        across = (column - ("firstColumn" in look)) // self._band_sizes[1] % 2 + 1
        regions = {
            _WHOLE: True,
            f"band{across}Vert": not ("noVBand" in look or left or right),
            f"band{down}Horz": not ("noHBand" in look or top or bottom),
            "firstCol": left, "lastCol": right, "firstRow": top, "lastRow": bottom,
            "nwCell": top and left, "neCell": top and right, "swCell": bottom and left, "seCell": bottom and right,
        }  # fmt: skip
        settings: dict[object, bool] = {}
        for name, applies in regions.items():
            settings |= self._regions.get(name, {}) if applies else {}
        return frozenset(tag for tag, is_set in settings.items() if is_set)


def _look(setting: Element | None) -> set[str]:
    written = {} if setting is None else dict(setting.items())
    try:
        bits = int(written.get(VAL, _USUAL_LOOK), 16)
    except ValueError:
        bits = 0
    return {
        name for name, bit in _LOOKS.items() if written.get(W + name, str(int(bool(bits & bit)))) in ("1", "true", "on")
    }
