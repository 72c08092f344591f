"""The messages that a worker sends about one file, and the host's checks on them, however they travel.

The order is `Opened`, `Estimated`, any number of `Page`, any number of `LedgerLists`, and `Closed`. `Failed` may end it
at any point, and `Recognising` may come between any two. A worker reads files that anybody made, so no message is
believed before it is checked, and none is ever unpickled.
"""

from collections.abc import Iterator
from typing import IO, Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from unabridged.coverage.ledger import Status as Verdict
from unabridged.errors import LimitError, Remedy
from unabridged.ingest.jobs import Stage
from unabridged.limits import GIB, MIB, Limits
from unabridged.model import Reason
from unabridged.options import OcrEngine
from unabridged.render.schema import Coverage, Doubt, Omission, PartCoverage, Tally
from unabridged.store.records import Failure, Fault, FileReading, Fragment, ReaderId, Recipe, Status

MESSAGE_BYTES = 8 * MIB
PAGE_FRAGMENTS = 256
CAUSE_CHARACTERS = 2000
_LENGTH_BYTES = 4
#: The host holds a ledger whole. That of a mailbox takes about 600 bytes for each message.
_LEDGER_BYTES = GIB
#: A token of our estimate is 17 characters at most, so 512 of them are well within this.
_TEXT_CHARACTERS = 16_384
#: SQLite's integers have 64 bits and a sign, and the store adds them up.
_LARGEST = 1 << 48
_TRUSTED_RATIO = 0.98


class _Message(Struct, tag=True, forbid_unknown_fields=True):
    pass


class Opened(_Message):
    """The file is open: its reader and its kind."""

    reader: ReaderId
    kind: str
    media_type: str


class Estimated(_Message):
    """The census, taken before extraction begins."""

    estimate: Tally


class Page(_Message):
    """The next batch of fragments."""

    fragments: list[Fragment]


class LedgerLists(_Message):
    """Some of a ledger's lists, which are too long for one message in a large archive."""

    parts: list[PartCoverage] = []
    omissions: list[Omission] = []
    notices: list[str] = []
    doubts: list[Doubt] = []


class Closed(_Message):
    """The finished ledger, and the totals. The lists in `coverage` follow those of the `LedgerLists`."""

    coverage: Coverage
    metadata: dict[str, str]
    fragments: int
    characters: int
    remedies: tuple[Remedy, ...] = ()


class Recognising(_Message):
    """A run of OCR has begun, for which the deadline allows."""

    engine: OcrEngine


class Failed(_Message):
    """The file can't be read."""

    fault: Fault
    cause: str
    remedy: Remedy | None = None


Message = Opened | Estimated | Page | LedgerLists | Closed | Recognising | Failed

encode = msgspec.msgpack.encode
_decode = msgspec.msgpack.Decoder(Message).decode

#: The messages that each may come straight after.
_FOLLOWS: dict[type, tuple[type | None, ...]] = {
    Opened: (None,),
    Estimated: (Opened,),
    Page: (Estimated, Page),
    LedgerLists: (Estimated, Page, LedgerLists),
    Closed: (Estimated, Page, LedgerLists),
}


def append_message(file: IO[bytes], message: bytes) -> None:
    """Add a message, after its length, to a transcript: the file in which a cluster holds them."""
    file.write(len(message).to_bytes(_LENGTH_BYTES) + message)


def read_messages(file: IO[bytes]) -> Iterator[bytes]:
    """The messages of a transcript. Of an oversized one, it gives just enough for a `Receiver` to refuse it."""
    file.seek(0)
    while len(length := file.read(_LENGTH_BYTES)) == _LENGTH_BYTES:
        yield file.read(min(int.from_bytes(length), MESSAGE_BYTES + 1))


