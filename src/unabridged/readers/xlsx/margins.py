"""Print headers and footers, and their formatting codes (18.3.1.39)."""

import re
from collections.abc import Iterator

from unabridged.containers.xml import Element, local_name
from unabridged.model import Block, Box, Paragraph, Role
from unabridged.readers.shared.spans import GENERATED, TextBuilder
from unabridged.readers.xlsx.markup import decoded

_KINDS = {
    "oddHeader": ("Header", Role.HEADER),
    "evenHeader": ("Even-page header", Role.HEADER),
    "firstHeader": ("First-page header", Role.HEADER),
    "oddFooter": ("Footer", Role.FOOTER),
    "evenFooter": ("Even-page footer", Role.FOOTER),
    "firstFooter": ("First-page footer", Role.FOOTER),
}
# A font, a colour, a size, a page number with an offset, or one letter.
_CODE = re.compile(r'&("[^"]*"|K[0-9A-Fa-f]{2}[0-9A-Fa-f+-][0-9A-Fa-f]{3}|[0-9]{1,3}|P[+-][0-9]+|[A-Za-z&+-])')
_FIELDS = {"P": "[page]", "N": "[pages]", "D": "[date]", "T": "[time]", "F": "[file]", "Z": "[folder]"}
_SECTIONS = "LCR"


def margins(sheet: Element, name: str) -> Iterator[Block]:
    """Each distinct one that has words of its own."""
    seen = set()
    for element in sheet.iterfind(".//{*}headerFooter/*"):
        if local_name(element) in _KINDS and element.text and element.text not in seen:
            seen.add(element.text)
            label, role = _KINDS[local_name(element)]
            if _CODE.sub("", text := decoded(element.text)).strip():
                yield Box(_sections(text, name, role), label=label, role=role, locator=local_name(element))


def _sections(text: str, name: str, role: Role) -> list[Paragraph]:
    sections = {side: TextBuilder() for side in _SECTIONS}
    fields = {**_FIELDS, "A": name}
    first, *rest = _CODE.split(text)
    section = sections["C"]
    section.add(first)
    for code, literal in zip(rest[::2], rest[1::2], strict=True):
        section = sections.get(code, section)
        section.add(fields.get(code[0], ""), [GENERATED])
        section.add("&" + literal if code == "&" else literal)
    return [Paragraph(found.text, found.spans, role=role) for found in sections.values() if found.text.strip()]
