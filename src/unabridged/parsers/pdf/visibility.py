"""Finds which characters of the `suspects` can't be seen.

A rectangular clip and the page's edge are settled by geometry. For the rest the page is drawn with and without the
text: a character shows if that changes the pixels in its box.
"""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, groupby
from operator import not_
from typing import TYPE_CHECKING

from unabridged.model.rectangles import intersection, union
from unabridged.parsers.pdf import boxes, pixels, shapes
from unabridged.parsers.pdf.boxes import Bounds
from unabridged.parsers.pdf.library import Handle, left_out, raw, unchecked
from unabridged.parsers.pdf.page import Page, Unseen
from unabridged.parsers.pdf.shapes import BoxIndex
from unabridged.parsers.pdf.suspects import SAME_COLOUR, Suspects

if TYPE_CHECKING:
    from PIL.Image import Image

_TEXT = raw.FPDF_PAGEOBJ_TEXT
#: A character shows when the pixels that it changes span this share of its width and of its height.
_LEAST_SPAN = 0.4
#: Writing in a picture has this much contrast, under this share of the letters of its text layer.
_WRITING_CONTRAST, _WRITTEN_SHARE = 64, 0.7
#: A picture that is painted over fewer letters is a patch, though it may have writing in it.
_LEAST_LAYER = 40
#: Text that overlaps is drawn in turns, up to this many.
_MOST_ROUNDS = 4
#: A longer run of characters is no word, but a line in a script without spaces.
_LONGEST_WORD = 24
#: Fewer letters may be a sign, such as a black disc that a white figure stands on.
_LEAST_WORD = 3
_WORD = re.compile(r"\S+")
_CHANGED = [255 * (level > SAME_COLOUR) for level in range(256)] * 3

_character_box = unchecked(raw.FPDFText_GetCharBox)
# The lock that guards pdfium guards this too.
_SIDES = (ctypes.c_double * 4)()
_TO_SIDES = [ctypes.byref(_SIDES, 8 * at) for at in (0, 2, 1, 3)]


def unseen(page: Page, suspects: Suspects) -> dict[int, Unseen]:
    """Why each unseen character can't be seen, by its index. White space is left out."""
    return _VisibilityTest(page, suspects).verdicts()


