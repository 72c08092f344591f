"""Proves that two reports differ in their data alone, by comparing the files themselves."""

import os
from collections.abc import Sequence

from unabridged.document.collector import collector_paused
from unabridged.template.opening import open_report
from unabridged.template.refreshing import plan
from unabridged.template.values import ValuesInput, load
from unabridged.template.verifying import charts, pictures, structure, text
from unabridged.template.verifying.proof import Proof
from unabridged.template.verifying.rows import Tables
from unabridged.template.verifying.verdict import Difference, Verdict

__all__ = ["Verdict", "verify"]

#: A word processor rewrites these at every save, with times, counts and the ids of its sessions.
_BOOKKEEPING = ("docProps/core.xml", "docProps/app.xml", "word/settings.xml")


def verify(
    old: str | os.PathLike[str] | bytes,
    new: str | os.PathLike[str] | bytes,
    values: ValuesInput | None = None,
    names: Sequence[str] = (),
) -> Verdict:
    """With `values`, exactly the changes that they name must have been made."""
    with collector_paused():
        before, after = open_report(old), open_report(new)
        if before.format != after.format:
            return Verdict([], [Difference("file", "the format changed", before.format, after.format)])
        proof = Proof(before, after, names)
        wanted = None if values is None else plan(before, load(values), names)
        structure.pair(proof, Tables(proof, wanted.rows if wanted else None).replaced_rows)
        text.compare(proof, wanted.texts if wanted else None)
        charts.compare(proof, wanted.charts if wanted else None)
        pictures.compare(proof, wanted.pictures if wanted else None)
        proof.compare_the_rest()
    rewritten = sum(proof.old.parts.get(part) != proof.new.parts.get(part) for part in _BOOKKEEPING)
    return Verdict(proof.changes, proof.differences, saved_again=rewritten > 1)
