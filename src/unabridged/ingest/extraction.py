"""In a worker: reads one file, and sends its fragments and its ledger to the host."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec

from unabridged import errors
from unabridged.coverage.ledger import remedies_of
from unabridged.document.document import Document
from unabridged.ingest import protocol
from unabridged.ingest.jobs import Job
from unabridged.ingest.protocol import Closed, Estimated, Failed, LedgerLists, Message, Opened, Page, Recognising
from unabridged.limits import MIB, Limits, make_room_to_nest
from unabridged.model import OmissionCode
from unabridged.model.gaps import system_fault
from unabridged.ocr.rapidocr import RUN_EVENT
from unabridged.options import Options
from unabridged.render import schema
from unabridged.render.view import View
from unabridged.store.records import Box, Fault, ReaderId
from unabridged.workers.channel import Channel
from unabridged.workers.files import received_file
from unabridged.workers.system import memory_capped, needs_more_than

if TYPE_CHECKING:
    from unabridged.plugins import Roster

from itertools import chain

from unabridged.chunks.chunk import chunks_in_one_pass
from unabridged.chunks.packing import Passage
from unabridged.store.records import Fragment, Seam

T = TypeVar("T")

_LIST_ITEMS = 1000
_METADATA_CHARACTERS = 65_536
#: So many attachments, of so many bytes in all, stay open between the census and the reading.
_HELD_ATTACHMENTS, _HELD_BYTES = 256, 16 * MIB
_FRAGMENT_TOKENS = 512
#: An empty document has no fragments, but is known to be empty only at its end. Until then it gives the names of
#: its sheets, so this many are held back where the census found no text.
_HELD_BACK = 4096


_FAULTS = {
    errors.InputError: Fault.UNSUPPORTED,
    errors.UnsupportedError: Fault.UNSUPPORTED,
    errors.UsageError: Fault.UNSUPPORTED,
    errors.EncryptedError: Fault.ENCRYPTED,
    errors.DamagedError: Fault.DAMAGED,
    errors.UnsafeError: Fault.UNSAFE,
    errors.LimitError: Fault.LIMIT,
}

#: OCR is reported from other threads.
_sending = threading.Lock()


class Request(NamedTuple):
    """One file for a worker to extract. The file's bytes follow it, or an empty message with a handle."""

    name: str
    size: int
    job: Job
    #: What earlier files left in the worker's memory, which does not count against this one.
    leftover_bytes: int


def extract(readers: "Roster", request: Request, channel: Channel) -> None:
    """A worker's task: receive one file, read it, and send the messages of the protocol."""
    send = partial(_send, channel)
    if request.job.recipe.ocr != "off":
        _watch_ocr(channel)
    # A fault in receiving ends the worker, since the rest of the file's bytes would be taken for a task.
    with received_file(channel, request.size) as file:
        try:
            with memory_capped(request.job.memory_bytes + request.leftover_bytes):
                closed = _read(readers, file, request, send)
            send(closed)
        except Exception as error:
            send(_failure(error, request))


def _send(channel: Channel, message: Message) -> None:
    encoded = list(_encoded(message))
    with _sending:
        channel.send(*encoded)


def _read(readers: "Roster", file: IO[bytes], request: Request, send: Callable[[Message], None]) -> Closed:
    recipe = request.job.recipe
    limits = Limits(**dict(recipe.limits))
    make_room_to_nest(limits)
    options = Options(recipe.ocr, request.job.password, recipe.encoding, limits, recipe.docs_only, recipe.ocr_lang)
    options = options._replace(numbers=recipe.numbers, credentials=recipe.credentials, ocr_engine=recipe.ocr_engine)
    name, version, document = readers.open(file, request.name, options, recipe.reader)
    with document:
        send(Opened(ReaderId(name, version), document.kind, document.media_type))
        held = _first_attachments(document)
        send(Estimated(_record(document.session.estimate(), schema.Tally)))
        fragments = characters = 0
        for page in _batches(fragments_of(document, View(all=recipe.all)), protocol.PAGE_FRAGMENTS):
            send(Page(page))
            fragments += len(page)
            characters += sum(len(fragment.text) for fragment in page)
        finished = document.finish()
        coverage = _record(finished, schema.Coverage)
        held.clear()
        if any(omission.code is OmissionCode.OUT_OF_MEMORY for omission in coverage.omissions):
            raise MemoryError  # it costs the file, and not only that part, so that a larger cap is tried
        for lists in _long_lists(coverage):
            send(lists)
        return Closed(coverage, _metadata(document), fragments, characters, remedies_of(finished))


