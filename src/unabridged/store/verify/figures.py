"""Whether a ledger's figures allow its status.

The ledger reckons part by part, so its loss is never less than that of the totals. The totals can thus refute a
status, though they can't prove one.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from unabridged.coverage.ledger import SHALLOW_BELOW, UNEXPLAINED_ABOVE, WHOLE_UNITS
from unabridged.coverage.tally import CELL_WEIGHT
from unabridged.model import Reason, Unit
from unabridged.store.records import TRUSTED, Status

_Count = Annotated[int, Meta(ge=0, lt=1 << 62)]
_WEIGHTS = {Unit.CHARACTERS: 1, Unit.GLYPHS: 1, Unit.CELLS: CELL_WEIGHT}
_WHOLE = (Status.COMPLETE, Status.PROVISIONAL)


class Amount(Struct):
    characters: _Count
    cells: _Count = 0
    pages: _Count = 0

    @property
    def weight(self) -> int:
        return self.characters + CELL_WEIGHT * self.cells


class Omitted(Struct):
    subject: str
    reason: Reason
    unit: Unit
    count: _Count


class Figures(Struct):
    estimate: Amount
    extracted: Amount
    ratio: Annotated[float, Meta(ge=0, le=1)]
    ocr: bool
    omissions: Sequence[Omitted]
    doubts: Sequence[Any] = ()


def contradictions(status: Status, figures: Figures) -> Iterator[str]:
    return (f"its status is {status}, but {clause}" for clause in _clauses(status, figures))


def _clauses(status: Status, figures: Figures) -> Iterator[str]:
    losses = [omission for omission in figures.omissions if omission.reason is not Reason.POLICY]
    share = min(figures.ratio, _share_out(figures))
    if status in (Status.FAILED, Status.EXCLUDED):
        yield "such a file has no text"
    elif status in TRUSTED and share < (1 - UNEXPLAINED_ABOVE if status in _WHOLE else SHALLOW_BELOW):
        yield f"its figures show that only {share:.1%} of the estimate came out"
    elif status not in _WHOLE and share == 1 and not losses:
        yield "its figures show no loss"
    barred = [loss for loss in losses if status in _WHOLE or (status in TRUSTED and loss.unit in WHOLE_UNITS)]
    if barred:
        yield f"it names a loss ({barred[0].subject})"
    elif status in _WHOLE and figures.extracted.pages < figures.estimate.pages:
        yield f"only {figures.extracted.pages:,} of its {figures.estimate.pages:,} pages came out"
    if status is Status.COMPLETE and (figures.ocr or figures.doubts):
        yield "some of its text is OCR" if figures.ocr else "some of its text is in doubt"
    elif status is Status.PROVISIONAL and not (figures.ocr or figures.doubts):
        yield "none of its text is OCR or in doubt"


def _share_out(figures: Figures) -> float:
    set_aside = sum(_WEIGHTS.get(o.unit, 0) * o.count for o in figures.omissions if o.reason is Reason.POLICY)
    missing = figures.estimate.weight - figures.extracted.weight - set_aside
    return 1 - missing / figures.estimate.weight if missing > 0 else 1
