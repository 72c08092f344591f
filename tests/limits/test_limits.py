import dataclasses
from pathlib import Path

import pytest

import unabridged
from unabridged import LimitError, Limits

from builders import excess, vector

#: The limit, a value that the file is past, and the file.
CASES = [
    ("file_bytes", 5, lambda: b"Pallet"),
    ("members", 2, lambda: excess.members(3)),
    ("unpacked_bytes", 9_000, lambda: excess.spaces(10_000)),
    ("expansion", 20, lambda: excess.spaces(100_000)),
    ("expansion", 50, lambda: excess.promised_pages(20)),
    ("xml_bytes", 9_000, lambda: excess.long_notes(10_000)),
    ("table_slots", 99, lambda: excess.word_spans(5, 10)),
    ("table_slots", 9, lambda: excess.web_spans(5, 10)),
    ("parsed_bytes", 20, lambda: excess.web_spans(1, 1)),
    ("repeated_cells", 50, lambda: excess.repeats(10, 10)),
    ("depth", 2, lambda: excess.zips_in_zips(4)),
    ("attachments", 2, lambda: excess.mailbox(3)),
    ("attachments", 2, lambda: excess.members(3)),
    ("pixels", 399, lambda: excess.picture(20)),
    ("drawn_items", 200, lambda: vector.svg_uses(2)),
    ("drawn_characters", 200, lambda: vector.svg_uses(2)),
]


def refusal(data, limits):
    """What is said of a limit, of the whole file or of a piece."""
    try:
        omissions = unabridged.extract(data, ocr="off", limits=limits).coverage.omissions
    except LimitError as error:
        return str(error)
    return "".join(omission.advice for omission in omissions if omission.reason == "limit")


@pytest.mark.parametrize(("name", "value", "build"), CASES, ids=[case[0] for case in CASES])
def test_a_limit_names_itself_and_can_be_raised(name, value, build):
    data, limits = build(), Limits(expansion_floor_bytes=1000)
    assert f"--limit {name}=N" in refusal(data, dataclasses.replace(limits, **{name: value}))
    assert refusal(data, dataclasses.replace(limits, **{name: value * 100})) == ""


def test_any_expansion_is_allowed_below_the_floor():
    assert refusal(excess.spaces(100_000), Limits(expansion=2)) == ""


def test_every_limit_is_in_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    assert [field.name for field in dataclasses.fields(Limits) if f"| `{field.name}` |" not in page] == []
