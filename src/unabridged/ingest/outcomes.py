"""What a reading lacks, and which of two is the better."""

import re
from collections.abc import Sequence

from unabridged.coverage.ledger import WHOLE_UNITS
from unabridged.detect import credentials
from unabridged.model import Reason
from unabridged.render.schema import Omission
from unabridged.store.records import Reading, Status

_PASSWORD = re.compile(r"(?:with|pass) --password|the password is wrong")
_RANKS = list(Status)
_CAUSES_SHOWN = 3


def asks_for_password(advice: str) -> bool:
    return bool(_PASSWORD.search(advice))


def wants_password(reading: Reading) -> bool:
    return asks_for_password(advice_of(reading))


def is_better(new: Reading, old: Reading) -> bool:
    return _worth(new) > _worth(old)


def is_worse(new: Reading, old: Reading) -> bool:
    """By status and text alone. A try that gets further may name more losses."""
    return _worth(new)[:2] < _worth(old)[:2]


def settles_doubts(new: Reading, old: Reading) -> bool:
    """The right encoding may give fewer letters than a wrong one, so the text is not compared."""
    return len(new.doubts) < len(old.doubts) and _RANKS.index(new.status) <= _RANKS.index(old.status)


def count_credentials(reading: Reading) -> int:
    omissions = reading.coverage.omissions if reading.coverage else []
    return sum(omission.count for omission in omissions if omission.subject == credentials.OMISSION.subject)


def cause_of(reading: Reading) -> str:
    """The most telling first: the losses of whole pages and parts, other losses, and then doubts."""
    if reading.failure or not (coverage := reading.coverage):
        return advice_of(reading)
    causes = [f"{loss.subject}: {loss.cause}" if loss.cause else loss.subject for loss in _losses(reading)]
    if not causes and reading.status is Status.SHALLOW:
        causes.append(f"only {coverage.ratio:.1%} of its text came out")
    causes = list(dict.fromkeys([*causes, *(doubt.cause for doubt in reading.doubts)]))
    more = [f"and {len(causes) - _CAUSES_SHOWN} more"] * (len(causes) > _CAUSES_SHOWN)
    return "; ".join(causes[:_CAUSES_SHOWN] + more)


def advice_for_people(reading: Reading) -> str:
    """What the ledger advises for the first cause. It is what is left when no recipe helps."""
    advice = [*(loss.advice for loss in _losses(reading)), *(doubt.advice for doubt in reading.doubts)]
    return next((text for text in advice[:1] if "--" not in text), "")


def _worth(reading: Reading) -> tuple[int, int, int]:
    if reading.failure or not (coverage := reading.coverage):
        return -_RANKS.index(reading.status), 0, 0
    text = coverage.extracted.characters + coverage.extracted.cells
    return -_RANKS.index(reading.status), text, -len(_losses(reading))


def _losses(reading: Reading) -> Sequence[Omission]:
    omissions = reading.coverage.omissions if reading.coverage else []
    losses = (omission for omission in omissions if omission.reason is not Reason.POLICY)
    return sorted(losses, key=lambda loss: loss.unit not in WHOLE_UNITS)


def advice_of(reading: Reading) -> str:
    if reading.failure:
        return reading.failure.cause
    return "\n".join(f"{loss.cause}. {loss.advice}" for loss in _losses(reading))