def _first_attachments(document: Document) -> list[Document]:
    """Open the first attachments, to be held. Any other is unpacked twice: for the estimate, and to be read."""
    held, size = [document], 0
    for parent in held:
        for part in parent.parts:
            if len(held) > _HELD_ATTACHMENTS or size > _HELD_BYTES:
                return held
            if (child := part.document) is not None:
                held.append(child)
                size += max(child.size, child.session.unpacked_bytes)
    return held


def _long_lists(coverage: schema.Coverage) -> Iterator[LedgerLists]:
    """Take the lists that are too long for one message out of `coverage`, in batches."""
    for name in LedgerLists.__struct_fields__:
        if len(items := getattr(coverage, name)) > _LIST_ITEMS:
            setattr(coverage, name, [])
            yield from (LedgerLists(**{name: batch}) for batch in _batches(items, _LIST_ITEMS))


def _metadata(document: Document) -> dict[str, str]:
    """The document's properties. Damaged ones cost the file none of its text."""
    try:
        return {key: _clipped(value, _METADATA_CHARACTERS) for key, value in document.metadata.items()}
    except errors.DamagedError:
        return {}


def _encoded(message: Message) -> Iterator[bytes]:
    data = protocol.encode(message)
    if len(data) <= protocol.MESSAGE_BYTES:
        yield data
    elif isinstance(message, Page) and (half := len(message.fragments) // 2):
        yield from _encoded(Page(message.fragments[:half]))
        yield from _encoded(Page(message.fragments[half:]))
    else:
        raise errors.LimitError(f"one of its records is larger than {protocol.MESSAGE_BYTES:,} bytes. Split the file.")


def _failure(error: Exception, request: Request) -> Failed:
    code = system_fault(error)
    if code is OmissionCode.OUT_OF_MEMORY:
        return Failed(Fault.MEMORY, needs_more_than(request.job.memory_bytes))
    if code is OmissionCode.DISK_FULL:
        return Failed(Fault.DISK_FULL, "the disk is full")
    fault = next((fault for kind, fault in _FAULTS.items() if isinstance(error, kind)), Fault.CRASHED)
    message, remedy = (
        (str(error), error.remedy) if isinstance(error, errors.UnabridgedError) else (errors.cause_of(error), None)
    )
    return Failed(fault, _clipped(message.removeprefix(f"{request.name}: "), protocol.CAUSE_CHARACTERS), remedy)


@cache
def _watch_ocr(channel: Channel) -> None:
    """Tell the host of each start of OCR, by its audit event, whichever reader asks."""

    def on_event(event: str, arguments: Sequence[Any]) -> None:
        if event == RUN_EVENT:
            _send(channel, Recognising("rapidocr"))
        elif event == "subprocess.Popen" and "tesseract" in os.path.basename(str(arguments[0] or arguments[1])):
            _send(channel, Recognising("tesseract"))

    sys.addaudithook(on_event)


def _record(value: object, kind: type[T]) -> T:
    return msgspec.convert(value, kind, from_attributes=True)


def _clipped(text: str, most: int) -> str:
    return (text if len(text) <= most else text[: most - 1] + "…").encode(errors="replace").decode()


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def fragments_of(document: Document, view: View) -> Iterator[Fragment]:
    """A document's chunks as fragments, made in one pass as it is read."""
    with document.session.reading():
        fragments = _all_fragments(document, view)
        first = [] if document.session.estimate().weight else list(islice(fragments, _HELD_BACK))
        if not (first and document.coverage.empty):
            yield from chain(first, fragments)


def _all_fragments(document: Document, view: View) -> Iterator[Fragment]:
    section, number = -1, None
    for sequence, (chunk, passage) in enumerate(chunks_in_one_pass(document.session, _FRAGMENT_TOKENS, view)):
        facts, first, last = chunk.metadata, passage.segments[0], passage.segments[-1]
        if last.section.number != number:
            section, number = section + 1, last.section.number
        yield Fragment(
            sequence=sequence,
            section=section,
            part=first.section.part,
            headings=facts.headings,
            level=last.section.level,
            anchor=facts.address,
            end_anchor=facts.end_address,
            text=chunk.text,
            chunk_id=chunk.id,
            tokens=facts.tokens,
            page=facts.page,
            end_page=facts.end_page,
            roles=facts.roles,
            confidence=facts.confidence,
            omissions=tuple(_record(omission, schema.Omission) for omission in facts.omissions),
            seam=_seam(passage),
            doubts=tuple(_record(doubt, schema.Doubt) for doubt in facts.doubts),
            title=facts.title,
            boxes=tuple(Box(box.page, box.left, box.top, box.right, box.bottom) for box in facts.boxes),
        )


def _seam(passage: Passage) -> Seam:
    share = passage.share
    core = share.strip()
    before = share[: len(share) - len(share.lstrip())]
    start = passage.text.index(core, len(passage.opener.strip()))
    return Seam(before, share[len(before) + len(core) :], start, len(passage.text) - start - len(core), passage.skipped)
