"""The ledger, which compares each part's output with the census and gives the document its status."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from unabridged.coverage.counts import Counts
from unabridged.coverage.output import OutputCounter
from unabridged.coverage.tally import Tally, total
from unabridged.errors import Option, Remedy
from unabridged.model import Doubt, Omission, OmissionCode, PartKind, PartPlan, Reason, Unit

#: With less than this share out, a document is shallow.
SHALLOW_BELOW = 0.98
#: With a larger share unexplained, it is partial.
UNEXPLAINED_ABOVE = 0.005
#: "Almost no text": fewer letters than this in all, or than this for each large picture.
_LETTERS_BESIDE_PICTURES = 16

WHOLE_UNITS = frozenset({Unit.PAGES, Unit.SLIDES, Unit.SHEETS, Unit.ATTACHMENTS, Unit.PARTS})
UNIT_OF_PART = {PartKind.PAGE: Unit.PAGES, PartKind.SLIDE: Unit.SLIDES, PartKind.SHEET: Unit.SHEETS}


class Status(StrEnum):
    """The verdict on how much of a document was read, from best to worst."""

    PENDING = "pending"
    COMPLETE = "complete"
    PROVISIONAL = "provisional"
    PARTIAL = "partial"
    SHALLOW = "shallow"


_WORSENING = list(Status)


@dataclass
class PartCoverage:
    """One part's line in the ledger."""

    part: str
    estimate: Tally
    extracted: Tally
    omissions: Sequence[Omission]
    #: What OCR and drawings add to the yield beyond the counted text that they replace. It must not hide a hole there.
    uncounted: int = 0
    #: Yield that is doubled, or that the source does not have. It must not hide a hole either.
    surplus: Tally = field(default_factory=Tally)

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
        characters = self.estimate.characters - (self.extracted.characters - self.uncounted - self.surplus.characters)
        cells = self.estimate.cells - (self.extracted.cells - self.surplus.cells)
        for omission in omissions:
            if omission.unit in (Unit.CHARACTERS, Unit.GLYPHS):
                characters -= omission.count
            elif omission.unit is Unit.CELLS:
                cells -= omission.count
        return Tally(max(characters, 0), max(cells, 0))


@dataclass(frozen=True)
class Coverage:
    """How much was read. While the status is pending, all but `estimate` speaks of the parts read so far."""

    status: Status
    #: The yield.
    extracted: Tally
    omissions: Sequence[Omission]
    doubts: Sequence[Doubt]
    unexplained: Tally
    #: The share of the text that is out or set aside by policy, and at most the share of the parts that were read.
    ratio: float
    ocr: bool
    #: Whether the source truly holds nothing.
    empty: bool
    notices: Sequence[str]
    parts: Sequence[PartCoverage] = field(repr=False)
    #: The estimate and the independence. Only a pending coverage has the ledger, and so the source, in their place.
    _census: "tuple[Tally, str] | Ledger" = field(repr=False, compare=False)

    @property
    def estimate(self) -> Tally:
        """The census of the whole source. On a lazy document, asking for it takes the census."""
        return self._census.estimate() if isinstance(self._census, Ledger) else self._census[0]

    @property
    def independence(self) -> str:
        return self._census.counts.independence if isinstance(self._census, Ledger) else self._census[1]


class _FinishedAttachment(NamedTuple):
    """What is kept of an attachment's ledger once it is finished, so that its bytes can go."""

    status: Status
    estimate: Tally
    lines: Sequence[PartCoverage]
    omissions: Sequence[Omission]
    doubts: Sequence[Doubt]
    ocr: bool
    notices: Sequence[str]


