"""The ledger of a document that a plug-in read, whose parts match no keys of the census."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from unabridged.coverage.ledger import UNIT_OF_PART, Coverage, Ledger, pictures_only
from unabridged.coverage.output import OutputCounter
from unabridged.coverage.tally import Tally
from unabridged.model import Block, Omission, OmissionCode, PartKind, PartPlan, Reason, Unit


class _CombinedCounter(OutputCounter):
    """The output of all of a plug-in's parts, added up."""

    def __init__(self) -> None:
        super().__init__()
        #: How many pages, slides and sheets were planned, and how many of them gave anything.
        self.planned: Counter[Unit] = Counter()
        self.answered: Counter[Unit] = Counter()

    def absorb(self, counter: OutputCounter, unit: Unit | None) -> None:
        self.merge(counter, Tally(**{unit.value: 1}) if unit else Tally())
        if unit:
            self.planned[unit] += 1
            self.answered[unit] += bool(counter.extracted.weight or counter.omissions.records())


class PluginLedger(Ledger):
    """A ledger that sets all of a plug-in's parts, as one line, against the whole census. Attachments keep theirs."""

    def expect(self, parts: Sequence[PartPlan], inner: "Callable[[int], Ledger | None]") -> None:
        self._own = [part for part in parts if part.kind is not PartKind.ATTACHMENT]
        self._absorbed: set[str] = set()
        self._combined = _CombinedCounter()
        self._whole = PartPlan(self._own[0].name, PartKind.BODY, self._all_blocks, tuple(self.counts.keys))
        super().expect([self._whole, *parts[len(self._own) :]], lambda index: inner(index + len(self._own) - 1))

    def is_settled(self, part: PartPlan) -> bool:
        if part is self._whole or part.kind is PartKind.ATTACHMENT:
            return super().is_settled(part)
        return part.name in self._absorbed

    def settle(self, part: PartPlan, counter: OutputCounter) -> None:
        if part.kind is PartKind.ATTACHMENT:
            super().settle(part, counter)
        elif not self.is_settled(part):
            self._absorbed.add(part.name)
            self._combined.absorb(counter, UNIT_OF_PART.get(part.kind))
            if len(self._absorbed) == len(self._own):
                for omission in [*self._passed_over(self.estimate(self._whole))]:
                    self._combined.omissions.add(replace(omission, address=self._whole.name))
                super().settle(self._whole, self._combined)

    def coverage(self) -> Coverage:
        found = super().coverage()
        return replace(found, ratio=0.0) if any(o.code is OmissionCode.UNPROVED for o in found.omissions) else found

    def _all_blocks(self) -> Iterator[Block]:
        for part in self._own:
            yield from part.read()

    def _passed_over(self, estimate: Tally) -> Iterator[Omission]:
        """The losses that our own readers name, and that a count of letters can't see."""
        combined, advice = self._combined, "read it with another reader"
        if cause := self._why_unproved(estimate):
            way_out, code = "use a reader that has a count", OmissionCode.UNPROVED
            yield Omission("proof", Reason.UNSUPPORTED, 1, Unit.PARTS, cause, way_out, code=code)
        if estimate.ink_pages and not combined.ocr:
            cause, code = "its ink is not text, and the reader ran no OCR", OmissionCode.NEEDS_OCR
            yield Omission("scanned page", Reason.UNSUPPORTED, estimate.ink_pages, Unit.PAGES, cause, advice, code=code)
        elif estimate.images and not (estimate.weight or combined.ocr or combined.extracted.images):
            yield pictures_only(estimate.images, "")
        for unit in combined.planned:
            tallies = (self.counts.of([key]) for key in self.counts.keys)
            if (lacking := sum(getattr(t, unit.value) for t in tallies if t.weight) - combined.answered[unit]) > 0:
                cause = "it holds text, and the reader gave none of it"
                yield Omission(unit.value.removesuffix("s"), Reason.UNSUPPORTED, lacking, unit, cause, advice)

    def _why_unproved(self, estimate: Tally) -> str:
        if self.counts.fault:
            return f"the census failed: {self.counts.fault}"
        has_text = self._combined.extracted.weight > self._combined.uncounted
        if not self.counts.keys or (has_text and not estimate.weight):
            return "nothing has counted this file's text, so there is no telling how much of it was read"
        return ""
