"""The labels of numbered paragraphs: from the text that the writer stored, the list table, or Word 6's \\pn."""

import re
from functools import partial
from typing import NamedTuple

from unabridged.parsers.rtf import TOKEN, Group
from unabridged.parsers.symbol_fonts import symbol_text
from unabridged.readers.families.word.lists import NUMBER_FORMATS, PLACEHOLDERS, ListMarker, bullet_label
from unabridged.readers.families.word.numbering import ListCounters, ListLevel, format_number
from unabridged.readers.rtf.controls import State
from unabridged.readers.rtf.definitions import Definitions, settings_of

_LEVELS = 9
_OLD_FORMATS = {
    "pnucrm": "upperRoman", "pnlcrm": "lowerRoman", "pnucltr": "upperLetter", "pnlcltr": "lowerLetter",
    "pnord": "ordinal", "pncard": "cardinalText", "pnordt": "ordinalText",
}  # fmt: skip
#: A stored label that is no number. Word's second bullet is the letter o.
_BULLET = re.compile(r"[\W_]*|o")


class _List(NamedTuple):
    sequence: int  # overrides of one list share its counters
    levels: dict[int, ListLevel]
    restarts: dict[int, int]  # by depth; each is used once


class Lists:
    """The file's list tables and counters, which give each numbered paragraph its label."""

    def __init__(self, definitions: Definitions, counters: ListCounters) -> None:
        self._definitions = definitions
        self._lists: dict[int | None, Group] = {}
        self._overrides: dict[int | None, Group] = {}
        self._resolved: dict[int, _List | None] = {}
        self._counters = counters
        self._old_numbers: dict[int, int] = {}  # by depth
        # TextEdit stores every label, so a list's paragraph without one carries on the item before it.
        self._stores_labels = "cocoartf" in definitions.decoder.header

    def define_lists(self, table: Group) -> None:
        self._lists |= {settings_of(entry).get("listid"): entry for entry in table.groups("list")}

    def define_overrides(self, table: Group) -> None:
        self._overrides |= {settings_of(entry).get("ls"): entry for entry in table.groups("listoverride")}
        self._resolved.clear()

    def next_item(self, state: State, stored: str | None) -> ListMarker | None:
        """Count a paragraph. `stored` is the label that its writer showed, if it gave one."""
        depth = min(max(state["ilvl"], 0), _LEVELS - 1)
        found = self._list(state["ls"]) if state["ls"] else None
        name = f"{state['ls']}"
        if found and depth in found.levels and (stored is not None or not self._stores_labels):
            level = found.levels[depth]
            start, language = found.restarts.pop(depth, None), partial(self._definitions.language, state)
            counted = self._counters.advance(found.sequence, found.levels, depth, start, language)
            label = bullet_label(level.text) if level.style == "bullet" else stored or counted or None
        elif state["pn"] is not None:
            name = f"pn{state['li']}"
            depth, label = self._old_item(state, depth, stored)
        elif stored:
            label = bullet_label(stored) if _BULLET.fullmatch(stored) else stored
        else:
            self._old_numbers.pop(-1, None)
            return None
        by_style = self._definitions.style(state["s"]).settings["ls"] == state["ls"] != 0
        return None if label is None else ListMarker(depth, label, name, None if by_style else state["li"])

    def _old_item(self, state: State, depth: int, stored: str | None) -> tuple[int, str | None]:
        definition = state["pn"]
        settings = settings_of(definition)
        if "pnlvlcont" in settings and not stored:
            return depth, None
        level = settings.get("pnlvl") or 0
        if "pnlvlblt" in settings or level == _LEVELS + 2 or (stored and _BULLET.fullmatch(stored)):
            return depth, bullet_label(stored or "")
        at = level - 1 if level <= _LEVELS else -1  # a simple list has no level, and ends at any other paragraph
        number = self._old_numbers.get(at, (settings.get("pnstart") or 1) - 1) + 1
        self._old_numbers = {other: last for other, last in self._old_numbers.items() if other < at} | {at: number}
        style = next((style for word, style in _OLD_FORMATS.items() if word in settings), "decimal")
        before, after = (self._definitions.plain_text(definition.child(name)) for name in ("pntxtb", "pntxta"))
        label = stored or before + format_number(number, style, partial(self._definitions.language, state)) + after
        return max(at, depth), label.strip()

    def _list(self, number: int) -> _List | None:
        if number not in self._resolved:
            self._resolved[number] = self._resolve(self._overrides[number]) if number in self._overrides else None
        return self._resolved[number]

    def _resolve(self, override: Group) -> _List:
        list_id = settings_of(override).get("listid")
        entries = dict(enumerate(self._lists.get(list_id, Group()).groups("listlevel")))
        restarts = {}
        for depth, change in enumerate(override.groups("lfolevel")):
            if entry := change.child("listlevel"):
                entries[depth] = entry
            settings = settings_of(change)
            if "listoverridestartat" in settings:
                restarts[depth] = (settings_of(entry) | settings).get("levelstartat", 1) or 0
        levels = {depth: self._level(entry) for depth, entry in entries.items() if depth < _LEVELS}
        return _List(list_id or 0, levels, restarts)

    def _level(self, entry: Group) -> ListLevel:
        settings = settings_of(entry)
        style = NUMBER_FORMATS.get(settings.get("levelnfcn") or settings.get("levelnfc") or 0, "decimal")
        restart_after = 0 if settings.get("levelnorestart") else None
        text = self._template(entry.child("leveltext"))
        if style == "bullet" and "f" in settings:
            text = symbol_text(text, self._definitions.decoder.font(settings["f"]).name)
        return ListLevel(
            style, text, settings.get("levelstartat", 1) or 0, restart_after, bool(settings.get("levellegal"))
        )

    def _template(self, group: Group) -> str:
        """A level's label pattern.

        Its first character is its length, and those from 0 to 8 stand for levels' numbers.
        """
        fallback = 0 if "\\uc0" in group.markup else 1
        decode = self._definitions.decoder.decode
        text = "".join(decode(raw, None, fallback) for _, raw in TOKEN.findall(group.markup)).lstrip(" ")
        return text[1 : 1 + ord(text[0])].removesuffix(";").translate(PLACEHOLDERS) if text else ""
