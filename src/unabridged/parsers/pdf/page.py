"""One loaded page: its characters, and the objects that it draws."""

import ctypes
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property
from itertools import compress, groupby, repeat
from operator import itemgetter
from typing import TYPE_CHECKING

from unabridged.errors import DamagedError
from unabridged.limits import Limits
from unabridged.model import Rectangle
from unabridged.model.rectangles import bounding_box
from unabridged.parsers.pdf import boxes, corrections, shapes
from unabridged.parsers.pdf.boxes import Bounds, Colour, Forms, Matrix, Objects, Point
from unabridged.parsers.pdf.library import Handle, address_of, from_address, left_out, light_handles, raw, unchecked

if TYPE_CHECKING:
    from unabridged.parsers.pdf.markup import Markup

import codecs
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import count
from math import inf
from operator import sub

_SAMPLES = 9
_FIRST_EAST_ASIAN = 0x2E80
#: pdfium's own threshold, in points.
_LEAST_WIDTH = 0.01
#: ISO 32000-1, 9.8.2: the flag of a font that has only the standard Latin characters.
_NONSYMBOLIC = 1 << 5
#: Both check boxes and figures are sought among subpaths, so a page remembers them, up to this many points.
_KEPT_POINTS = 30_000
_FORM = raw.FPDF_PAGEOBJ_FORM

_unicode = unchecked(raw.FPDFText_GetUnicode)
_is_generated = unchecked(raw.FPDFText_IsGenerated)
_owner = unchecked(raw.FPDFText_GetTextObject, address=True)
_count_marks = unchecked(raw.FPDFPageObj_CountMarks)
_page_objects = light_handles(raw.FPDFPage_GetObject)
_form_objects = light_handles(raw.FPDFFormObj_GetObject)
_object_type = unchecked(raw.FPDFPageObj_GetType)
_font = unchecked(raw.FPDFTextObj_GetFont, address=True)
_render_mode = unchecked(raw.FPDFTextObj_GetTextRenderMode)
_font_flags = unchecked(raw.FPDFFont_GetFlags)
_is_embedded = unchecked(raw.FPDFFont_GetIsEmbedded)

_KEY = b"ActualText"

_mark = unchecked(raw.FPDFPageObj_GetMark, address=True)
_value_type = unchecked(raw.FPDFPageObjMark_GetParamValueType)

# Text that is drawn again almost in the same place, to look bold or to cast a shadow.

#: A copy lies within this share of the text's height, and of its width, so that the halves of "ll" are not copies.
_SHIFT_BY_HEIGHT, _SHIFT_BY_WIDTH = 0.3, 0.9
#: What lies further along the baseline than this share of its height is the next of two slanted signs, as in "//".
_NEXT_BY_HEIGHT = 0.2
#: In points: how far a copy lies at most, and how far its size differs through rounding.
_MOST_SHIFT, _ROUNDING = 4.0, 0.02
#: How many neighbours in the sorted order are compared.
_REACH = 4

_object_at = unchecked(raw.FPDFText_GetTextObject, address=True)


#: The box of a subpath, and its points.
Subpath = tuple[Rectangle, Sequence[Point]]


class Unseen(Enum):
    """Why a character can't be seen."""

    HIDDEN = "hidden"  # it has the colour of its background or none, or its layer is off
    COVERED = "covered"
    CLIPPED = "clipped"
    OFF_PAGE = "off the page"


