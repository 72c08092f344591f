import contextlib
import random
import struct

import pytest

import unabridged
from unabridged.parsers.doc import Structure, sprms
from unabridged.parsers.ole.writer import compound_file
from unabridged.readers.doc import drawings

from builders.doc import SPECIAL, TEXT_START, boxes, extract, item, level, lists, plc, r, row, sprm, streams


def losses(document):
    return [(o.subject, o.reason) for o in document.coverage.omissions if o.reason != "policy"]


def test_the_census_sees_a_reader_drop_its_text_boxes(monkeypatch):
    monkeypatch.setattr(drawings.DrawingReader, "remaining_boxes", lambda self: ())
    coverage = extract("Body\r", boxes="Boxed\r\r", tables={Structure.BOXES: boxes({1: "Boxed\r"})}).coverage
    assert (coverage.status, coverage.unexplained.characters) == ("shallow", 5)


def test_text_outside_the_file_costs_only_itself():
    pieces = plc([0, 5, 10], [struct.pack("<2xI2x", offset) for offset in (1 << 20, TEXT_START + 10)])
    document = extract("Lost\rKept\r", tables={Structure.PIECES: struct.pack("<BI", 2, len(pieces)) + pieces})
    assert document.markdown().startswith("Kept\n\n[not read: text")
    assert (document.coverage.status, losses(document)) == ("shallow", [("text", "failed")])


def test_without_its_table_stream_the_text_still_comes_out():
    document = unabridged.extract(compound_file({"WordDocument": streams("Kept\r")["WordDocument"]}))
    assert document.markdown().startswith("Kept\n")
    assert losses(document) == [("formatting", "degraded")]


def test_a_length_that_is_too_short_is_no_silent_loss():
    found = streams("One\rTwo three\r")
    main = bytearray(found["WordDocument"])
    struct.pack_into("<I", main, 0x4C, 4)
    assert unabridged.extract(compound_file(found | {"WordDocument": bytes(main)})).coverage.status == "shallow"


def test_a_missing_picture_is_named():
    assert losses(extract(["Text", r("\x01", SPECIAL, sprm(sprms.LOCATION, 0)), "\r"])) == [("picture", "failed")]


def test_a_cut_header_is_refused():
    with pytest.raises(unabridged.DamagedError, match="header is cut short"):
        unabridged.extract(compound_file({"WordDocument": streams("A\r")["WordDocument"][:100]}))


def test_random_damage_gives_a_result_or_a_refusal():
    body = [item("A"), row("a", "b", flags=(1, 2)), "\x13 PAGE \x141\x15\r"]
    intact = streams(body, footnotes="Note\r", headers="Top\r", boxes="Box\r", tables=lists([level("\0.")]))
    chance = random.Random(1)
    for _ in range(200):
        name = chance.choice(list(intact))
        data = bytearray(intact[name])
        for _ in range(len(data) // 50):
            data[chance.randrange(len(data))] = chance.randrange(256)
        with contextlib.suppress(unabridged.UnabridgedError):
            document = unabridged.extract(compound_file(intact | {name: bytes(data)}))
            assert "can't handle" not in document.markdown()
            assert ("census", "degraded") not in losses(document)
