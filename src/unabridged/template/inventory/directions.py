"""Finds words of direction such as "rose", names them, and tells which amounts each one speaks of."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.naming import Ids, digest, keywords, near_keys
from unabridged.template.inventory.spans import ValueSpan, frozen_between
from unabridged.template.literals import Direction
from unabridged.template.literals.opposites import PAIR_OF
from unabridged.template.model import AMOUNTS, Passage, Report, Shape

_CLAUSE_END = re.compile(r"[;!?。；]|\.\s+(?![a-z\d])|\s(?:and|but|while|whilst|whereas|although|though|as)\s")
_ROUGHLY = r"(?:(?:about|around|almost|nearly|over|some|just|a|approximately|roughly)\s+)*"
#: What stands between the word and a number that is the size of the change: "rose by about 3%".
_BY = re.compile(rf"\s*(?:\w+ly\s+)?(?:(?:of|um|de)\s+)?{_ROUGHLY}|\D*\bby\s+{_ROUGHLY}", re.IGNORECASE)
#: What stands between two sizes of one change: "$0.3m, or 7%".
_OR = re.compile(r",?\s+or\s+|\s*\(")
_BASE = re.compile(r"\b(?:from|than|against|versus|vs\.?|compared (?:with|to)|von)\s+$", re.IGNORECASE)
_ARTICLE = re.compile(r"(?<![\w'’-])(an?)\s\Z", re.IGNORECASE)
_LOOK_BACK = 16
#: These compare with what follows them, so "above 3%" is no change of 3%.
PREPOSITIONS = frozenset({"above", "below", "ahead", "behind", "exceeded"})


@dataclass(slots=True, eq=False)
class Word(Slot):
    """A word of direction, or the "a" or "an" that goes with one. It changes only where an entry binds it."""

    article: "Word | None" = None


class Movement(NamedTuple):
    """A word of direction with the amounts of its clause: "rose 5% (size) from $4.0m (base) to $4.2m (level)"."""

    word: Direction
    clause: str
    sizes: list[Slot]
    bases: list[Slot]
    levels: list[Slot]


def movements(passage: Passage, slots: Sequence[Slot]) -> Iterator[Movement]:
    """The words of a passage that have amounts. One goes with the last word before it in its clause, or the next."""
    text = passage.text
    if not (amounts := [slot for slot in slots if slot.shape in AMOUNTS]):
        return
    # Only the sentences from the first amount to the last are searched.
    first = text.rfind(". ", 0, max(amounts[0].start - _LOOK_BACK, 0)) + 1
    last = closing.start() if (closing := _CLAUSE_END.search(text, amounts[-1].end)) else len(text)
    words = [Direction(first + a, first + b, sign) for a, b, sign in literals.direction_words(text[first:last])]
    if not words:
        return
    ends = [first, *(found.start() for found in _CLAUSE_END.finditer(text, first, last)), last]
    starts = [word.start for word in words]

    def word_of(slot: Slot) -> Direction | None:
        clause, after = bisect_right(ends, slot.start), bisect_right(starts, slot.start)
        near = [word for word in words[max(after - 1, 0) : after + 1] if bisect_right(ends, word.start) == clause]
        return next((word for word in near if word.start == slot.end + 1), near[0] if near else None)

    for word, group in groupby(amounts, word_of):
        if word:
            clause = bisect_right(ends, word.start)
            found = Movement(word, text[ends[clause - 1] : ends[clause]], [], [], [])
            for slot in group:
                _role(slot, found).append(slot)
            yield found


def _role(slot: Slot, found: Movement) -> list[Slot]:
    text, word = slot.passage.text, found.word
    if _BASE.search(text, max(slot.start - _LOOK_BACK, 0), slot.start):
        return found.bases
    if slot.end + 1 == word.start and text[slot.end].isspace():
        # "Sales of $4.2m rose 3%" has a level before its verb.
        return found.levels if _is_verb(text[word.start : word.end]) else found.sizes
    if found.sizes and _OR.fullmatch(text, found.sizes[-1].end, slot.start):
        return found.sizes
    takes_size = word.end <= slot.start and text[word.start : word.end].lower() not in PREPOSITIONS
    return found.sizes if takes_size and _BY.fullmatch(text, word.end, slot.start) else found.levels


def _is_verb(word: str) -> bool:
    return word.lower().endswith("ed") or word.lower() in ("rose", "fell", "grew", "shrank", "slid")


def slots_by_passage(inventory: Inventory) -> dict[Passage, list[Slot]]:
    return {passage: list(slots) for passage, slots in groupby(inventory.slots, lambda slot: slot.passage)}


def named_words(report: Report, inventory: Inventory) -> dict[str, Word]:
    """The words that have an opposite, by id. An id comes from the words nearby, and so outlasts a change of sign."""
    slots = slots_by_passage(inventory)
    found = [(p, words) for p in report.passages if (words := list(_words_in(p, slots.get(p, ()), inventory)))]
    keyed = [(words, *_keys(passage, words, slots.get(passage, ()))) for passage, words in found]
    uses, ids = Counter(key for _, keys, _ in keyed for key in set(keys)), Ids()
    for words, keys, frozen in keyed:
        for word, key in zip(words, keys, strict=True):
            word.id = ids.claim(f"{key}.{digest(frozen)}" if uses[key] > 1 else key)
            if word.article:
                word.article.id = f"{word.id}.article"
    return {word.id: word for _, words in found for word in words}


def with_articles(words: Mapping[str, Word]) -> list[Word]:
    return [one for word in words.values() for one in (word.article, word) if one]


def _words_in(passage: Passage, slots: Sequence[Slot], inventory: Inventory) -> Iterator[Word]:
    text, ends = passage.text, [slot.end for slot in slots]

    def free(start: int, end: int) -> Word | None:
        after = bisect_right(ends, start)
        taken = [*((slot.start, slot.end) for slot in slots[after : after + 1]), *passage.computed]
        if any(a < end and start < b for a, b in taken):
            return None
        return Word("", text[start:end], Shape.NAME, passage, start, end, "", 1.0, inventory)

    for start, end, _ in literals.direction_words(text):
        # "Up to" is no direction, so "down to" has no opposite.
        if text[start:end].lower() not in PAIR_OF or re.match(r"down to\b", text[start : end + 4].lower()):
            continue
        if word := free(start, end):
            at = bisect_left(ends, start - 1)
            head = slots[at].start if ends[at : at + 1] == [start - 1] else start  # "an 8% rise"
            if (article := _ARTICLE.search(text, max(head - 3, 0), head)) and _is_article(article):
                word.article = free(*article.span(1))
            yield word


def _is_article(found: re.Match[str]) -> bool:
    """Whether it is no label, as in "Plant A rose"."""
    before, after = max(found.start() - _LOOK_BACK, 0), found.end() + _LOOK_BACK
    word = "".join(found.string[found.end() : after].split()[:1])
    is_label = found[1] == "A" and found.string[before : found.start()].rstrip()[-1:].isalnum() and not word.isupper()
    return not is_label and not _is_verb(word) and word.lower() not in ("up", "down")


def _keys(passage: Passage, words: Sequence[Word], slots: Sequence[Slot]) -> tuple[list[str], str]:
    """A key for each word of a passage, and the text that they come from, which has no values and no articles."""
    marks = sorted([*slots, *words, *(word.article for word in words if word.article)], key=lambda one: one.start)
    stretches = frozen_between(passage.text, [ValueSpan(one.start, one.end, one.shape, 1) for one in marks])
    between, named = [[stretches[0]]], set(words)
    for mark, after in zip(marks, stretches[1:], strict=True):
        if mark in named:
            between.append([])
        between[-1].append(after)
    frozen = [" ".join(pieces) for pieces in between]
    story = "" if passage.story == "body" else passage.story.replace(" ", "-") + "."
    # A word with only a number beside it, as in a table's cell, takes that number's id.
    is_bare = not keywords(" ".join(frozen)) and not any(word.article for word in words)
    fallback = slots[0].id if slots and is_bare else "word"
    return [f"direction.{story}{key or fallback}" for key in near_keys(frozen)], " ".join(frozen)


def former_ids(inventory: Inventory, words: Mapping[str, Word]) -> dict[str, str]:
    """By the id that it had before "An increase" became "A decrease" or the reverse, a slot's present id.

    "A" goes into ids and "An" does not.
    """
    slots, former = slots_by_passage(inventory), {}
    for article in (word.article for word in words.values()):
        if article is None or not (own := slots.get(article.passage)):
            continue
        text, other = article.passage.text, article.value[0] + "n" * (len(article.value) == 1)
        edges = list(zip([0, *(slot.end for slot in own)], [*(slot.start for slot in own), len(text)], strict=True))
        now = [text[a:b] for a, b in edges]
        then = [
            text[a : article.start] + other + text[article.end : b] if a <= article.start < b else text[a:b]
            for a, b in edges
        ]
        for slot, key, old in zip(own, near_keys(now), near_keys(then), strict=True):
            id = (old or "value").join(slot.id.rsplit(key or "value", 1))
            former[id.replace(digest(" ".join(now)), digest(" ".join(then)))] = slot.id
    return former
