"""The declarations that a page's style sheets give each element (CSS Cascade 5, 6)."""

import posixpath
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from unabridged.parsers.text import decode_whole
from unabridged.readers.families.web.css import Stylesheets, rules
from unabridged.readers.families.web.css import rules as media
from unabridged.readers.families.web.css.selectors import Matcher, Selector, TooCostly
from unabridged.readers.families.web.css.values import (
    BACKDROP,
    SHEET_FAMILY,
    SHEET_STYLE,
    SHEET_WEIGHT,
    STRIKE_LINE,
    DeclarationBlock,
    Declarations,
    declarations,
    pixels,
)
from unabridged.readers.families.web.tree import Node, Page
from unabridged.source import Source

# Emphasis that a class gives is a matter of design. It may set a heading off, but stresses no words.
_RENAMED = {"font-weight": SHEET_WEIGHT, "font-style": SHEET_STYLE, "font-family": SHEET_FAMILY}
_CONSEQUENTIAL = frozenset({"text-decoration-line", "display", "visibility", "opacity", STRIKE_LINE})
_VARIABLE = re.compile(r"var\(\s*+(--[\w-]++)\s*+(?:,([^()]*+))?\)")
_LONGEST_VARIABLE = 40
# A sheet from these only declares fonts, so its absence changes nothing.
_FONTS = re.compile(r"//(?:fonts\.|use\.typekit\.)|font-?awesome")
_DEEPEST_IMPORT = 8

_Match = tuple[int, Selector, DeclarationBlock]


class Cascade:
    """The result of applying a page's style sheets."""

    def __init__(self) -> None:
        #: The elements that any rule matches, and the block of each. Those that the same rules match share one.
        self.nodes: list[Node] = []
        self.blocks: list[DeclarationBlock] = []
        #: The elements that a rule shows once a person points, clicks or ticks.
        self.revealed: set[Node] = set()
        #: Whether every sheet was at hand and every rule applied, and whether one that strikes or hides was not.
        self.is_whole = True
        self.is_cut_short = False


def cascade(page: Page, stored: Stylesheets | None) -> Cascade:
    """Applies the page's own style sheets, and the linked ones that `stored` finds."""
    found = Cascade()
    for scope, nodes in _scopes(page).items():
        loader = _Loader(stored)
        for element in page.sheets[scope]:
            loader.add(element)
        found.is_whole &= loader.is_whole
        if loader.sheets and nodes:
            _apply(loader.sheets, nodes, Matcher(nodes, page.scopes[scope], page), found)
    return found


def _scopes(page: Page) -> dict[Node, list[Node]]:
    """The elements that each group of sheets can reach. A frame or a shadow root has sheets of its own."""
    scopes = {}
    for scope in page.sheets:
        nodes, at = [], scope.start
        while at < scope.end:
            nodes.append(node := scope.all_elements[at])
            at = node.end if node in page.scopes else at + 1
        scopes[scope] = nodes
    return scopes


class _Loader:
    def __init__(self, stored: Stylesheets | None) -> None:
        self.sheets: list[rules.StyleSheet] = []
        self.is_whole = True
        self._stored = stored
        self._loaded: set[Source] = set()

    def add(self, element: LexborNode) -> None:
        given = {name: (value or "").strip() for name, value in element.attributes.items()}
        is_off = "disabled" in given or "alternate" in given.get("rel", "").lower()
        if (
            is_off
            or given.get("type", "").lower() not in ("", "text/css")
            or not media.media_applies(given.get("media", ""))
        ):
            return
        if element.tag == "style":
            self._add_sheet(rules.parse(element.text().replace("<![CDATA[", "").replace("]]>", "")), "", 0)
        else:
            self._load(given.get("href", ""), 0)

    def _add_sheet(self, sheet: rules.StyleSheet, address: str, depth: int) -> None:
        for imported in sheet.imports if depth < _DEEPEST_IMPORT else ():
            with suppress(ValueError):  # not an address
                is_relative = ":" not in address + imported  # `urljoin` drops a leading ".."
                joined = posixpath.join(posixpath.dirname(address), imported)
                self._load(joined if is_relative else urljoin(address, imported), depth + 1)
        self.sheets.append(sheet)

    def _load(self, address: str, depth: int) -> None:
        source = self._stored(address) if self._stored else None
        if source is None:
            self.is_whole &= bool(_FONTS.search(address))
        elif source not in self._loaded:
            self._loaded.add(source)
            self._add_sheet(source.shared(_sheet_of), address, depth)


def _sheet_of(source: Source) -> rules.StyleSheet:
    return rules.parse(decode_whole(source).text)


