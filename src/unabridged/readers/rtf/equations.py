"""Equations. RTF spells each element of OMML as a group, whose name is the element's with an m before it."""

from lxml import etree

from unabridged.model import Mark
from unabridged.parsers.rtf import Group
from unabridged.parsers.xml import Element
from unabridged.readers.families.equations.omml import equation
from unabridged.readers.rtf.controls import State
from unabridged.readers.rtf.flow import is_deleted
from unabridged.readers.rtf.story import Story

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_STYLES = dict(enumerate(("p", "b", "i", "bi")))
_SCRIPTS = dict(enumerate(("roman", "script", "fraktur", "double-struck", "sans-serif", "monospace")))
#: A run is made for any text, and these open a run's group.
_NOT_ELEMENTS = frozenset({"mr", "msty", "mscr", "mnor", "mlit", "maln", "mbrk", "mvf", "mvt", "mvauth"})
#: Anything deeper comes out as its characters.
_DEEPEST = 64


def read_equation(story: Story, group: Group, state: State) -> None:
    root = etree.Element(_M + "oMath")
    _convert(story, group, dict(state), root, 0)
    text, latex = equation(root)
    if text:
        story.flow.write(text, state, (Mark.MATH, latex, ""))
    elif latex and not is_deleted(state):
        story.flow.line.point(Mark.MATH, latex)


def read_equation_lines(story: Story, group: Group, state: State) -> None:
    for line in group.find("moMath"):
        if story.flow.line.length:
            story.flow.write("\n", state)
        read_equation(story, line, state)
    story.flow.write("\n", state)


def _convert(story: Story, group: Group, state: State, parent: Element, depth: int) -> None:
    for item in group:
        if not isinstance(item, Group) or depth > _DEEPEST:
            for text, run_state in story.definitions.runs(Group([item]), state):
                _add_run(story, parent, text, run_state)
        elif item.name in ("mmathPict", "pict"):
            continue
        elif item.name.startswith("m") and item.name.endswith("Pr"):
            _add_properties(story, item, state, etree.SubElement(parent, _M + item.name[1:]))
        elif _is_element(item):
            _convert(story, item, dict(state), etree.SubElement(parent, _M + item.name[1:]), depth + 1)
        elif not item.optional:
            _convert(story, item, dict(state), parent, depth + 1)


def _is_element(group: Group) -> bool:
    return len(group.name) > 1 and group.name.startswith("m") and group.name not in _NOT_ELEMENTS


def _add_properties(story: Story, group: Group, state: State, element: Element) -> None:
    for setting in group.groups():
        if len(setting.name) > 1:
            value = _storable(story.definitions.plain_text(setting, state).strip())
            child = etree.SubElement(element, _M + setting.name[1:])
            if value:
                child.set(_M + "val", value)


def _add_run(story: Story, parent: Element, text: str, state: State) -> None:
    if is_deleted(state):
        story.flow.write(text, state)
    elif text.strip() or (text and len(parent)):
        run = etree.SubElement(parent, _M + "r")
        properties = etree.SubElement(run, _M + "rPr")
        settings = {
            "sty": _STYLES.get(state["msty"]),
            "scr": _SCRIPTS.get(state["mscr"]),
            "nor": state["mnor"] and "on",
        }
        for name, value in settings.items():
            if value:
                etree.SubElement(properties, _M + name).set(_M + "val", value)
        etree.SubElement(run, _M + "t").text = _storable(text)


def _storable(text: str) -> str:
    """The text without the two code points that XML can't hold."""
    return text.replace("\ufffe", "").replace("\uffff", "")
