"""Puts the losses that the ledger found on the sections and entries that they belong to."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unabridged.coverage.ledger import Coverage, PartCoverage
from unabridged.model import Gap, Omission, Reason, descend
from unabridged.render import phrases
from unabridged.render.view import View
from unabridged.viewer import markup
from unabridged.viewer.places import Places
from unabridged.viewer.sections import Entry, Section


class Verdict(NamedTuple):
    ratio: float
    headline: str
    details: Sequence[str]


def from_ledger(sections: list[Section], coverage: Coverage) -> Verdict:
    places = Places(sections)
    for entry in places.entries:
        gaps = _gaps(entry)
        entry.losses += map(_loss, gaps)
        if gaps and isinstance(entry.block, Gap):
            entry.text = ""  # the loss says the same
    listed: set[Omission] = set()
    for line in coverage.parts:
        listed.update(line.omissions)
        if line.part in places.parts or line.missing.weight or _losses(line.omissions):
            _enter(line, places.section(line.part))
    for omission in _losses(coverage.omissions):
        if omission not in listed:
            places.section(omission.address).losses.append(_loss(omission))
    headline, _, rest = phrases.coverage_line(coverage, View()).partition(". ")
    ratio = coverage.ratio if coverage.extracted.weight or coverage.empty else 0
    return Verdict(ratio, headline.partition(" (")[0], [*filter(None, [rest]), *coverage.notices])


def _enter(line: PartCoverage, section: Section) -> None:
    losses = _losses(line.omissions)
    shown = {_sort_of(omission) for entry in section.entries for omission in _gaps(entry)}
    section.losses += [_loss(omission) for omission in losses if _sort_of(omission) not in shown]
    if line.unexplained.weight:
        section.losses.append(markup.loss("Unexplained", f"{line.unexplained} of the source did not come out"))
    if line.estimate.weight:
        section.ratio = 1 - line.missing.weight / line.estimate.weight
    else:  # a scan has no text to count
        section.ratio = 0 if losses and not line.extracted.weight else 1


def _sort_of(omission: Omission) -> tuple[object, ...]:
    """What stays the same when the ledger adds up a part's gaps."""
    return omission.code, omission.reason, omission.unit, omission.subject


def _losses(omissions: Iterable[Omission]) -> list[Omission]:
    return [omission for omission in omissions if omission.reason is not Reason.POLICY]


def _gaps(entry: Entry) -> list[Omission]:
    return _losses(block.omission for block in descend([entry.block]) if isinstance(block, Gap))


def _loss(omission: Omission) -> str:
    return markup.loss("Degraded" if omission.reason is Reason.DEGRADED else "Not read", phrases.explanation(omission))
