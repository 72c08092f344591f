"""Tries every fault on a file, and says which were caught."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from injection.kinds import CELL_LETTERS, FAULTS, Reading, Target
from injection.passages import weight
from injection.replay import Replay

#: A smaller loss is not counted.
LEAST_LOSS = 0.02
CLEAN = "clean"


class Trial(NamedTuple):
    file: str
    format: str
    fault: str  # or CLEAN
    detail: str
    loss: float
    noticed: bool


def trials(name: str, data: bytes, seed: int, *, deep: bool = False) -> Iterator[Trial]:
    """The clean read, and then each fault that costs enough, if the clean read raises no alarm.

    A file with no text, or in which the reader itself names a gap, is not tried.
    """
    with Replay(name, data) as replay:

        def notices(reading: Reading) -> bool:
            if deep:
                return not replay.report_with_renderer(reading).passes()
            return replay.status_with_reader(reading) != "complete"

        cell = None if deep else CELL_LETTERS
        clean = replay.passages(replay.reading)
        if not (whole := weight(clean, cell)) or replay.has_gaps:
            return
        target = Target(replay.reading, weight(clean, CELL_LETTERS))
        alarm = notices(target.with_copies({}))  # rewritten as a faulty reading is, so that rewriting catches nothing
        yield Trial(name, replay.kind, CLEAN, "", 0, alarm)
        if alarm:
            return
        for kind, faults in FAULTS.items():
            for detail, reading in faults(target, Random(f"{seed} {name} {kind}")):
                loss = weight(clean - replay.passages(reading), cell) / whole
                if loss >= LEAST_LOSS:
                    yield Trial(name, replay.kind, kind, detail, loss, notices(reading))