class Page:
    """A page that pdfium has loaded. It has its objects at once, and its characters after `read_text`."""

    def __init__(self, document: Handle, index: int, limits: Limits) -> None:
        self.document, self.index = document, index
        self.limits = limits
        self.handle = raw.FPDF_LoadPage(document, index)
        if not self.handle:
            raise DamagedError("the file's entry for the page is missing or broken")
        #: As it is shown, so after its rotation.
        self.width: float = raw.FPDF_GetPageWidthF(self.handle)
        self.height: float = raw.FPDF_GetPageHeightF(self.handle)
        self.turns: int = raw.FPDFPage_GetRotation(self.handle)
        edges = raw.FS_RECTF()
        raw.FPDF_GetPageBoundingBox(self.handle, edges)
        #: The left, top, width and height of the page, in the file's coordinates.
        self.frame = edges.left, edges.top, edges.right - edges.left, edges.top - edges.bottom
        #: The pairs of text objects that are drawn in one place, by index.
        self._twins: list[tuple[int, int]] = []
        #: The FPDF_PAGEOBJ type of each object, in the order of drawing.
        self.order: list[int] = []
        #: By their type, in that order. A form stands as what it holds.
        self.objects = by_type(_page_objects(self.handle, range(raw.FPDFPage_CountObjects(self.handle))), self.order)
        self._bounds: dict[int, list[Bounds]] = {}
        self._subpaths: dict[tuple[int, int], list[Subpath]] = {}
        self._points = 0
        self._copies: list[Handle] = []
        #: The text objects that stand elsewhere while pdfium reads the characters, by index, each with its matrix.
        self.moved: dict[int, Matrix] = {}
        #: Those of them that overflow a table's cell, and are shrunk to fit it.
        self.shrunk: Collection[int] = ()
        #: The characters that can't be seen, by index.
        self.unseen: Mapping[int, Unseen] = {}
        self.text_handles = self.objects[raw.FPDF_PAGEOBJ_TEXT].handles
        #: How many sequences of marked content (ISO 32000-1, 14.6) each text object is in.
        self.mark_counts: list[int] = list(map(_count_marks, self.text_handles))
        #: The addresses of their marks, each with the last text object in its sequence, and how deep it lies there.
        self.marks = _marks(self.text_handles, self.mark_counts)
        #: The fill colour of each text object, and the different ones among them.
        self.text_colours: list[Colour] = boxes.colours(self.text_handles)
        self.palette = {colour for colour, _ in groupby(self.text_colours)}
        #: The text rendering mode (9.3.6) of each, as the file has it.
        self.text_modes: list[int] = list(map(_render_mode, self.text_handles))
        #: The text objects of the forms that have ActualText.
        self._nested: list[tuple[Handle, Forms]] = []
        #: pdfium's text page.
        self.text: Handle = None

    def read_text(self, unpainted: set[int]) -> None:
        """Loads the characters. `unpainted` has the indexes of the text objects that paint nothing."""
        texts, inks = self.objects[raw.FPDF_PAGEOBJ_TEXT], self.bounds(raw.FPDF_PAGEOBJ_TEXT)
        self._widen_inkless_text(inks)
        if nests := _prepare_actual_text(self.document, texts, self.marks):
            self._nested = [text for text in texts if text[1] and id(text[1][-1]) in nests]
        self.text = self._load_text()
        self._drop_copies(inks, unpainted)

    def move(self, moved: dict[int, Matrix]) -> bool:
        """Reads the characters again with these text objects moved, and tells whether that is a change."""
        if moved == self.moved:
            return False
        self.moved = moved
        self._reload_text()
        return True

    def _widen_inkless_text(self, inks: Sequence[Bounds]) -> None:
        """Gives a stroke to text without width, which pdfium would skip.

        Text has no width when the file lacks a Chinese font and so does the computer. In an embedded or a Latin font it
        has none only when it is spaces.
        """
        inkless = [self.text_handles[at] for at, ink in enumerate(inks) if ink[2] - ink[0] < _LEAST_WIDTH]
        fonts = list(map(_font, inkless))
        lacking = {font for font in set(fonts) if _may_lack_glyphs(from_address(font))}
        for handle, font in zip(inkless, fonts, strict=True) if lacking else ():
            if font in lacking:
                raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_STROKE)
                raw.FPDFPageObj_SetStrokeWidth(handle, 1)
                raw.FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, 0)  # so that its bounds are measured again

    def _drop_copies(self, inks: Sequence[Bounds], unpainted: set[int]) -> None:
        self._twins = _twins(inks, unpainted)
        if self._twins:
            self._copies = list(copies(self.text, self.text_handles, self._twins, unpainted))
        if self._copies:
            self._reload_text()

    def _reload_text(self) -> None:
        """Loads the text again, without the copies, and with the moved objects in their new places."""
        raw.FPDFText_ClosePage(self.text)
        moves = [(self.text_handles[at], matrix) for at, matrix in self.moved.items()]
        with boxes.placed(moves), left_out(self._copies):
            self.text = self._load_text()
        for name in ("characters", "corrected", "owners"):
            vars(self).pop(name, None)

    def _load_text(self) -> Handle:
        """Loads pdfium's text page. That orders text as if it were upright, so the page is turned meanwhile."""
        with _out_of_forms(self._nested):
            text = raw.FPDFText_LoadPage(self.handle)
            turns = _main_turns(text)
            if turns is not None and turns != self.turns:
                raw.FPDFText_ClosePage(text)
                raw.FPDFPage_SetRotation(self.handle, turns)
                text = raw.FPDFText_LoadPage(self.handle)
                raw.FPDFPage_SetRotation(self.handle, self.turns)
        return ctypes.byref(text.contents) if text else text  # which is quicker to pass, as it is for every word

    def close(self) -> None:
        raw.FPDFText_ClosePage(self.text)
        raw.FPDF_ClosePage(self.handle)

    @cached_property
    def characters(self) -> str:
        """The page's text, a character for each of pdfium's indexes. One past U+FFFF may stand as two surrogates."""
        count = max(raw.FPDFText_CountChars(self.text), 0)
        buffer = bytearray(2 * (2 * count + 1))
        written = raw.FPDFText_GetText(self.text, 0, count, ctypes.c_ushort.from_buffer(buffer)) - 1
        text = buffer[: 2 * max(written, 0)].decode("utf-16-le", "surrogatepass")
        if len(text) == written == count:
            return text
        # The text in bulk leaves out some control codes, and would shift every index after them.
        return "".join([chr(min(code, 0x10FFFF)) for code in map(_unicode, repeat(self.text), range(count))])

    @cached_property
    def corrected(self) -> corrections.Corrected:
        """The characters, with those put right that their fonts tell better."""
        return corrections.corrected(self.text, self.characters, self.text_handles)

    @cached_property
    def owners(self) -> list[int | None]:
        """For each character, the index of its text object."""
        indexes = {address_of(handle): at for at, handle in enumerate(self.text_handles)}
        return list(map(indexes.get, map(_owner, repeat(self.text), range(len(self.characters)))))

    @cached_property
    def overprinted(self) -> set[int]:
        """The addresses of the text objects that show more than once."""
        unseen = {self.owners[index] for index in self.unseen}
        return {address_of(self.text_handles[at]) for pair in self._twins if unseen.isdisjoint(pair) for at in pair}

    @cached_property
    def markup(self) -> "Markup | None":
        if not raw.FPDFPage_GetAnnotCount(self.handle):
            return None

        from unabridged.parsers.pdf import markup

        return markup.read(self.handle)

    def bounds(self, kind: int) -> Sequence[Bounds]:
        """The bounds of the ink of each object of a type."""
        if kind not in self._bounds:
            self._bounds[kind] = boxes.of_objects(self.objects[kind].handles, self.objects[kind].nests)
        return self._bounds[kind]

    def subpaths(self, at: int, turns: int) -> Sequence[Subpath]:
        """The subpaths of the path with this index that are more than a point, placed as by `rotated`."""
        if (found := self._subpaths.get((at, turns))) is None:
            loops = shapes.subpaths(*self.objects[raw.FPDF_PAGEOBJ_PATH][at], self._rotations[turns])
            found = [(bounding_box(points), points) for points in loops if len(points) > 1]
            self._points += sum(map(len, loops))
            if self._points <= _KEPT_POINTS:
                self._subpaths[at, turns] = found
        return found

    @cached_property
    def _rotations(self) -> list[Matrix]:
        """What `rotated` does to a point, for each number of turns."""
        left, bottom, right, top = self.box
        return [
            (1, 0, 0, -1, -left, top),
            (0, 1, 1, 0, -bottom, -left),
            (-1, 0, 0, 1, right, -bottom),
            (0, -1, -1, 0, top, right),
        ]

    @property
    def box(self) -> Bounds:
        """The crop box."""
        left, top, width, height = self.frame
        return left, top - height, left + width, top

    def shown(self, left: float, bottom: float, right: float, top: float) -> Rectangle:
        """A box in the file's coordinates, as measured from the top left corner of the page as it is shown."""
        return self.rotated((left, bottom, right, top), self.turns)

    def rotated(self, bounds: Bounds, turns: int) -> Rectangle:
        """A box in the file's coordinates, as measured from the top left corner after some quarter turns clockwise."""
        x, y, width, height = self.frame
        left, bottom, right, top = bounds
        box = left - x, y - top, right - x, y - bottom
        return turned(box, width, height, turns) if turns else box

    def all_rotated(self, found: Sequence[Bounds], turns: int) -> list[Rectangle]:
        return list(self.each_rotated(found, turns))

    def each_rotated(self, found: Iterable[Bounds], turns: int) -> Iterator[Rectangle]:
        x, y, width, height = self.frame
        placed = ((left - x, y - top, right - x, y - bottom) for left, bottom, right, top in found)
        return map(turned, placed, repeat(width), repeat(height), repeat(turns)) if turns else placed

    def box_of(self, handle: Handle, forms: Forms) -> Rectangle:
        return self.shown(*boxes.of_objects([handle], [forms])[0])

    def share(self, box: Rectangle) -> float:
        width = min(box[2], self.width) - max(box[0], 0)
        height = min(box[3], self.height) - max(box[1], 0)
        return width * height / (self.width * self.height) if width > 0 and height > 0 else 0


