"""What a reading lacks, and which of two is the better."""

import re
from collections.abc import Sequence

from unabridged.model import Reason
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


def cause_of(reading: Reading) -> str:
    if reading.failure or not (coverage := reading.coverage):
        return advice_of(reading)
    losses = [omission for omission in coverage.omissions if omission.reason is not Reason.POLICY]
    causes = list(dict.fromkeys(f"{loss.subject}: {loss.cause}" if loss.cause else loss.subject for loss in losses))
    more = [f"and {len(causes) - _CAUSES_SHOWN} more"] * (len(causes) > _CAUSES_SHOWN)
    return "; ".join(causes[:_CAUSES_SHOWN] + more) or f"only {coverage.ratio:.1%} of its text came out"


def _worth(reading: Reading) -> tuple[int, int, int]:
    if reading.failure or not (coverage := reading.coverage):
        return -_RANKS.index(reading.status), 0, 0
    # An unread scan has no text to count, so the ratio alone would rank a recipe that reads it no higher.
    text = coverage.extracted.characters + coverage.extracted.cells
    return -_RANKS.index(reading.status), text, -len(_losses(reading))


def _losses(reading: Reading) -> Sequence[str]:
    omissions = reading.coverage.omissions if reading.coverage else []
    return [f"{omission.cause}. {omission.advice}" for omission in omissions if omission.reason is not Reason.POLICY]


def advice_of(reading: Reading) -> str:
    return reading.failure.cause if reading.failure else "\n".join(_losses(reading))
