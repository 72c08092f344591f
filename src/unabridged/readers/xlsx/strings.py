"""Strings (18.4): shared, inline and rich."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat

from unabridged.errors import DamagedError
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.sheets.markup import decoded, index, without_entities
from unabridged.readers.families.sheets.rich_text import Font, RichText, rich_text
from unabridged.readers.xlsx.splitter import XmlSplitter

_SIMPLE_ITEM = re.compile(r'<si><t(?: xml:space="preserve")?>([^<]*+)</t></si>')


def text_of(item: Element, font: Callable[[Element], Font]) -> str:
    """The text of a string item, without its phonetic hints."""
    if len(item) == 1 and local_name(item[0]) == "t":
        return decoded(item[0].text or "")
    return rich_text(_piece(child, font) for child in item.iterchildren("{*}t", "{*}r"))


def _piece(element: Element, font: Callable[[Element], Font]) -> tuple[str, Font | None]:
    own = next(element.iterchildren("{*}rPr"), None)
    return decoded("".join([t.text or "" for t in element.iter("{*}t")])), None if own is None else font(own)


class SharedStrings:
    """The shared string table, read only as far as the highest entry asked for. White space counts as empty."""

    def __init__(self, package: Package, part: str, font: Callable[[Element], Font]) -> None:
        self._font = font
        self.has_rich_text = False  # as far as it has been read
        self._texts: list[str] = []
        self._damaged: dict[int, str] = {}
        self._unread = _pieces(package, part)
        self._fault = "the workbook has no shared string of that number"

    def text(self, reference: str) -> str:
        at = index(reference)
        if at is None or not self._reaches(at):
            raise DamagedError(self._fault)
        if at in self._damaged:
            raise DamagedError(self._damaged[at])
        return self._texts[at]

    def column(self, references: Sequence[str]) -> Sequence[str] | None:
        """`text` of many at once, or None unless each is plainly the number of an intact entry."""
        if not "".join(references).encode().isdigit():
            return None
        try:
            numbers = list(map(int, references))
        except ValueError:  # one is empty, or has thousands of digits
            return None
        if not self._reaches(max(numbers)) or self._damaged:
            return None
        return list(map(self._texts.__getitem__, numbers))

    def _reaches(self, at: int) -> bool:
        try:
            while at >= len(self._texts):
                self._read(*next(self._unread))
        except StopIteration:
            return False
        except DamagedError as error:
            self._fault = str(error)
            return False
        return True

    def _read(self, splitter: XmlSplitter, piece: bytes) -> None:
        texts = _simple_texts(splitter.text(piece)) or self._parsed_texts(splitter.elements(piece))
        self._texts += ["" if text.isspace() else text for text in texts]

    def _parsed_texts(self, items: Iterable[Element | DamagedError]) -> list[str]:
        texts: list[str] = []
        for item in items:
            if isinstance(item, DamagedError):
                self._damaged[len(self._texts) + len(texts)] = str(item)
                texts.append("")
            elif local_name(item) == "si":
                texts.append(text_of(item, self._font))
        self.has_rich_text |= RichText in map(type, texts)
        return texts


def _pieces(package: Package, part: str) -> Iterator[tuple[XmlSplitter, bytes]]:
    splitter = XmlSplitter(package, part, "sst", "si")
    yield from zip(repeat(splitter), splitter)


def _simple_texts(markup: str) -> list[str]:
    """The items' texts if each is one plain text, and else nothing."""
    found = _SIMPLE_ITEM.split(markup)
    if "".join(found[::2]).strip():
        return []
    if "&" in markup or "_x" in markup:
        return [decoded(without_entities(text)) for text in found[1::2]]
    return found[1::2]
