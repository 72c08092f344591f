"""Print headers and footers (18.3.1.46)."""

from collections.abc import Iterator

from unabridged.containers.xml import Element, local_name
from unabridged.model import Block
from unabridged.readers.shared.sheets.margins import KINDS, margin_boxes
from unabridged.readers.shared.sheets.markup import decoded


def margins(sheet: Element, name: str) -> Iterator[Block]:
    found = ((local_name(element), element.text or "") for element in sheet.iterfind(".//{*}headerFooter/*"))
    return margin_boxes(((kind, decoded(text)) for kind, text in found if kind in KINDS), name)
