"""Which calls may hold a worker, so that quick ones do not wait behind slow ones.

Nobody knows beforehand whether a call is slow. So every call may try a spare worker, and one that proves slow there
gives it up when another call needs it.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

#: How often a wait looks whether it is still wanted.
TICK_SECONDS = 0.05
#: How long a call keeps a spare against one that came after it, and against one that it overtook.
_TRIAL_SECONDS, _OVERTAKING_SECONDS = 1, 5


class Displaced(Exception):
    """The call must give up its spare worker, and start again later."""


@dataclass(eq=False)
class Turn:
    """One call's claim on a slot. Its times are those of the monotonic clock."""

    is_slow: bool = False
    arrived: float = field(default_factory=time.monotonic)
    #: When its worker was ready.
    started: float = math.inf
    is_leaving: bool = False


class Slots:
    """`size` slots that a call keeps as long as it likes, and `spares` more that it may have to give up."""

    def __init__(self, size: int, spares: int) -> None:
        self._size, self._total = size, size + spares
        self._changed = threading.Condition()
        #: In the order of their admission. Those past the first `size` hold the spares.
        self._holders: list[Turn] = []
        self._untried: list[Turn] = []

    @contextmanager
    def held(self, turn: Turn, check: Callable[[], None]) -> Iterator[None]:
        """Hold a slot inside the block. `check` is called during the wait for one, and raises to give up."""
        with self._changed:
            waiting = [] if turn.is_slow else self._untried
            waiting.append(turn)
            try:
                while not self._admits(turn):
                    self._changed.wait(TICK_SECONDS)
                    check()
            finally:
                waiting.remove(turn)
            self._holders.append(turn)
        try:
            yield
        finally:
            with self._changed:
                self._holders.remove(turn)
                self._changed.notify_all()

    def check(self, turn: Turn) -> None:
        """Raise `Displaced` if the holder has had its time on a spare, and an untried call waits for it."""
        if (seconds := time.monotonic() - turn.started) < _TRIAL_SECONDS:
            return
        with self._changed:
            is_overdue = turn.is_slow or seconds >= _OVERTAKING_SECONDS
            rivals = sum(is_overdue or other.arrived > turn.arrived for other in self._untried)
            coming_free = self._total - sum(not holder.is_leaving for holder in self._holders)
            if rivals > coming_free and turn in self._holders[self._size :]:
                turn.is_leaving = True
                raise Displaced

    def wait_until_empty(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._holders)

    def _admits(self, turn: Turn) -> bool:
        if len(self._holders) < self._size:
            return True
        if turn.is_slow:
            return not self._untried and len(self._holders) < self._total - 1
        # The newest goes first, or it would wait for the trial of each slow call before it.
        return len(self._holders) < self._total and turn is self._untried[-1]
