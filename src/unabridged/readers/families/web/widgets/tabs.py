"""Pairs tabs with their panels, and moves each label to the top of its panel (WAI-ARIA 1.2, `tab` and `tabpanel`)."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice, takewhile

from unabridged.readers.families.web.tree import BLOCKS, HEADINGS, Node, Page, names, remove

_ROW = re.compile(
    r"(?i)(?<![a-z])(?:tabs|tabbed|tab[-_]*(?:set|list|nav|bar|label|link|button|header|title)s?)(?![a-z])"
)
_PANEL = re.compile(r"(?i)(?<![a-z])tab(?:s|bed)?[-_]*(?:pane|content|block|body)")
_SELECTED = re.compile(r"(?i)(?<![a-z])(?:active|selected|current)(?![a-z])")
_TOGGLES = ("tab", "pill", "list")  # Bootstrap's
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_QUOTED = re.compile(r"""['"]#?([\w-]+)['"]""")
_CONTROLS = names("a button label li")
_CONTAINERS = names("div section article li pre figure")

_LONGEST_LABEL = 100  # characters
# How many wrappers may lie around a tab, around a row of them, and around their panels.
_MOST_WRAPPERS = 3
_MOST_PANELS = 50


def label_panels(page: Page) -> bool:
    """Moves the labels, and returns whether there were any. A tab whose panel is not in the page stays in its row."""
    tabs = [node for node in page.all_elements if node.attributes and _is_tab(node)]
    if not tabs:
        return False
    by_id = {node.get("id"): node for node in reversed(page.all_elements) if node.get("id")}
    labelled = {node.get("aria-labelledby"): node for node in page.all_elements if node.get("role") == "tabpanel"}
    labelled.pop("", None)
    labels: dict[Node, Node] = {}
    for row, members in _rows(tabs).items():
        named = [(tab, panel) for tab in members if (panel := labelled.get(tab.get("id")) or _target(tab, by_id))]
        is_sound = named and all(panel.start > tab.end for tab, panel in named)  # ids may be used twice
        for tab, panel in named if is_sound else _by_position(row, members):
            if panel.start > tab.end and (panel.size or panel.elements) and not _has_heading_above(tab, panel):
                labels.setdefault(panel, tab)
    radios = [radio for tab in labels.values() if (radio := by_id.get(tab.get("for"))) and radio.tag == "input"]
    remove([*labels.values(), *radios])
    for panel, tab in labels.items():
        _put_label(tab, panel)
    return bool(labels)


def _is_tab(node: Node) -> bool:
    if node.attributes.get("role") == "tab":
        return 0 < node.size <= _LONGEST_LABEL
    if node.tag not in _CONTROLS or not 0 < node.size <= _LONGEST_LABEL:
        return False
    if (node.get("data-bs-toggle") or node.get("data-toggle")) in _TOGGLES:
        return True
    if (node.tag == "a" and node.get("href")[:1] != "#") or (node.tag == "li" and "data-tab" not in node.attributes):
        return False
    for near in (node, *islice(node.ancestors(), _MOST_WRAPPERS if node.tag == "a" else 1)):
        if _is_panel(near):
            return False
        if _names_row(near.get("class") or near.get("id")):
            return True
    return False


@lru_cache(maxsize=1024)
def _names_row(classes: str) -> bool:
    return bool(_ROW.search(classes))


def _is_panel(node: Node) -> bool:
    return node.get("role") == "tabpanel" or bool(_PANEL.search(node.get("class")))


def _rows(tabs: list[Node]) -> dict[Node, list[Node]]:
    """The outermost tabs, by the nearest element around each that has more text than it."""
    rows: dict[Node, list[Node]] = defaultdict(list)
    end = 0
    for tab in tabs:
        if tab.start > end:
            around = list(islice(tab.ancestors(), _MOST_WRAPPERS))
            holders = (above for above in around if above.size > tab.size or above.get("role") == "tablist")
            rows[next(holders, around[-1])].append(tab)
            end = tab.end
    return rows


