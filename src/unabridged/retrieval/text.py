"""Words a hit for people and agents."""

from unabridged.model import Reason
from unabridged.render import escape, phrases
from unabridged.retrieval.hits import Hit


def hit_text(hit: Hit, wording: phrases.Wording = phrases.COMMAND_LINE) -> str:
    """Lines that say where a hit lies and how far to trust it, then its text, quoted so that it can't pass for them."""
    about = hit.metadata
    place = about.address if about.address == about.end_address else f"{about.address} to {about.end_address}"
    verdict = ", ".join([about.coverage, *["OCR"] * (about.origin == "ocr")])
    losses = [omission for omission in about.omissions if omission.reason is not Reason.POLICY]
    lines = [": ".join(filter(None, [about.source, f"{place} [{verdict}]"]))]
    lines += [f"under: {' > '.join(about.headings)}"] * bool(about.headings)
    lines += (f"doubt: {line}" for line in phrases.placed_doubts(about.doubts, wording))
    lines += (f"not read: {phrases.explanation(omission, wording)}" for omission in losses)
    return "\n".join([*map(escape.one_line, lines), *(f"> {line}".rstrip() for line in hit.text.splitlines())]) + "\n"
