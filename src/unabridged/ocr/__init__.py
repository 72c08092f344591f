"""OCR: from the pixels of a page image to words with places.

    scheduler       runs a document's page images in parallel, once each, and ends them with the document
    job             one page image in work, in its own thread
    page            one page image from pixels to a result, through the steps below
    preprocess      binarizes and deskews it, and finds the rules of its tables
    fills           clears the shading and the dark boxes that words stand on
    chart_labels    reads the scattered labels of a column chart
    engines         what an engine is, and which one is used; each has a module of its own
    progress        tells a front end of each wait for a result
    quality         judges whether what came back may pass as read
    text_detection  tells text from other artwork, without an engine
    word_shapes     finds the shapes of words for it, with the morphology of `masks`

This module holds the plain values, and imports neither Pillow nor an engine.
"""

import os
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from unabridged.model import Omission, Rectangle

#: Every page image is brought to this resolution, at which engines read body text best.
DPI = 300
PIXELS_PER_POINT = DPI / 72
#: Or to a lower one, if it would have more pixels than this: A3 at 300 dpi.
_MOST_PIXELS = 18_000_000
#: An engine may hold coordinates in 16 bits, and deskewing adds to a side.
_LONGEST_SIDE = 30_000
#: The shorter and the longer side of the smallest picture of text, in pixels.
_LEAST_SIDES = 10, 110
#: A page image in work takes about 200 MB, with its process.
_MOST_WORKERS = 8
WORKERS = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_WORKERS)


def scale_for(width: float, height: float) -> float:
    """Pixels to the point for a page image of this size in points."""
    return min(PIXELS_PER_POINT, float((_MOST_PIXELS / (width * height)) ** 0.5), _LONGEST_SIDE / max(width, height))


def has_room(width: int, height: int) -> bool:
    """Whether a picture of so many pixels could hold a legible phrase. An icon need not be decoded."""
    return min(width, height) >= _LEAST_SIDES[0] and max(width, height) >= _LEAST_SIDES[1]


class Word(NamedTuple):
    """A recognised word, with its box in pixels."""

    text: str
    box: Rectangle
    confidence: float  # from 0 to 1


class Row(NamedTuple):
    """The words of one line."""

    words: Sequence[Word]
    baseline: float
    height: float  # from its descenders to its ascenders
    horizontal: bool = True


class EngineError(Exception):
    """An engine failed on an image. The message is the cause of the omission."""


class Outcome(Enum):
    """What OCR found a page image to be."""

    READ = auto()
    BLANK = auto()
    NO_TEXT = auto()  # a photograph or a drawing
    UNREAD = auto()


class OcrResult(NamedTuple):
    """What OCR made of one page image. Places are in pixels of the deskewed image."""

    outcome: Outcome
    #: Why it is unread, or what was illegible on a page image that is read. The reader names the subject of the former.
    loss: Omission | None = None
    rows: Sequence[Row] = ()
    confidence: float = 0
    size: tuple[int, int] = (0, 0)
    #: Where the page image lies on its page, in points.
    box: Rectangle = (0, 0, 0, 0)
    #: How far it was turned about its centre, in degrees anticlockwise.
    angle: float = 0
    horizontal_rules: Sequence[Rectangle] = ()
    vertical_rules: Sequence[Rectangle] = ()


def mean_confidence(words: Sequence[Word]) -> float:
    """The mean confidence of some words, weighted by their length so that specks count for little."""
    length = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / length if length else 0


def joined(pieces: Sequence[Word]) -> Word:
    """One word of several."""
    lefts, tops, rights, bottoms = zip(*(piece.box for piece in pieces), strict=True)
    box = min(lefts), min(tops), max(rights), max(bottoms)
    return Word("".join(piece.text for piece in pieces), box, mean_confidence(pieces))
