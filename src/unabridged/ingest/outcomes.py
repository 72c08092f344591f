"""Judges stored readings: what one lacks, and which of two is the better."""

from collections.abc import Sequence

from unabridged.coverage.ledger import WHOLE_UNITS
from unabridged.errors import Option, Remedy
from unabridged.model import OmissionCode, Reason
from unabridged.render.schema import Omission
from unabridged.store.records import Failure, FileReading, Status

_RANKS = list(Status)
_CAUSES_SHOWN = 3


def remedies(reading: FileReading) -> Sequence[Remedy]:
    """The options that may mend a reading's failure, or else its losses and doubts."""
    return remedies_for(reading.failure) if reading.failure else reading.remedies


def remedies_for(failure: Failure | None) -> Sequence[Remedy]:
    return [failure.remedy] if failure and failure.remedy else []


def wants_password(reading: FileReading) -> bool:
    return Remedy(Option.PASSWORD) in remedies(reading)


def is_better(new: FileReading, old: FileReading) -> bool:
    return _worth(new) > _worth(old)


def is_worse(new: FileReading, old: FileReading) -> bool:
    """Whether the new reading has a worse status or less text. A try that gets further may name more losses."""
    return _worth(new)[:2] < _worth(old)[:2]


def settles_doubts(new: FileReading, old: FileReading) -> bool:
    """Whether the new reading has fewer doubts. Text is not compared: the right encoding may give fewer letters."""
    return len(new.doubts) < len(old.doubts) and _RANKS.index(new.status) <= _RANKS.index(old.status)


def count_credentials(reading: FileReading) -> int:
    """How many files of credentials inside the file were left out."""
    omissions = reading.coverage.omissions if reading.coverage else []
    return sum(omission.count for omission in omissions if omission.code is OmissionCode.CREDENTIALS)


def cause_of(reading: FileReading) -> str:
    """Why a reading is in the backlog. Losses of whole pages and parts come first, then other losses, then doubts."""
    if reading.failure or not (coverage := reading.coverage):
        return reading.failure.cause if reading.failure else ""
    causes = [f"{loss.subject}: {loss.cause}" if loss.cause else loss.subject for loss in _losses(reading)]
    if not causes and reading.status is Status.SHALLOW:
        causes.append(f"only {coverage.ratio:.1%} of its text came out")
    causes = list(dict.fromkeys([*causes, *(doubt.cause for doubt in reading.doubts)]))
    more = [f"and {len(causes) - _CAUSES_SHOWN} more"] * (len(causes) > _CAUSES_SHOWN)
    return "; ".join(causes[:_CAUSES_SHOWN] + more)


def advice_for_people(reading: FileReading) -> str:
    """The ledger's advice for the first cause, for when no recipe is left. Advice to set an option is then spent."""
    advice = [*(loss.advice for loss in _losses(reading)), *(doubt.advice for doubt in reading.doubts)]
    return advice[0] if advice and not reading.remedies else ""


def _worth(reading: FileReading) -> tuple[int, int, int]:
    if reading.failure or not (coverage := reading.coverage):
        return -_RANKS.index(reading.status), 0, 0
    text = coverage.extracted.characters + coverage.extracted.cells
    return -_RANKS.index(reading.status), text, -len(_losses(reading))


def _losses(reading: FileReading) -> Sequence[Omission]:
    omissions = reading.coverage.omissions if reading.coverage else []
    losses = (omission for omission in omissions if omission.reason is not Reason.POLICY)
    return sorted(losses, key=lambda loss: loss.unit not in WHOLE_UNITS)
