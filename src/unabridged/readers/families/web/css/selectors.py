"""Selectors (Selectors 4), and the elements that they match.

The parser's engine answers for attributes and pseudo-classes. Names are looked up in an index and combinators are
joined here, since the engine visits every element for each selector, and backtracks without bound over descendants.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from unabridged.readers.families.web.css.values import STRING
from unabridged.readers.families.web.tree import Node, Page

_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}\s?|.)"
_NAME = rf"(?:[\w-]++|[^\0-\x7f]|{_ESCAPE})++"
_ATTRIBUTE = rf"""\[(?:[^\]"']++|{STRING})*+\]?"""
_TOKEN = re.compile(rf"[.#]?{_NAME}|::?{_NAME}\(?|{_ATTRIBUTE}|\s*+[>+~,]\s*+|\s++|.", re.DOTALL)
_PLAIN_NAME = re.compile(r"[.#][\w-]++(?![^\0-\x7f])")
_NOT_PLAIN = re.compile(r"[(\[]|[.#][\w-]*+\\")
# What says nothing of the names that an element must have: a name with escapes, an attribute, and arguments.
_NOT_INDEXED = re.compile(rf"[.#][\w-]*+(?=\\){_NAME}|{_ATTRIBUTE}|\([^()\[\\]*+\)")
_DESCENDANT = re.compile(r"(?<=[^\s(,>+~])\s++(?=[^\s),>+~])")
_ATTRIBUTE_NAME = re.compile(r"\[\s*+((?:[\w-]|\\:)++)")
_NTH_CHILD = re.compile(r":nth-child\(\s*+([0-9]{1,9}|odd|even|2n|2n\+1)\s*+\)")
_PSEUDO_ELEMENTS = (":before", ":after", ":first-line", ":first-letter")
#: States that a person brings about.
_ACTIONS = (":hover", ":focus", ":focus-within", ":focus-visible", ":active", ":target")
_TOGGLES = (*_ACTIONS, ":checked", "[open]")
_RESPELLED = {":link": "[href]", ":any-link": "[href]"}
# The work allowed for one page, in elements visited here. The engine's steps are quicker.
_STEPS, _STEPS_PER_ELEMENT, _ENGINE_STEPS_PER_STEP = 1_000_000, 40, 20
_MOST_SEARCHES = 20  # any more are too costly all the same


class Compound(NamedTuple):
    """A compound selector: the tests on one element, between two combinators."""

    combinator: str  # before it; " " for a descendant
    names: tuple[str, ...]  # "p", ".old", "#total"
    conditions: tuple[str, ...]  # "[lang=en]", ":not(.new)"


class Selector(NamedTuple):
    """A parsed selector."""

    compounds: tuple[Compound, ...]
    specificity: tuple[int, int, int]
    pseudo_element: str

    def toggled(self) -> "Selector | None":
        """The selector as it would match once a person has acted. None if no action bears on it."""
        if not any(one in _TOGGLES for compound in self.compounds for one in compound.conditions):
            return None
        compounds = tuple(
            compound._replace(conditions=tuple(one for one in compound.conditions if one not in _TOGGLES))
            for compound in self.compounds
        )
        return self._replace(compounds=compounds)


def _pieces(selectors: str) -> Iterator[str]:
    """Simple selectors, combinators and commas. A function is one piece, with its arguments."""
    depth = start = 0
    for token in _TOKEN.finditer(selectors):
        text = token[0]
        depth += (text[-1] == "(" and text[-2:] != "\\(") - (text == ")")
        if depth <= 0:
            yield selectors[start : token.end()]
            depth, start = 0, token.end()


def split_list(selectors: str) -> list[str]:
    if "," not in selectors or _is_plain(selectors):
        return [selector.strip() for selector in selectors.split(",")]
    listed: list[list[str]] = [[]]
    for piece in _pieces(selectors):
        if piece.strip() == ",":
            listed.append([])
        else:
            listed[-1].append(piece)
    return ["".join(pieces).strip() for pieces in listed]


def _is_plain(selectors: str) -> bool:
    return "(" not in selectors and "[" not in selectors and "\\" not in selectors


@lru_cache(maxsize=1024)  # the chapters of a book share their rules
def parse(selector: str) -> Selector:
    compounds: list[Compound] = []
    combinator, pseudo_element = " ", ""
    names: list[str] = []
    conditions: list[str] = []
    pieces = list(_pieces(selector)) if "(" in selector else _TOKEN.findall(selector)
    for piece in [*pieces, " "]:
        if piece.strip() in ("", ">", "+", "~"):
            compounds.append(Compound(combinator, tuple(names), tuple(conditions)))
            combinator, names, conditions = piece.strip() or " ", [], []
        elif piece.startswith("::") or piece.lower() in _PSEUDO_ELEMENTS:
            pseudo_element = piece.lower().lstrip(":")
        elif piece[0] in ":[":
            conditions.append(_RESPELLED.get(piece, piece.replace("|", "\\:", 1) if _has_prefix(piece) else piece))
        elif piece != "*":
            name = re.sub(_ESCAPE, _unescaped, piece) if "\\" in piece else piece
            names.append(name if piece[0] in ".#" else name.lower())
    return Selector(tuple(compounds), _specificity(pieces), pseudo_element)


def _has_prefix(condition: str) -> bool:
    """Whether an attribute selector has a namespace. Books write `[epub|type]` for what HTML knows as `epub:type`."""
    return bool(re.match(r"\[\w++\|(?!=)", condition))


def _unescaped(escape: re.Match[str]) -> str:
    text = escape[0][1:]
    return chr(min(int(text, 16), 0x10FFFF)) if text[0] in "0123456789abcdefABCDEF" else text


def _specificity(pieces: Iterable[str], depth: int = 0) -> tuple[int, int, int]:
    """The counts of ids, classes and types (Selectors 4, 17)."""
    ids = classes = types = 0
    for piece in pieces:
        name, _, arguments = piece.partition("(")
        if name in (":is", ":not", ":has") and depth < 3:
            inner = max(_specificity(_pieces(argument), depth + 1) for argument in split_list(arguments[:-1]))
            ids, classes, types = ids + inner[0], classes + inner[1], types + inner[2]
        elif name != ":where":
            ids, classes, types = ids + (piece[0] == "#"), classes + (piece[0] in ".:["), types + piece[0].isalpha()
    return ids, classes, types


class TooCostly(Exception):
    """Matching the selector would take time out of proportion to the page."""


def _own_test(condition: str, nodes: Sequence[Node]) -> Callable[[Node], bool]:
    """A test of an attribute or a position, for elements that the parser no longer holds. Any other is `TooCostly`."""
    if attribute := _ATTRIBUTE_NAME.match(condition):
        import html

        name = attribute[1].replace("\\", "").lower()
        values = {node.get(name) for node in nodes if name in node.attributes}
        samples = LexborHTMLParser("".join(f'<i {name}="{html.escape(value)}"></i>' for value in values))
        try:
            meeting = {sample.attributes[name] or "" for sample in samples.css(f"i{condition}")}
        except SelectolaxError:
            meeting = set()
        return lambda node: name in node.attributes and node.get(name) in meeting
    if condition == ":last-child":
        return lambda node: bool(node.parent and node.parent.elements[-1] is node)
    if nth := _NTH_CHILD.fullmatch(":nth-child(1)" if condition == ":first-child" else condition):
        if nth[1].isdecimal():
            return lambda node: _position(node) == int(nth[1])
        return lambda node: _position(node) % 2 == (nth[1] in ("odd", "2n+1"))
    if condition == ":root":
        return lambda node: node.tag == "html"
    if condition in (":checked", ":disabled", ":visited"):
        return lambda node: condition[1:] in node.attributes
    raise TooCostly


def _position(node: Node) -> int:
    """Its place among its parent's elements, from 1."""
    return node.parent.index_after(node) if node.parent else 1


class Matcher:
    """Matches selectors among the elements of one document or shadow tree."""

    def __init__(self, nodes: Sequence[Node], parsed: LexborNode, page: Page) -> None:
        ignores_case = page.has_quirks
        self._nodes, self._parsed, self._ignores_case, self._depth = nodes, parsed, ignores_case, page.depth
        self._steps_left: float = _STEPS + _STEPS_PER_ELEMENT * len(nodes)
        self._meeting: dict[str, set[int]] = {}
        self._found: dict[tuple[tuple[str, ...], ...], Sequence[Node]] = {}
        self._named: dict[str, list[Node]] = defaultdict(list)
        for node in nodes:
            self._named[node.tag].append(node)
            if classes := node.attributes.get("class"):
                for name in set((classes.lower() if ignores_case else classes).split()):
                    self._named["." + name].append(node)
            if identifier := node.attributes.get("id"):
                self._named["#" + (identifier.lower() if ignores_case else identifier)].append(node)
        self._names = frozenset(self._named)

    def candidates(self, selectors: str) -> list[Selector]:
        """The selectors of a list that may match. Most of a site's selectors name a class that the page lacks."""
        if _is_plain(selectors):
            return [parse(one.strip()) for one in selectors.split(",") if self._has_names(one) and one.strip()]
        bare = _NOT_INDEXED.sub(" ", selectors)
        if _is_plain(bare) and not any(map(self._has_names, bare.split(","))):
            return []
        return [parse(one) for one in split_list(selectors) if one and self._has_names(_NOT_PLAIN.split(one, 1)[0])]

    def _has_names(self, selector: str) -> bool:
        return self._names.issuperset(_PLAIN_NAME.findall(selector.lower() if self._ignores_case else selector))

    def matches(self, selector: Selector) -> Sequence[Node]:
        """The elements that the selector matches, in document order. Raises `TooCostly`."""
        found: Sequence[Node] = ()
        for index, compound in enumerate(selector.compounds):
            subjects = self._compound(compound)
            self._spend(len(subjects) + len(found))
            found = self._joined(found, compound.combinator, subjects) if index else subjects
            if not found:
                break
        return found

    def _compound(self, compound: Compound) -> Sequence[Node]:
        if compound[1:] not in self._found:
            named = [self._named.get(name.lower() if self._ignores_case else name, []) for name in compound.names]
            named.sort(key=len)
            found, others = named[0] if named else self._nodes, named[1:]
            for other in others:
                self._spend(len(other) if found else 0)
                also = set(other) if found else set()
                found = [node for node in found if node in also]
            for condition in compound.conditions:
                found = self._filtered(found, condition) if found and condition not in _ACTIONS else []
            self._found[compound[1:]] = found
        return self._found[compound[1:]]

    def _filtered(self, nodes: Sequence[Node], condition: str) -> list[Node]:
        """The elements that meet a condition."""
        self._spend(len(nodes))
        if all(node.key for node in nodes):
            meeting = self._meets(condition)
            return [node for node in nodes if node.key in meeting]
        return list(filter(_own_test(condition, nodes), nodes))

    def _meets(self, condition: str) -> set[int]:
        if condition not in self._meeting:
            self._spend(self._engine_steps(condition) / _ENGINE_STEPS_PER_STEP)
            try:
                found = self._parsed.css(condition)
            except SelectolaxError:  # a state that a stored page is never in, or a vendor's own
                found = []
            self._meeting[condition] = {element.mem_id for element in found}
            self._steps_left -= len(found)
        return self._meeting[condition]

    def _engine_steps(self, condition: str) -> float:
        """Estimates the engine's work. Each search among ancestors, descendants or siblings multiplies it."""
        if condition[0] == "[":
            return len(self._nodes)
        bare = re.sub(r":nth-[a-z-]++\([-+\w\s]*?(?=\)| of )", ":nth-(", re.sub(_ATTRIBUTE, "x", condition))
        # The selectors of one list are tried in turn, unless they nest.
        listed = bare.split(",") if bare.count("(") <= 2 else [bare]
        downward = max(len(_DESCENDANT.findall(one)) for one in listed) + bare.count(":has(")
        sideways = bare.count("~") + bare.count(":nth-") + ("-of-type" in bare)
        steps = (1 + bare.count(",")) * len(self._nodes) * float(self._depth) ** min(downward, _MOST_SEARCHES)
        if sideways:
            average, most = self._siblings
            steps *= average * float(most) ** min(sideways - 1, _MOST_SEARCHES)
        return steps

    @cached_property
    def _siblings(self) -> tuple[float, int]:
        """How many earlier siblings an element has on average, and at most."""
        counts = [len(node.elements) for node in self._nodes]
        return 1 + sum(count * count for count in counts) / len(counts) / 2, max(counts)

    def _joined(self, before: Sequence[Node], combinator: str, subjects: Sequence[Node]) -> list[Node]:
        if combinator == " ":
            starts = [node.start for node in before]
            reach = [0, *accumulate((node.end for node in before), max)]
            return [node for node in subjects if node.start <= reach[bisect_left(starts, node.start)]]
        if combinator == "~":
            first = {node.parent: node.start for node in reversed(before)}
            return [node for node in subjects if first.get(node.parent, node.start) < node.start]
        chosen = set(before)
        if combinator == ">":
            return [node for node in subjects if node.parent in chosen]
        return [node for node in subjects if self._previous.get(node) in chosen]

    @cached_property
    def _previous(self) -> dict[Node, Node]:
        return {second: first for node in self._nodes for first, second in pairwise(node.elements)}

    def _spend(self, steps: float) -> None:
        if steps > max(self._steps_left, 0):
            raise TooCostly
        self._steps_left -= steps
