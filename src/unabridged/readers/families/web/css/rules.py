"""A style sheet as the rules that apply on a screen (CSS Syntax 3, and CSS Nesting 1)."""

import re
from typing import NamedTuple

from unabridged.readers.families.web.css import media
from unabridged.readers.families.web.css.selectors import split_list
from unabridged.readers.families.web.css.values import STRING, without_comments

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


class Sheet(NamedTuple):
    rules: list[Rule]
    #: The addresses of the sheets whose rules come before these.
    imports: list[str]
    #: The cascade layers, as they are named.
    layers: list[str]


class _Group(NamedTuple):
    """What a block inherits from those around it."""

    selectors: str = ""
    layer: str = ""


def parse(css: str) -> Sheet:
    sheet = Sheet([], [], [])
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
    """The last is what follows the last semicolon."""
    return _STATEMENT.findall(text + " ")[:-1]


def _add_statements(sheet: Sheet, group: _Group, statements: list[str]) -> None:
    if group.selectors:
        sheet.rules.append((group.selectors, ";".join(statements), group.layer))
        return
    for statement in map(str.strip, statements):
        if statement.startswith("@layer"):
            sheet.layers.extend(name.strip() for name in statement.removeprefix("@layer").split(","))
        elif (found := _IMPORT.match(statement)) and media.applies(_IMPORT_CONDITION.sub("", found[4])):
            sheet.imports.append(found[1] or found[2] or found[3] or "")


def _entered(sheet: Sheet, outer: _Group, prelude: str) -> _Group | None:
    if not (at_rule := _AT_RULE.match(prelude)):
        selectors = _nested(outer.selectors, prelude) if outer.selectors else prelude
        return _Group(selectors, outer.layer) if selectors else None
    name, condition = at_rule[1].lower(), at_rule[2].strip()
    if name == "layer":
        sheet.layers.append(outer.layer or condition or "anonymous")
        return _Group(outer.selectors, sheet.layers[-1])
    holds = media.applies(condition) if name == "media" else name == "supports" and not condition.startswith("not")
    return outer if holds else None


def _nested(outer: str, inner: str) -> str:
    if len(outer) * (inner.count(",") + inner.count("&") + 1) + len(inner) * (outer.count(",") + 1) > _LONGEST_NESTED:
        return ""
    children = [child if "&" in child else f"& {child}" for child in split_list(inner)]
    return ",".join(child.replace("&", parent) for parent in split_list(outer) for child in children)
