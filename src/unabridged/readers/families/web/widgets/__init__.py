"""Rewrites widgets that only make sense on a screen as the plain elements that say the same."""

from functools import partial

from unabridged.readers.families.web.tree import Page
from unabridged.readers.families.web.widgets.gutters import remove_gutters
from unabridged.readers.families.web.widgets.tabs import label_panels
from unabridged.readers.families.web.widgets.tex import mark_formulas


def simplify(page: Page, markup: str) -> None:
    """Puts each tab's label in its panel, takes the line numbers out of code, and marks the TeX of formulas."""
    for rewrite in (label_panels, remove_gutters, partial(mark_formulas, markup=markup)):
        if rewrite(page):
            page.reindex()
