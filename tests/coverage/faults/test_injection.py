"""The injector itself: it must lose what it says, and be able to report a miss."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from injection.kinds import FAULTS, Reading, Target
from injection.passages import Passage, passages, weight
from injection.replay import Replay
from injection.trials import CLEAN, trials

import unabridged
from unabridged.coverage.ledger import Ledger, Status
from unabridged.kinds import KINDS
from unabridged.model import Box, Heading, Lines, Mark, Paragraph, Role, Span

from builders.model import grid, markdown_of
from builders.samples import BUILDERS, sample


def faults(kind, *blocks):
    target = Target(Reading({"body": blocks}, ()), weight(Counter(passages(blocks)), 6))
    return list(FAULTS[kind](target, Random(1)))


def test_every_format_that_stores_text_has_a_sample():
    assert set(BUILDERS) == {kind.name for kind in KINDS.values() if kind.reader not in ("", "image")}


@pytest.mark.parametrize("kind", BUILDERS)
def test_sample_is_of_its_kind_and_complete(kind):
    name, data = sample(kind, 1)
    document = unabridged.extract(data, name=name, ocr="off")
    assert (document.kind, document.coverage.status) == (kind, "complete")


def test_passages_are_the_letters_and_cells_of_the_yield():
    found = passages(
        [
            Paragraph("[x] Pay 30.", [Span(0, 3, Mark.GENERATED)]),
            Paragraph("Menu", role=Role.BOILERPLATE),
            Lines("one\n--\ntwo", 1),
            grid([["Tea", "", "1.50"]]),
        ]
    )
    assert found == [Passage("Pay30"), Passage("one"), Passage("two"), Passage(cells=("Tea", "150"))]
    assert (weight(Counter(found), 6), weight(Counter(found), None)) == (23, 17)


def test_kind_of_block_is_lost_at_any_depth():
    found = dict(faults("kind of block", Heading("Top"), Box([Heading("Inner"), Paragraph("Text")], label="Side")))
    assert list(found) == ["Box Side", "Heading", "Paragraph"]
    assert markdown_of(*found["Heading"].parts["body"]) == "> **Side:** Text\n"


def test_every_twentieth_line_is_lost():
    [fault] = faults("every twentieth", Lines("".join(f"{number}\n" for number in range(60)), 1))
    kept = {int(passage.text) for passage in passages(fault.reading.parts["body"])}
    first, second, third = sorted(set(range(60)) - kept)
    assert (second - first, third - second) == (20, 20)


def test_masked_loss_leaves_the_count_as_it_was():
    [fault] = faults("masked", *(Paragraph(f"line {number}") for number in range(10, 20)))
    assert sorted(Counter(passages(fault.reading.parts["body"])).values()) == [1] * 8 + [2]


def test_overwritten_row_keeps_its_number():
    [fault] = faults("overwritten rows", grid([["Tea", "1"], ["Jam", "2"], ["Total", ""]]))
    [changed] = fault.reading.parts["body"]
    assert (list(changed.numbers), changed.rows) == ([1, 2, 3], [["Tea", "1"], ["Tea", "1"], ["Total", ""]])


def test_ledger_that_is_always_content_misses_every_fault(monkeypatch):
    honest = Ledger.coverage
    monkeypatch.setattr(Ledger, "coverage", lambda ledger: replace(honest(ledger), status=Status.COMPLETE))
    tried = [trial for kind in ("eml", "csv") for trial in trials(*sample(kind, 1), seed=1)]
    assert {trial.fault for trial in tried} == {CLEAN, *FAULTS}
    assert not any(trial.noticed for trial in tried)


def test_replay_leaves_the_library_as_it_was():
    name, data = sample("docx", 1)
    before = unabridged.extract(data).markdown()
    with Replay(name, data) as replay:
        assert replay.status_with_reader(Reading({}, ())) == "shallow"
    assert unabridged.extract(data).markdown() == before
