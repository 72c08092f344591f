"""Prices each unit, and breaks up one that no chunk could hold: at lines, then sentences, then words."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from unabridged.chunks.fences import Fences
from unabridged.chunks.tokens import Counter
from unabridged.chunks.units import Joint, Unit
from unabridged.errors import UsageError

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SENTENCE_END = re.compile(
    r"""[.!?\u061f\u0964]["'\u201d\u2019)\]*]{0,3} +(?=[^\sa-z])|[。\uff01\uff1f][」』]?(?=\S)"""
)
_CELL_END = re.compile(r" (?=\| )")
#: A run of words is made about this share of the room, so that several fill a chunk well.
_RUNS_IN_ROOM = 4


class Budget:
    def __init__(self, max_tokens: int, count: Counter) -> None:
        self.max_tokens = max_tokens
        self.count = count
        self._fixed = count("")  # such as BERT's [CLS] and [SEP]
        self.room = max_tokens - self._fixed
        self.repeated_cost = lru_cache(maxsize=16)(self.cost)

    def cost(self, text: str) -> int:
        """What the text adds to a chunk, if tokens add up. Whole chunks are counted again, since they may not."""
        return max(self.count(text) - self._fixed, 1) if text else 0

    def holds(self, text: str) -> bool:
        return self.count(text) <= self.max_tokens


def fitted(units: Iterable[Unit], budget: Budget) -> Iterator[Unit]:
    """Units that each fit a chunk, after the headings that lead to them."""
    led = 0
    for whole in units:
        for unit in _fitted(whole, budget, led if 2 * led <= budget.room else 0):
            led = led + unit.cost if unit.leads else 0
            yield unit


def _fitted(unit: Unit, budget: Budget, led: int) -> Iterator[Unit]:
    unit.cost = budget.cost(unit.text) + unit.apart
    frame = budget.repeated_cost(unit.opener) + budget.repeated_cost(unit.closer) + bool(unit.closer)
    if 2 * frame > budget.room or (unit.is_row and unit.cost + frame > budget.room):
        unit.opener, unit.closer, frame = "", "", 0
    room = budget.room - (frame if unit.is_row or unit.leads else min(frame + led, budget.room * 3 // 4))
    if unit.cost <= room:
        yield unit
    elif len(unit.text) > 1:
        for index, smaller in enumerate(_broken(unit, room)):
            yield from _fitted(smaller, budget, led if index < 2 else 0)
    elif budget.holds(unit.text):
        yield unit
    else:
        raise UsageError(f"{unit.text!r} alone is more than {budget.max_tokens} tokens. Allow more tokens.")


def _broken(unit: Unit, room: int) -> Iterator[Unit]:
    text = unit.text
    if "\n" in text[:-1]:
        fences = Fences()
        for line in _smaller(unit, _LINE.findall(text), Joint.LINE):
            opener, closer, opens = fences.around(line.text)
            if opener or closer:
                line.opener, line.closer, line.leads = opener, closer, opens
            yield line
        return
    boundary = _CELL_END if unit.is_row else _SENTENCE_END
    if ends := [found.end() for found in boundary.finditer(text) if found.end() < len(text)]:
        texts = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
        yield from _smaller(unit, texts, Joint.WORD if unit.is_row else Joint.SENTENCE)
    else:
        length = max(len(text) * room // (unit.cost * _RUNS_IN_ROOM), 1)
        yield from _smaller(unit, _runs(text, length, min(length * _RUNS_IN_ROOM, len(text) - 1)), Joint.WORD)


def _smaller(unit: Unit, texts: Iterable[str], joint: Joint) -> Iterator[Unit]:
    facts, apart, skipped, before = unit.facts, unit.apart, unit.skipped, unit.joint
    later = facts._replace(omissions=())
    kept = unit.leads, unit.opener, unit.closer, unit.is_row, unit.in_sheet
    for text in texts:
        yield Unit(text, unit.address, unit.setting, facts, unit.section, before, apart, *kept, 0, unit.tight, skipped)
        facts, apart, skipped, before = later, False, "", joint


def _runs(text: str, length: int, longest: int) -> Iterator[str]:
    """Runs of about `length` characters that end with a word, unless the word is longer than `longest`."""
    start = 0
    while start < len(text):
        space = text.find(" ", start + length - 1, start + longest)
        if space < 0 and start and len(text) - start <= longest:
            space = len(text) - 1
        if space < 0:
            space = text.rfind(" ", start, start + length)
        end = space + 1 if space >= 0 else start + length
        yield text[start:end]
        start = end
