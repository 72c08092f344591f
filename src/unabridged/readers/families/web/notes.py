"""Footnotes and endnotes, as EPUB, DPUB-ARIA and Word mark them."""

import re
from collections.abc import Sequence
from functools import partial

from unabridged.model import Mark, Note
from unabridged.readers.families.web.flow import Context
from unabridged.readers.families.web.tree import Node
from unabridged.readers.families.web.walk import Handler, Walk, role_of

_NOTE = re.compile(r"(?:^|\s|doc-|mso-element:\s*)(?:foot|end|rear)note(?![\w-])")
_REFERENCE = re.compile(r"noteref|mso-(?:foot|end)note-id")
_WAY_BACK = re.compile(r"backlink|mso-(?:foot|end)note-id")


def handlers(nodes: Sequence[Node], prefix: str) -> dict[Node, Handler]:
    """For each note that the same file refers to, and for the links to and from it. Other notes stay in the flow."""
    references = [node for node in nodes if node.tag == "a" and _REFERENCE.search(_semantics(node))]
    targets = {node.get("id"): node for node in nodes if "id" in node.attributes} if references else {}
    found: dict[Node, Handler] = {}
    refs: dict[Node, str] = {}
    for reference in references:
        name = reference.get("href").removeprefix("#")
        note = targets.get(name) or targets.get(name.removeprefix("_"))  # Word links "#_ftn1" to "ftn1"
        if note and _is_note(note):
            found[reference] = partial(_reference, refs.setdefault(note, f"{prefix}{len(refs) + 1}"))
    for note, ref in refs.items():
        found[note] = partial(_note, ref)
        for link in note.descendants():
            if link.tag == "a" and link not in found and _WAY_BACK.search(_semantics(link)):
                link.children = []
    return found


def _semantics(node: Node) -> str:
    return f"{node.get('epub:type')} {node.get('role')} {node.get('style')}"


def _is_note(node: Node) -> bool:
    return node.tag in ("li", "aside") or (node.tag in ("div", "p", "section") and bool(_NOTE.search(_semantics(node))))


def _reference(ref: str, walk: Walk, node: Node, context: Context) -> None:
    walk.flow.point(Mark.NOTE, ref, context)


def _note(ref: str, walk: Walk, node: Node, context: Context) -> None:
    blocks = walk.blocks(node, context)
    walk.flow.add(Note(blocks, ref=ref), role_of(blocks, context))