class Ledger:
    """Keeps the census and the output of each part of one document, and makes its `Coverage`.

    In an attachment, `prefix` starts the addresses of the parts, and `finished` is told when all of them are read.
    `cut_short` gives the cause when the file's end is lost.
    """

    def __init__(
        self,
        counts: Counts,
        notices: Sequence[str] = (),
        prefix: str = "",
        cut_short: Callable[[], str] = str,
        finished: "Callable[[Ledger], None] | None" = None,
        *,
        is_ocr_off: bool = False,
    ) -> None:
        self._is_ocr_off = is_ocr_off
        self.counts = counts
        self._cut_short = cut_short
        self._notices = notices
        self._prefix = prefix
        self._finished = finished
        self._parts: Sequence[PartPlan] = ()
        self._attached: dict[str, int] = {}
        self._inner: Callable[[int], Ledger | None] | None = None
        self._counters: dict[str, OutputCounter] = {}
        self._children: dict[str, _FinishedAttachment] = {}
        self._sizes: dict[str, int] = {}
        self._altered = 0
        #: The last verdict, with what can change it though no part is settled.
        self._verdict: tuple[tuple[str, str], Coverage] | None = None

    def expect(self, parts: Sequence[PartPlan], inner: "Callable[[int], Ledger | None]") -> None:
        """Enter the parts that are to be read. `inner` opens the attachment at an index, and gives its ledger."""
        self._parts = parts
        self._attached = {part.name: index for index, part in enumerate(parts) if part.kind is PartKind.ATTACHMENT}
        self._inner = inner if self._attached else None

    def estimate(self, part: PartPlan | None = None) -> Tally:
        """The census of one part, or of the whole source with its attachments."""
        if part is None:
            own = self.counts.of(self.counts.keys)
            own.attachments = max(own.attachments, self.counts.attachments)
            return total([own, *map(self._estimate_inside, self._attached)])
        return self._estimate_inside(part.name) if part.name in self._attached else self.counts.of(part.sources)

    def is_settled(self, part: PartPlan) -> bool:
        return part.name in self._counters

    def settle(self, part: PartPlan, counter: OutputCounter) -> None:
        """Enter a part that has been read to its end."""
        counter.close(self.counts.fingerprint(part.sources), part.read)
        self._counters[part.name] = counter
        self._verdict = None
        if len(self._counters) == len(self._parts):
            self._inner = None  # it leads back here through the parts, and a cycle would keep the source in memory
            self.counts.finish()  # so that the coverage outlives the source
            if self._attached and len(self._sizes) == len(self._attached) >= self.counts.attachments:
                self._altered = (Counter(self.counts.sizes()) - Counter(self._sizes.values())).total()
            if self._finished:
                self._finished(self)

    def unpacked(self, part: PartPlan, size: int) -> None:
        """Enter the size of an attachment that was unpacked with no fault."""
        self._sizes[part.name] = size

    def adopt(self, part: PartPlan, child: "Ledger") -> None:
        """Enter an attachment whose own ledger is finished."""
        if not self.is_settled(part):
            found = child.coverage()
            placed = set(child._inner_notices())
            notices = [text if text in placed else f"{self._prefix}{part.name}: {text}" for text in found.notices]
            lines = [PartCoverage(self._prefix + part.name, Tally(), Tally(attachments=1), []), *found.parts]
            entry = _FinishedAttachment(
                found.status, child.estimate(), lines, found.omissions, found.doubts, found.ocr, notices
            )
            self._children[part.name] = entry
            self.settle(part, OutputCounter())

    def unclaimed(self) -> list[PartCoverage]:
        """What belongs to no part: what only the census found, and the end of a file that was cut short."""
        claimed = {key for part in self._parts for key in part.sources}
        lines = []
        for key in self.counts.keys:
            if key not in claimed and (count := self.counts.of([key])).weight:
                lines.append(PartCoverage(self._prefix + key, count, Tally(), _unknown_part(self._prefix + key, count)))
        whole = self._prefix.removesuffix("/") or "file"
        losses = [replace(loss, address=whole) for loss in self._losses_of_whole_file()]
        return [*lines, PartCoverage(whole, Tally(), Tally(), losses)] if losses else lines

    def _losses_of_whole_file(self) -> list[Omission]:
        losses, advice = [], "open the file in its own program, and save them"
        for count, cause in (
            (self._missed_attachments(), "the file holds more attachments than the reader found"),
            (self._altered, "the size that was unpacked is not the size that is stored"),
        ):
            if count > 0:
                losses.append(Omission("attached file", Reason.FAILED, count, Unit.ATTACHMENTS, cause, advice))
        if cause := self._cut_short():
            advice = "download or copy it again"
            losses.append(Omission("the rest of the file", Reason.FAILED, 1, Unit.PARTS, cause, advice))
        if self.counts.fault and not losses and not any(map(_has_failure, self._counters.values())):
            cause = f"the text can't be checked, because the census failed: {self.counts.fault}"
            advice, code = "compare it with the original", self.counts.fault_code
            losses.append(Omission("census", Reason.DEGRADED, cause=cause, advice=advice, code=code))
        return losses

    def coverage(self) -> Coverage:
        if self._verdict is None or self._verdict[0] != self._faults():
            found = self._judged()
            self._verdict = self._faults(), found
        return self._verdict[1]

    def _faults(self) -> tuple[str, str]:
        return self.counts.fault, self._cut_short()

    def _judged(self) -> Coverage:
        read = [part for part in self._parts if self.is_settled(part)]
        counters = [self._counters[part.name] for part in read]
        children = self._children.values()
        pending = len(read) < len(self._parts)
        lines: list[PartCoverage] = []
        omissions: list[Omission] = []
        doubts: list[Doubt] = []
        for part in read:
            child = self._children.get(part.name)
            lines += child.lines if child else [self._part_coverage(part)]
            omissions += child.omissions if child else lines[-1].omissions
            doubts += child.doubts if child else self._counters[part.name].doubts
        for line in () if pending else self.unclaimed():
            lines.append(line)
            omissions += line.omissions
        extracted = total(line.extracted for line in lines)
        unexplained = total(line.unexplained for line in lines)
        weight = sum(line.estimate.weight for line in lines)
        ocr = any(counter.ocr for counter in counters) or any(child.ocr for child in children)
        named = any(omission.code is OmissionCode.PICTURES_ONLY for omission in omissions)
        if not (pending or named) and _is_pictures(extracted, sum(counter.large_pictures for counter in counters)):
            omissions.append(pictures_only(extracted.images, lines[0].part, is_ocr_off=self._is_ocr_off))
        losses = [omission for omission in omissions if omission.reason is not Reason.POLICY]
        ratio = min(counted_share(lines), _share_of_parts(lines, losses))

        if pending:
            status = Status.PENDING
        elif ratio < SHALLOW_BELOW or _lost_whole(lines, losses) or (losses and not extracted.weight):
            status = Status.SHALLOW
        elif losses or unexplained.weight > UNEXPLAINED_ABOVE * weight:
            status = Status.PARTIAL
        else:
            status = Status.PROVISIONAL if ocr or doubts else Status.COMPLETE
        if not pending:
            status = max([status, *(child.status for child in children)], key=_WORSENING.index)
        empty = not (pending or weight or extracted.weight or omissions or children) and all(
            counter.blank for counter in counters
        )
        notices = dict.fromkeys(
            [*self._notices, *(notice for counter in counters for notice in counter.notices), *self._inner_notices()]
        )
        census = self if pending else (self.estimate(), self.counts.independence)
        return Coverage(
            status, extracted, omissions, doubts, unexplained, ratio, ocr, empty, list(notices), lines, census
        )

    def _missed_attachments(self) -> int:
        """How many attachments the reader neither handed over nor named as lost."""
        if (missed := self.counts.attachments - len(self._attached)) <= 0:
            return 0
        omissions = (omission for counter in self._counters.values() for omission in counter.omissions.records())
        return missed - sum(omission.count for omission in omissions if omission.code is OmissionCode.EMBEDDED_OBJECT)

    def _inner_notices(self) -> list[str]:
        return [notice for child in self._children.values() for notice in child.notices]

    def _estimate_inside(self, name: str) -> Tally:
        if name in self._children:
            return self._children[name].estimate
        inner = self._inner(self._attached[name]) if self._inner and name not in self._counters else None
        return inner.estimate() if inner else Tally()

    def _part_coverage(self, part: PartPlan) -> PartCoverage:
        counter = self._counters[part.name]
        extracted, omissions = counter.extracted, counter.omissions.records()
        unit = UNIT_OF_PART.get(part.kind)
        if unit and not any(omission.unit is unit for omission in omissions):
            extracted += Tally(**{unit.value: 1})
        uncounted = counter.uncounted - counter.replaced
        return PartCoverage(
            self._prefix + part.name, self.estimate(part), extracted, omissions, uncounted, counter.surplus
        )


