"""Finds the words that new numbers may no longer bear out: "rose", "above", "highest", "doubled", "unchanged"."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.inventory import Slot
from unabridged.template.inventory.directions import PREPOSITIONS, Movement, movements
from unabridged.template.model import AMOUNTS, MEASURES
from unabridged.template.refreshing.planning import Plan

#: A slot, and what is wrong with it or with the words beside it.
Doubt = tuple[Slot, str]

SENTENCE_END = re.compile(r"[!?。]|\.\s+(?![a-z\d])")
#: A comparison with something other than the last report.
_OTHER_BASIS = re.compile(
    r"\b(?:(?:last|previous|prior)[- ]year|year[- ](?:on|over)[- ]year|yoy|y/y|year (?:ago|earlier|before)|vorjahr\w*"
    r"|same (?:quarter|period|month)|budget|plan|target|forecast"
    r"|(?:on|than|versus|vs\.?|against) (?:\w+ )?(?:FY)?20\d\d)\b",
    re.IGNORECASE,
)
#: These end as a superlative does, and rank nothing.
_NO_SUPERLATIVES = """interest disinterest latest forest rainforest northwest southwest midwest guest quest request
    bequest conquest inquest harvest invest reinvest divest contest protest attest retest pretest backtest detest honest
    dishonest modest earnest suggest digest ingest congest arrest unrest crest chest manifest infest priest tempest
    behest armrest headrest budapest bucharest everest ernest brest pinterest natwest"""
#: Matched in lower case. Each group is a kind of claim.
_COMPARISON = re.compile(
    rf"""\b(?:
      (?P<none> (?:see|shown|listed|described|out|table|chart|figure|noted|the)\s(?:above|below)
        | at\s(?:the\svery\s)?(?:least|most|best|worst) | most\srecent(?:ly)?
        | (?:to|we|track)\srecord | (?:more|less)\sthan(?=\s(?:doubl|tripl|trebl|halv|twice)) )
    | (?P<over> above | ahead\sof | exceed(?:s|ed|ing) | (?:more|greater)\sthan | in\sexcess\sof | beat(?:s|ing)?
        | surpass(?:es|ed|ing) | outperformed )
    | (?P<under> below | behind | short\sof | (?:less|fewer)\sthan | missed | missing\sthe )
    | (?P<least> lowest | smallest | weakest | fewest | worst | (?:record|all-time)\slow )
    | (?P<most> highest | largest | biggest | strongest | greatest | best(?!\spractice) | all-time\shigh
        | record(?!\s(?:date|of|keeping)) )
    | (?P<times> doubl(?:ed|ing) | tripled | trebled | quadrupled | halved | twice )
    | (?P<same> unchanged | flat(?!\s(?:rate|fee)) | stable | steady | in\sline\swith | level\swith )
    | (?P<rank> (?!(?:{"|".join(_NO_SUPERLATIVES.split())})\b)[a-z]{{2,20}}est(?:-[a-z]+)?
        | (?:best|worst|top)-[a-z]+(?:ing|ed) | (?:most|least)(?:[\s-](?!of\b)[a-z]+|(?!\s))
        | (?:top|bottom)[\s-](?:\d{{1,3}}|two|three|four|five|six|seven|eight|nine|ten|twenty) ) )\b(?!-)""",
    re.VERBOSE,
)
#: A word of each claim that has several.
_OPENING = re.compile(
    r"\b(?:ahead|more|greater|less|fewer|excess|short|missing|all-time|line|level|most|least|top|bottom)\b"
)
_EVER = re.compile(r"\b(?:record|ever|all-time|since|to date|so far|yet)\b")
_FACTORS = {"tripled": 3, "trebled": 3, "quadrupled": 4, "halved": 0.5}
#: "Doubled" holds of a ratio that is within this share of two.
_ROUGHLY = 0.05


class _Amount(NamedTuple):
    slot: Slot
    text: str
    old: Decimal
    new: Decimal


def doubtful_words(slots: Sequence[Slot], plan: Plan, bound: set[int]) -> Iterator[tuple[bool, Doubt]]:
    """The doubts about one passage, each with whether it is of a direction. `bound` has the starts of bound words."""
    passage, judged = slots[0].passage, set(bound)
    for movement in movements(passage, slots):
        said = passage.text[movement.word.start : movement.word.end]
        if movement.word.start not in bound and (movement.sizes or said.lower() not in PREPOSITIONS):
            judged.add(movement.word.start)
            yield from ((True, one) for one in _directions(repr(said), movement, plan) if _is_comparable(one[0], plan))
    lower = _lower(passage.text)
    if any(map(_may_be_claim, lower.split())):
        yield from ((False, one) for one in _comparisons(lower, slots, plan, judged))


def superlatives(text: str) -> list[str]:
    """The words of a text that rank something: "largest", "most popular", "top 5"."""
    found = _COMPARISON.finditer(_lower(text))
    ranking = (one for one in found if one.lastgroup in ("most", "least", "rank") and one[0] != "record")
    return list(dict.fromkeys(text[one.start() : one.end()] for one in ranking))


def _lower(text: str) -> str:
    return text.replace("İ", "I").lower()  # the one letter whose lower case is longer


@lru_cache(maxsize=16384)  # a report uses the same words again and again
def _may_be_claim(word: str) -> bool:
    return bool(_COMPARISON.search(word) or _OPENING.search(word))


def _is_comparable(slot: Slot, plan: Plan) -> bool:
    """Whether the old and new texts are the same kind of amount. The 5 in "R&D <5" is no fall from $4.2m."""
    texts = slot.value, plan.texts.get(slot.id, slot.value)
    old, new = ({literal.shape for literal in literals.find(text, ())} & MEASURES for text in texts)
    return old == new


def _amounts(slots: Sequence[Slot], plan: Plan) -> list[_Amount]:
    found = []
    for slot in slots:
        text = plan.texts.get(slot.id, slot.value)
        old, new = (literals.quantity(one, slot.shape, plan.conventions) for one in (slot.value, text))
        if isinstance(old, Decimal) and isinstance(new, Decimal):
            found.append(_Amount(slot, text, old, new))
    return found


def _directions(said: str, movement: Movement, plan: Plan) -> Iterator[Doubt]:
    """Judge a word by the base that its clause gives, or else by the last report and its size's sign."""
    sizes, bases, levels = (_amounts(slots, plan) for slots in (movement.sizes, movement.bases, movement.levels))
    sign, has_basis = movement.word.sign, bool(_OTHER_BASIS.search(movement.clause))
    is_settled = False
    for level in levels:
        base = bases[0] if bases and level is levels[0] and bases[0].slot.shape is level.slot.shape else None
        if level.new == level.old and (base is None or base.new == base.old):
            continue
        if base is None and has_basis:
            if not sizes:
                yield level.slot, f"{said} compares {level.text}, which was {level.slot.value}, with a figure not shown"
            continue
        is_settled = True
        before, shown = (base.new, base.text) if base else (level.old, level.slot.value)
        if (level.new - before) * sign <= 0:
            moved = "fell" if level.new < before else "rose" if level.new > before else "went"
            yield level.slot, f"{said} stands beside a number that {moved} from {shown} to {level.text}"
    for size in sizes:
        went = f"{said} stands beside a change that went from {size.slot.value} to {size.text}"
        if size.new < 0 < size.old and sign < 0 and size.slot.id not in plan.negated:
            yield size.slot, f"{went}, which says the fall twice; bind the word, or leave out the minus"
        elif (size.new * size.old <= 0 and size.new != size.old and size.old) or plan.wording.signs.get(
            size.slot, sign
        ) != sign:
            yield size.slot, f"{went}, which no longer has the same sign"
        elif is_settled or size.new == size.old or size.new < 0 or _has_own_sign(size.slot, sign, plan):
            continue
        elif sign < 0:
            yield size.slot, f"{went}, which is positive; if that is only its size, check that it is still a fall"
        elif size.new < size.old and not has_basis:
            yield size.slot, f"{went}; that is its size, so check that its direction is the same"


