"""Figures as callers get them, and the steps that a caller may have done to each: describing it, or writing it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Protocol

from unabridged.coverage.ledger import Coverage
from unabridged.errors import UnsupportedError, UsageError
from unabridged.limits import Limits
from unabridged.model import Block, Figure, children
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.document.images import EncodedImage

#: Goes around a use of the source, as `Session.reading` does.
_Reading = Callable[[], AbstractContextManager[None]]


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class DocumentFigure(Figure):
    """A figure that has its address, and gives itself as an image."""

    _limits: Limits = field(compare=False)
    _reading: _Reading = field(compare=False)
    #: Its `shown_bytes`, if they are at hand.
    _shown: bytes = field(compare=False)

    def image(self, max_pixels: int | None = None) -> "EncodedImage":
        """What the figure shows, as PNG, JPEG, GIF or WebP. With `max_pixels`, neither side is longer."""
        from unabridged.document.images import displayable, shown_bytes

        with self._reading():
            if max_pixels is not None and not (isinstance(max_pixels, int) and max_pixels > 0):
                raise UsageError("`max_pixels` is a whole number above 0, or None for the full size.")
            if not self.is_picture:
                raise UnsupportedError("this is a sound or a film, and no picture. `read()` gives its bytes.")
            if self.read is None:
                raise UnsupportedError("the file holds no image of this picture. Look at it in its own program.")
            shown = self._shown or shown_bytes(self, self.read(), self._limits)
            return displayable(shown, self.crop, self._limits, max_pixels)


def document_figure(
    figure: Figure, address: str, limits: Limits, reading: _Reading, shown: bytes = b""
) -> DocumentFigure:
    values: dict[str, Any] = {spec.name: getattr(figure, spec.name) for spec in fields(Figure)}
    values["address"] = address
    return DocumentFigure(**values, _limits=limits, _reading=reading, _shown=shown)


class FigureStep(Protocol):
    """Something that is done to the figures of a document and its attachments on their way out, past the ledger."""

    #: What it changes in the output. A cursor holds only for the same steps.
    key: str

    def applied(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """The same blocks, each once its figures are filled in."""

    def reported(self, coverage: Coverage, prefix: str) -> Coverage:
        """The coverage, with what this step has to say of the addresses that start with `prefix`."""


def stored_pictures(block: Block, view: View) -> Iterator[tuple[Figure, Callable[[], bytes]]]:
    """The pictures in a block that the view shows and the file holds, each with what reads it."""
    if view.shows(block):
        if isinstance(block, Figure) and block.is_picture and block.read:
            yield block, block.read
        for child in children(block):
            yield from stored_pictures(child, view)