def remedies_of(coverage: Coverage) -> tuple[Remedy, ...]:
    """The remedies for all losses and doubts, whole parts first. A limit is named once, with the least need."""
    losses = (omission for omission in coverage.omissions if omission.reason is not Reason.POLICY)
    found: dict[tuple[Option, str], Remedy] = {}
    remedies = [loss.remedy for loss in sorted(losses, key=lambda loss: loss.unit not in WHOLE_UNITS)]
    for remedy in filter(None, [*remedies, *(doubt.remedy for doubt in coverage.doubts)]):
        key = remedy.option, remedy.value
        found[key] = min(remedy, found.get(key, remedy))
    return tuple(found.values())


def counted_share(lines: Sequence[PartCoverage]) -> float:
    """The share of the counted text that is out or set aside by policy."""
    weight = sum(line.estimate.weight for line in lines)
    return 1 - sum(line.missing.weight for line in lines) / weight if weight else 1.0


def _share_of_parts(lines: Sequence[PartCoverage], losses: Sequence[Omission]) -> float:
    """The share of the parts that were read.

    It stands in for the text of a scan or a locked file, which no census counts. The lost end of a body is left out
    where the census did count it.
    """
    unread = sum(omission.count for omission in losses if _is_whole(omission))
    unread -= sum(o.count for line in lines if line.missing.weight for o in line.omissions if o.unit is Unit.PARTS)
    read = sum(bool(line.extracted.weight) and not _lost_part(line) for line in lines)
    return read / (read + unread) if unread > 0 else 1.0