def _has_own_sign(size: Slot, sign: int, plan: Plan) -> bool:
    """Whether a size was given as a number whose sign says which way it went. Beside "fell", 3 may be either."""
    return size in plan.wording.signs or (size.id in plan.exact and (sign > 0 or size.id in plan.negated))


def _comparisons(lower: str, slots: Sequence[Slot], plan: Plan, judged: set[int]) -> Iterator[Doubt]:
    text = slots[0].passage.text
    ends = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text) + 1]
    likely = [(a, b) for a, b in pairwise(ends) if any(map(_may_be_claim, lower[a:b].split()))]
    found = (one for start, end in likely for one in _COMPARISON.finditer(lower, start, end))
    if not (claims := [one for one in found if one.lastgroup != "none" and one.start() not in judged]):
        return
    amounts = _amounts([slot for slot in slots if slot.shape in AMOUNTS], plan)
    sentences = {at: list(group) for at, group in groupby(amounts, lambda one: bisect_right(ends, one.slot.start))}
    first_changed = next((one for one in amounts if one.new != one.old), None)
    for at, group in groupby(claims, lambda claim: bisect_right(ends, claim.start())):
        own = sentences.get(at, [])
        # A sentence without numbers, such as "Output doubled.", speaks of those in its paragraph.
        changed = next((one for one in own if one.new != one.old), None) if own else first_changed
        is_record, kinds = bool(_EVER.search(lower, ends[at - 1], ends[at])), set[str | None]()
        for claim in group if changed else ():
            kind = claim.lastgroup
            if claim[0] == "record" and kinds & {"most", "least", "rank"}:  # "the lowest on record" is one claim
                continue
            kinds.add(kind)
            if changed and (own or kind not in ("over", "under")) and not _holds(claim, own, is_record):
                said, slot = text[claim.start() : claim.end()], changed.slot
                yield slot, f"{said!r} stands beside a number that went from {slot.value} to {changed.text}"


