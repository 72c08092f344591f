"""What no honest worker hands back: fragments that don't follow one another, and ledgers that can't be."""

from msgspec.structs import astuple

from unabridged.coverage.ledger import Status
from unabridged.model import Reason
from unabridged.render.schema import Coverage, Tally
from unabridged.store.records import Fragment

#: A token of our estimate is 17 characters at most, so 512 of them are well within this.
_TEXT_CHARACTERS = 16_384
#: SQLite's integers have 64 bits and a sign, and the store adds them up.
_LARGEST = 1 << 48
_TRUSTED_RATIO = 0.98


class InvalidError(Exception):
    """Its message is what was handed back, as a noun phrase."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise InvalidError(otherwise)


def check_tally(tally: Tally) -> None:
    require(_are_counts(*astuple(tally)), "a tally with a count that is negative or out of range")


def check_fragment(fragment: Fragment, before: Fragment | None) -> None:
    due, sections = (before.sequence + 1, (before.section, before.section + 1)) if before else (0, (0,))
    seam, size = fragment.seam, len(fragment.text)
    require(fragment.sequence == due, f"fragment {fragment.sequence} where {due} was due")
    require(fragment.section in sections, "a fragment whose section is out of order")
    require(0 < size <= _TEXT_CHARACTERS, f"a fragment of {size:,} characters")
    numbers = (fragment.level, fragment.tokens, fragment.page or 0, fragment.end_page or 0, seam.opener, seam.closer)
    require(_are_counts(*numbers) and 0 <= (fragment.confidence or 0) <= 1, "a fragment with a number out of range")
    fits = seam.opener + seam.closer <= size and not (seam.before + seam.after).strip()
    fits = fits and len(seam.skipped) <= _TEXT_CHARACTERS and all(offset >= 0 for offset, _ in seam.skipped)
    require(fits, "a fragment whose seam does not fit its text")


def check_ledger(coverage: Coverage, fragments: int) -> None:
    for tally in (coverage.estimate, coverage.extracted, coverage.unexplained):
        check_tally(tally)
    require(0 <= coverage.ratio <= 1, f"a ledger with a ratio of {coverage.ratio}")
    require(coverage.status in _possible(coverage), f"a ledger whose figures rule out its status ({coverage.status})")
    has_text = coverage.extracted.characters or coverage.extracted.cells
    require(fragments or not has_text, "a ledger with a yield, but no fragments")
    require(not (coverage.empty and (fragments or has_text)), "text from a document that it calls empty")


def _possible(coverage: Coverage) -> tuple[Status, ...]:
    """An attachment may make the status worse than the totals show, but nothing makes it better."""
    if coverage.ratio < _TRUSTED_RATIO:
        return (Status.SHALLOW,)
    if any(omission.reason is not Reason.POLICY for omission in coverage.omissions):
        return (Status.PARTIAL, Status.SHALLOW)
    return (Status.PROVISIONAL if coverage.ocr or coverage.doubts else Status.COMPLETE, Status.PARTIAL, Status.SHALLOW)


def _are_counts(*numbers: int) -> bool:
    return min(numbers) >= 0 and max(numbers) < _LARGEST
