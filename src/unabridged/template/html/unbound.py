"""Tells the author of each `data-bind` that marks no value."""

from collections.abc import Collection, Iterator

from unabridged.template.html.tokens import Type, attributes
from unabridged.template.html.tree import Tree
from unabridged.template.model import Element

_LISTED = 10  # a page that a script binds may have hundreds


def cautions(tree: Tree, bound: Collection[Element]) -> Iterator[str]:
    used = {tree.tags.get(element) for element in bound}
    idle = [
        (tag, value)
        for tag in tree.tokens
        if tag.type is Type.START and tag not in used
        for name, value, _, _ in attributes(tree.page.text, tag)
        if name == "data-bind" and value
    ]
    for tag, value in idle[:_LISTED]:
        yield (
            f"line {tree.page.line(tree.page.offset(tag.start))}: data-bind={value!r} on <{tag.name}> binds nothing. "
            "Put it on a table, or on an element that holds the text of just one value."
        )
    if len(idle) > _LISTED:
        yield f"{len(idle) - _LISTED} more data-bind attributes bind nothing."
