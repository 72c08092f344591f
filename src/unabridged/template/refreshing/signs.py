"""Finds the words that a change of sign may have made false: "a loss of -$318,700", "down 4%, a strong result"."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from decimal import Decimal

from unabridged.template import literals
from unabridged.template.inventory.tables import text_of
from unabridged.template.model import AMOUNTS, Element, Passage, Shape
from unabridged.template.refreshing.claims import SENTENCE_END, Doubt
from unabridged.template.refreshing.planning import Plan

_GAIN = re.compile(r"\b(?:profits?|surplus(?:es)?|gains?|net (?:income|earnings))\b", re.IGNORECASE)
_LOSS = re.compile(r"\b(?:loss(?:es)?|deficits?|shortfalls?)\b", re.IGNORECASE)
_JUDGEMENT = re.compile(
    r"""\b(?: improv\w+ | worse\w* | better | deteriorat\w+ | strong(?:er|ly)? | strength\w* | weak(?:er|ly|en\w*|ness)?
    | good | bad | poor(?:er|ly)? | excellent | healthy | solid | robust | impressive | encouraging | disappoint\w+
    | pleas(?:ed|ing) | welcome | worrying | (?:un)?favou?rabl[ey] | adverse | positive | negative | success\w*
    | setback | recover\w+ | rebound\w* | slow(?:down|ed|ing) | (?:up|down)(?:turn|ward|lift)s? | boost\w* | progress
    | thanks\sto | helped | hurt | despite )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_WORDED = re.compile(r"[^\W\d_]{3}")


def changed_signs(plan: Plan) -> Iterator[Doubt]:
    """The amounts whose sign changes, in prose or under a label such as "Net loss", and no bound word takes it."""
    for slot in plan.changed:
        if slot.shape not in AMOUNTS or slot in plan.wording.signs:
            continue
        new, text = plan.texts[slot.id], slot.passage.text
        if not _has_turned(slot.value, new, slot.shape, plan, is_negated=slot.id in plan.negated):
            continue
        context = plan.inventory.context_of(slot)
        if context is None or _WORDED.search(text[: slot.start] + text[slot.end :]):
            yield slot, f"{slot.value} became {new}; check that the words around it fit its sign"
        elif word := _one_sided(" ".join(map(text_of, context.row))) or _one_sided(slot.label):
            yield slot, _mislabelled(word, slot.value, new)


def changed_signs_in_rows(plan: Plan) -> Iterator[tuple[str, Element, str]]:
    """The same for replaced rows, which are matched by their labels. Each has its table's id and element."""
    for id, table in plan.inventory.tables.items():
        if table not in plan.rows:
            continue
        olds = {text_of(row[0]): row for row in table.rows if row}
        for row in plan.rows[table].rows:
            if row and row[0] in olds and (word := _one_sided(row[0])):
                for old, new in zip(map(text_of, olds[row[0]][1:]), row[1:], strict=False):
                    if _has_turned(old, new, Shape.NUMBER, plan):
                        yield id, table.element, _mislabelled(word, old, new)


def beside_turned_words(plan: Plan, bound: dict[Passage, set[int]]) -> Iterator[Doubt]:
    """The unbound words of direction or judgement in a sentence whose bound word turned. `bound` has their starts."""
    seen: set[tuple[Passage, int]] = set()
    ends: dict[Passage, list[int]] = {}
    for word in plan.wording.words:
        passage, text, new = word.passage, word.passage.text, plan.texts[word.id]
        if word.id.endswith(".article") or new == word.value:
            continue
        if passage not in ends:
            ends[passage] = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text)]
        at = bisect_right(ends[passage], word.start)
        start, end = ends[passage][at - 1 : at + 1]
        if (passage, start) in seen:
            continue
        seen.add((passage, start))
        sentence = text[start:end]
        spans = [one[:2] for one in literals.direction_words(sentence)]
        spans += [one.span() for one in _JUDGEMENT.finditer(sentence)]
        if others := [repr(sentence[a:b]) for a, b in sorted(spans) if start + a not in bound[passage]]:
            yield word, f"{word.value!r} became {new!r}, but its sentence still says {', '.join(dict.fromkeys(others))}"


def _has_turned(old: str, new: str, shape: Shape, plan: Plan, *, is_negated: bool = False) -> bool:
    """Whether the sign changes. A number given with its sign reversed is a size, so a minus on it always counts."""
    before, after = (literals.quantity(text, shape, plan.conventions) for text in (old, new))
    if not isinstance(before, Decimal) or not isinstance(after, Decimal):
        return False
    return (before < 0) != (after < 0) or (is_negated and after < 0 and "(" not in old)


def _one_sided(label: str) -> str:
    """The word of a label that holds for one sign only. "Profit/(loss)" has none."""
    found = [word[0] for pattern in (_GAIN, _LOSS) if (word := pattern.search(label))]
    return found[0] if len(found) == 1 else ""


def _mislabelled(word: str, old: str, new: str) -> str:
    return f"{word!r} labels a number that went from {old} to {new}; check that it fits the sign"
