"""Text that no passage holds, where an old value may linger."""

import html
from collections.abc import Iterator

from unabridged.template.html.tokens import Token, Type, attributes
from unabridged.template.html.tree import Tree
from unabridged.template.model import Aside, Element

_PLACES = {"alt": "alt text"} | {
    name: f"{name} attribute" for name in ("title", "aria-label", "datetime", "value", "placeholder", "summary")
}
_MARKS = ("data-bind", "data-role", "data-shape")
_CODE = ("script", "style")


def read(tree: Tree) -> Iterator[Aside]:
    elements = {tag: element for element, tag in tree.tags.items()}
    for number, token in enumerate(tree.tokens):
        if token.type is Type.START:
            yield from _of_tag(tree.page.text, token, elements.get(token))
        elif number not in tree.shown and (text := tree.page.text[token.start : token.end].strip()):
            if token.name in _CODE and token.type is Type.TEXT:
                yield Aside(token.name, "", text)
            elif token.type is Type.TEXT:
                yield Aside("drawing or template", "", html.unescape(text))
            elif text.startswith("<!--"):
                yield Aside("comment", "", text.removeprefix("<!--").removesuffix("-->").strip())


def _of_tag(text: str, tag: Token, element: Element | None) -> Iterator[Aside]:
    values = {name: html.unescape(value) for name, value, _, _ in attributes(text, tag) if value}
    if tag.name == "meta" and "content" in values and "http-equiv" not in values and values.get("name") != "viewport":
        yield Aside(f"meta {values.get('name') or values.get('property') or 'content'}", "", values["content"])
    for name, value in values.items():
        if name in _PLACES or (name.startswith("data-") and name not in _MARKS):
            yield Aside(_PLACES.get(name, f"{name} attribute"), "", value, element)
