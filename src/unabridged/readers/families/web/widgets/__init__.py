"""Rewrites widgets that only make sense on a screen as the plain elements that say the same."""

from unabridged.readers.families.web.tree import Page
from unabridged.readers.families.web.widgets.gutters import remove_gutters
from unabridged.readers.families.web.widgets.tabs import label_panels


def simplify(page: Page) -> None:
    """Puts each tab's label in its panel, and takes the line numbers out of code."""
    for rewrite in (label_panels, remove_gutters):
        if rewrite(page):
            page.reindex()
