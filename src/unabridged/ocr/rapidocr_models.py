"""Runs rapidocr's two models on an image: one finds its lines, and the other reads each.

rapidocr's own pipeline is not used. It shrinks a large page, drops weak lines and all past the thousandth, can't be
stopped, and downloads what it misses. Merely importing it opens a socket.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import compress, groupby
from threading import Lock
from typing import Any

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

from unabridged.ocr import Row, mean_confidence
from unabridged.ocr.line_words import Letter, row_of
from unabridged.ocr.preprocess import paper_tone

#: The corners of a line, clockwise from where it starts at the top.
Corners = NDArray[np.float64]

#: Lines are sought at half the resolution, and at all of it if most of their boxes are then lower than this, in pixels.
_LEAST_BOX_HEIGHT = 12
#: The first model takes sides that are multiples of this. It needs 300 bytes a pixel, so it gets tiles of this side.
_STRIDE, _TILE = 32, 672
#: The second model takes a line of this height, in pieces of this width, and gives a letter or none for each frame.
_LINE_HEIGHT, _PIECE, _FRAME = 48, 3200, 8
#: A model sees this many pixels beyond each side of a tile or a piece.
_CONTEXT = 64
#: A box this many times as high as wide may be a vertical line, or one narrow letter.
_TALL = 1.5

#: The first model marks the core of a line with higher odds than this, and a speck with a core of fewer pixels across.
_CORE_ODDS, _LEAST_CORE = 0.3, 3
#: It leaves a margin of the core's area over its perimeter, times this (Liao et al. 2020, arXiv:1911.08947).
_MARGIN = 1.6
#: A core that is this many times as long as thick shows its slant.
_LONG = 3

_loading = Lock()


class Models:
    """The models at two paths. `check` is called before each short step, and raises to end the work."""

    def __init__(self, detection: str, recognition: str, check: Callable[[], None]) -> None:
        with _loading:
            self._detection, self._recognition = _session(detection), _session(recognition)
        self._check = check

    def read(self, image: Image.Image) -> list[Row]:
        boxes = self._boxes(image, 2)
        if not boxes or np.median([min(_size(box)) for box in boxes]) < 2 * _LEAST_BOX_HEIGHT:
            boxes = self._boxes(image, 1)
        boxes.sort(key=lambda box: (box[0, 1], box[0, 0]))
        rows = [self._best_row(image, box) for box in boxes]
        is_longer = [row is not None and row.horizontal and _length(row) > 1 for row in rows]
        longer = np.array(list(compress(boxes, is_longer)))
        for at, (box, row) in enumerate(zip(boxes, rows, strict=True)):
            if (not row or _length(row) <= 1) and (neighbour := _neighbour(box, longer)) is not None:
                rows[at] = self._row_beside(image, box, neighbour) or row
        return list(filter(None, rows))

    def _boxes(self, image: Image.Image, reduction: int) -> list[Corners]:
        """The lines that show when the image's sides are divided by `reduction`, in its own pixels."""
        small = np.asarray(image.reduce(reduction))
        margins = [(_STRIDE, _STRIDE + -side % _STRIDE) for side in small.shape]
        small = np.pad(small, margins, constant_values=np.median(small))
        odds = np.zeros(small.shape, np.float32)
        for rows, kept_rows in _windows(small.shape[0], _TILE):
            for columns, kept_columns in _windows(small.shape[1], _TILE):
                if np.ptp(tile := small[rows, columns]):
                    found = self._run(self._detection, tile)[0]
                    odds[rows, columns][kept_rows, kept_columns] = found[kept_rows, kept_columns]
        cores = cv2.dilate((odds > _CORE_ODDS).astype(np.uint8), np.ones((2, 2), np.uint8))
        outlines, _ = cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return [(box - _STRIDE) * reduction for box in map(_box_around, outlines) if box is not None]

    def _best_row(self, image: Image.Image, box: Corners) -> Row | None:
        """The line in a box. A tall one is also read downwards and upwards, and most is made of the right way."""
        width, height = _size(box)
        upright = self._row(image, box)
        if height < _TALL * width:
            return upright
        turned = (self._row(image, np.roll(box, turn, axis=0)) for turn in (-1, 1))
        rows = [upright, *(row._replace(horizontal=False) for row in turned if row and _length(row) > 1)]
        return max(filter(None, rows), key=lambda row: _length(row) * mean_confidence(row.words) ** 2, default=None)

    def _row_beside(self, image: Image.Image, box: Corners, neighbour: Corners) -> Row | None:
        """A lone sign, read as high as its neighbour and before it. By itself a $ passes for S, and a dash for 一."""
        top, bottom = neighbour[:2, 1].mean(), neighbour[2:, 1].mean()
        level = np.column_stack([box[:, 0], [top, top, bottom, bottom]])
        return self._row(image, level, _at_line_height(_cut_out(image, neighbour))[:, : 3 * _LINE_HEIGHT])

    def _row(self, image: Image.Image, box: Corners, *context: NDArray[np.uint8]) -> Row | None:
        line = _cut_out(image, box)
        pixels = _at_line_height(line)
        scale = pixels.shape[1] / line.width
        letters = [letter._replace(x=letter.x / scale) for letter in self._letters(np.hstack([pixels, *context]))]
        own = [letter for letter in letters if not context or letter.x < line.width]
        return row_of(own, np.asarray(line), _matrix(box))

    def _letters(self, line: NDArray[np.uint8]) -> Iterator[Letter]:
        """The likeliest class of each frame. As CTC has it, class 0 is no letter, and a run of one class is one."""
        line = np.pad(line, ((0, 0), (0, _FRAME + -line.shape[1] % _FRAME)), constant_values=np.median(line))
        classes, odds, spaces = [], [], []
        for columns, kept in _windows(line.shape[1], _PIECE):
            frames = self._run(self._recognition, line[:, columns])[kept.start // _FRAME : kept.stop // _FRAME]
            classes += frames.argmax(axis=1).tolist()
            odds += frames.max(axis=1).tolist()
            spaces += frames[:, -1].tolist()
        alphabet = _alphabet(self._recognition)
        start = after_letter = 0
        for number, run in groupby(classes):
            end = start + len(list(run))
            if text := alphabet[number].strip():
                yield Letter(text, (start + end) / 2 * _FRAME, max(odds[start:end]), max(spaces[after_letter:end]))
                after_letter = end
            start = end

    def _run(self, session: Any, grey: NDArray[np.uint8]) -> Any:
        self._check()
        colours = np.repeat(grey[None, None].astype(np.float32) / 127.5 - 1, 3, axis=1)
        return session.run(None, {"x": colours})[0][0]


@cache
def _session(path: str) -> Any:
    """A model, which all jobs share. It runs in the caller's thread alone, and keeps no memory between runs."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 4  # it would print what it also raises
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


@cache
def _alphabet(session: Any) -> list[str]:
    return ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _windows(length: int, step: int) -> Iterator[tuple[slice, slice]]:
    """Overlapping slices of a length, each with the part of it that no other stands for."""
    for start in range(0, length, step):
        before = min(start, _CONTEXT)
        yield slice(start - before, start + step + _CONTEXT), slice(before, before + step)


def _box_around(outline: Any) -> Corners | None:
    """The box of a line, from the outline of its core."""
    centre, sides, degrees = cv2.minAreaRect(outline)
    if max(sides) < _LONG * min(sides):
        left, top, *sides = cv2.boundingRect(outline)
        centre, degrees = (left + (sides[0] - 1) / 2, top + (sides[1] - 1) / 2), 0
    quarters = round(degrees / 90)
    width, height = sides[::-1] if quarters % 2 else sides
    if min(width, height) < _LEAST_CORE:
        return None
    margins = _MARGIN * width * height / (width + height)
    corners = cv2.boxPoints((centre, (width + margins, height + margins), degrees - 90 * quarters))
    return np.roll(corners, -1, axis=0).astype(float)  # OpenCV starts at the bottom left


def _neighbour(box: Corners, others: NDArray[np.float64]) -> Corners | None:
    """The nearest of the other boxes that stands on the same line, in type of about its size."""
    if not len(others):
        return None
    (x, y), height = box.mean(axis=0), _size(box)[1]
    tops, bottoms = others[:, :2, 1].mean(axis=1), others[:, 2:, 1].mean(axis=1)
    level = others[(abs((tops + bottoms) / 2 - y) < (bottoms - tops) / 4) & (height < 1.25 * (bottoms - tops))]
    return level[abs(level[:, :, 0] - x).min(axis=1).argmin()] if len(level) else None


def _matrix(box: Corners) -> NDArray[np.float64]:
    """The affine map from the pixels of a line to those of its image."""
    width, height = _size(box)
    return np.column_stack([(box[1] - box[0]) / width, (box[3] - box[0]) / height, box[0]])


def _cut_out(image: Image.Image, box: Corners) -> Image.Image:
    """The line in a box. Where that runs over the image's edge, it has the tone of its paper."""
    cut = partial(image.transform, _size(box), Image.Transform.AFFINE, _matrix(box).ravel().tolist())
    return cut(Image.Resampling.BILINEAR, fillcolor=paper_tone(cut(fillcolor=255)))


def _at_line_height(line: Image.Image) -> NDArray[np.uint8]:
    width = max(round(line.width * _LINE_HEIGHT / line.height), 1)
    return np.asarray(line.resize((width, _LINE_HEIGHT), Image.Resampling.BILINEAR))


def _size(box: Corners) -> tuple[int, int]:
    return round(math.dist(box[0], box[1])), round(math.dist(box[0], box[3]))


def _length(row: Row) -> int:
    return sum(len(word.text) for word in row.words if word.confidence)
