"""The two XML documents of an OpenDocument text.

A list style spells out ten levels, and a text that came from Word or from a template defines many that it never uses.
In a short text they are most of the bytes, so they are cut out before it is parsed.
"""

import re
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.parsers.odf import CONTENT, STYLES, OpenDocument, Tree
from unabridged.source import Source

#: In a longer text, the search for the names of styles costs more than it saves.
_SHORT_BYTES = 1 << 17
_START, _END = b'<text:list-style style:name="', b"</text:list-style>"
#: All that is read or counted follows this. Nothing there is cut, so the census still sees the whole of it.
_CONTENT_START = re.compile(rb"<office:(?:body|master-styles)")
#: The value of any attribute that may name a list style.
_REFERENCE = re.compile(rb"""style-(?:name|override)\s*=\s*("[^"]*"|'[^']*')""")


class TextTrees(NamedTuple):
    content: Tree
    #: With the common styles and the master pages. A flat file has them in its content.
    styles: Tree


def text_trees(source: Source) -> TextTrees:
    """Get them with `source.shared(text_trees)`. Whoever asks must leave them as they are."""
    file = source.shared(OpenDocument)
    if STYLES not in file:
        return TextTrees(file.tree(CONTENT), Tree(file.tree(CONTENT).root))
    return _short_text(file) or TextTrees(file.tree(CONTENT), file.tree(STYLES))


def _short_text(file: OpenDocument) -> TextTrees | None:
    """None for a long text, and for one with a fault, which is then named at its place in the whole."""
    try:
        if file.size(CONTENT) > _SHORT_BYTES:
            return None
        content, styles = without_unused_list_styles(file.read(CONTENT), file.read(STYLES))
    except DamagedError:
        return None
    trees = TextTrees(file.parse([content], CONTENT), file.parse([styles], STYLES))
    return None if trees.content.fault or trees.styles.fault else trees


def without_unused_list_styles(*documents: bytes) -> list[bytes]:
    """A list style is used when any of the documents names it."""
    cut = [_pieces(document) for document in documents]
    if all(name is None for pieces in cut for name, _ in pieces):
        return list(documents)
    others = b"".join([markup for pieces in cut for name, markup in pieces if name is None])
    used = {quoted[1:-1] for quoted in _REFERENCE.findall(others)}
    # CDATA may only look like a definition, and a character reference may spell any name.
    if b"<!" in others or b"&" in b"".join(used):
        return list(documents)
    return [b"".join([markup for name, markup in pieces if name is None or name in used]) for pieces in cut]


def _pieces(document: bytes) -> list[tuple[bytes | None, bytes]]:
    """The whole document in order: each plain definition of a list style with its name, and the rest with None."""
    content = found.start() if (found := _CONTENT_START.search(document)) else 0
    first, *rest = document[:content].split(_START)
    pieces: list[tuple[bytes | None, bytes]] = [(None, first)]
    for piece in rest:
        inside, end, after = piece.partition(_END)
        name, is_empty = inside[: inside.find(b'"')], inside.startswith(b"/", inside.find(b">") - 1)
        is_plain = end and not is_empty and b"&" not in name
        pieces += [(name if is_plain else None, _START + inside + end), (None, after)]
    return [*pieces, (None, document[content:])]
