"""Upright rectangles as their least x, least y, greatest x and greatest y, whichever way the axes run."""

from collections.abc import Iterable

from unabridged.model import Rectangle


def union(boxes: Iterable[Rectangle]) -> Rectangle:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def intersection(one: Rectangle, other: Rectangle) -> Rectangle:
    """The part that two boxes share. Its sides are crossed if there is none."""
    (left, top, right, bottom), (x, y, u, v) = one, other  # `max` and `min` take four times as long
    return x if x > left else left, y if y > top else top, u if u < right else right, v if v < bottom else bottom


def bounding_box(points: Iterable[tuple[float, float]]) -> Rectangle:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