def turned(box: Rectangle, width: float, height: float, turns: int) -> Rectangle:
    """Where a box lies once its page, of that width and height, has had some quarter turns clockwise."""
    for _ in range(turns):
        box = (height - box[3], box[0], height - box[1], box[2])
        width, height = height, width
    return box


def _may_lack_glyphs(font: Handle) -> bool:
    return not _font_flags(font) & _NONSYMBOLIC and not _is_embedded(font)


def _main_turns(text: Handle) -> int | None:
    """How most of the text is turned in the file, anticlockwise, judged by a few characters."""
    count = raw.FPDFText_CountChars(text)
    votes = []
    for index in range(0, count, count // _SAMPLES + 1):
        if not _is_generated(text, index):
            _, a, b, _, _ = boxes.setting(text, index)
            votes.append(quarter_turns(a, b) or (3 if _runs_down(text, index) else 0))
    return max(votes, key=votes.count, default=None)


def _runs_down(text: Handle, index: int) -> bool:
    """Whether the next character lies straight below this one, as in vertical writing."""
    if _unicode(text, index) < _FIRST_EAST_ASIAN or _is_generated(text, index + 1):
        return False
    (x, y), (next_x, next_y) = boxes.setting(text, index)[3:], boxes.setting(text, index + 1)[3:]
    return y - next_y > 2 * abs(x - next_x)


def quarter_turns(a: float, b: float) -> int:
    """How far a baseline is turned anticlockwise, from its step across and up."""
    if abs(b) > abs(a):
        return 1 if b > 0 else 3
    return 2 if a < 0 else 0


def by_type(handles: Sequence[Handle], order: list[int] | None = None) -> Mapping[int, Objects]:
    """The objects by their types, with those in forms. The type of each is appended to `order`."""
    found: dict[int, Objects] = defaultdict(Objects)
    _gather(found, [] if order is None else order, handles, ())
    return found


def _gather(found: dict[int, Objects], order: list[int], handles: Sequence[Handle], forms: Forms) -> None:
    """Adds objects to `found`, and descends into forms, whose depth pdfium bounds as it parses them."""
    for handle, kind in zip(handles, map(_object_type, handles), strict=True):
        if kind == _FORM:
            inner = _form_objects(handle, range(raw.FPDFFormObj_CountObjects(handle)))
            _gather(found, order, inner, (handle, *forms))
        else:
            alike = found[kind]
            alike.handles.append(handle)
            alike.nests.append(forms)
            order.append(kind)


def _marks(handles: Sequence[Handle], counts: Sequence[int]) -> dict[int, tuple[int, int]]:
    """By the address of each mark: the index of an object that has it, and its index among that one's marks.

    The objects of one sequence share its mark.
    """
    found: dict[int, tuple[int, int]] = {}
    marked: Sequence[int] = range(len(handles))
    for depth in range(max(counts, default=0)):
        marked = [at for at in marked if counts[at] > depth]
        addresses = map(_mark, map(handles.__getitem__, marked), repeat(ctypes.c_ulong(depth)))
        found |= {address: (at, depth) for address, at in dict(zip(addresses, marked, strict=True)).items()}
    return found


def _prepare_actual_text(document: Handle, texts: Objects, marks: Mapping[int, tuple[int, int]]) -> set[int]:
    """Rewrites ActualText (ISO 32000-1, 14.9.4) for pdfium, and gives the ids of the outermost forms that have any.

    Each character past U+FFFF becomes two surrogates: pdfium's text page drops the one, and keeps the two.
    """
    nests: set[int] = set()
    for address, (at, depth) in marks.items():
        if _value_type(from_address(address), _KEY):
            handle, forms = texts[at]
            nests.update(map(id, forms[-1:]))
            mark = raw.FPDFPageObj_GetMark(handle, depth)
            if value := _split(_stored(mark)):
                buffer = (ctypes.c_ubyte * len(value)).from_buffer_copy(value)
                raw.FPDFPageObjMark_SetBlobParam(document, handle, mark, _KEY, buffer, len(value))
    return nests


def _out_of_forms(texts: Sequence[tuple[Handle, Forms]]) -> AbstractContextManager[None]:
    """Meanwhile, gives text objects the matrices of their forms, which pdfium leaves out as it places ActualText."""
    forms = {id(form): form for _, nest in texts for form in nest}.values()
    moves = [(handle, boxes.matrix_of((handle, *nest))) for handle, nest in texts]
    return boxes.placed([*moves, *((form, boxes.matrix_of(())) for form in forms)])


def _stored(mark: Handle) -> bytes:
    size = ctypes.c_ulong()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, _KEY, None, 0, size)
    buffer = (ctypes.c_ubyte * size.value)()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, _KEY, buffer, size.value, size)
    return bytes(buffer)


