"""Excel's print headers and footers, and their formatting codes (ECMA-376 Part 1, 18.3.1.39)."""

import re
from collections.abc import Iterable, Iterator

from unabridged.model import Block, Box, Paragraph, Role
from unabridged.model.spans import GENERATED, TextBuilder

KINDS = {
    "oddHeader": ("Header", Role.HEADER),
    "evenHeader": ("Even-page header", Role.HEADER),
    "firstHeader": ("First-page header", Role.HEADER),
    "oddFooter": ("Footer", Role.FOOTER),
    "evenFooter": ("Even-page footer", Role.FOOTER),
    "firstFooter": ("First-page footer", Role.FOOTER),
}
# A font, a colour, a size, a page number with an offset, or one letter.
_CODE = r'&("[^"]*"|K[0-9A-Fa-f]{2}[0-9A-Fa-f+-][0-9A-Fa-f]{3}|[0-9]{1,3}|P[+-][0-9]+|[A-Za-z&+-])'
_FIELDS = {"P": "[page]", "N": "[pages]", "D": "[date]", "T": "[time]", "F": "[file]", "Z": "[folder]"}
_SECTIONS = "LCR"


def print_header_boxes(texts: Iterable[tuple[str, str]], name: str) -> Iterator[Block]:
    """A box for each distinct header or footer with words, of the sheet `name`. `texts` are keyed as `KINDS` is."""
    seen = set()
    for kind, text in texts:
        if text not in seen and re.sub(_CODE, "", text).strip():
            seen.add(text)
            label, role = KINDS[kind]
            yield Box(_sections(text, name, role), label=label, role=role, locator=kind)


def _sections(text: str, name: str, role: Role) -> list[Paragraph]:
    sections = {side: TextBuilder() for side in _SECTIONS}
    fields = {**_FIELDS, "A": name}
    first, *rest = re.split(_CODE, text)
    section = sections["C"]
    section.add(first)
    for code, literal in zip(rest[::2], rest[1::2], strict=True):
        section = sections.get(code, section)
        section.add(fields.get(code[0], ""), [GENERATED])
        section.add("&" + literal if code == "&" else literal)
    return [Paragraph(found.text, found.spans, role=role) for found in sections.values() if found.text.strip()]
