"""What a worker says of one file, and the host's checks on it. Nothing here knows how the bytes travel.

The order is `Opened`, `Estimated`, any number of `Page`, any number of `Entries`, and `Closed`. `Failed` may end it
at any point, and `Recognising` may come between any two. A worker reads files that anybody made, so no message is
believed before it is checked, and none is ever unpickled.
"""

from typing import Any

import msgspec
from msgspec import Struct

from unabridged.errors import LimitError, Remedy
from unabridged.ingest.jobs import Stage
from unabridged.ingest.validation import InvalidError, check_fragment, check_ledger, check_tally, require
from unabridged.limits import GIB, MIB, Limits
from unabridged.render.schema import Coverage, Doubt, Omission, PartCoverage, Tally
from unabridged.store.records import Failure, Fault, Fragment, ReaderId, Reading, Recipe, Status

MESSAGE_BYTES = 8 * MIB
PAGE_FRAGMENTS = 256
CAUSE_CHARACTERS = 2000
#: The host holds a ledger whole. That of a mailbox takes about 600 bytes for each message.
_LEDGER_BYTES = GIB


class _Message(Struct, tag=True, forbid_unknown_fields=True):
    pass


class Opened(_Message):
    reader: ReaderId
    kind: str
    media_type: str


class Estimated(_Message):
    estimate: Tally


class Page(_Message):
    fragments: list[Fragment]


class Entries(_Message):
    """Some of a ledger's lists, which are too long for one message in a large archive."""

    parts: list[PartCoverage] = []
    omissions: list[Omission] = []
    notices: list[str] = []
    doubts: list[Doubt] = []


class Closed(_Message):
    """The lists in `coverage` follow those of the `Entries`."""

    coverage: Coverage
    metadata: dict[str, str]
    fragments: int
    characters: int
    remedies: tuple[Remedy, ...] = ()


class Recognising(_Message):
    """A run of OCR has begun, for which the deadline allows."""


class Failed(_Message):
    fault: Fault
    cause: str
    remedy: Remedy | None = None


Message = Opened | Estimated | Page | Entries | Closed | Recognising | Failed

encode = msgspec.msgpack.encode
_decode = msgspec.msgpack.Decoder(Message).decode

#: The messages that each may come straight after.
_FOLLOWS: dict[type, tuple[type | None, ...]] = {
    Opened: (None,),
    Estimated: (Opened,),
    Page: (Estimated, Page),
    Entries: (Estimated, Page, Entries),
    Closed: (Estimated, Page, Entries),
}


class Receiver:
    """Takes the messages about one file until it has a `reading`, and stages each page that is sound."""

    def __init__(self, recipe: Recipe, stage: Stage) -> None:
        self.reading: Reading | None = None
        #: How many runs of OCR the worker has begun.
        self.ocr_runs = 0
        self._recipe = recipe
        self._stage = stage
        self._known: dict[str, Any] = {}
        self._before: type | None = None
        self._last: Fragment | None = None
        self._entries = Entries()
        self._fragments = self._characters = self._bytes = self._ledger_bytes = 0

    def take(self, data: bytes) -> None:
        """A message that breaks the protocol gives a failed reading. Only `stage` raises."""
        if self.reading is not None:
            return
        try:
            message = self._decoded(data)
            self._enter(message, len(data))
        except InvalidError as error:
            self.fail(Fault.INVALID, f"the worker handed back {error}")
        except LimitError as error:
            self.fail(Fault.LIMIT, str(error), error.remedy)
        else:
            if isinstance(message, Page):
                self._stage(message.fragments)

    def fail(self, fault: Fault, cause: str, remedy: Remedy | None = None) -> Reading:
        """End with a failed reading, which keeps what was learnt so far."""
        failure = Failure(fault, cause[:CAUSE_CHARACTERS], remedy)
        self.reading = Reading(Status.FAILED, self._recipe, failure=failure, **self._known)
        return self.reading

    def _decoded(self, data: bytes) -> Message:
        require(len(data) <= MESSAGE_BYTES, f"a message of more than {MESSAGE_BYTES:,} bytes")
        try:
            message: Message = _decode(data)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InvalidError(f"a malformed message ({error})") from error
        if (kind := type(message)) in _FOLLOWS:
            require(self._before in _FOLLOWS[kind], f"a message out of order ({kind.__name__})")
            self._before = kind
        return message

    def _enter(self, message: Message, size: int) -> None:
        match message:
            case Opened(reader, kind, media_type):
                self._check_reader(reader)
                self._known.update(reader=reader, kind=kind, media_type=media_type)
            case Estimated(estimate):
                check_tally(estimate)
                self._known["estimate"] = estimate
            case Page(fragments):
                self._count(fragments, size)
            case Entries():
                self._extend(message, size)
            case Closed():
                self._close(message, size)
            case Recognising():
                require(self._recipe.ocr != "off", "word of OCR, which is off")
                self.ocr_runs += 1
            case Failed(fault, cause, remedy):
                self.fail(fault, cause, remedy)

    def _check_reader(self, reader: ReaderId) -> None:
        named = (None, reader.name, f"{reader.name}@{reader.version}")
        require(self._recipe.reader in named, f"the work of {named[-1]}, not of {self._recipe.reader}")

    def _count(self, fragments: list[Fragment], size: int) -> None:
        require(0 < len(fragments) <= PAGE_FRAGMENTS, f"a page of {len(fragments):,} fragments")
        for fragment in fragments:
            check_fragment(fragment, self._last)
            self._last = fragment
            self._characters += len(fragment.text)
        self._fragments += len(fragments)
        self._bytes += size
        Limits(**dict(self._recipe.limits)).check("unpacked_bytes", self._bytes, "the size in bytes of its text")

    def _extend(self, entries: Entries | Coverage, size: int) -> None:
        self._ledger_bytes += size
        if self._ledger_bytes > _LEDGER_BYTES:
            raise LimitError(f"its ledger is larger than {_LEDGER_BYTES:,} bytes. Split the file.")
        self._entries.parts += entries.parts
        self._entries.omissions += entries.omissions
        self._entries.notices += entries.notices
        self._entries.doubts += entries.doubts

    def _close(self, closed: Closed, size: int) -> None:
        said, seen = (closed.fragments, closed.characters), (self._fragments, self._characters)
        require(
            said == seen, f"{seen[0]:,} fragments of {seen[1]:,} characters, but counted {said[0]:,} of {said[1]:,}"
        )
        self._extend(closed.coverage, size)
        coverage = msgspec.structs.replace(closed.coverage, **msgspec.structs.asdict(self._entries))
        check_ledger(coverage, self._fragments)
        self.reading = Reading(
            Status(coverage.status.value),
            self._recipe,
            metadata=closed.metadata,
            coverage=coverage,
            fragments=self._fragments,
            characters=self._characters,
            remedies=closed.remedies,
            **self._known,
        )
