"""Sets each part's yield against the census, and gives the verdict."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from unabridged.coverage.account import Account
from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, total
from unabridged.model import Omission, PartKind, PartPlan, Reason, Unit

#: With less than this share out, a document is shallow.
_SHALLOW_BELOW = 0.98
#: With a larger share unexplained, it is partial.
_UNEXPLAINED_ABOVE = 0.005
#: "Almost no text": fewer letters than this in all, or than this for each large picture.
_LETTERS_BESIDE_PICTURES = 16

_WHOLE_UNITS = frozenset({Unit.PAGES, Unit.SLIDES, Unit.SHEETS, Unit.ATTACHMENTS, Unit.PARTS})
UNIT_OF_PART = {PartKind.PAGE: Unit.PAGES, PartKind.SLIDE: Unit.SLIDES, PartKind.SHEET: Unit.SHEETS}


class Status(StrEnum):
    PENDING = "pending"
    COMPLETE = "complete"
    PROVISIONAL = "provisional"
    PARTIAL = "partial"
    SHALLOW = "shallow"


@dataclass(frozen=True)
class Balance:
    """One part's line in the ledger."""

    part: str
    estimate: Tally
    extracted: Tally
    omissions: Sequence[Omission]

    @property
    def missing(self) -> Tally:
        """Text that is neither out nor set aside by policy."""
        return self._rest([omission for omission in self.omissions if omission.reason is Reason.POLICY])

    @property
    def unexplained(self) -> Tally:
        """Missing text that no omission accounts for. Damage of unknown extent accounts for the rest of its part."""
        if any(o.reason is Reason.FAILED and o.unit not in (Unit.CHARACTERS, Unit.CELLS) for o in self.omissions):
            return Tally()
        return self._rest(self.omissions)

    def _rest(self, omissions: Sequence[Omission]) -> Tally:
        def rest(estimate: int, extracted: int, *units: Unit) -> int:
            return max(estimate - extracted - sum(o.count for o in omissions if o.unit in units), 0)

        return Tally(
            rest(self.estimate.characters, self.extracted.characters, Unit.CHARACTERS, Unit.GLYPHS),
            rest(self.estimate.cells, self.extracted.cells, Unit.CELLS),
        )


@dataclass(frozen=True)
class Coverage:
    """How much was read. While the status is pending, all but `estimate` speaks of the parts read so far."""

    status: Status
    #: The yield.
    extracted: Tally
    omissions: Sequence[Omission]
    unexplained: Tally
    #: The share of the text that is out or set aside by policy.
    ratio: float
    ocr: bool
    #: Whether the source truly holds nothing.
    empty: bool
    notices: Sequence[str]
    parts: Sequence[Balance] = field(repr=False)
    _ledger: "Ledger" = field(repr=False, compare=False)

    @property
    def estimate(self) -> Tally:
        """The census of the whole source. On a lazy document, asking for it takes the census."""
        return self._ledger.estimate()

    @property
    def independence(self) -> str:
        return self._ledger.census.independence


