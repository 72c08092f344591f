"""The properties of an SVG's elements, from their attributes, the file's style sheets and their own `style`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from unabridged.parsers.vector.drawing import Font
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.web.css import rules, values

Style = Mapping[str, str]

_INHERITED = """
    fill fill-opacity stroke visibility font-size font-family font-weight font-style text-anchor text-decoration
    dominant-baseline alignment-baseline white-space writing-mode opacity display mask filter mix-blend-mode
"""
_OWN = "clip-path transform baseline-shift width padding-top margin-left align-items justify-content"
_INHERITED_NAMES, _NAMES = frozenset(_INHERITED.split()), frozenset(f"{_INHERITED} {_OWN}".split())
_DECLARATION = re.compile(r"(?:^|;)\s*+([\w-]++)\s*+:([^;!]*+)")
_PLAIN_SELECTOR = re.compile(r"[\w\s.#>*-]+")
_CONDITION = re.compile(r"[.#]?[\w-]+")
_HTML = {"b": "font-weight:bold", "strong": "font-weight:bold", "i": "font-style:italic", "em": "font-style:italic"}
_HTML |= dict.fromkeys(("s", "del", "strike"), "text-decoration:line-through")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_BOLD = ("bold", "bolder", "600", "700", "800", "900")

#: Its specificity and order, the conditions on an element and on its ancestors from the nearest, and its declarations.
_Rule = tuple[tuple[int, ...], list[set[str]], Style]


class Styles:
    """Gives each element its style. Selectors of names, classes, ids and ancestors apply; `count` is told the work."""

    def __init__(self, root: Element, count: Callable[[int], None]) -> None:
        self.count = count
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        sheet = rules.parse("".join(element.text or "" for element in root.iter("{*}style")))
        for order, (selectors, body, _) in enumerate(sheet.rules):
            declared = _declarations(body)
            for selector in filter(_PLAIN_SELECTOR.fullmatch, map(str.strip, selectors.split(",") if declared else ())):
                steps = [set(_CONDITION.findall(step)) for step in reversed(selector.replace(">", " ").split())]
                rank = selector.count("#"), selector.count("."), len(steps), order
                self._rules[min(steps[0], default="") if steps else "-"].append((rank, steps, declared))

    def of(self, element: Element, parent: Style) -> Style:
        css = element.get("style", "")
        self.count(len(css) // 10)
        own = {name: value.strip() for name, value in element.items() if name in _NAMES}
        if element.get(_SPACE) == "preserve":
            own["white-space"] = "pre"
        own |= _declarations(_HTML.get(local_name(element), ""))
        for _, _, declared in sorted(self._matches(element), key=lambda rule: rule[0]) if self._rules else ():
            own |= declared
        own |= _declarations(css)
        style = {name: value for name, value in parent.items() if name in _INHERITED_NAMES}
        if "font-size" in own:
            em = font_of(parent).size
            size = values.pixels(own["font-size"], em)
            own["font-size"] = f"{em if size is None else size:f}"
        if "opacity" in own:
            own["opacity"] = f"{share(own, 'opacity') * share(parent, 'opacity'):f}"
        if parent.get("display") == "none":
            own.pop("display", None)
        return style | {name: value for name, value in own.items() if value != "inherit"}

    def _matches(self, element: Element) -> Iterator[_Rule]:
        facts = _facts(element)
        for rule in (rule for fact in ("", *facts) for rule in self._rules.get(fact, ())):
            own, *outer = rule[1]
            self.count(1 + len(outer))
            ancestors = map(self._counted_facts, element.iterancestors())
            if own <= facts and all(any(step <= found for found in ancestors) for step in outer):
                yield rule

    def _counted_facts(self, element: Element) -> set[str]:
        self.count(len(facts := _facts(element)) // 4)
        return facts


def font_of(style: Style) -> Font:
    size = values.pixels(style.get("font-size", ""))
    return Font(
        values.MEDIUM if size is None else size,
        style.get("font-family", "").partition(",")[0].strip("'\" "),
        style.get("font-weight") in _BOLD,
        style.get("font-style") in ("italic", "oblique"),
        "line-through" in style.get("text-decoration", ""),
    )


def share(style: Style, name: str) -> float:
    """An opacity, from 0 to 1."""
    found = values.pixels(style.get(name, "1"), 1)
    return 1 if found is None else found


def is_hidden(style: Style) -> bool:
    is_off = style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")
    return is_off or share(style, "opacity") <= 0


def is_filled(style: Style) -> bool:
    return style.get("fill") not in ("none", "transparent") and share(style, "fill-opacity") > 0


def is_stroked(style: Style) -> bool:
    return style.get("stroke", "none") not in ("none", "transparent")


def opaque_colour(style: Style) -> int | None:
    """The colour of the filling as 0xRRGGBB, if it is known and nothing shows through it."""
    is_mixed = any(style.get(name, "none") not in ("none", "normal") for name in ("mask", "filter", "mix-blend-mode"))
    colour = values.color(style.get("fill", "black").lower())
    if is_mixed or not isinstance(colour, tuple) or share(style, "opacity") * share(style, "fill-opacity") < 1:
        return None
    return int.from_bytes(bytes(round(min(max(0, channel), 255)) for channel in colour))


def _facts(element: Element) -> set[str]:
    return {local_name(element), f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())}


def _declarations(css: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in _DECLARATION.findall(css):
        if name == "font":
            found |= values.declarations(f"font:{value}").normal
        elif name in _NAMES:
            found[name] = value.strip()
    return found
