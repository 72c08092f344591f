"""Footnotes, endnotes, comments, headers and footers, which stand in the body and come out in parts of their own."""

import re
from collections.abc import Hashable, Iterator, Sequence

from unabridged.model import Block, Box, Mark, Note, Role
from unabridged.parsers.rtf import Group
from unabridged.readers.families.word.note_marks import note_label
from unabridged.readers.families.word.stories import margin_fingerprint
from unabridged.readers.rtf.controls import State
from unabridged.readers.rtf.flow import is_deleted
from unabridged.readers.rtf.story import Story

_PAGES = {"": "", "r": "", "l": "even-page ", "f": "first-page "}
#: The role and label of each destination.
MARGINS = {
    role + suffix: (role, f"{pages}{role}".capitalize())
    for role in (Role.HEADER, Role.FOOTER)
    for suffix, pages in _PAGES.items()
}


def read_note(story: Story, group: Group, state: State) -> None:
    is_endnote = "\\ftnalt" in group.markup
    note = _note(story, group, state, "e" if is_endnote else "", Role.NOTE)
    # A note whose mark is typed takes no number, and nor does a deleted one.
    is_numbered = not is_deleted(state) and any("\\chftn" in found.markup for found in (group, *group.groups()))
    mark = story.file_pass.note_marks.next_mark(is_endnote) if is_numbered else ""
    note.label = note_label(int(note.ref.removeprefix("e")), mark, is_endnote)
    if not is_deleted(state):
        story.flow.line.point(Mark.NOTE, note.ref)


def read_author(story: Story, group: Group, state: State) -> None:
    """Records the next comment's author: the initials in \\atnid, and then the name if there is one."""
    story.file_pass.author = story.definitions.plain_text(group, state).strip() or story.file_pass.author


def read_comment(story: Story, group: Group, state: State) -> None:
    author, story.file_pass.author = story.file_pass.author, ""
    number = len(story.file_pass.notes["c"]) + 1
    note = _note(story, group, state, "c", Role.COMMENT)
    key, above = (story.definitions.plain_text(group.child(name)).strip() for name in ("atnref", "atnparent"))
    # A reply gives its parent's \atnref, or how many comments back that is.
    parent = (
        number + int(above) if re.fullmatch("-[0-9]{1,6}", above) else story.file_pass.comment_numbers.get(above, 0)
    )
    if key:
        story.file_pass.comment_numbers[key] = number
    note.author, note.label = author, f"Reply to c{parent}" if 0 < parent < number else "Comment"
    story.flow.line.point(Mark.NOTE, note.ref)


def _note(story: Story, group: Group, state: State, prefix: str, role: Role) -> Note:
    notes = story.file_pass.notes[prefix]
    ref = f"{prefix}{len(notes) + 1}"
    notes.append(note := Note((), ref=ref, role=role, locator=f"{group.name}[{ref}]"))
    note.blocks = story.inner_blocks(group, state, role, str(note.locator))
    return note


def read_margin(story: Story, group: Group, state: State) -> None:
    role, label = MARGINS[group.name]
    path = f"{group.name}[{len(story.file_pass.margins) + 1}]"
    blocks = story.inner_blocks(group, state, role, path)
    story.file_pass.margins.append(Box(blocks, label=label, role=role, locator=path))


def ordered_margins(boxes: Sequence[Box]) -> Iterator[Block]:
    """Sorts headers before footers, with those of ordinary pages first, and marks repeats as boilerplate."""
    seen: set[Hashable] = set()
    for box in sorted(boxes, key=lambda box: (box.role is Role.FOOTER, "page" in box.label)):
        if content := margin_fingerprint(box.blocks):
            key = (box.role, content)
            box.role = Role.BOILERPLATE if key in seen else box.role
            seen.add(key)
            yield box
