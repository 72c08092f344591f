"""The ledger of a document whose parts a plug-in planned, so that none of them answers to a key of the census."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from unabridged.coverage import findings
from unabridged.coverage.ledger import UNIT_OF_PART, Coverage, Ledger
from unabridged.coverage.output import OutputCounter
from unabridged.coverage.tally import Tally, seen_together
from unabridged.model import Block, Omission, OmissionCode, PartKind, PartPlan, Reason, Unit


class _Pool(OutputCounter):
    def __init__(self) -> None:
        super().__init__()
        #: How many pages, slides and sheets were planned, and how many of them gave anything.
        self.planned: Counter[Unit] = Counter()
        self.answered: Counter[Unit] = Counter()

    def absorb(self, account: OutputCounter, unit: Unit | None) -> None:
        omissions = account.omissions.records()
        self._tally += account.extracted
        if unit:
            self._tally += Tally(**{unit.value: 1})
            self.planned[unit] += 1
            self.answered[unit] += bool(account.extracted.weight or omissions)
        for omission in omissions:
            self.omissions.add(omission)
        self.doubts += account.doubts
        self.notices += account.notices
        self.large_pictures += account.large_pictures
        self.ocr |= account.ocr
        self.recognised += account.recognised
        self.surplus += account.surplus
        self._blank &= account.blank
        self._points += account._points
        self._seen = seen_together([self._seen, account._seen])
        if self._seen.letters <= self._held:
            self._texts += account._texts


class PooledLedger(Ledger):
    """All of the plug-in's parts make one line, which is set against the whole census. Attachments keep their own."""

    def expect(self, parts: Sequence[PartPlan], inner: "Callable[[int], Ledger | None]") -> None:
        self._own = [part for part in parts if part.kind is not PartKind.ATTACHMENT]
        self._absorbed: set[str] = set()
        self._pool = _Pool()
        self._whole = PartPlan(self._own[0].name, PartKind.BODY, self._all_blocks, tuple(self.counts.keys))
        super().expect([self._whole, *parts[len(self._own) :]], lambda index: inner(index + len(self._own) - 1))

    def is_settled(self, part: PartPlan) -> bool:
        if part is self._whole or part.kind is PartKind.ATTACHMENT:
            return super().is_settled(part)
        return part.name in self._absorbed

    def settle(self, part: PartPlan, account: OutputCounter) -> None:
        if part.kind is PartKind.ATTACHMENT:
            super().settle(part, account)
        elif not self.is_settled(part):
            self._absorbed.add(part.name)
            self._pool.absorb(account, UNIT_OF_PART.get(part.kind))
            if len(self._absorbed) == len(self._own):
                for omission in [*self._passed_over(self.estimate(self._whole))]:
                    self._pool.omissions.add(replace(omission, address=self._whole.name))
                super().settle(self._whole, self._pool)

    def coverage(self) -> Coverage:
        found = super().coverage()
        return replace(found, ratio=0.0) if any(o.code is OmissionCode.UNPROVED for o in found.omissions) else found

    def _all_blocks(self) -> Iterator[Block]:
        for part in self._own:
            yield from part.read()

    def _passed_over(self, estimate: Tally) -> Iterator[Omission]:
        """The losses that our own readers name, and that a count of letters can't see."""
        pool, advice = self._pool, "read it with another reader"
        if cause := self._why_unproved(estimate):
            yield Omission(
                "proof",
                Reason.UNSUPPORTED,
                1,
                Unit.PARTS,
                cause,
                "use a reader that has a count",
                code=OmissionCode.UNPROVED,
            )
        if estimate.ink_pages and not pool.ocr:
            cause = "its ink is not text, and the reader ran no OCR"
            yield Omission(
                "scanned page",
                Reason.UNSUPPORTED,
                estimate.ink_pages,
                Unit.PAGES,
                cause,
                advice,
                code=OmissionCode.NEEDS_OCR,
            )
        elif estimate.images and not (estimate.weight or pool.ocr or pool.extracted.images):
            yield findings.pictures_only(estimate.images, "")
        for unit in pool.planned:
            tallies = (self.counts.of([key]) for key in self.counts.keys)
            if (lacking := sum(getattr(t, unit.value) for t in tallies if t.weight) - pool.answered[unit]) > 0:
                cause = "it holds text, and the reader gave none of it"
                yield Omission(unit.value.removesuffix("s"), Reason.UNSUPPORTED, lacking, unit, cause, advice)

    def _why_unproved(self, estimate: Tally) -> str:
        if self.counts.fault:
            return f"the census failed: {self.counts.fault}"
        has_text = self._pool.extracted.weight > self._pool.recognised
        if not self.counts.keys or (has_text and not estimate.weight):
            return "nothing has counted this file's text, so there is no telling how much of it was read"
        return ""