def _holds(claim: re.Match[str], amounts: Sequence[_Amount], is_record: bool) -> bool:
    """Whether the new amounts of its sentence plainly bear a claim out, as the old ones did."""
    kind, at = claim.lastgroup, bisect_right(amounts, claim.start(), key=lambda one: one.slot.start)
    before, after = amounts[max(at - 3, 0) : at], amounts[at : at + 2]
    if kind == "rank":  # whether more is "busier" or "cheaper" is not known
        return False
    if kind in ("most", "least"):  # what passes a record is a record
        sign, subjects = 1 if kind == "most" else -1, before or after[:1]
        return is_record and bool(subjects) and all((one.new - one.old) * sign >= 0 for one in subjects)
    pairs = [(one, after[0]) for one in reversed(before) if after and one.slot.shape is after[0].slot.shape]
    if kind in ("over", "under"):
        if not pairs:  # "more than 200 staff" says no more than its number
            return bool(after) and after[0].slot.start == claim.end() + 1 and not claim[0].endswith("ed")
        sign, (one, other) = 1 if kind == "over" else -1, pairs[0]
        return (one.old - other.old) * sign > 0 and (one.new - other.new) * sign > 0
    if len(after) == 2:
        pairs += [(after[0], after[1]), (after[1], after[0])]
    if kind == "same":
        return any(one.old == other.old and one.new == other.new for one, other in pairs)
    factor = _FACTORS.get(claim[0], 2)
    qualifier = claim.string[max(claim.start() - 10, 0) : claim.start()]

    def fits(one: Decimal, other: Decimal) -> bool:
        share = float(one / other) / factor if other else 0
        if qualifier == "more than ":
            return share > 1 if factor > 1 else 0 < share < 1
        return abs(share - 1) <= _ROUGHLY

    return any(fits(one.old, other.old) and fits(one.new, other.new) for one, other in pairs)
