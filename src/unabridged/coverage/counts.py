"""Takes a census a piece at a time, as its figures are wanted."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TypeVar

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Fingerprint, Tally, combined_fingerprint, figures_of, total
from unabridged.errors import cause_of, costs_only_its_part
from unabridged.model import OmissionCode
from unabridged.model.gaps import system_fault

T = TypeVar("T")

_FAILED = Census({}, "The census failed, so it can see no loss.")


class Counts:
    """The figures of one source's census, each counted once.

    All counting happens inside `reading`, which guards the source. A count that fails is zero, and sets `fault`.
    """

    def __init__(
        self, survey: Callable[[], Census], reading: Callable[[], AbstractContextManager[None]], *, attached: bool
    ) -> None:
        self.fault = ""
        self.fault_code = OmissionCode.CENSUS_FAILED
        self._survey = survey
        self._reading = reading
        self._attached = attached
        self._tallies: dict[str, Tally] = {}
        self._fingerprints: dict[str, Fingerprint] = {}

    @property
    def keys(self) -> Collection[str]:
        return self._census.counters.keys()

    @property
    def independence(self) -> str:
        return self._census.independence

    @cached_property
    def attachments(self) -> int:
        return self._guarded(self._census.attachments, 0)

    def sizes(self) -> list[int]:
        return self._guarded(lambda: list(self._census.sizes()), [])

    def of(self, keys: Iterable[str]) -> Tally:
        counters = self._census.counters
        return total([self._tally(key) for key in keys if key in counters])

    def fingerprint(self, keys: Iterable[str]) -> Fingerprint:
        """The fingerprint of these pieces. No text is kept here, so one that was counted before is walked again."""
        return combined_fingerprint([self._fingerprint(key) for key in keys if key in self._census.counters])

    def finish(self) -> None:
        for key in self.keys:
            self._tally(key)
        _ = self.attachments

    def enter(self, key: str, tally: Tally) -> None:
        """Keep a piece's count, which another process may have taken."""
        self._tallies[key] = figures_of(tally)
        self._fingerprints[key] = tally.fingerprint.with_texts()

    @cached_property
    def _census(self) -> Census:
        return self._guarded(self._survey, _FAILED)

    def _tally(self, key: str) -> Tally:
        if key not in self._tallies:
            self._fingerprint(key)
        return self._tallies[key]

    def _fingerprint(self, key: str) -> Fingerprint:
        count = self._census.counters[key]

        def again() -> Iterator[str]:
            return self._guarded(count, Tally()).fingerprint.text()

        if key in self._tallies:
            return self._fingerprints[key].with_texts(again)
        tally = self._guarded(count, Tally())
        self.enter(key, tally)
        return tally.fingerprint

    def _guarded(self, count: Callable[[], T], nothing: T) -> T:
        with self._reading():
            try:
                return count()
            except Exception as error:
                if not costs_only_its_part(error, attached=self._attached):
                    raise
                if not self.fault:
                    self.fault, self.fault_code = cause_of(error), system_fault(error) or self.fault_code
                return nothing
