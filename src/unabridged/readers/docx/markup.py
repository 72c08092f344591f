"""WordprocessingML's namespaces, and helpers that read its values, walk its elements and search its bytes."""

import re
from collections.abc import Iterable, Iterator

from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.colors import CLEAR, WHITE, from_hex

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"

VAL = W + "val"
ALTERNATE_CONTENT = MC + "AlternateContent"

#: Properties and range marks, which may stand among content at any level.
NO_CONTENT = frozenset(
    W + name
    for name in """
    pPr rPr sectPr tblPr tblPrEx tblGrid trPr tcPr sdtPr sdtEndPr smartTagPr customXmlPr rubyPr fldData
    bookmarkStart bookmarkEnd commentRangeStart commentRangeEnd permStart permEnd proofErr lastRenderedPageBreak
    moveFromRangeStart moveFromRangeEnd moveToRangeStart moveToRangeEnd
    """.split()  # noqa: SIM905
)

#: The children of the body by whose count a place in it is given.
COUNTED = ("p", "tbl", "sdt")
_COMMON_NAMES = {W + name: name for name in ("p", "tbl", "tr", "tc")}
_OFF = frozenset({"0", "false", "off"})
_READABLE = [f"{{*}}{name}" for name in ("t", "delText", "sym", "symEx", "blip", "imagedata", "chart", "relIds")]

_OVERLAP_BYTES, _TAGS_BYTES = 4096, 512


def value(parent: Element | None, name: str, default: str = "") -> str:
    """The w:val of the child with this local name."""
    return value_of(child(parent, name), default)


def child(parent: Element | None, name: str) -> Element | None:
    return None if parent is None else next(parent.iterchildren(W + name), None)


def by_tag(parent: Element | None) -> dict[object, Element]:
    """The first child with each tag, for a caller that wants several."""
    return {} if parent is None else {found.tag: found for found in parent[::-1]}


def value_of(setting: Element | None, default: str = "") -> str:
    return default if setting is None else setting.get(VAL, default)


def is_on(element: Element | None) -> bool:
    """Whether an on/off property is on. ECMA-376 Part 1, 17.17.4: one that is present is, unless it says otherwise."""
    return element is not None and element.get(VAL) not in _OFF


def integer(written: str | None, default: int) -> int:
    try:
        return int(written or "")
    except ValueError:
        return default


def has_other_markup(data: bytes) -> bool:
    """Whether there is a comment, CDATA or a processing instruction, whose angle brackets are no tags.

    One byte is found much faster than two, so that is tried first.
    """
    return (b"!" in data and b"<!" in data) or (b"?" in data and b"<?" in data)


def chosen_branch(alternatives: Element) -> Iterable[Element]:
    """The one branch of an mc:AlternateContent that is read: the first with content of a kind that we know."""
    readable = (branch for branch in alternatives if next(branch.iter(*_READABLE), None) is not None)
    return next(readable, next(iter(alternatives), ()))


def left_indent(setting: Element | None) -> int | None:
    """The left indent of a w:ind (17.3.1.12), when it is in twips."""
    twips = "" if setting is None else setting.get(W + "left") or setting.get(W + "start", "")
    return integer(twips, 0) if twips.isdecimal() else None


def color_of(setting: Element, attribute: str = "val", theme: str = "themeColor") -> int | None:
    """The colour that a property names (17.3.2.6). A theme colour may be out of date, so only white is trusted."""
    color = from_hex(setting.get(W + attribute))
    name = setting.get(W + theme, "none")
    is_white = (
        name in ("background1", "light1") and color == WHITE and not any("Shade" in key for key in setting.attrib)
    )
    return color if name == "none" or is_white else None


def shading_of(setting: Element | None) -> int | None:
    """The colour that a w:shd paints (17.3.5)."""
    pattern = value_of(setting, "clear")
    if setting is None or pattern == "nil":
        return CLEAR
    if pattern != "clear":
        return color_of(setting) if pattern == "solid" else None
    if setting.get(W + "fill", "auto") == "auto" and setting.get(W + "themeFill") is None:
        return CLEAR
    return color_of(setting, "fill", "themeFill")


def with_locators(
    elements: Iterable[Element], path: str, counts: dict[str, int] | None = None
) -> Iterator[tuple[Element, str, str]]:
    """Each element that may hold content, with its tag and its path: `body/tbl[1]/tr[2]`.

    `counts` has, by local name, how many came before these.
    """
    counts = {} if counts is None else counts
    for element in elements:
        tag: str = element.tag  # type: ignore[assignment]
        name = _COMMON_NAMES.get(tag)
        if name or tag not in NO_CONTENT:
            name = name or tag.rpartition("}")[2]
            count = counts[name] = counts.get(name, 0) + 1
            yield element, tag, f"{path}/{name}[{count}]"


def unwrapped(wrapper: Element) -> Iterable[Element]:
    """The content of an element that only wraps it, as a content control does."""
    return chosen_branch(wrapper) if wrapper.tag == ALTERNATE_CONTENT else wrapper


def bytes_after(package: Package, part: str, *words: bytes) -> Iterator[bytes]:
    """The bytes that start at each occurrence of these words in a part, as far as a few tags reach."""
    for data in overlapping_chunks(package, part):
        for word in words:
            at = -1
            while (at := data.find(word, at + 1)) >= 0:
                yield data[at : at + _TAGS_BYTES]


def part_matches(package: Package, part: str, pattern: bytes) -> bool:
    return any(re.search(pattern, data) for data in overlapping_chunks(package, part))


def overlapping_chunks(package: Package, part: str) -> Iterator[bytes]:
    """A part's chunks, each preceded by the end of the one before."""
    tail = b""
    for chunk in package.chunks(part):
        yield tail + chunk
        tail = chunk[-_OVERLAP_BYTES:]
