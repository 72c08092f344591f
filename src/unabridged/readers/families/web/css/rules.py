"""Parses a style sheet into the rules that apply on a desktop screen (CSS Syntax 3, Nesting 1, Media Queries 4)."""

import operator
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from unabridged.readers.families.web.css.selectors import split_list
from unabridged.readers.families.web.css.values import HEIGHT, STRING, WIDTH, pixels, without_comments

_TEXT = rf"""(?:[^{{}}"'\\]++|{STRING}|\\.?)*+"""
# The text up to a brace, and then a whole block that holds no other, or else that brace.
_STEP = re.compile(rf"({_TEXT})(?:\{{({_TEXT})\}}|([{{}}])|\Z)", re.DOTALL)
_STATEMENT = re.compile(rf"""((?:[^;"'(\\]++|{STRING}|\([^)]*+\)?|\\.?)*+)(?:;|\Z)""", re.DOTALL)
_IMPORT = re.compile(r"""@import\s*+(?:url\(\s*+)?(?:"([^"]*+)"|'([^']*+)'|([^\s)]++))\s*+\)?(.*)""", re.I | re.S)
_IMPORT_CONDITION = re.compile(r"(?:layer|supports)(?:\([^)]*+\)?)?")
_AT_RULE = re.compile(r"@([\w-]*+)(.*)", re.DOTALL)
# Nested lists of selectors multiply. No sheet that a person wrote comes near this many characters.
_LONGEST_NESTED = 2000


#: Its selectors, its declarations and its layer.
Rule = tuple[str, str, str]

_SIZES = {"width": WIDTH, "height": HEIGHT, "device-width": WIDTH, "device-height": HEIGHT, "device-pixel-ratio": 1}
_FEATURES = {
    "orientation": "landscape", "hover": "hover", "any-hover": "hover", "pointer": "fine", "any-pointer": "fine",
    "prefers-color-scheme": "light", "prefers-reduced-motion": "no-preference", "forced-colors": "none",
}  # fmt: skip
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_TERM = re.compile(r"\(([^()]*+)\)|([\w-]++)")
_SIGN = re.compile(r"([<>]=?|=)")


class StyleSheet(NamedTuple):
    """A parsed style sheet."""

    rules: list[Rule]
    #: The addresses of the sheets whose rules come before these.
    imports: list[str]
    #: The cascade layers, as they are named.
    layers: list[str]


class _Group(NamedTuple):
    """What a block inherits from those around it."""

    selectors: str = ""
    layer: str = ""


def parse(css: str) -> StyleSheet:
    sheet = StyleSheet([], [], [])
    groups: list[_Group | None] = [_Group()]  # None for a block that does not apply
    for text, body, brace in _STEP.findall(without_comments(css).replace("<!--", "").replace("-->", "")):
        group = groups[-1]
        if body and group and not group.selectors and "@" not in text and ";" not in text:  # nearly every rule
            sheet.rules.append((text, body, group.layer))
            continue
        prelude = text
        if group and (";" in text or brace == "}"):
            *statements, prelude = _statements(text + ";" if brace == "}" else text)
            _add_statements(sheet, group, statements)
        if brace == "}":
            del groups[max(len(groups) - 1, 1) :]
        elif brace or body:
            inner = group and _entered(sheet, group, prelude.strip())
            if brace:
                groups.append(inner)
            elif inner and inner.selectors:
                sheet.rules.append((inner.selectors, body, inner.layer))
    return sheet


def _statements(text: str) -> list[str]:
    """The text cut at its semicolons. The last piece is what follows the last of them."""
    return _STATEMENT.findall(text + " ")[:-1]


def _add_statements(sheet: StyleSheet, group: _Group, statements: list[str]) -> None:
    if group.selectors:
        sheet.rules.append((group.selectors, ";".join(statements), group.layer))
        return
    for statement in map(str.strip, statements):
        if statement.startswith("@layer"):
            sheet.layers.extend(name.strip() for name in statement.removeprefix("@layer").split(","))
        elif (found := _IMPORT.match(statement)) and media_applies(_IMPORT_CONDITION.sub("", found[4])):
            sheet.imports.append(found[1] or found[2] or found[3] or "")


def _entered(sheet: StyleSheet, outer: _Group, prelude: str) -> _Group | None:
    if not (at_rule := _AT_RULE.match(prelude)):
        selectors = _nested(outer.selectors, prelude) if outer.selectors else prelude
        return _Group(selectors, outer.layer) if selectors else None
    name, condition = at_rule[1].lower(), at_rule[2].strip()
    if name == "layer":
        sheet.layers.append(outer.layer or condition or "anonymous")
        return _Group(outer.selectors, sheet.layers[-1])
    holds = media_applies(condition) if name == "media" else name == "supports" and not condition.startswith("not")
    return outer if holds else None


def _nested(outer: str, inner: str) -> str:
    if len(outer) * (inner.count(",") + inner.count("&") + 1) + len(inner) * (outer.count(",") + 1) > _LONGEST_NESTED:
        return ""
    children = [child if "&" in child else f"& {child}" for child in split_list(inner)]
    return ",".join(child.replace("&", parent) for parent in split_list(outer) for child in children)


@lru_cache(maxsize=256)
def media_applies(queries: str) -> bool:
    """Whether a list of media queries holds for a desktop screen in light mode."""
    return not queries.strip() or any(map(_query_holds, queries.lower().split(",")))


def _query_holds(query: str) -> bool:
    terms = _TERM.findall(query)
    words = {word for _, word in terms if word}
    answers = [_feature(feature) for feature, word in terms if not word]
    is_screen = words <= {"all", "screen", "and", "or", "not", "only"}
    return (is_screen and (any(answers) if "or" in words else all(answers))) != ("not" in words)


def _feature(feature: str) -> bool:
    name, colon, value = (part.strip() for part in feature.replace("-webkit-", "").partition(":"))
    if name in _FEATURES:
        return value == _FEATURES[name] if colon else _FEATURES[name] not in ("none", "no-preference")
    if not colon:  # a range, such as "400px <= width < 700px"
        parts = [part.strip() for part in _SIGN.split(name)]
    elif name.startswith(("min-", "max-")):
        parts = [name[4:], ">=" if name.startswith("min-") else "<=", value]
    else:
        parts = [name, "=", value]
    sizes = [_SIZES.get(part) or pixels(part) for part in parts[::2]]
    return len(sizes) > 1 and all(
        left is not None and right is not None and _COMPARISONS[sign](left, right)
        for (left, right), sign in zip(pairwise(sizes), parts[1::2], strict=True)
    )