class _VisibilityTest:
    def __init__(self, page: Page, suspects: Suspects) -> None:
        self._page, self._suspects, self._inks = page, suspects, page.bounds(_TEXT)
        self._letters: dict[int, list[int]] = defaultdict(list)  # of each text object
        letters = compress(count(), map(not_, map(str.isspace, page.characters)))
        for owner, indexes in groupby(letters, page.owners.__getitem__):
            if owner is not None:
                self._letters[owner] += indexes
        self._copies = self._find_copies()
        self._boxes: dict[int, Bounds] = {}
        self._found: dict[int, Unseen] = {}

    def verdicts(self) -> dict[int, Unseen]:
        visible_areas, covered, _, faint, unpainted, scanned = self._suspects
        self._cut_off()
        # Text that paints nothing is judged by a copy that does.
        blank = {at for at in unpainted if unpainted.issuperset(self._copies.get(at, ()))}
        shaped = {at for at, visible in visible_areas.items() if visible.outlines}
        # Text whose font has no glyphs on this machine changes no pixel, wherever it lies.
        painted = {at for at in {*covered, *faint, *shaped} - blank - scanned if shapes.area(self._inks[at])}
        large = _too_large(self._page)
        with left_out([handle for handle, _ in large]):
            if large:
                index = BoxIndex(self._inks, painted | blank | scanned)
                spared = set(index.touching(union(box for _, box in large), range(len(self._inks))))
                painted, blank, scanned = painted - spared, blank - spared, scanned - spared
            for members in self._rounds(self._in_view(painted)):
                self._compare(members)
            self._look_behind(self._in_view(blank), self._in_view(scanned))
        self._smooth()
        return self._found

    def _box(self, index: int) -> Bounds:
        if index not in self._boxes:
            _character_box(self._page.text, index, *_TO_SIDES)
            left, bottom, right, top = _SIDES[:]
            self._boxes[index] = left, bottom, right, top
        return self._boxes[index]

    def _find_copies(self) -> dict[int, list[int]]:
        """For each text object, those that pdfium or `overprint` took for repeats of it. If one shows, it does."""
        inks, copies = self._inks, defaultdict(list)
        mute = [at for at, ink in enumerate(inks) if at not in self._letters and shapes.area(ink)]
        index = BoxIndex(inks, self._letters if mute else ())
        for at in mute:
            if not index.is_spent and (near := index.touching(inks[at], range(len(inks)))):
                _, first = min((-round(shapes.likeness(inks[at], inks[other]), 2), other) for other in near)
                copies[first].append(at)
        return copies

    def _cut_off(self) -> None:
        """Marks the characters whose middles lie outside their visible areas. A word that partly shows stays whole."""
        visible_areas, page = self._suspects.visible_areas, self._page
        cut: dict[int, Bounds] = {}
        for at, visible in visible_areas.items():
            if at not in page.shrunk:
                views = [
                    visible_areas[each].box if each in visible_areas else self._inks[each]
                    for each in self._copies.get(at, ())
                ]
                for index in self._letters.get(at, ()):
                    if not any(shapes.holds_centre(view, self._box(index)) for view in (visible.box, *views)):
                        cut[index] = visible.box
        for word in _words_with(cut, page.characters):
            indexes = range(*word.span())
            is_on_page = all(shapes.holds_centre(page.box, self._box(index)) for index in indexes if index in cut)
            rest = [index for index in indexes if index not in cut] if len(indexes) <= _LONGEST_WORD else []
            for index in filter(cut.__contains__, indexes):
                if not any(shapes.holds_centre(cut[index], self._box(other)) for other in rest):
                    self._found[index] = Unseen.CLIPPED if is_on_page else Unseen.OFF_PAGE

    def _in_view(self, objects: Iterable[int]) -> list[int]:
        """The objects that have a character left on the page."""
        return [
            at
            for at in sorted(objects)
            if not all(map(self._found.__contains__, self._letters.get(at, ())))
            and shapes.area(intersection(shapes.grown(self._inks[at]), self._page.box))
        ]

    def _rounds(self, objects: Sequence[int]) -> Iterable[list[int]]:
        """Groups in which none overlaps another, so that a change of pixels has one cause."""
        index, turns = BoxIndex(self._inks, objects), dict[int, int]()
        rounds = defaultdict(list)
        for at in objects:
            near = index.touching(shapes.core(self._inks[at]), range(at)) if not index.is_spent else ()
            turns[at] = min(set(range(_MOST_ROUNDS)) - {turns[other] for other in near}, default=_MOST_ROUNDS)
            rounds[turns[at]].append(at)
        return rounds.values()

    def _canvas(self, objects: Iterable[int]) -> pixels.Canvas:
        box = union(intersection(shapes.grown(self._inks[at]), self._page.box) for at in objects)
        return pixels.canvas(self._page, box)

    def _draw(self, canvas: pixels.Canvas, without: Iterable[int]) -> "Image":
        from PIL import Image

        data = canvas.draw([self._page.text_handles[at] for at in without], raw.FPDF_ANNOT)
        image = Image.frombytes("RGB", (canvas.width, canvas.height), data, "raw", "BGRX")
        for box in self._page.markup.fields if self._page.markup else ():
            if shapes.area(box := intersection(box, canvas.box)):
                image.paste((255, 255, 255), canvas.place(box))
        return image

    def _compare(self, objects: Sequence[int]) -> None:
        from PIL import ImageChops

        canvas = self._canvas(objects)
        without = [each for at in objects for each in (at, *self._copies.get(at, ()))]
        crossed = self._crossed(objects).difference(without)
        before, after = self._draw(canvas, crossed), self._draw(canvas, [*crossed, *without])
        changed = ImageChops.difference(before, after).point(_CHANGED)
        for at in objects:
            shown = {index: _shows(changed, canvas.place(box)) for index, box in self._on_page(at)}
            is_lost = not any(shown.values())
            for index, shows in shown.items():
                if not shows and (cause := self._cause(at, self._box(index))):
                    self._found[index] = cause
            if is_lost and (cause := next(filter(None, map(self._found.get, shown)), None)):
                self._found |= {index: cause for index in self._letters[at] if index not in self._found}

    def _crossed(self, objects: Sequence[int]) -> set[int]:
        """The words that faint text is drawn across. It nicks them, which does not make it legible."""
        faint, text, crossed = self._suspects.faint, self._page.characters, set[int]()
        if chosen := list(filter(faint.__contains__, objects)):
            index = BoxIndex(self._inks, self._letters.keys() - faint)
            for line in self._lines(chosen):
                box = shapes.core(union(self._inks[at] for at in line))
                near = index.touching(box, range(line[0])) if not index.is_spent else []
                if sum(text[letter].isalnum() for at in near for letter in self._letters[at]) >= _LEAST_WORD:
                    crossed.update(near)
        return crossed

    def _on_page(self, at: int) -> Iterator[tuple[int, Bounds]]:
        """The object's characters that lie in its visible area, and their boxes."""
        visible = self._suspects.visible_areas.get(at)
        for index in self._letters[at]:
            box = self._box(index)
            if index not in self._found and shapes.holds_centre(visible.box if visible else self._page.box, box):
                yield index, intersection(box, self._page.box)

    def _cause(self, at: int, box: Bounds) -> Unseen | None:
        """Why a character changes no pixel; None if it may only have no ink, or a box that is not its own."""
        visible_areas, covered, _, faint, _, _ = self._suspects
        if at in covered and shapes.area(intersection(covered[at], box)):
            return Unseen.COVERED
        if at in visible_areas and visible_areas[at].may_cut(box):
            return Unseen.CLIPPED
        return Unseen.HIDDEN if at in faint else None

    def _look_behind(self, blank: Sequence[int], scanned: Sequence[int]) -> None:
        """Judges text that paints nothing or lies under a picture. It is seen if artwork shows its letters."""
        covered = self._suspects.covered
        # Figma draws letters as shapes, and over them text whose glyphs are blank.
        hidden = (at for at in self._suspects.faint if self._is_all(at, Unseen.HIDDEN))
        blank = sorted({*blank, *filter(self._has_blank_glyphs, hidden)})
        buried = [at for at in sorted(self._suspects.pictured) if self._is_all(at, Unseen.COVERED)]
        if sum(len(self._letters[at]) for at in buried) < _LEAST_LAYER:
            buried = []
        if not (objects := [*blank, *scanned, *buried]):
            return
        canvas = self._canvas(objects)
        behind = self._draw(canvas, range(len(self._inks)))

        def is_written(index: int) -> bool:
            box = intersection(self._box(index), self._page.box)
            return bool(shapes.area(box)) and _has_contrast(behind, canvas.place(box))

        def is_layer(objects: Iterable[int]) -> bool:
            letters = [index for at in objects for index in self._letters[at]]
            letters = [index for index in letters if self._page.characters[index].isalnum()] or letters
            return sum(map(is_written, letters)) >= _WRITTEN_SHARE * len(letters) > 0

        layers = [*scanned]
        for _, group in groupby(buried, covered.__getitem__):
            members = list(group)
            if sum(len(self._letters[at]) for at in members) >= _LEAST_LAYER and is_layer(members):
                for index in (index for at in members for index in self._letters[at]):
                    del self._found[index]
        for line in self._lines(blank):
            if is_layer(line):
                layers += line
                for index in (index for at in line for index in self._letters[at]):
                    if self._found.get(index) is Unseen.HIDDEN:
                        del self._found[index]
            else:
                for index in (index for at in line for index in self._letters[at]):
                    self._found.setdefault(index, Unseen.HIDDEN)
        for at in filter(covered.__contains__, layers):
            for index, box in self._on_page(at):
                if shapes.holds_centre(covered[at], box) and not is_written(index):
                    self._found[index] = Unseen.COVERED

    def _has_blank_glyphs(self, at: int) -> bool:
        handle = self._page.text_handles[at]
        return not pixels.has_ink(self._page, handle, shapes.grown(boxes.of_objects([handle], [()])[0]))

    def _is_all(self, at: int, cause: Unseen) -> bool:
        letters = self._letters.get(at)
        return bool(letters) and all(self._found.get(index) is cause for index in letters or ())

    def _lines(self, objects: Sequence[int]) -> Iterator[list[int]]:
        """Runs of objects that are drawn one after another, each aligned with the last and near it."""
        line: list[int] = []
        for at in objects:
            if line and not shapes.area(intersection(self._inks[at], _with_spaces(self._inks[line[-1]]))):
                yield line
                line = []
            line.append(at)
        if line:
            yield line

    def _smooth(self) -> None:
        """Corrects the verdicts within each word, among the characters of one object."""
        text, found, owners = self._page.characters, self._found, self._page.owners
        for word in _words_with(found, text):
            for _, group in groupby(range(*word.span()), owners.__getitem__):
                indexes = list(group)
                causes = list(map(found.get, indexes))
                if None not in causes or not any(causes):
                    continue
                # The rim of a shape may take a sign, but nobody hides one alone. A comma's tail may stick out.
                has_letters = any(cause and text[at].isalnum() for at, cause in zip(indexes, causes, strict=True))
                is_trimmed = len(indexes) <= _LONGEST_WORD and set(causes) <= {None, Unseen.CLIPPED, Unseen.HIDDEN}
                if is_trimmed or not (has_letters or any(map(str.isdigit, word[0]))):
                    for index in indexes:
                        found.pop(index, None)
                for index in indexes[1:-1]:
                    if (cause := found.get(index - 1)) and cause is found.get(index + 1) and not text[index].isalnum():
                        found[index] = cause


