"""Proves that two reports differ in their data alone, by comparing the files themselves."""

import codecs
import io
import os
from collections.abc import Sequence

from unabridged.document.collector import collector_paused
from unabridged.options import Options
from unabridged.source import Source
from unabridged.template.model import Report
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
        before, after = _in_utf8(before, after)
        proof = Proof(before, after, names)
        wanted = None if values is None else plan(before, load(values), names)
        structure.pair(proof, Tables(proof, wanted.rows if wanted else None).replaced_rows)
        text.compare(proof, wanted.texts if wanted else None)
        charts.compare(proof, wanted.charts if wanted else None)
        pictures.compare(proof, wanted.pictures if wanted else None)
        _excuse_sources(proof)
        proof.compare_the_rest()
    rewritten = sum(proof.old.parts.get(part) != proof.new.parts.get(part) for part in _BOOKKEEPING)
    return Verdict(proof.changes, proof.differences, saved_again=rewritten > 1 and bool(proof.differences))


def _excuse_sources(proof: Proof) -> None:
    """A source that agrees with its control in both files has changed only as that has."""
    old, new = proof.old.report.sources(), proof.new.report.sources()
    for key in old.keys() & new.keys():
        proof.old.excuse(*old[key])
        proof.new.excuse(*new[key])


def _in_utf8(old: Report, new: Report) -> tuple[Report, Report]:
    """The checks look for ASCII markup in bytes. Two pages in the same UTF-16 differ just where their UTF-8 does."""
    pages = [report.parts()[""] for report in (old, new) if report.format == "html"]
    if {page[:2] for page in pages} not in ({codecs.BOM_UTF16_LE}, {codecs.BOM_UTF16_BE}):
        return old, new
    from unabridged.template import html

    texts = (page.decode("utf-16", "surrogatepass") for page in pages)
    before, after = (io.BytesIO(codecs.BOM_UTF8 + text.encode(errors="surrogatepass")) for text in texts)
    return html.read(Source(before, "", Options())), html.read(Source(after, "", Options()))