def _target(tab: Node, by_id: Mapping[str, Node]) -> Node | None:
    """The panel that the tab, or the link in it, names by its id."""
    for control in (tab, *tab.elements[:1]):
        pointers = [control.get(name).removeprefix("#") for name in _POINTERS]
        for name in (*pointers, *_QUOTED.findall(control.get("onclick"))):
            if (panel := by_id.get(name)) and panel.tag in _CONTAINERS:
                return panel
    return None


def _by_position(row: Node, tabs: list[Node]) -> list[tuple[Node, Node]]:
    """Pairs tabs with as many panels after them, or the selected tab with the only panel that a script has made."""
    inner = [node for node in row.elements if _is_panel(node)]
    if len(inner) == len(tabs):
        return list(zip(tabs, inner, strict=True))
    only = None
    for group in _groups_after(row, tabs[-1]):
        panels = list(takewhile(_is_panel, group))
        if not panels and _are_switched(tabs, group):
            panels = group
        if len(panels) == len(tabs):
            return list(zip(tabs, panels, strict=True))
        if len(panels) == 1 and not any(map(_is_panel, panels[0].elements)):
            only = only or panels[0]
    selected = [tab for tab in tabs if _is_selected(tab)]
    return [(selected[0], only)] if only and len(selected) == 1 else []


def _groups_after(row: Node, last: Node) -> Iterator[list[Node]]:
    """The siblings that follow the tabs, then the children of the first of those, and so on inwards."""
    for above in (row, *islice(row.ancestors(), _MOST_WRAPPERS)):
        at = above.index_after(last)
        group = [node for node in above.elements[at : at + _MOST_PANELS] if node.size or _is_panel(node)]
        if group := [node for node in group if node.tag in _CONTAINERS or _is_panel(node)]:
            for _ in range(_MOST_WRAPPERS):
                yield group
                if not (group := [node for node in group[0].elements if node.tag in BLOCKS or _is_panel(node)]):
                    break
            return


def _are_switched(tabs: list[Node], group: list[Node]) -> bool:
    """Whether these elements are panels though they have no such name, since only one of them is shown."""
    if len(group) != len(tabs) or len(group) < 2 or not all(node.tag in _CONTAINERS for node in group):
        return False
    concealed = sum(
        "hidden" in node.attributes or "display:none" in node.get("style").replace(" ", "") for node in group
    )
    return concealed == len(group) - 1 or sum(bool(_SELECTED.search(node.get("class"))) for node in group) == 1


def _is_selected(tab: Node) -> bool:
    if "aria-selected" in tab.attributes:
        return tab.get("aria-selected") == "true"
    return any(_SELECTED.search(near.get("class")) for near in (tab, tab.parent or tab) if near.size == tab.size)


def _has_heading_above(tab: Node, panel: Node) -> bool:
    """Whether the tab is a heading right above its panel, as in an accordion."""
    near = (tab, tab.parent or tab, *tab.descendants())
    between = tab.all_elements[tab.end : min(panel.start - 1, tab.end + _MOST_WRAPPERS)]
    return any(node.tag in HEADINGS for node in near) and not any(node.size for node in between)


def _put_label(tab: Node, panel: Node) -> None:
    """Makes the tab a bold line at the top of the panel, or above it if that is code."""
    for node in tab.descendants():
        if node.tag == "a" or node.tag in BLOCKS:
            node.tag, node.attributes = "span", {}
            node.children = [*node.children, " "]
    tab.tag, tab.attributes = "summary", {}
    label = Node("p", {}, None)
    label.children = [tab]
    if panel.tag == "pre":
        listing = Node("pre", {"class": panel.get("class")}, None)
        listing.children, panel.children, panel.tag = panel.children, [listing], "div"
    panel.children = [label, *panel.children]
    panel.attributes = {**panel.attributes, "role": "tabpanel"}