def _words_with(indexes: Iterable[int], text: str) -> Iterator[re.Match[str]]:
    """The words that have any of these characters, none of which is white space."""
    stop = 0
    for index in sorted(indexes):
        if index >= stop:
            start = max(text.rfind(" ", stop, index), stop)
            word = next(word for word in _WORD.finditer(text, start) if word.end() > index)
            stop = word.end()
            yield word


def _too_large(page: Page) -> list[tuple[Handle, Bounds]]:
    pictures = zip(page.objects[raw.FPDF_PAGEOBJ_IMAGE], page.bounds(raw.FPDF_PAGEOBJ_IMAGE), strict=True)
    return [(handle, box) for (handle, _), box in pictures if boxes.pixel_count(handle) > page.limits.pixels]


def _with_spaces(box: Bounds) -> Bounds:
    left, bottom, right, top = box
    return left - 2 * (top - bottom), bottom, right + 2 * (top - bottom), top


def _shows(changed: "Image", place: tuple[int, int, int, int]) -> bool:
    if not (span := changed.crop(place).getbbox()):
        return False
    width, height = place[2] - place[0], place[3] - place[1]
    return span[2] - span[0] >= _LEAST_SPAN * width and span[3] - span[1] >= _LEAST_SPAN * height


def _has_contrast(image: "Image", place: tuple[int, int, int, int]) -> bool:
    data = image.crop(place).tobytes()
    return any(max(data[at::3]) - min(data[at::3]) >= _WRITING_CONTRAST for at in range(3))
