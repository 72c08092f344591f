"""The names and small helpers that all of DrawingML needs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from unabridged.containers.opc import Package, Relationship
from unabridged.containers.xml import Element
from unabridged.errors import DamagedError
from unabridged.readers.shared.slides.blocks import alt_text

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
ALTERNATIVES = MC + "AlternateContent"

TRUE = ("1", "true")


@dataclass(frozen=True)
class Origin:
    """The part that some markup stands in."""

    package: Package
    part: str
    #: The address of another part, for a link inside the document. Empty when it has none.
    address_of: Callable[[str], str] = lambda part: ""
    #: Whether a field's text only names a value, as "[VALUE]" does in a chart, and so counts for nothing.
    fields_are_codes: bool = False

    def link_target(self, click: Element) -> str:
        """Where an `a:hlinkClick` leads, or "" for an action such as playing a film."""
        link = self._links.get(click.get(R + "id", ""))
        if link is None:
            return ""
        if link.external:
            return link.target
        address = self.address_of(link.target)
        return address and "#" + address

    @cached_property
    def _links(self) -> Mapping[str, Relationship]:
        try:
            return self.package.relationships(self.part)
        except DamagedError:
            return {}  # the text stands without its link, and the part's reader names the fault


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


def description(properties: Element | None) -> str:
    """The alternative text in a `cNvPr`."""
    text = "" if properties is None else properties.get("descr") or properties.get("title") or ""
    return alt_text(text)
