"""Rewrites an SVG file with only what draws, so that opening it runs no script and fetches nothing."""

import re

from lxml import etree

from unabridged.errors import UnsupportedError
from unabridged.limits import Limits
from unabridged.parsers.vector.svg import Svg
from unabridged.parsers.xml import Element, local_name, tag_of

_SVG = "{http://www.w3.org/2000/svg}"
_DROPPED = "dropped"
#: SVG 1.1's elements, but for styles, scripts, animation, links, fonts and foreign content.
_DRAWING = re.compile(
    "svg|g|defs|symbol|use|switch|title|desc|path|rect|circle|ellipse|line|polyline|polygon|image|text|tspan"
    "|textPath|marker|linearGradient|radialGradient|stop|pattern|clipPath|mask|filter|fe[A-Z][A-Za-z]+"
)
_INNER_TARGET = re.compile(r"#|data:image/(?:png|jpe?g|gif|webp)[;,]")
#: What can fetch in CSS, and the escape that can disguise it.
_FETCHING = re.compile(r"""(?i)url\((?!\s*["']?#)|@import|image-set\(|image\(|src\(|\\""")


def inert_svg(data: bytes, limits: Limits) -> bytes:
    """The file without its active content."""
    svg = Svg(data, limits)
    if svg.root.tag != _SVG + "svg":
        raise UnsupportedError("the SVG picture lacks its namespace, so no viewer would draw it.")
    for element in list(svg.root.iter()):
        if element.tag == _SVG + "a":
            is_in_text = next(element.iterancestors(_SVG + "text"), None) is not None
            element.tag = _SVG + ("tspan" if is_in_text else "g")
        if not _draws(element):
            element.tag = _DROPPED
        address = svg.address(element)
        for attribute, value in element.items():
            name = attribute.rpartition("}")[2].lower()
            if name == "href" and _INNER_TARGET.match(address):
                element.set(attribute, address)
            elif name.startswith("on") or name in ("href", "base") or _FETCHING.search(value):
                del element.attrib[attribute]
    etree.strip_elements(svg.root, _DROPPED, with_tail=False)
    return etree.tostring(svg.root, encoding="utf-8")


def _draws(element: Element) -> bool:
    if element.tag == _SVG + "style":
        return not (len(element) or _FETCHING.search(element.text or ""))
    return tag_of(element).startswith(_SVG) and bool(_DRAWING.fullmatch(local_name(element)))
