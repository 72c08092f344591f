"""Groups neighbouring items into runs."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def runs_of(items: Iterable[T], goes_on: Callable[[T, T], object]) -> Iterator[list[T]]:
    """The items in runs, cut wherever `goes_on` is false of an item and the next."""
    run: list[T] = []
    for item in items:
        if run and not goes_on(run[-1], item):
            yield run
            run = []
        run.append(item)
    if run:
        yield run
