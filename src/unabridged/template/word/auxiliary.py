"""Reads the auxiliary text of a Word file: properties, comments, link targets, and the text of charts and diagrams."""

from collections.abc import Callable, Iterator

from unabridged.errors import DamagedError
from unabridged.template.model import AuxiliaryText
from unabridged.template.word.markup import PLAIN_RUN, Node
from unabridged.template.word.package import Parts

# The rest are the program's own: times of saving, counts of words, its version.
_PROPERTIES = (
    "title",
    "subject",
    "description",
    "keywords",
    "category",
    "contentStatus",
    "creator",
    "Company",
    "Manager",
)

_Found = Iterator[tuple[str, str]]


def read(parts: Parts, stories: list[str], skipped: Callable[[DamagedError], None]) -> Iterator[AuxiliaryText]:
    """The text in the parts that the package and its stories link to. `skipped` is told of each damaged part."""
    seen = set()
    for story in ("", *stories):
        try:
            links = list(parts.package.relationships(story).values())
        except DamagedError as error:
            skipped(error)
            continue
        for link in links:
            if link.external and link.type == "hyperlink":
                yield AuxiliaryText("link target", story, link.target)
            elif link.type in _READERS and link.target in parts and link.target not in seen:
                seen.add(link.target)
                try:
                    root = parts.tree(link.target)
                except DamagedError as error:
                    skipped(error)
                    continue
                name = parts.stored_name(link.target)
                yield from (
                    AuxiliaryText(place, name, text) for place, text in _READERS[link.type](root) if text.strip()
                )


def _paragraphs(root: Node, place: str) -> _Found:
    for paragraph in root.iter("p"):
        yield place, "".join(text.text for text in paragraph.iter("t", PLAIN_RUN))


def _chart(root: Node) -> _Found:
    yield from _paragraphs(root, "chart text")
    for strings in root.iter("strCache", "strLit", "multiLvlStrCache"):
        yield from (("chart label", value.text) for value in strings.iter("v"))


def _custom_xml(root: Node) -> _Found:
    for child in root.children:
        yield from _custom_xml(child)
    if not root.children:
        yield f"custom XML {root.local}", root.text


def _properties(root: Node) -> _Found:
    return ((f"property {item.local.lower()}", item.text) for item in root.children if item.local in _PROPERTIES)


_READERS: dict[str, Callable[[Node], _Found]] = {
    "core-properties": _properties,
    "extended-properties": _properties,
    "extendedProperties": _properties,
    **dict.fromkeys(
        ("custom-properties", "customProperties"),
        lambda root: ((f"property {item.get('name')}", item.text.strip()) for item in root.children),
    ),
    "settings": lambda root: ((f"variable {item.get('name')}", item.get("val")) for item in root.iter("docVar")),
    "comments": lambda root: _paragraphs(root, "comment"),
    "diagramData": lambda root: _paragraphs(root, "diagram text"),
    "chart": _chart,
    "chartEx": _chart,
    "customXml": _custom_xml,
}
