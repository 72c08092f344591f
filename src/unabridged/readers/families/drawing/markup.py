"""The names and small helpers that all of DrawingML needs."""

from collections.abc import Callable, Iterator

from unabridged.errors import DamagedError
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.families.slides.blocks import alt_text

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
ALTERNATIVES = MC + "AlternateContent"

TRUE = ("1", "true")


class Origin:
    """The package part that some DrawingML stands in, with what is needed to resolve its links."""

    __slots__ = ("_has_links", "address_of", "blends", "fields_are_codes", "package", "part")

    def __init__(
        self,
        package: Package,
        part: str,
        address_of: Callable[[str], str] = lambda part: "",
        fields_are_codes: bool = False,
    ) -> None:
        self.package = package
        self.part = part
        #: The address of another part, for a link inside the document. Empty when it has none.
        self.address_of = address_of
        #: Whether a field's text only names a value, as "[VALUE]" does in a chart, and so counts for nothing.
        self.fields_are_codes = fields_are_codes
        #: Whether text in a body can't be seen, given its fill and its highlight. Only a slide can tell.
        self.blends: Callable[[Element, Element, Element | None], bool] | None = None
        self._has_links = True

    def link_target(self, click: Element) -> str:
        """Where an `a:hlinkClick` leads, or "" for an action such as playing a film."""
        try:
            link = self.package.relationships(self.part).get(click.get(R + "id", "")) if self._has_links else None
        except DamagedError:  # the text stands without its links, and the part's reader names the fault
            link, self._has_links = None, False
        if link is None:
            return ""
        if link.external:
            return link.target
        address = self.address_of(link.target)
        return address and "#" + address


def child(element: Element, tag: str) -> Element | None:
    """`element.find(tag)`, at a third of its cost."""
    return next(element.iterchildren(tag), None)


def integer(text: str | None, default: int = 0) -> int:
    try:
        return default if text is None else int(text)
    except ValueError:
        return default


def branch(alternatives: Element) -> Iterator[Element]:
    """The content of an `mc:AlternateContent`, once: its first choice, or with none its fallback."""
    return (element for chosen in alternatives[:1] for element in chosen)


def typed_text(holder: Element) -> str:
    """All the text in an element, without that of fields, which are filled in afresh."""
    fields = {text for field in holder.iter(A + "fld") for text in field.iter("{*}t")}
    return " ".join("".join([text.text or "" for text in holder.iter("{*}t") if text not in fields]).split())


def description(properties: Element | None) -> str:
    """The alternative text in a `cNvPr`."""
    text = "" if properties is None else properties.get("descr") or properties.get("title") or ""
    return text and alt_text(text)
