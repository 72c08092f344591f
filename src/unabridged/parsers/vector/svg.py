"""Parses an SVG file into its tree. No DTD is read, and no entity is expanded into text."""

import re

from unabridged.errors import UnsafeError
from unabridged.limits import Limits
from unabridged.parsers import xml

#: The elements that hold text, and those in them whose content is not shown.
TEXTS = frozenset({"text", "foreignObject", "flowRoot", "textArea"})
NOT_TEXT = frozenset({"title", "desc", "metadata", "style", "script", "annotation"})

_NAME = "the picture"
_DOCTYPE = re.compile(rb"<!DOCTYPE\s[^\[>]*+(?:\[([^\]]*+)\]\s*+)?>")
# Illustrator declares the names of its namespaces as entities.
_NAMESPACE = re.compile(rb"""<!ENTITY\s+(\w+)\s+["'](https?://[\w./-]{1,100})["']\s*>""")
_NAMESPACE_USE = re.compile(rb"""(?<==["'])&(\w+);(?=["'])""")
# A bitmap may be longer than the parser lets an attribute be.
_LONG_ADDRESS = re.compile(rb"""(?<=href=["'])data:[^"'<]{4096,}+""")
_SET_ASIDE = "set-aside:"


def has_content(data: bytes) -> bool:
    """Whether an SVG file may have text or a bitmap. Most clip art has neither, and need not be parsed."""
    return b"\0" in data[:4] or bool(re.search(rb"[<:](?:text|foreignObject|flowRoot|textArea|image)[\s>]", data))


class Svg:
    """The tree of an SVG file."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        limits.check("xml_bytes", len(data), "the size of a picture in bytes")
        if xml.encoding_of(data, _NAME) == "utf-16":
            data = data.decode("utf-16", "replace").encode()
        if doctype := _DOCTYPE.search(data, 0, data.find(b"<svg") if b"<svg" in data else len(data)):
            names = dict(_NAMESPACE.findall(doctype[1] or b""))
            if b"<!ENTITY" in _NAMESPACE.sub(b"", doctype[1] or b""):
                raise UnsafeError(f"{_NAME} declares entities, which attacks rely on. Save it again as plain SVG.")
            rest = _NAMESPACE_USE.sub(lambda use: names.get(use[1], use[0]), data[doctype.end() :])
            data = data[: doctype.start()] + rest
        self._addresses: dict[str, bytes] = {}
        self.root = xml.parse(xml.checked([_LONG_ADDRESS.sub(self._set_aside, data)], _NAME), _NAME, limits)

    def address(self, element: xml.Element) -> str:
        """What an element refers to."""
        given = element.get("href") or element.get("{http://www.w3.org/1999/xlink}href") or ""
        return self._addresses[given].decode(errors="replace") if given in self._addresses else given.strip()

    def _set_aside(self, address: re.Match[bytes]) -> bytes:
        self._addresses[name := f"{_SET_ASIDE}{len(self._addresses)}"] = address[0]
        return name.encode()
