"""Signs in a symbol font, such as the check boxes that filings and Word's pages set in Wingdings."""

import re

from unabridged.model import spans
from unabridged.readers.families.web.flow import Context
from unabridged.readers.families.web.tree import Node
from unabridged.readers.families.web.walk import Walk

#: A longer run is text with a wrong font, which browsers show in another.
LONGEST = 3
_FONT = re.compile(r"""[\s"']*(symbol|webdings|wingdings(?: [23])?)["']?\s*(?:,|$)""", re.IGNORECASE)


def font_of(node: Node) -> str:
    """The symbol font that the element itself names, if it does."""
    found = _FONT.match(node.style.css.get("font-family") or node.get("face"))
    return found[1] if found else ""


def symbols(walk: Walk, node: Node, context: Context) -> None:
    from unabridged.parsers.symbol_fonts import symbol_text

    walk.flow.write(symbol_text(node.text(), font_of(node)), context.styled(spans.GENERATED))
