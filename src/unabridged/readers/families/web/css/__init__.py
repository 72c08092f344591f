"""CSS, as far as it changes what a page says: its syntax, media queries, selectors and cascade."""

from collections.abc import Callable

from unabridged.source import Source

#: Finds a stored style sheet by the address that the page gives it. It gives the same object each time.
Stylesheets = Callable[[str], Source | None]
