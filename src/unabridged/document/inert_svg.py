"""Rewrites an SVG file with only what draws, so that opening it runs no script and fetches nothing."""

import re

from lxml import etree

from unabridged.limits import Limits
from unabridged.parsers.xml import Element, local_name, tag_of

_SVG = "{http://www.w3.org/2000/svg}"
#: SVG 1.1's elements, but for scripts, animation, links, fonts and foreign content.
_DRAWING = re.compile(
    "svg|g|defs|symbol|use|switch|title|desc|style|path|rect|circle|ellipse|line|polyline|polygon|image|text|tspan"
    "|textPath|marker|linearGradient|radialGradient|stop|pattern|clipPath|mask|filter|fe[A-Z][A-Za-z]+"
)
_INNER_TARGET = re.compile(r"#|data:image/(?:png|jpe?g|gif|webp)[;,]")
#: What can fetch in CSS, and the escape that can disguise it.
_FETCHING = re.compile(r"""(?i)url\((?!\s*["']?#)|@import|image-set\(|image\(|src\(|\\""")


def inert_svg(data: bytes, limits: Limits) -> bytes | None:
    """The file without its active content, or None if it is no SVG."""
    limits.check("xml_bytes", len(data), "the picture's size in bytes")
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        return None
    if root.tag != _SVG + "svg":
        return None
    for element in list(root.iter()):
        if element.tag == _SVG + "a":
            element.tag = _SVG + "g" if element.text is None or not element.text.strip() else _SVG + "tspan"
        if not _draws(element):
            element.tag = "dropped"
        for name, value in element.items():
            if not _is_inert(name, value):
                del element.attrib[name]
    etree.strip_elements(root, "dropped", with_tail=False)
    return etree.tostring(root, encoding="utf-8")


def _draws(element: Element) -> bool:
    if not (isinstance(element.tag, str) and tag_of(element).startswith(_SVG)):
        return False
    name = local_name(element)
    return bool(_DRAWING.fullmatch(name)) and not (
        name == "style" and (len(element) or _FETCHING.search(element.text or ""))
    )


def _is_inert(attribute: str, value: str) -> bool:
    name = attribute.rpartition("}")[2].lower()
    if name == "href":
        return bool(_INNER_TARGET.match(value))
    return not (name.startswith("on") or name == "base" or _FETCHING.search(value))
