"""Tells headings by their outline level or style (ECMA-376 Part 1, 17.3.1.20)."""

import re

from unabridged.template.word.markup import Node

# Built-in styles keep their English names in every language, though not their ids.
_BUILT_IN = re.compile(r"heading ?[1-9]|title|subtitle", re.IGNORECASE)
_BODY_LEVEL = "9"


class Headings:
    def __init__(self, styles: Node | None) -> None:
        self._styles = {style.get("styleId"): style for style in styles.children} if styles else {}
        self._known: dict[bytes, str] = {}

    def role(self, properties: Node) -> str:
        if (role := self._known.get(content := properties.content)) is None:
            role = self._known[content] = "heading" if self._is_heading(properties) else ""
        return role

    def _is_heading(self, properties: Node) -> bool:
        if level := properties.value("outlineLvl"):
            return level != _BODY_LEVEL
        id, seen = properties.value("pStyle"), {""}
        while id not in seen and (style := self._styles.get(id)):
            seen.add(id)
            if (own := style.find("pPr")) and (level := own.value("outlineLvl")):
                return level != _BODY_LEVEL
            if _BUILT_IN.fullmatch(style.value("name")):
                return True
            id = style.value("basedOn")
        return bool(_BUILT_IN.fullmatch(id))
