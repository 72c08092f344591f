"""The verdict, from a census and a yield that are made by hand."""

from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unabridged.coverage.census import Census
from unabridged.coverage.counts import Counts
from unabridged.coverage.ledger import Ledger
from unabridged.coverage.output import OutputCounter
from unabridged.coverage.tally import Tally, letters
from unabridged.model import (
    Figure,
    Gap,
    Label,
    ListItem,
    Mark,
    Omission,
    Paragraph,
    PartKind,
    PartPlan,
    Reason,
    Role,
    Span,
    Unit,
)

from builders.model import grid


def coverage_of(*parts, unclaimed=None):
    """Each part is its census, then its blocks."""
    plans = [PartPlan(f"part{n}", PartKind.BODY, list, (str(n),)) for n in range(len(parts))]
    counts = {str(n): part[0] for n, part in enumerate(parts)} | (unclaimed or {})
    census = Census({key: lambda count=count: count for key, count in counts.items()}, "")
    ledger = Ledger(Counts(lambda: census, nullcontext, attached=False))
    ledger.expect(plans, lambda index: None)
    for plan, (_, *blocks) in zip(plans, parts, strict=True):
        counter = OutputCounter()
        for block in blocks:
            counter.add(block, plan.name)
        ledger.settle(plan, counter)
    return ledger.coverage()


def text(count, **fields):
    return Paragraph("a" * count, **fields)


@given(st.text())
def test_letters_counts_letters_and_digits(string):
    assert letters(string) == sum(map(str.isalnum, string))


@pytest.mark.parametrize(
    ("out", "status"), [(1000, "complete"), (995, "complete"), (994, "partial"), (980, "partial"), (979, "shallow")]
)
def test_unexplained_rest_sets_the_status(out, status):
    coverage = coverage_of((Tally(1000), text(out)))
    assert (coverage.status, coverage.unexplained.characters) == (status, 1000 - out)
    assert coverage.ratio == pytest.approx(out / 1000)


def test_surplus_in_one_part_hides_no_hole_in_another():
    assert coverage_of((Tally(100), text(150)), (Tally(100), text(50))).status == "shallow"


def test_surplus_of_letters_hides_no_lost_cells():
    assert coverage_of((Tally(cells=4), grid([["a", "b"], ["", ""]]), text(500))).unexplained.cells == 2


def test_generated_labels_count_for_nothing():
    generated = Paragraph("yes", [Span(0, 3, Mark.GENERATED)])
    blocks = [ListItem("ab", label="xiv."), ListItem("ab", label="7.", typed=True), Label("hidden"), generated]
    assert coverage_of((Tally(5), *blocks)).extracted.characters == 5


def test_policy_sets_text_aside_without_a_loss():
    deletion = Paragraph("a" * 50, [Span(0, 0, Mark.DELETED, "b" * 30)])
    coverage = coverage_of((Tally(100), deletion, text(20, role=Role.BOILERPLATE)))
    assert coverage.status == "complete"
    assert [(o.subject, o.reason, o.count) for o in coverage.omissions] == [
        ("deleted text", "policy", 30),
        ("boilerplate", "policy", 20),
    ]


def test_named_loss_is_explained_but_still_a_loss():
    small, large = (Gap(Omission("text", Reason.UNSUPPORTED, n, Unit.CHARACTERS)) for n in (1, 100))
    assert coverage_of((Tally(1000), text(999), small)).status == "partial"
    coverage = coverage_of((Tally(1000), text(900), large))
    assert (coverage.status, coverage.unexplained.characters) == ("shallow", 0)


def test_unread_page_is_shallow_however_small():
    scan = Gap(Omission("scanned page", Reason.UNSUPPORTED, 1, Unit.PAGES))
    assert coverage_of((Tally(9999), text(9999)), (Tally(), scan)).status == "shallow"


def test_sheet_that_silently_gives_nothing_is_shallow():
    assert coverage_of((Tally(99999), text(99999)), (Tally(cells=1, sheets=1),)).status == "shallow"


def test_part_that_no_reader_claims_is_named():
    coverage = coverage_of((Tally(1000), text(1000)), unclaimed={"word/new.xml": Tally(10)})
    assert coverage.status == "partial"
    assert [(o.address, o.reason, o.count) for o in coverage.omissions] == [("word/new.xml", "unsupported", 10)]


def test_pictures_are_counted_with_their_bytes_and_types():
    pictures = [Figure(media_type="image/png", size=10), Figure(media_type="image/jpeg", size=5)]
    coverage = coverage_of((Tally(100), text(100), *pictures))
    assert coverage.status == "complete"
    assert [(o.count, o.size, o.media_types) for o in coverage.omissions] == [(2, 15, ("image/jpeg", "image/png"))]


def test_pictures_with_almost_no_text_are_shallow():
    assert coverage_of((Tally(), Figure())).status == "shallow"
    assert coverage_of((Tally(40), text(40), *[Figure(size=90_000)] * 5)).status == "shallow"


def test_ocr_is_provisional_unless_something_is_worse():
    assert coverage_of((Tally(), text(50, ocr=0.9))).status == "provisional"
    coverage = coverage_of((Tally(), text(50, ocr=0.9)), (Tally(50),))
    assert (coverage.status, coverage.ocr) == ("shallow", True)


def test_nothing_in_and_nothing_out_is_empty():
    coverage = coverage_of((Tally(),))
    assert (coverage.status, coverage.empty) == ("complete", True)
