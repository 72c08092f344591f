"""Finds what surrounds the content on any kind of page: navigation, notices of cookies, and the links in its margins.

A header or a footer is a place and no evidence, since an invoice has its number in one and its total in the other.
"""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from unabridged.model import Role
from unabridged.readers.families.web.main_content import names
from unabridged.readers.families.web.main_content.boxes import consents, polls, share_bars
from unabridged.readers.families.web.main_content.notices import AMOUNT, FIGURE, is_data, is_notice
from unabridged.readers.families.web.main_content.weights import content_nodes, in_sentence, link_share, weigh
from unabridged.readers.families.web.tree import BLOCKS, HEADINGS, Node

_NAVIGATION_ROLES = ("navigation", "search", "menu", "menubar", "toolbar")
_DIALOG_ROLES = ("dialog", "alertdialog")
_SECTIONS = ("article", "main", "section", "blockquote", "figure", "aside", "details", "li", "td")
_LANDMARKS = frozenset({"nav", "dialog", "search", "header", "footer"})
_TELLING = frozenset({"role", "class", "id"})
_CONTROLS = ("button", "select", "label")
# Whatever its name, an element with more than this share of the page's running text is a wrapper of the content.
_WRAPPER_SHARE = 0.6
_NAMES = names.FURNITURE | names.LINK_FURNITURE
_LITTLE_TEXT, _SENTENCE, _LONGEST_LABEL = 200, 50, 30
_MOSTLY_LINKS = 0.5
_LONG_TEXT, _LINKS_OF_SITE = 1000, 30
_SITE_BUSINESS = re.compile(r"cookie|newsletter|subscribe", re.IGNORECASE)
_RIGHTS = re.compile(r"\W*(?:copyright\s*(?:[©ⓒ]|\(c\)|\d{4})|[©ⓒ]|all rights reserved|powered by)", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_CONSENT = re.compile(r"(?:we use|site uses|use of) cookies", re.IGNORECASE)
_LONGEST_RIGHTS, _LONGEST_CONSENT = 100, 400
# A box with this many links, and this share of its text in them, is a map of the site.
_MANY_LINKS, _MUCH_LINKED = 8, 0.4


def is_main(node: Node) -> bool:
    return node.tag == "main" or node.attributes.get("role") == "main"


def set_aside_site(root: Node) -> None:
    """Sets aside all the furniture around an article, where the header and the footer are the site's."""
    _set_aside_boxes(root)
    for node in polls(root):
        node.role = Role.BOILERPLATE
    for node in _furniture(root):
        node.role = Role.BOILERPLATE


def set_aside_furniture(root: Node) -> None:
    """Sets aside only the furniture that is evidently the site's, on a page that is no article."""
    is_prose = cache(partial(_is_prose_on_site, root))
    _set_aside_boxes(root)
    for node in _furniture(root):
        if (
            _is_noise(node)
            or (_is_navigation(node) and not _states_something(node))
            or (_is_sites(node) and is_prose())
        ):
            node.role = Role.BOILERPLATE
        else:
            trim(node)


def _set_aside_boxes(root: Node) -> None:
    """Sets aside share bars and cookie notices, unless one is most of a page of some length."""
    for node in (*share_bars(root), *consents(root)):
        if node.size <= max(_WRAPPER_SHARE * root.size, _LITTLE_TEXT):
            node.role = Role.BOILERPLATE


def trim(margin: Node) -> None:
    """Sets aside what there is evidence against, in a part of the page that lies beside its content."""
    for node in _with_kept(margin):
        if not in_sentence(node) and (_is_links(node) or _is_small_print(node) or _is_control(node)):
            node.role = Role.BOILERPLATE


def _with_kept(node: Node) -> Iterator[Node]:
    if node.role is not Role.BOILERPLATE:
        yield node
    if node.role is not Role.BOILERPLATE:
        yield from content_nodes(node)


def _furniture(root: Node) -> Iterator[Node]:
    if not any(map(_may_be_furniture, root.all_elements)):
        return
    weights = weigh(root)
    holders = {above for node in root.descendants() if is_main(node) for above in (node, *node.ancestors())}
    for node in content_nodes(root):
        is_found = node not in holders and node.tag not in ("html", "body") and _is_furniture(node)
        if is_found and weights.get(node, 0) <= max(_WRAPPER_SHARE * weights[root], _LITTLE_TEXT):
            yield node


def _may_be_furniture(node: Node) -> bool:
    """The quick test, which spares the weighing of a long document that has no site around it."""
    return (node.tag in _LANDMARKS or not _TELLING.isdisjoint(node.attributes)) and _is_furniture(node)


def _is_furniture(node: Node) -> bool:
    role = node.attributes.get("role")
    if node.tag in ("nav", "dialog", "search") or role in (*_NAVIGATION_ROLES, *_DIALOG_ROLES, "banner", "contentinfo"):
        return True
    if node.tag == "footer":
        return not _in_section(node)
    if node.tag == "header" and not _in_section(node):  # HTML-AAM: only then is it the page's banner
        return link_share(node) > _MOSTLY_LINKS or not any(inner.tag == "h1" for inner in node.descendants())
    if not names.is_named(node, _NAMES) or in_sentence(node) or node.tag in ("tr", "tfoot"):
        return False
    if names.is_named(node, names.FURNITURE):
        return link_share(node) > _MOSTLY_LINKS or not _in_content(node)
    is_box = node.tag not in ("a", "table") and link_share(node) > _MOSTLY_LINKS
    return is_box and not _is_title(node)


def _is_prose_on_site(root: Node) -> bool:
    """Whether the page is running text among many links, as an article is that does not say it is one."""
    nodes = root.descendants()
    prose = sum(node.size - node.linked for node in nodes if node.size > _LITTLE_TEXT and _is_running_text(node))
    is_plain = not any(node.tag == "pre" for node in nodes)
    return is_plain and prose >= _LONG_TEXT and sum(map(_leads_away, nodes)) >= _LINKS_OF_SITE


def _is_running_text(node: Node) -> bool:
    return node.tag in ("p", "div", "td") and not any(inner.tag in BLOCKS for inner in node.elements)


def _is_sites(margin: Node) -> bool:
    """Whether a header or footer has the site's links or its copyright, and no title, amount or notice."""
    inside = margin.descendants()
    if any((node.tag == "h1" and not node.linked) or is_data(node) or is_notice(node) for node in inside):
        return False
    texts = list(_unlinked(margin))
    is_marked = sum(map(_leads_away, inside)) >= _MANY_LINKS or any(map(_RIGHTS.match, texts))
    return is_marked and not any(map(AMOUNT.search, texts))


def _is_navigation(node: Node) -> bool:
    if _is_tabs(node):
        return False
    is_landmark = node.tag in ("nav", "search") or node.get("role") in _NAVIGATION_ROLES
    return is_landmark or (names.is_named(node, names.NAVIGATION) and any(map(_leads_away, node.descendants())))


def _is_tabs(node: Node) -> bool:
    """Whether it is a row of tabs, whose labels say what the panels are."""
    return node.get("role") == "tablist" or names.is_named(node, names.TABS)


def _is_noise(node: Node) -> bool:
    if node.tag == "dialog" or node.get("role") in _DIALOG_ROLES:
        is_closed = "open" not in node.attributes if node.tag == "dialog" else node.get("aria-hidden") == "true"
        return is_closed or node.is_hidden or bool(_SITE_BUSINESS.search(node.text()))
    if not names.is_named(node, names.NOISE) or any(inner.tag in ("table", "h1") for inner in node.descendants()):
        return False
    return bool(node.linked) or not AMOUNT.search(node.text())


def _states_something(node: Node) -> bool:
    """Whether it has a title, a figure or a sentence outside its links."""
    if any(inner.tag == "h1" and not inner.linked for inner in node.descendants()):
        return True
    return any(len(text) >= _SENTENCE or FIGURE.search(text) for text in _unlinked(node))


def _unlinked(node: Node) -> Iterator[str]:
    for child in node.children:
        if isinstance(child, str):
            if any(map(str.isalnum, child)):
                yield child.strip()
        elif child.size and not (_leads_away(child) or child.tag in _CONTROLS or child.is_hidden or child.role):
            yield from _unlinked(child)


def _leads_away(node: Node) -> bool:
    """Whether it is a link to a page. A mail address or a telephone number is a fact, though it is a link."""
    return node.tag == "a" and "href" in node.attributes and not node.get("href").startswith(("mailto:", "tel:"))


def _is_links(node: Node) -> bool:
    """Whether it is several links and nothing else, but for a few words above a list of them."""
    if link_share(node) < _MUCH_LINKED or node.tag in HEADINGS or _is_tabs(node):
        return False
    inside = node.descendants()
    links = sum(map(_leads_away, inside))
    if links < 2 or any(inner.tag in ("h1", "th") and inner.size > inner.linked for inner in inside):
        return False
    if links >= _MANY_LINKS and not any(FIGURE.search(_YEAR.sub("", text)) for text in _unlinked(node)):
        return not any(map(is_notice, inside))
    words = list(islice((text for text in _unlinked(node) if not _is_prompt(text)), 2))
    if len(words) != 1:
        return not words
    is_label = len(words[0]) <= _LONGEST_LABEL and node.text().lstrip().startswith(words[0])
    return (
        is_label
        and not re.search(r"\d", words[0])
        and any(inner.tag == "ul" for inner in node.elements)
        and node.tag != "header"
    )


def _is_prompt(text: str) -> bool:
    """Whether the text only introduces a link, as "Next:" does."""
    return text.endswith(":") and len(text.split()) <= 2


def _is_small_print(node: Node) -> bool:
    """Whether it is a line about cookies, or about rights and nothing else."""
    if not 0 < node.size <= _LONGEST_CONSENT or any(inner.tag in BLOCKS for inner in node.descendants()):
        return False
    text = node.text()
    is_rights = node.size <= _LONGEST_RIGHTS and _RIGHTS.match(text) and not re.search(r"\d", _YEAR.sub("", text))
    return bool(is_rights or _CONSENT.search(text))


def _is_control(node: Node) -> bool:
    if node.is_hidden:
        return bool(node.linked) or any(inner.tag in ("form", "input") for inner in (node, *node.descendants()))
    if node.tag == "form":
        fields = {inner.get("type") for inner in node.descendants() if inner.tag == "input"}
        return names.is_named(node, names.SITE_FORMS) or "search" in fields or bool(_SITE_BUSINESS.search(node.text()))
    return node.tag == "button" and not FIGURE.search(node.text())


def _in_section(node: Node) -> bool:
    return any(above.tag in _SECTIONS or is_main(above) for above in node.ancestors())


def _in_content(node: Node) -> bool:
    return any(above.tag in ("article", "blockquote", "figure") or is_main(above) for above in node.ancestors())


def _is_title(node: Node) -> bool:
    """Whether it is mostly a heading. A manual's headings often link to themselves."""
    return any(near.tag in HEADINGS and near.size * 2 > node.size for near in (node, *node.elements))
