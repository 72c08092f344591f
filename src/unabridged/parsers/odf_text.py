"""The two XML documents of an OpenDocument text."""

from typing import NamedTuple

from unabridged.parsers.odf import CONTENT, STYLES, OpenDocument, Tree
from unabridged.source import Source


class TextTrees(NamedTuple):
    """The parsed content and styles of a text document."""

    content: Tree
    #: With the common styles and the master pages. A flat file has them in its content.
    styles: Tree


def text_trees(source: Source) -> TextTrees:
    """Parses a text document. Get the result with `source.shared(text_trees)`, and don't modify it."""
    file = source.shared(OpenDocument)
    content = file.tree(CONTENT)
    return TextTrees(content, file.tree(STYLES) if STYLES in file else Tree(content.root))
