"""Walks the two trees side by side, and pairs their elements."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest

from unabridged.template.model import Element, Kind
from unabridged.template.verifying.proof import Proof
from unabridged.template.word import notes

_FIGURES = re.compile(r"[\d.,]+")


def pair(proof: Proof, replaced_rows: Callable[[Element, Element], Collection[Element]]) -> None:
    """`replaced_rows` judges two tables, and gives the rows of both that have no match."""
    aside = set(notes.removed(proof.old.report, proof.new.report) if proof.old.report.format == "office" else ())
    for note in aside:
        proof.old.excuse(note.part, note.start, note.end)
    waiting = [(proof.old.report.root, proof.new.report.root)]
    while waiting:
        old, new = waiting.pop()
        if old.kind is Kind.TABLE:
            aside.update(replaced_rows(old, new))
        before, after = ([c for c in e.children if c not in aside] for e in (old, new))
        if [(c.kind, c.tag) for c in before] == [(c.kind, c.tag) for c in after]:
            proof.pairs[old] = new
            waiting += zip(reversed(before), reversed(after), strict=True)
        else:
            _explain(proof, old, new, before, after)


def _explain(proof: Proof, old: Element, new: Element, before: Sequence[Element], after: Sequence[Element]) -> None:
    proof.settled.add(old.part)
    if old in proof.old.passages:
        proof.differ(old, "the paragraph's runs changed", proof.old.text_of(old), proof.new.text_of(new))
        return
    problem = "added" if len(after) > len(before) else "removed" if len(after) < len(before) else "replaced"
    for one, other in zip_longest(before, after):
        texts = proof.old.text_of(one) if one else "", proof.new.text_of(other) if other else ""
        if not (one and other) or one.tag != other.tag or _FIGURES.sub("", texts[0]) != _FIGURES.sub("", texts[1]):
            element = other if problem == "added" else one
            proof.differ(element or old, f"a {(element or old).kind} was {problem}", *texts)
            return
    proof.differ(old, "the structure changed")
