"""What stands beside an article's text and is content all the same: warnings, notes, corrections and tables."""

import re

from unabridged.readers.families.web.main_content import names
from unabridged.readers.families.web.main_content.weights import link_share
from unabridged.readers.families.web.tables import is_layout, is_made_table
from unabridged.readers.families.web.tree import BLOCKS, Node

AMOUNT = re.compile(r"[$¢-¥\u20a0-\u20bf] ?\d|\d ?(?:[¢-¥\u20a0-\u20bf]|USD|EUR|GBP|CHF)|(?<![\d.,:])[\d,]++\.\d\d\s*$")
#: A count of pages or of new messages is no figure.
FIGURE = re.compile(r"\d[.,:/ -]?\d\d|[$¢-¥\u20a0-\u20bf%]")
RIGHTS = re.compile(r"^\W*(?:copyright\s*(?:[©ⓒ]|\d{4})|[©ⓒ])|all rights reserved", re.IGNORECASE)

_ROLES = ("note", "alert", "doc-notice", "doc-tip", "doc-errata", "doc-footnote", "doc-endnotes", "doc-example")
_OPENING = re.compile(
    r"\W*(?:(?:warning|caution|danger|important|attention|note|tip|update[d]?|disclaimer|disclosure|clarification"
    r"|retraction|erratum|corrections?|editor.?s.? note|achtung|warnung|hinweis|korrektur|avertissement|rectificatif"
    r"|advertencia|corrección|nota|attenzione|aviso|внимание|注意|警告|訂正|更正)\s*[:：!—–]"
    r"|correction\b|an? (?:earlier|previous) version of this"
    r"|this (?:article|story|post) (?:was|has been) (?:corrected|amended|retracted|updated to))",
    re.IGNORECASE,
)
# What a site says of itself in the same boxes.
_OF_THE_SITE = re.compile(
    r"cookies|javascript|your browser|newsletter|subscri(?:be|ption)|sign (?:up|in)\b|\bcomments\b|©|rights reserved"
    r"|affiliate|(?:earn|receive) an? (?:\w+ )?commission",
    re.IGNORECASE,
)
_STAMP = re.compile(r"\W*updated?\b.{0,45}", re.IGNORECASE | re.DOTALL)
_SHORTEST, _LONGEST = 5, 3000
_MOSTLY_LINKS = 0.6


def is_notice(node: Node, *, is_far: bool = False) -> bool:
    """Whether it is a warning, note or correction, by its role, its name or its first words.

    Far from the text, a note or a disclaimer is the site's.
    """
    if not _SHORTEST <= node.size <= _LONGEST or node.tag not in BLOCKS or node.is_hidden:
        return False
    is_named = names.is_named(node, names.WARNINGS if is_far else names.NOTICES) or (
        node.get("role") in _ROLES and not is_far
    )
    if link_share(node) > _MOSTLY_LINKS or not (is_named or _opens_as_notice(node)):
        return False
    text = node.text().strip()
    if is_far and text.lower().startswith("discl"):
        return False
    # A warning may well be about a browser or a subscription.
    return not _STAMP.fullmatch(text) and (
        not is_of_site(text) or (not is_far and names.is_named(node, names.WARNINGS))
    )


def is_of_site(text: str) -> bool:
    return bool(_OF_THE_SITE.search(text))


def _opens_as_notice(node: Node) -> bool:
    """Whether a paragraph's first words, or a box's title of one word, announce a notice."""
    first = next((child for child in node.children if (child.size if isinstance(child, Node) else child.strip())), "")
    if isinstance(first, Node) and first.tag in BLOCKS:
        return first.size <= len("Editor's note:") and bool(_OPENING.match(first.text().strip() + ":"))
    return bool(_OPENING.match(node.text()))


def is_data(node: Node) -> bool:
    """Whether it is a table or a list of terms, and no calendar or other grid of links."""
    is_made = node.tag != "table" and is_made_table(node)
    if not (is_made or node.tag in ("table", "dl")) or link_share(node) > _MOSTLY_LINKS / 2 or node.is_hidden:
        return False
    if node.tag == "dl":
        return sum(inner.tag == "dt" and inner.size > 0 for inner in node.descendants()) > 1
    return (is_made or not is_layout(node)) and not names.is_named(node, names.CALENDARS)