class Ledger:
    """The census is taken as its figures are wanted, always inside `reading`, which guards the source."""

    def __init__(
        self,
        parts: Sequence[PartPlan],
        survey: Callable[[], Census],
        reading: Callable[[], AbstractContextManager[None]],
        notices: Sequence[str],
    ) -> None:
        self._reading = reading
        self._parts = parts
        self._survey = survey
        self._notices = notices
        self._counts: dict[str, Tally] = {}
        self._accounts: dict[str, Account] = {}

    @cached_property
    def census(self) -> Census:
        with self._reading():
            return self._survey()

    def estimate(self, part: PartPlan | None = None) -> Tally:
        keys = self.census.counters if part is None else part.sources
        return total(self._count(key) for key in keys if key in self.census.counters)

    def is_settled(self, part: PartPlan) -> bool:
        return part.name in self._accounts

    def settle(self, part: PartPlan, account: Account) -> None:
        """Enter a part that has been read to its end."""
        self.estimate(part)
        self._accounts[part.name] = account
        if len(self._accounts) == len(self._parts):
            self.estimate()  # so that the coverage outlives the source

    def unclaimed(self) -> list[Balance]:
        """What the census found and no part answers for."""
        claimed = {key for part in self._parts for key in part.sources}
        found = ((key, self._count(key)) for key in self.census.counters if key not in claimed)
        return [Balance(key, count, Tally(), _unknown(key, count)) for key, count in found if count.weight]

    def coverage(self) -> Coverage:
        read = [(part, self._accounts[part.name]) for part in self._parts if self.is_settled(part)]
        pending = len(read) < len(self._parts)
        lines = [self._balance(part, account) for part, account in read]
        lines += [] if pending else self.unclaimed()
        omissions = [omission for line in lines for omission in line.omissions]
        extracted = total(line.extracted for line in lines)
        unexplained = total(line.unexplained for line in lines)
        weight = sum(line.estimate.weight for line in lines)
        ratio = 1 - sum(line.missing.weight for line in lines) / weight if weight else 1.0
        ocr = any(account.ocr for _, account in read)
        if not pending and _is_pictures(extracted, sum(account.large_pictures for _, account in read)):
            omissions.append(_pictures_only(extracted.images, lines[0].part))
        losses = [omission for omission in omissions if omission.reason is not Reason.POLICY]

        if pending:
            status = Status.PENDING
        elif ratio < _SHALLOW_BELOW or _lost_whole(lines, losses) or (losses and not extracted.weight):
            status = Status.SHALLOW
        elif losses or unexplained.weight > _UNEXPLAINED_ABOVE * weight:
            status = Status.PARTIAL
        else:
            status = Status.PROVISIONAL if ocr else Status.COMPLETE
        empty = not (pending or weight or extracted.weight or omissions) and all(a.blank for _, a in read)
        notices = dict.fromkeys([*self._notices, *(notice for _, account in read for notice in account.notices)])
        return Coverage(status, extracted, omissions, unexplained, ratio, ocr, empty, list(notices), lines, self)

    def _balance(self, part: PartPlan, account: Account) -> Balance:
        extracted, omissions = account.extracted, account.omissions.records()
        unit = UNIT_OF_PART.get(part.kind)
        if unit and not any(omission.unit is unit for omission in omissions):
            extracted += Tally(**{unit.value: 1})
        return Balance(part.name, self.estimate(part), extracted, omissions)

    def _count(self, key: str) -> Tally:
        if key not in self._counts:
            with self._reading():
                self._counts[key] = self.census.counters[key]()
        return self._counts[key]


def _lost_whole(lines: Sequence[Balance], losses: Sequence[Omission]) -> bool:
    """Whether a page, slide, sheet or attached document is unread, by a reader's word or by the count."""
    if any(omission.unit in _WHOLE_UNITS or omission.subject == _PICTURES_ONLY for omission in losses):
        return True
    return any(
        (line.estimate.pages or line.estimate.slides or line.estimate.sheets)
        and line.missing.weight == line.estimate.weight > 0
        for line in lines
    )


_PICTURES_ONLY = "text in pictures"


def _is_pictures(extracted: Tally, large_pictures: int) -> bool:
    return extracted.images > 0 and extracted.weight < _LETTERS_BESIDE_PICTURES * max(large_pictures, 1)


def _pictures_only(count: int, address: str) -> Omission:
    cause = "the file is pictures with almost no text"
    advice = "look at the pictures, or run OCR on them"
    return Omission(_PICTURES_ONLY, Reason.UNSUPPORTED, count, Unit.ITEMS, cause, advice, address)


def _unknown(key: str, count: Tally) -> list[Omission]:
    cause = f"{key} is linked in the file, but is no part that the reader knows"
    advice = "open the file in its own program to see it"
    amounts = ((count.characters, Unit.CHARACTERS), (count.cells, Unit.CELLS))
    return [Omission("unknown part", Reason.UNSUPPORTED, n, unit, cause, advice, key) for n, unit in amounts if n]
