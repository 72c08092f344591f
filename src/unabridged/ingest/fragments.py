"""A document's chunks as fragments, made in one pass as it is read."""

from collections.abc import Iterator
from itertools import chain, islice

import msgspec

from unabridged.chunks.chunk import chunks_in_one_pass
from unabridged.chunks.packing import Passage
from unabridged.document.document import Document
from unabridged.render.schema import Doubt, Omission
from unabridged.render.view import View
from unabridged.store.records import Fragment, Seam

MAX_TOKENS = 512
#: An empty document has no fragments, but is known to be empty only at its end. Until then it gives the names of
#: its sheets, so this many are held back where the census found no text.
_HELD_BACK = 4096


def fragments_of(document: Document, view: View) -> Iterator[Fragment]:
    with document.session.guard.reading():
        fragments = _all_fragments(document, view)
        first = [] if document.session.ledger.estimate().weight else list(islice(fragments, _HELD_BACK))
        if not (first and document.coverage.empty):
            yield from chain(first, fragments)


def _all_fragments(document: Document, view: View) -> Iterator[Fragment]:
    section, number = -1, None
    for sequence, (chunk, passage) in enumerate(chunks_in_one_pass(document, MAX_TOKENS, view)):
        facts, first, last = chunk.metadata, passage.units[0], passage.units[-1]
        if last.section.number != number:
            section, number = section + 1, last.section.number
        yield Fragment(
            sequence=sequence,
            section=section,
            part=first.section.part,
            headings=facts.headings,
            level=last.section.level,
            anchor=facts.address,
            end_anchor=facts.end_address,
            text=chunk.text,
            chunk_id=chunk.id,
            tokens=facts.tokens,
            page=facts.page,
            end_page=facts.end_page,
            roles=facts.roles,
            confidence=facts.confidence,
            omissions=tuple(msgspec.convert(omission, Omission, from_attributes=True) for omission in facts.omissions),
            seam=_seam(passage),
            doubts=tuple(msgspec.convert(doubt, Doubt, from_attributes=True) for doubt in facts.doubts),
        )


def _seam(passage: Passage) -> Seam:
    share = passage.share
    core = share.strip()
    before = share[: len(share) - len(share.lstrip())]
    start = passage.text.index(core, len(passage.opener.strip()))
    return Seam(before, share[len(before) + len(core) :], start, len(passage.text) - start - len(core), passage.skipped)
