"""A text document: its body, its notes, its comments, and the headers and footers of its master pages."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, PartKind, PartPlan, Role
from unabridged.model.gaps import damaged
from unabridged.parsers.odf import LOEXT, OFFICE, STYLE, TEXT, TextTrees, text_trees
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.headings import stream_with_headings
from unabridged.readers.families.word.field_numbers import FieldNumbers
from unabridged.readers.families.word.fields import ReferenceTarget
from unabridged.readers.families.word.stories import marking_repeats, note_label
from unabridged.readers.odf.backdrops import TextBackdrops
from unabridged.readers.odf.blocks import deleted_blocks, read_blocks, read_note
from unabridged.readers.odf.controls import form_controls
from unabridged.readers.odf.objects import Objects
from unabridged.readers.odf.story import Story, sequences, tracked_changes
from unabridged.readers.odf.styles import Styles
from unabridged.source import Source

_NOTE, _COMMENT = TEXT + "note", OFFICE + "annotation"
_PAGES = {"": "", "first": "first-page ", "left": "even-page "}
_APART = (OFFICE + "document", TEXT + "deletion")


def plans(source: Source, objects: Objects) -> list[PartPlan]:
    text = _TextDocument(source.shared(text_trees), objects)
    found = [PartPlan("body", PartKind.BODY, text.body, ("body",))]
    for kind, notes in ((PartKind.NOTES, text.notes), (PartKind.COMMENTS, text.comments)):
        if notes:
            found.append(PartPlan(kind.value, kind, partial(text.read_notes, notes), (kind.value,)))
    if text.margins:
        found.append(PartPlan("margins", PartKind.MARGINS, lambda: marking_repeats(text.read_margins()), ("margins",)))
    return found


class _TextDocument:
    def __init__(self, trees: TextTrees, objects: Objects) -> None:
        self._objects = objects
        self._root, self._fault = trees.content
        self._common, self._styles_fault = trees.styles
        body = self._root.find(OFFICE + "body")
        if body is None:
            raise self._fault or DamagedError("its content has no body")
        self._body = body
        footnotes = self._anchored(_NOTE)
        endnotes = [note for note in footnotes if note.get(TEXT + "note-class") == "endnote"]
        footnotes = [note for note in footnotes if note.get(TEXT + "note-class") != "endnote"]
        self.notes = _numbered(footnotes, "") | _numbered(endnotes, "e")
        self.comments = _numbered(self._anchored(_COMMENT), "c")
        self.margins = [
            margin
            for margin in self._common.iterfind(f"{OFFICE}master-styles/{STYLE}master-page/*")
            if local_name(margin).startswith(("header", "footer")) and margin.get(STYLE + "display") != "false"
            if len(margin)
        ]

    def body(self) -> Iterator[Block]:
        story = self._story(FieldNumbers(lambda: self._bookmarks))
        if self._styles_fault:
            yield damaged("styles, headers and footers", self._styles_fault)
        for text in self._body:
            yield from stream_with_headings(read_blocks(text, local_name(text), story))
        detached = (*self.notes, *self.comments, *self.margins)
        anchored = {mark.get(TEXT + "change-id") for holder in detached for mark in holder.iter(TEXT + "change")}
        for id in story.changes:
            yield from () if id in anchored else deleted_blocks(id, "text/tracked-changes", story)
        if self._fault:
            raise self._fault

    def read_notes(self, notes: dict[Element, str]) -> Iterator[Block]:
        story = self._story(FieldNumbers(lambda: self._bookmarks, in_body=False))
        names = {name: ref for note, ref in notes.items() if (name := note.get(OFFICE + "name"))}
        for note, ref in notes.items():
            path = f"text//{local_name(note)}[{ref}]"
            if note.tag == _COMMENT:
                yield read_note(note, path, story, Role.COMMENT, _comment_label(note, names), ref)
            else:
                yield read_note(note, path, story, Role.NOTE, _note_label(note, ref), ref)

    def read_margins(self) -> Iterator[Block]:
        """A box for each header and then each footer, with those of ordinary pages first."""
        styles = Styles(self._common, self._common)
        changes = tracked_changes(self._body) | tracked_changes(self._common)
        story = Story(styles, self._objects, read_blocks, changes=changes, controls=form_controls(self._body))
        story.is_on_white = TextBackdrops(styles, self._root, self._common).is_white
        for role in (Role.HEADER, Role.FOOTER):
            margins = [margin for margin in self.margins if local_name(margin).startswith(role)]
            for margin in sorted(margins, key=lambda margin: local_name(margin) != role):
                path = f"master-page/{local_name(margin)}"
                label = (_PAGES.get(local_name(margin).partition("-")[2], "") + role).capitalize()
                yield Box(story.detached_blocks(margin, path, role), label=label, role=role, locator=path)

    @cached_property
    def _styles(self) -> Styles:
        return Styles(self._common, self._root)

    @cached_property
    def _refs(self) -> dict[Element, str]:
        """The reference of each note and comment, by the element that shows it: a range's end, if it has one (14.1)."""
        refs = self.notes | self.comments
        starts = {comment.get(OFFICE + "name"): comment for comment in self.comments}
        for end in self._anchored(OFFICE + "annotation-end") if starts else ():
            in_line = next(end.iterancestors(TEXT + "p", TEXT + "h"), None) is not None
            if in_line and (start := starts.pop(end.get(OFFICE + "name", ""), None)) is not None:
                refs[end], refs[start] = refs[start], ""
        return refs

    @cached_property
    def _bookmarks(self) -> Mapping[str, ReferenceTarget]:
        """The body's bookmarks. They take a pass of their own, since a reference may precede its target."""
        story = self._story(FieldNumbers(None))
        for text in self._body:
            story.blocks(text, "")
        return story.numbers.found

    def _story(self, numbers: FieldNumbers) -> Story:
        refs, changes, controls = self._refs, tracked_changes(self._body), form_controls(self._body)
        story = Story(self._styles, self._objects, read_blocks, refs=refs, changes=changes, controls=controls)
        story.numbers, story.sequences = numbers, sequences(self._body)
        story.is_on_white = TextBackdrops(self._styles, self._root, self._common).is_white
        return story

    def _anchored(self, tag: str) -> list[Element]:
        """The body's elements with this tag, except in deleted text and embedded documents."""
        return [e for e in self._body.iter(tag) if next(e.iterancestors(*_APART), self._root) is self._root]


def _numbered(notes: Sequence[Element], prefix: str) -> dict[Element, str]:
    return {note: f"{prefix}{number}" for number, note in enumerate(notes, 1)}


def _note_label(note: Element, ref: str) -> str:
    mark = note.findtext(TEXT + "note-citation", "").strip()
    return note_label(int(ref.removeprefix("e")), mark, ref.startswith("e"))


def _comment_label(comment: Element, refs: dict[str, str]) -> str:
    label = "comment"
    if parent := comment.get(LOEXT + "parent-name") or comment.get(OFFICE + "parent-name"):
        label = f"reply to {refs[parent]}" if parent in refs else "reply"
    return f"Resolved {label}" if comment.get(LOEXT + "resolved") == "true" else label.capitalize()
