"""The colours of a slide, by its theme and its map of that theme (ECMA-376 Part 1, 20.1.2.3 and 19.3.1.6)."""

from collections.abc import Mapping, Sequence

from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.backdrops import BLACK, CLEAR, WHITE, from_hex
from unabridged.readers.families.drawing.markup import A, child, integer
from unabridged.readers.pptx.names import P

_USUAL_MAP = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_PRESETS = {"white": WHITE, "black": BLACK, "window": WHITE, "windowText": BLACK}
_PLAIN = (A + "solidFill", A + "fontRef", A + "highlight", P + "bgRef")
_OPAQUE = ("100000", "100%")
_FIRST_BACKGROUND = 1001  # 19.3.1.3


class Palette:
    """`pages` are the slide, its layout and its master. `theme` is the theme's `a:themeElements`."""

    def __init__(self, pages: Sequence[Element], theme: Element | None) -> None:
        self._pages = pages
        self._theme = theme
        maps = (found for page in pages for found in page.iterchildren(P + "clrMapOvr", P + "clrMap"))
        named = (dict((found[0] if len(found) and not found.attrib else found).items()) for found in maps)
        self._map: Mapping[str, str] = next(filter(None, named), _USUAL_MAP)
        self._scheme: dict[str, int | None] = {}

    def paint(self, fill: Element) -> int | None:
        """What a fill paints, or anything else that holds one colour."""
        if fill.tag not in _PLAIN or not len(fill):
            return CLEAR if fill.tag == A + "noFill" else None
        return self._color(fill[0])

    def background(self) -> int | None:
        for page in self._pages:
            common = child(page, P + "cSld")
            if common is not None and (found := child(common, P + "bg")) is not None and len(found):
                if found[0].tag == P + "bgRef":
                    return self.paint(found[0]) if self._is_plain(integer(found[0].get("idx"))) else None
                paint = self.paint(found[0][0]) if len(found[0]) else None
                return WHITE if paint == CLEAR else paint
        return WHITE

    def _is_plain(self, index: int) -> bool:
        """Whether this background of the theme is just the colour that it is given."""
        fills = None if self._theme is None else self._theme.find(f"{A}fmtScheme/{A}bgFillStyleLst")
        if fills is None or not 0 <= index - _FIRST_BACKGROUND < len(fills):
            return False
        fill = fills[index - _FIRST_BACKGROUND]
        return fill.tag == A + "solidFill" and [(color.get("val"), len(color)) for color in fill] == [("phClr", 0)]

    def _color(self, color: Element) -> int | None:
        changes = {local_name(change): change.get("val") for change in color} if len(color) else {}
        if changes.get("alpha") in ("0", "0%"):
            return CLEAR
        if any(name not in ("alpha", "lumMod") or amount not in _OPAQUE for name, amount in changes.items()):
            return None
        name = color.get("val", "")
        if color.tag != A + "schemeClr":
            return _literal(color)
        if name not in self._scheme:
            scheme = None if self._theme is None else child(self._theme, A + "clrScheme")
            slots = () if scheme is None else (slot for slot in scheme if local_name(slot) == self._map.get(name, name))
            self._scheme[name] = next((_literal(slot[0]) for slot in slots if len(slot) and not len(slot[0])), None)
        return self._scheme[name]


def _literal(color: Element) -> int | None:
    written = color.get("lastClr") or color.get("val", "")
    return _PRESETS[written] if written in _PRESETS else from_hex(written)