class Receiver:
    """Takes the messages about one file until it has a `reading`, and stages each page that is sound."""

    def __init__(self, recipe: Recipe, stage: Stage) -> None:
        self.reading: FileReading | None = None
        #: How many runs of OCR the worker has begun.
        self.ocr_runs = 0
        #: How many characters the fragments have had so far.
        self.characters = 0
        self._recipe = recipe
        self._stage = stage
        self._known: dict[str, Any] = {}
        self._before: type | None = None
        self._last: Fragment | None = None
        self._lists = LedgerLists()
        self._fragments = self._bytes = self._ledger_bytes = 0

    def take(self, data: bytes) -> None:
        """Take the next message. One that breaks the protocol gives a failed reading, and only `stage` raises."""
        if self.reading is not None:
            return
        try:
            message = self._decoded(data)
            self._enter(message, len(data))
        except _InvalidError as error:
            self.fail(Fault.INVALID, f"the worker handed back {error}")
        except LimitError as error:
            self.fail(Fault.LIMIT, str(error), error.remedy)
        else:
            if isinstance(message, Page):
                self._stage(message.fragments)

    def fail(self, fault: Fault, cause: str, remedy: Remedy | None = None) -> FileReading:
        """End with a failed reading, which keeps what was learnt so far."""
        failure = Failure(fault, cause[:CAUSE_CHARACTERS], remedy)
        self.reading = FileReading(Status.FAILED, self._recipe, failure=failure, **self._known)
        return self.reading

    def _decoded(self, data: bytes) -> Message:
        _require(len(data) <= MESSAGE_BYTES, f"a message of more than {MESSAGE_BYTES:,} bytes")
        try:
            message: Message = _decode(data)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise _InvalidError(f"a malformed message ({error})") from error
        if (kind := type(message)) in _FOLLOWS:
            _require(self._before in _FOLLOWS[kind], f"a message out of order ({kind.__name__})")
            self._before = kind
        return message

    def _enter(self, message: Message, size: int) -> None:
        match message:
            case Opened(reader, kind, media_type):
                named = (None, reader.name, f"{reader.name}@{reader.version}")
                _require(self._recipe.reader in named, f"the work of {named[-1]}, not of {self._recipe.reader}")
                self._known.update(reader=reader, kind=kind, media_type=media_type)
            case Estimated(estimate):
                _check_tally(estimate)
                self._known["estimate"] = estimate
            case Page(fragments):
                self._count(fragments, size)
            case LedgerLists():
                self._extend(message, size)
            case Closed():
                self._close(message, size)
            case Recognising(engine):
                _require(self._recipe.ocr != "off", "word of OCR, which is off")
                self.ocr_runs += 1
                self._recipe = msgspec.structs.replace(self._recipe, ocr_engine=engine)
            case Failed(fault, cause, remedy):
                self.fail(fault, cause, remedy)

    def _count(self, fragments: list[Fragment], size: int) -> None:
        _require(0 < len(fragments) <= PAGE_FRAGMENTS, f"a page of {len(fragments):,} fragments")
        for fragment in fragments:
            _check_fragment(fragment, self._last)
            self._last = fragment
            self.characters += len(fragment.text)
        self._fragments += len(fragments)
        self._bytes += size
        Limits(**dict(self._recipe.limits)).check("unpacked_bytes", self._bytes, "the size in bytes of its text")

    def _extend(self, lists: LedgerLists | Coverage, size: int) -> None:
        self._ledger_bytes += size
        if self._ledger_bytes > _LEDGER_BYTES:
            raise LimitError(f"its ledger is larger than {_LEDGER_BYTES:,} bytes. Split the file.")
        self._lists.parts += lists.parts
        self._lists.omissions += lists.omissions
        self._lists.notices += lists.notices
        self._lists.doubts += lists.doubts

    def _close(self, closed: Closed, size: int) -> None:
        said, seen = (closed.fragments, closed.characters), (self._fragments, self.characters)
        _require(
            said == seen, f"{seen[0]:,} fragments of {seen[1]:,} characters, but counted {said[0]:,} of {said[1]:,}"
        )
        self._extend(closed.coverage, size)
        coverage = msgspec.structs.replace(closed.coverage, **msgspec.structs.asdict(self._lists))
        _check_ledger(coverage, self._fragments)
        self.reading = FileReading(
            Status(coverage.status.value),
            self._recipe,
            metadata=closed.metadata,
            coverage=coverage,
            fragments=self._fragments,
            characters=self.characters,
            remedies=closed.remedies,
            **self._known,
        )


class _InvalidError(Exception):
    """A worker broke the protocol. The message is what it handed back, as a noun phrase."""


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _InvalidError(otherwise)


def _check_tally(tally: Tally) -> None:
    _require(_are_counts(*astuple(tally)), "a tally with a count that is negative or out of range")


def _check_fragment(fragment: Fragment, before: Fragment | None) -> None:
    due, sections = (before.sequence + 1, (before.section, before.section + 1)) if before else (0, (0,))
    seam, size = fragment.seam, len(fragment.text)
    _require(fragment.sequence == due, f"fragment {fragment.sequence} where {due} was due")
    _require(fragment.section in sections, "a fragment whose section is out of order")
    _require(0 < size <= _TEXT_CHARACTERS, f"a fragment of {size:,} characters")
    numbers = [fragment.level, fragment.tokens, fragment.page or 0, fragment.end_page or 0, seam.opener, seam.closer]
    numbers += (box.page for box in fragment.boxes)
    _require(_are_counts(*numbers) and 0 <= (fragment.confidence or 0) <= 1, "a fragment with a number out of range")
    fits = seam.opener + seam.closer <= size and not (seam.before + seam.after).strip()
    fits = fits and len(seam.skipped) <= _TEXT_CHARACTERS and all(offset >= 0 for offset, _ in seam.skipped)
    _require(fits, "a fragment whose seam does not fit its text")


def _check_ledger(coverage: Coverage, fragments: int) -> None:
    for tally in (coverage.estimate, coverage.extracted, coverage.unexplained):
        _check_tally(tally)
    _require(0 <= coverage.ratio <= 1, f"a ledger with a ratio of {coverage.ratio}")
    _require(coverage.status in _possible(coverage), f"a ledger whose figures rule out its status ({coverage.status})")
    has_text = coverage.extracted.characters or coverage.extracted.cells
    _require(fragments or not has_text, "a ledger with a yield, but no fragments")
    _require(not (coverage.empty and (fragments or has_text)), "text from a document that it calls empty")


def _possible(coverage: Coverage) -> tuple[Verdict, ...]:
    """The statuses that the totals allow. An attachment may make one worse than they show, but never better."""
    if coverage.ratio < _TRUSTED_RATIO:
        return (Verdict.SHALLOW,)
    if any(omission.reason is not Reason.POLICY for omission in coverage.omissions):
        return (Verdict.PARTIAL, Verdict.SHALLOW)
    return (
        Verdict.PROVISIONAL if coverage.ocr or coverage.doubts else Verdict.COMPLETE,
        Verdict.PARTIAL,
        Verdict.SHALLOW,
    )


def _are_counts(*numbers: int) -> bool:
    return min(numbers) >= 0 and max(numbers) < _LARGEST