def _split(stored: bytes) -> bytes:
    """A string in UTF-8, where pdfium won't rejoin them, with surrogates for what is past U+FFFF; empty if none is."""
    # ISO 32000-2, 7.9.2.2: a text string without a byte order mark has no such characters.
    is_wide = stored.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
    if not is_wide and not stored.startswith(codecs.BOM_UTF8):
        return b""
    text = stored.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    units = memoryview(text.encode("utf-16")).cast("H")[1:]
    return "".join(map(chr, units)).encode("utf-8-sig", "surrogatepass") if len(units) > len(text) else b""


def _twins(boxes: Sequence[Bounds], unpainted: Collection[int]) -> list[tuple[int, int]]:
    """The pairs of boxes of one size in nearly one place, by index, as of text that is drawn twice to look bold.

    pdfium drops a copy only when it follows at once and lies very close. The copy comes second in its pair: the
    unpainted one, or the later. Chromium draws a soft shadow as a picture, and unpainted text over it.
    """
    # One number for each box, which is close for twins and seldom for others. Spaces have no width.
    keys = [(u - x) * 1009 + (v - y) * 499 + x + y * 2.3 if u > x else -inf for x, y, u, v in boxes]
    order = sorted(range(len(keys)), key=keys.__getitem__)[keys.count(-inf) :]
    ordered = list(map(keys.__getitem__, order))
    close = list(compress(count(), map((4 * _MOST_SHIFT).__gt__, map(sub, ordered[1:], ordered))))
    if not close:
        return []
    lefts = [*map(itemgetter(0), map(boxes.__getitem__, order)), *[inf] * _REACH]
    pairs, least = [], -_MOST_SHIFT
    for step in range(1, _REACH + 1):
        others = lefts[step:]
        pairs += [(order[at], order[at + step]) for at in close if least < lefts[at] - others[at] < _MOST_SHIFT]
    found = []
    for pair in pairs:
        if _are_twins(boxes[pair[0]], boxes[pair[1]], (pair[0] in unpainted) != (pair[1] in unpainted)):
            first, second = sorted(pair, key=lambda at: (at in unpainted, at))
            found.append((first, second))
    return sorted(found)