def _apply(sheets: list[rules.StyleSheet], nodes: list[Node], matcher: Matcher, found: Cascade) -> None:
    layers = {name: rank for rank, name in enumerate(dict.fromkeys(name for one in sheets for name in one.layers))}
    matches: list[_Match] = []
    # Elements that the same rules match share a chain. Each link is the index of the one before, and of a match.
    chains = [(0, 0)]
    first = nodes[0].start
    matched = array("i", [0]) * (nodes[-1].start + 1 - first)  # each element's last link
    for layer, selector, block in _candidates(sheets, matcher):
        try:
            longer: dict[int, int] = {}
            for node in matcher.matches(selector):
                if (earlier := matched[node.start - first]) not in longer:
                    longer[earlier] = len(chains)
                    chains.append((earlier, len(matches)))
                matched[node.start - first] = longer[earlier]
            if (toggled := selector.toggled()) and _reveals({**block.normal, **block.important}):
                found.revealed.update(matcher.matches(toggled))
        except TooCostly:
            found.is_whole = False
            found.is_cut_short |= not _CONSEQUENTIAL.isdisjoint((*block.normal, *block.important))
        matches.append((layers.get(layer, len(layers)), selector, block))
    used = {link: [matches[index] for index in _chain(chains, link)] for link in set(matched) if link}
    variables = _variables([block for listed in used.values() for _, _, block in listed])
    merged = {link: _merged(listed, variables) for link, listed in used.items()}
    for node in nodes:
        if link := matched[node.start - first]:
            found.nodes.append(node)
            found.blocks.append(merged[link])


def _chain(chains: list[tuple[int, int]], link: int) -> list[int]:
    """The matches of the chain that ends in a link, from the first."""
    indexes = []
    while link:
        link, index = chains[link]
        indexes.append(index)
    return indexes[::-1]


def _candidates(sheets: list[rules.StyleSheet], matcher: Matcher) -> Iterator[tuple[str, Selector, DeclarationBlock]]:
    for sheet in sheets:
        for listed, body, layer in sheet.rules:
            if (selectors := matcher.candidates(listed)) and any(block := declarations(body)):
                for selector in selectors:
                    if not selector.pseudo_element:
                        yield layer, selector, block
                    elif selector.pseudo_element in ("before", "after") and (drawn := _drawn(block)):
                        yield layer, selector, DeclarationBlock(drawn, {})


def _drawn(block: DeclarationBlock) -> Declarations:
    """What a `::before` or `::after` box does to its element: it may draw a line through the text, or a background."""
    css = {**block.normal, **block.important}
    is_wide = css.get("width") == "100%" or ("left" in css and "right" in css)
    is_thin = 0 < (pixels(css.get("height", "1px")) or 0) <= 3 and css.get("height", "")[-1:] != "%"
    is_midway = css.get("top", "").endswith("%") and 35 <= (pixels(css["top"], 100) or 0) <= 65
    if css.get("position") == "absolute" and is_wide and is_thin and is_midway and css.get("z-index", "")[:1] != "-":
        return {STRIKE_LINE: "yes"}
    return {BACKDROP: "yes"} if "background-color" in css or "background-image" in css else {}


def _reveals(css: Declarations) -> bool:
    sizes = (css.get(name, "0") for name in ("opacity", "height", "max-height"))
    is_shown = css.get("display", "none") != "none" or css.get("visibility") == "visible"
    return is_shown or any(pixels(size) != 0 for size in sizes)


def _variables(blocks: list[DeclarationBlock]) -> dict[str, str]:
    """The custom properties. One that has several values on the page is "?", which no property takes."""
    found: dict[str, str] = {}
    for block in {id(block): block for block in blocks}.values():
        for name, value in block.variables.items():
            if found.setdefault(name, value) != value or len(value) > _LONGEST_VARIABLE:
                found[name] = "?"
    return found


def _merged(matches: list[_Match], variables: dict[str, str]) -> DeclarationBlock:
    """The declarations of several rules as one block.

    The later wins, in the order of layers and then of specificity. Among important ones, the earlier layer does.
    """
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    for _, _, block in sorted(matches, key=lambda match: (match[0], match[1].specificity)):
        normal.update(block.normal)
    for _, _, block in sorted(matches, key=lambda match: (-match[0], match[1].specificity)):
        important.update(block.important)
    return DeclarationBlock(_computed(normal, variables), _computed(important, variables))


def _computed(css: Declarations, variables: dict[str, str]) -> Declarations:
    def substitute(use: re.Match[str]) -> str:
        return variables.get(use[1]) or (use[2] or "?").strip()

    kept = ((_RENAMED.get(name, name), value) for name, value in css.items())
    return {name: _VARIABLE.sub(substitute, value) if "var(" in value else value for name, value in kept}
