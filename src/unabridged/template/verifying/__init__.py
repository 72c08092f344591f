"""Proves that two reports differ in their data alone, by comparing the files themselves."""

import codecs
import io
import os
import re
from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest

from unabridged.options import Options
from unabridged.source import Source
from unabridged.template.model import Element, Kind, Report
from unabridged.template.opening import open_report
from unabridged.template.refreshing.planning import plan
from unabridged.template.values import ValuesInput, load
from unabridged.template.verifying import charts, pictures, text
from unabridged.template.verifying.proof import Difference, Proof, Verdict
from unabridged.template.verifying.rows import RowCheck
from unabridged.template.word import notes

__all__ = ["Verdict", "verify"]

#: A word processor rewrites these at every save, with times, counts and the ids of its sessions.
_BOOKKEEPING = ("docProps/core.xml", "docProps/app.xml", "word/settings.xml")

#: What `refresh --tracked` writes.
_TRACKED = (b':author="unabridged"', b"</del><ins>", b"data-tracked=")

_FIGURES = re.compile(r"[\d.,]+")


def verify(
    old: str | os.PathLike[str] | bytes,
    new: str | os.PathLike[str] | bytes,
    values: ValuesInput | None = None,
    names: Sequence[str] = (),
    *,
    workbook: str | os.PathLike[str] | None = None,
    period: str | None = None,
) -> Verdict:
    """Compare a report with its refresh. With `values` or `period`, exactly their changes must have been made."""
    before, after = open_report(old), open_report(new)
    if before.format != after.format:
        return Verdict([], [Difference("file", "the format changed", before.format, after.format)])
    before, after = _in_utf8(before, after)
    if _tracked_changes(after) > _tracked_changes(before):
        problem = "it has tracked changes. Accept them first, or verify a refresh made without --tracked"
        return Verdict([], [Difference("file", problem)])
    proof = Proof(before, after, names)
    is_named = any(given is not None for given in (values, workbook, period))
    wanted = plan(before, load(values, workbook, period), names, period) if is_named else None
    if wanted:  # the values may name digits that are otherwise in no slot
        proof.old.take_slots(wanted.inventory.slots)
    _pair_elements(proof, RowCheck(proof, wanted.rows if wanted else None).replaced_rows)
    text.compare(proof, wanted.texts if wanted else None)
    charts.compare(proof, wanted.charts if wanted else None)
    pictures.compare(proof, wanted.pictures if wanted else None)
    _allow_sources(proof)
    proof.compare_the_rest()
    rewritten = sum(proof.old.parts.get(part) != proof.new.parts.get(part) for part in _BOOKKEEPING)
    return Verdict(proof.changes, proof.differences, saved_again=rewritten > 1 and bool(proof.differences))


def _tracked_changes(report: Report) -> int:
    parts = report.parts()
    stories = {passage.element.part for passage in report.passages}
    return sum(parts[part].count(mark) for part in stories for mark in _TRACKED)


def _allow_sources(proof: Proof) -> None:
    """Allow a control's data source to differ, if it agrees with the control in both files."""
    old, new = proof.old.report.sources(), proof.new.report.sources()
    for key in old.keys() & new.keys():
        proof.old.allow(*old[key])
        proof.new.allow(*new[key])


def _in_utf8(old: Report, new: Report) -> tuple[Report, Report]:
    """The reports, converted to UTF-8 if both are pages in the same UTF-16. The checks look for ASCII in bytes."""
    pages = [report.parts()[""] for report in (old, new) if report.format == "html"]
    if {page[:2] for page in pages} not in ({codecs.BOM_UTF16_LE}, {codecs.BOM_UTF16_BE}):
        return old, new
    from unabridged.template.html import HtmlReport

    texts = (page.decode("utf-16", "surrogatepass") for page in pages)
    before, after = (io.BytesIO(codecs.BOM_UTF8 + text.encode(errors="surrogatepass")) for text in texts)
    return HtmlReport(Source(before, "", Options())), HtmlReport(Source(after, "", Options()))


def _pair_elements(proof: Proof, replaced_rows: Callable[[Element, Element], Collection[Element]]) -> None:
    """Walk both trees and pair their elements. `replaced_rows` checks two tables, and gives their unpaired rows."""
    unpaired = set(notes.removed(proof.old.report, proof.new.report) if proof.old.report.format == "office" else ())
    for note in unpaired:
        proof.old.allow(note.part, note.start, note.end)
    waiting = [(proof.old.report.root, proof.new.report.root)]
    while waiting:
        old, new = waiting.pop()
        if old.kind is Kind.TABLE:
            unpaired.update(replaced_rows(old, new))
        before, after = ([c for c in e.children if c not in unpaired] for e in (old, new))
        if [(c.kind, c.tag) for c in before] == [(c.kind, c.tag) for c in after]:
            proof.pairs[old] = new
            waiting += zip(reversed(before), reversed(after), strict=True)
        else:
            _report_mismatch(proof, old, new, before, after)


def _report_mismatch(
    proof: Proof, old: Element, new: Element, before: Sequence[Element], after: Sequence[Element]
) -> None:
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