def copies(
    text: Handle, handles: Sequence[Handle], pairs: Sequence[tuple[int, int]], unpainted: Collection[int]
) -> Iterator[Handle]:
    """The second of each pair of text objects, where they say the same, or pdfium took the painted one for a copy."""
    codes = defaultdict(list)
    paired = {address_of(handles[at]): at for pair in pairs for at in pair}
    for index, owner in enumerate(map(_object_at, repeat(text), range(raw.FPDFText_CountChars(text)))):
        if owner in paired and (code := raw.FPDFText_GetUnicode(text, index)) > ord(" "):
            codes[paired[owner]].append(code)
    for first, second in pairs:
        is_shadow = second in unpainted and first not in unpainted
        if codes[second] and (codes[first] == codes[second] or (is_shadow and not codes[first])):
            yield handles[second]


def _are_twins(one: Bounds, other: Bounds, is_shadow: bool) -> bool:
    across, up = other[0] - one[0], other[1] - one[1]
    if abs(other[2] - one[2] - across) > _ROUNDING or abs(other[3] - one[3] - up) > _ROUNDING:
        return False
    width, height = inf if is_shadow else one[2] - one[0], one[3] - one[1]
    if abs(up) < _ROUNDING and abs(across) > max(_NEXT_BY_HEIGHT * height, width / 2):
        return False
    return max(abs(across), abs(up)) < min(_SHIFT_BY_HEIGHT * height, _SHIFT_BY_WIDTH * width, _MOST_SHIFT)
