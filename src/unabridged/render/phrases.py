"""Words omissions, doubts and a document's coverage for people."""

from collections.abc import Iterable

from unabridged.coverage.ledger import SHALLOW_BELOW, Coverage, Status, counted_share
from unabridged.coverage.output import Omissions
from unabridged.coverage.tally import counted
from unabridged.model import Doubt, Omission, Reason, Unit
from unabridged.render.view import View

_MEASURES = (Unit.CHARACTERS, Unit.CELLS, Unit.BYTES, Unit.GLYPHS)
_MOST_NAMED = 5


class Wording:
    """How a front end words advice. This is the library's and the command line's; another overrides the methods."""

    def advice(self, item: Omission | Doubt) -> str:
        return item.advice

    def cursor(self, token: str) -> str:
        return f"--cursor {token}"


COMMAND_LINE = Wording()


def amount(omission: Omission) -> str:
    """What is omitted, and how much: "chart", "scanned page ×3", "deleted text (40 characters)"."""
    if omission.unit in _MEASURES:
        first = "" if omission.offset is None else f", the first at offset {omission.offset}"
        return f"{omission.subject} ({counted(omission.count, omission.unit)}{first})"
    return omission.subject if omission.count == 1 else f"{omission.subject} ×{omission.count:,}"


def explanation(omission: Omission, wording: Wording = COMMAND_LINE) -> str:
    """What is omitted, why, and what to do."""
    return "; ".join(
        filter(None, [": ".join(filter(None, [amount(omission), omission.cause])), wording.advice(omission)])
    )


def why_in_doubt(doubt: Doubt, wording: Wording = COMMAND_LINE) -> str:
    """A doubt's cause, and what to do."""
    return "; ".join(filter(None, [doubt.cause, wording.advice(doubt)]))


def doubt_codes(doubts: Iterable[Doubt]) -> str:
    return ", ".join(dict.fromkeys(doubt.code for doubt in doubts))


def placed_doubts(doubts: Iterable[Doubt], wording: Wording = COMMAND_LINE) -> list[str]:
    """A line for each cause of doubt, which starts with its first addresses."""
    places: dict[str, dict[str, None]] = {}
    for doubt in doubts:
        places.setdefault(why_in_doubt(doubt, wording), {})[doubt.address] = None
    return [f"at {first_few(list(addresses), ', ')}, {why}" for why, addresses in places.items()]


def listed(omissions: Iterable[Omission]) -> str:
    """The omissions on one line: each kind once, and losses first, with the address of the first of each."""
    merged = sorted(Omissions(omissions).records(), key=lambda omission: omission.reason is Reason.POLICY)
    named = [amount(o) if o.reason is Reason.POLICY or _is_part(o) else f"{amount(o)} at {o.address}" for o in merged]
    return first_few(named, ", ")


def coverage_line(coverage: Coverage, view: View) -> str:
    return ". ".join(" / ".join(clauses) for clauses in coverage_sentences(coverage, view))


def coverage_sentences(coverage: Coverage, view: View, wording: Wording = COMMAND_LINE) -> list[list[str]]:
    """The sentences of the verdict, each as its clauses. Each loss and each doubt is a clause."""
    if coverage.empty:
        return [["complete: the document is empty"]]
    sentences = [[_status_sentence(coverage) + (". Some of it is OCR, which may misread" if coverage.ocr else "")]]
    omissions = Omissions(filter(view.omits, coverage.omissions)).records()
    if losses := [_placed(omission, wording) for omission in omissions if omission.reason is not Reason.POLICY]:
        sentences.append(_headed("Not read", losses))
    if coverage.doubts:
        sentences.append(_headed("In doubt", placed_doubts(coverage.doubts, wording)))
    if coverage.unexplained.weight:
        where = first_few([line.part for line in coverage.parts if line.unexplained.weight], ", ")
        sentences.append([f"Unexplained: {coverage.unexplained} in {where}"])
    if policy := [omission for omission in omissions if omission.reason is Reason.POLICY]:
        named = [", ".join(filter(None, [amount(omission), wording.advice(omission)])) for omission in policy]
        sentences.append(["Set aside: " + "; ".join(named)])
    return sentences


def _status_sentence(coverage: Coverage) -> str:
    if coverage.status is Status.PENDING:
        return "pending: only a part of the document was read"
    if coverage.status is Status.SHALLOW and not coverage.extracted.weight:
        return f"shallow: no text is out ({coverage.extracted})".removesuffix(" (no text)")
    if coverage.status is Status.SHALLOW and (
        coverage.ratio >= SHALLOW_BELOW or coverage.ratio != counted_share(coverage.parts)
    ):
        # What is lost was never counted as text, as a scan's words are not, so no share of the count tells the truth.
        return f"shallow: only a part is out ({coverage.extracted})"
    return f"{coverage.status}: {percent(coverage.ratio)} of the counted text is out ({coverage.extracted})"


def _headed(heading: str, clauses: list[str]) -> list[str]:
    first, *rest = _shortened(clauses, _MOST_NAMED)
    return [f"{heading}: {first}", *rest]


def _placed(omission: Omission, wording: Wording) -> str:
    text = explanation(omission, wording)
    return text if _is_part(omission) else f"at {omission.address}, {text}"


def _is_part(omission: Omission) -> bool:
    """Whether its subject says where it is, as "body" does."""
    return omission.subject == omission.address


def percent(ratio: float) -> str:
    """A ratio as a percentage, rounded down so that only the whole is 100%."""
    return f"{int(ratio * 1000 + 1e-9) / 10:g}%"


def first_few(items: list[str], separator: str, most: int = _MOST_NAMED) -> str:
    return separator.join(_shortened(items, most))


def _shortened(items: list[str], most: int) -> list[str]:
    return [*items[:most], f"and {len(items) - most:,} more"] if len(items) > most else items


def labelled(address: str, label: str) -> str:
    """A page's address, with its printed number if it has one."""
    return f"{address} (printed {label})" if label else address
