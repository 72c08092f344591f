"""Omissions and coverage in words."""

from collections.abc import Iterable

from unabridged.coverage.ledger import SHALLOW_BELOW, Coverage, Status, counted_share
from unabridged.coverage.output import Omissions
from unabridged.coverage.tally import counted
from unabridged.model import Doubt, Omission, Reason, Unit
from unabridged.render.view import View

_MEASURES = (Unit.CHARACTERS, Unit.CELLS, Unit.BYTES, Unit.GLYPHS)
_MOST_NAMED = 5


def amount(omission: Omission) -> str:
    """What and how much: "chart", "scanned page ×3", "deleted text (40 characters)"."""
    if omission.unit in _MEASURES:
        first = "" if omission.offset is None else f", the first at offset {omission.offset}"
        return f"{omission.subject} ({counted(omission.count, omission.unit)}{first})"
    return omission.subject if omission.count == 1 else f"{omission.subject} ×{omission.count:,}"


def explanation(omission: Omission) -> str:
    """What, why, and what to do."""
    return "; ".join(filter(None, [": ".join(filter(None, [amount(omission), omission.cause])), omission.advice]))


def why_in_doubt(doubt: Doubt) -> str:
    """The cause, and what to do."""
    return "; ".join(filter(None, [doubt.cause, doubt.advice]))


def doubt_codes(doubts: Iterable[Doubt]) -> str:
    return ", ".join(dict.fromkeys(doubt.code for doubt in doubts))


def placed_doubts(doubts: Iterable[Doubt]) -> list[str]:
    """A line for each cause, after its first places."""
    places: dict[str, dict[str, None]] = {}
    for doubt in doubts:
        places.setdefault(why_in_doubt(doubt), {})[doubt.address] = None
    return [f"at {first_few(list(addresses), ', ')}, {why}" for why, addresses in places.items()]


def listed(omissions: Iterable[Omission]) -> str:
    """Each kind once, losses first, and those with the address of the first."""
    merged = sorted(Omissions(omissions).records(), key=lambda omission: omission.reason is Reason.POLICY)
    named = [amount(o) if o.reason is Reason.POLICY or _is_part(o) else f"{amount(o)} at {o.address}" for o in merged]
    return first_few(named, ", ")


def coverage_line(coverage: Coverage, view: View) -> str:
    if coverage.empty:
        return "complete: the document is empty"
    if coverage.status is Status.PENDING:
        clauses = ["pending: only a part of the document was read"]
    elif not coverage.extracted.weight and coverage.status is Status.SHALLOW:
        clauses = [f"shallow: no text is out ({coverage.extracted})".removesuffix(" (no text)")]
    elif coverage.status is Status.SHALLOW and not coverage.ratio == counted_share(coverage.parts) < SHALLOW_BELOW:
        # What is lost was never counted as text, as a scan's words are not, so no share of the count tells the truth.
        clauses = [f"shallow: only a part is out ({coverage.extracted})"]
    else:
        share = f"{percent(coverage.ratio)} of the counted text is out"
        clauses = [f"{coverage.status}: {share} ({coverage.extracted})"]
    if coverage.ocr:
        clauses.append("Some of it is OCR, which may misread")
    omissions = Omissions(filter(view.omits, coverage.omissions)).records()
    if losses := [_placed(omission) for omission in omissions if omission.reason is not Reason.POLICY]:
        clauses.append("Not read: " + first_few(losses, " / "))
    if coverage.doubts:
        clauses.append("In doubt: " + first_few(placed_doubts(coverage.doubts), " / "))
    if coverage.unexplained.weight:
        where = first_few([line.part for line in coverage.parts if line.unexplained.weight], ", ")
        clauses.append(f"Unexplained: {coverage.unexplained} in {where}")
    if policy := [omission for omission in omissions if omission.reason is Reason.POLICY]:
        named = [f"{amount(o)}, {o.advice}" if o.advice else amount(o) for o in policy]
        clauses.append("Set aside: " + "; ".join(named))
    return ". ".join(clauses)


def _placed(omission: Omission) -> str:
    return explanation(omission) if _is_part(omission) else f"at {omission.address}, {explanation(omission)}"


def _is_part(omission: Omission) -> bool:
    """Whether its subject says where it is, as "body" does."""
    return omission.subject == omission.address


def percent(ratio: float) -> str:
    """Rounded down, so that only the whole is 100%."""
    return f"{int(ratio * 1000 + 1e-9) / 10:g}%"


def first_few(items: list[str], separator: str, most: int = _MOST_NAMED) -> str:
    more = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return separator.join(items[:most] + more)


def labelled(address: str, label: str) -> str:
    return f"{address} (printed {label})" if label else address