def _lost_part(line: PartCoverage) -> bool:
    return any(omission.unit in UNIT_OF_PART.values() for omission in line.omissions)


def _is_whole(loss: Omission) -> bool:
    return loss.unit in WHOLE_UNITS or loss.code is OmissionCode.PICTURES_ONLY


def _has_failure(counter: OutputCounter) -> bool:
    return any(omission.reason in (Reason.FAILED, Reason.LIMIT) for omission in counter.omissions.records())


def _lost_whole(lines: Sequence[PartCoverage], losses: Sequence[Omission]) -> bool:
    """Whether a page, slide, sheet or attached document is unread, by a reader's word or by the count."""
    if any(map(_is_whole, losses)):
        return True
    return any(
        (line.estimate.pages or line.estimate.slides or line.estimate.sheets)
        and line.missing.weight == line.estimate.weight > 0
        for line in lines
    )


def _is_pictures(extracted: Tally, large_pictures: int) -> bool:
    return extracted.images > 0 and extracted.weight < _LETTERS_BESIDE_PICTURES * max(large_pictures, 1)


def pictures_only(count: int, address: str, *, is_ocr_off: bool = False) -> Omission:
    """The omission for a file that is pictures with almost no text."""
    cause, code = "the file is pictures with almost no text", OmissionCode.PICTURES_ONLY
    omission = Omission("text in pictures", Reason.UNSUPPORTED, count, cause=cause, address=address, code=code)
    if is_ocr_off:
        return replace(omission, advice="read it with --ocr auto", remedy=Remedy(Option.OCR, "auto"))
    return replace(omission, advice="look at the pictures")


def _unknown_part(key: str, count: Tally) -> list[Omission]:
    cause = f"{key} is linked in the file, but is no part that the reader knows"
    advice = "open the file in its own program to see it"
    amounts = ((count.characters, Unit.CHARACTERS), (count.cells, Unit.CELLS))
    return [Omission("unknown part", Reason.UNSUPPORTED, n, unit, cause, advice, key) for n, unit in amounts if n]
