import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from unabridged.coverage.ledger import Status as Verdict
from unabridged.ingest.protocol import MESSAGE_BYTES, Closed, Estimated, Failed, Opened, Page, Receiver, encode
from unabridged.render.schema import Coverage, Tally
from unabridged.store.records import Fault, Fragment, ReaderId, Recipe, Seam, Status

FIVE, NONE = Tally(5, *[0] * 8), Tally(*[0] * 9)
START = [Opened(ReaderId("plain", "1"), "text", "text/plain"), Estimated(FIVE)]
HELLO = Fragment(0, 0, "body", (), 0, "L1", "L1", "hello", "id", 1)


def page(**changes):
    return Page([replace(HELLO, **changes)])


def closed(fragments=1, characters=5, **changes):
    coverage = Coverage(Verdict.COMPLETE, 1.0, False, False, FIVE, FIVE, NONE, [], [], "", [])
    return Closed(replace(coverage, **changes), {}, fragments, characters)


def received(*messages, **recipe):
    staged = []
    receiver = Receiver(Recipe(**recipe), staged.extend)
    for message in messages:
        receiver.take(message if isinstance(message, bytes) else encode(message))
    return receiver.reading, staged


def test_sound_messages_give_a_reading():
    reading, staged = received(*START, page(), closed())
    assert (reading.status, reading.fragments, reading.characters, staged) == (Status.COMPLETE, 1, 5, [HELLO])


def test_failure_keeps_the_estimate():
    reading, _ = received(*START, page(), Failed(Fault.DAMAGED, "torn"))
    assert (reading.status, reading.estimate, reading.kind, reading.fragments) == (Status.FAILED, FIVE, "text", 0)


BROKEN = {
    "out of order (Page)": [START[0], page()],
    "out of order (Opened)": [*START, START[0]],
    "malformed": [*START, pickle.dumps(page())],
    "more than 8,388,608 bytes": [bytes(MESSAGE_BYTES + 1)],
    "negative": [START[0], Estimated(replace(FIVE, pages=-1))],
    "a page of 0": [*START, Page([])],
    "fragment 2 where 1 was due": [*START, page(), page(sequence=2)],
    "section": [*START, page(section=3)],
    "20,000 characters": [*START, page(text="x" * 20_000)],
    "out of range": [*START, page(tokens=1 << 63)],
    "seam": [*START, page(seam=Seam(opener=9))],
    "but counted 2": [*START, page(), closed(fragments=2)],
    "(pending)": [*START, page(), closed(status=Verdict.PENDING)],
    "(complete)": [*START, page(), closed(ratio=0.5)],
    "(provisional)": [*START, page(), closed(status=Verdict.PROVISIONAL)],
    "ratio of nan": [*START, page(), closed(ratio=float("nan"))],
    "no fragments": [*START, closed(0, 0)],
    "calls empty": [*START, page(), closed(empty=True)],
}


@pytest.mark.parametrize("cause", BROKEN)
def test_broken_protocol_fails_the_file(cause):
    reading, staged = received(*BROKEN[cause], page(sequence=1))
    assert reading.failure.fault is Fault.INVALID
    assert cause in reading.failure.cause
    assert staged in ([], [HELLO])


def test_named_reader_is_never_substituted():
    reading, _ = received(*START, reader="plain@2")
    assert reading.failure.cause == "the worker handed back the work of plain@1, not of plain@2"


def test_output_has_a_limit_that_can_be_raised():
    reading, staged = received(*START, page(), limits=(("unpacked_bytes", 50),))
    assert (reading.failure.fault, staged) == (Fault.LIMIT, [])
    assert "--limit unpacked_bytes=N" in reading.failure.cause


@given(st.integers(0, 3), st.integers(0, 1000), st.integers(0, 255))
def test_damaged_message_never_raises(which, at, byte):
    messages = [bytearray(encode(message)) for message in [*START, page(), closed()]]
    messages[which][at % len(messages[which])] = byte
    reading, staged = received(*map(bytes, messages))
    assert reading.failure or reading.fragments == len(staged) == 1
