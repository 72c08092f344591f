"""Strings (18.4): shared, inline and rich."""

import re
from collections.abc import Iterator, Sequence

from unabridged.containers.opc import Package
from unabridged.containers.xml import Element, local_name
from unabridged.errors import DamagedError
from unabridged.readers.shared.sheets.marks import rich_text
from unabridged.readers.shared.sheets.markup import decoded, index, without_entities
from unabridged.readers.shared.spans import STRIKE, SUBSCRIPT, SUPERSCRIPT, Style, TextBuilder
from unabridged.readers.xlsx.pieces import Pieces

_SIMPLE_ITEM = re.compile(r'<si><t(?: xml:space="preserve")?>([^<]*+)</t></si>')
# Only styles that change the meaning are kept: 10² is not 102.
_STYLES: dict[tuple[str, str | None], Style] = {
    ("vertAlign", "superscript"): SUPERSCRIPT,
    ("vertAlign", "subscript"): SUBSCRIPT,
    **dict.fromkeys([("strike", None), ("strike", "1"), ("strike", "true")], STRIKE),
}


def text_of(item: Element) -> str:
    """The text of a string item, without its phonetic hints."""
    builder = TextBuilder()
    for child in item:
        name = local_name(child)
        if name == "t":
            builder.add(decoded(child.text or ""))
        elif name == "r":
            properties = [(local_name(setting), setting.get("val")) for setting in child.iterfind("{*}rPr/*")]
            text = "".join([t.text or "" for t in child.iterfind("{*}t")])
            builder.add(decoded(text), [_STYLES[setting] for setting in properties if setting in _STYLES])
    return rich_text(builder)


class SharedStrings:
    """The table is read only as far as the highest entry that has been asked for."""

    def __init__(self, package: Package, part: str) -> None:
        self._items: list[str | DamagedError] = []
        self._unread = _runs(package, part)
        self._fault = "the workbook has no shared string of that number"

    def text(self, reference: str) -> str:
        at = index(reference)
        while at is not None and at >= len(self._items) and self._read_on():
            pass
        if at is None or at >= len(self._items):
            raise DamagedError(self._fault)
        if isinstance(item := self._items[at], DamagedError):
            raise DamagedError(str(item))
        return item

    def _read_on(self) -> bool:
        try:
            self._items += next(self._unread)
        except StopIteration:
            return False
        except DamagedError as error:
            self._fault = str(error)
        return True


def _runs(package: Package, part: str) -> Iterator[Sequence[str | DamagedError]]:
    pieces = Pieces(package, part, "sst", "si")
    for piece in pieces:
        found = _SIMPLE_ITEM.split(markup := pieces.text(piece))
        if len(found) == 1 or "".join(found[::2]).strip():
            items = (e for e in pieces.elements(piece) if isinstance(e, DamagedError) or local_name(e) == "si")
            yield [item if isinstance(item, DamagedError) else text_of(item) for item in items]
        elif "&" in markup or "_x" in markup:
            yield [decoded(without_entities(text)) for text in found[1::2]]
        else:
            yield found[1::2]
