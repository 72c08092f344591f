import pytest

import unabridged
from unabridged.errors import DamagedError, UnsupportedError
from unabridged.parsers.officeart import Record
from unabridged.parsers.ole.writer import compound_file
from unabridged.readers.ppt import shapes

from builders import ppt
from builders.ppt import TITLE, atom, container, deck, group, longs, shape, slide, streams, text
from builders.pptx import losses, whole

STREAM = "PowerPoint Document"


def test_a_lost_slide_keeps_its_outline_text_and_costs_no_other():
    document = unabridged.extract(deck(atom(1), slide(shape("Second")), outlines={0: text("Title", type=TITLE)}))
    assert losses(document) == [("slide", "failed", "slide1+1")]
    assert document.markdown().startswith("<!-- slide1 -->\n\n## Title\n")
    assert document.markdown().endswith("<!-- slide2 -->\n\nSecond\n")


def test_a_stream_cut_before_its_directory_gives_the_slides_that_it_has():
    found = streams(slide(shape("First")), slide(shape("Second")))
    found[STREAM] = found[STREAM][: found[STREAM].index(b"Second") + 3]
    document = unabridged.extract(compound_file(found))
    assert losses(document) == [
        ("order of the slides", "failed", "slide1"),
        ("part of the slide", "failed", "slide2+1"),
    ]
    assert "\nFirst\n" in document.markdown()


def test_without_the_current_user_the_last_save_is_still_found():
    found = streams(slide(shape("Stale")), edits={0: slide(shape("Fresh"))})
    assert unabridged.extract(compound_file({STREAM: found[STREAM]})).markdown().endswith("\n\nFresh\n")


def test_a_missing_picture_or_object_is_named():
    found = streams(
        slide(shape("Words"), shape(properties={0x104: 1}, data=atom(3009, longs(4)))),
        extra=ppt.blip_store(ppt.png_blip(b"x")) + container(1033, ppt.embedded(4, 100, "Excel.Sheet.8")),
    )
    assert [subject for subject, *_ in losses(unabridged.extract(compound_file(found)))] == [
        "picture",
        "embedded object",
    ]


def test_a_stream_with_no_document_is_refused():
    with pytest.raises(DamagedError, match="list of slides is lost"):
        unabridged.extract(compound_file({STREAM: bytes(100)}))


def test_powerpoint_95_is_refused_by_name_unless_it_has_a_newer_copy():
    old = {STREAM: bytes(100), "Header": b"x", "PersistentStorage Directory": b"x"}
    with pytest.raises(UnsupportedError, match="PowerPoint 95"):
        unabridged.extract(compound_file(old))
    newer = {f"PP97_DUALSTORAGE/{name}": data for name, data in streams(slide(shape("Both"))).items()}
    assert whole(compound_file(old | newer)) == "<!-- slide1 -->\n\nBoth\n"


def test_the_census_sees_a_dropped_group(monkeypatch):
    monkeypatch.setattr(shapes.ShapeReader, "_group", lambda *given: shapes.Shape("group", None, []))
    coverage = unabridged.extract(deck(slide(shape("Kept"), group(shape("Dropped"))))).coverage
    assert (coverage.status, coverage.unexplained.characters) == ("shallow", 7)


def test_notes_that_a_slide_names_and_the_file_lacks_are_reported():
    document = unabridged.extract(deck(slide(shape("Words"), notes_id=256)))
    assert [subject for subject, *_ in losses(document)] == ["speaker notes"]


def test_a_deck_that_lists_no_slide_but_holds_one_is_not_empty():
    document = unabridged.extract(deck(slide(shape("Words")), order=[]))
    assert losses(document) == [("order of the slides", "failed", "slide1")]
    assert document.markdown().endswith("\n\nWords\n")


def test_the_master_is_not_searched_for_each_unknown_type_of_text(monkeypatch):
    sought, child = set(), Record.child
    monkeypatch.setattr(Record, "child", lambda record, *key: sought.add(key) or child(record, *key))
    data = deck(slide(*(shape(text("Word", type=type)) for type in range(100, 300))))
    assert whole(data).count("Word") == 200
    assert len(sought) < 100
