"""Finds the footnotes and endnotes whose marks a refresh removes. Left in the file, their text would leak."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse

from unabridged.template.model import Element, Patch, Report

_REFERENCE = re.compile(rb"""<(?:\w+:)?(footnote|endnote)Reference\s[^<>]*?\bid\s*=\s*["'](-?\d+)""")
_NOTE = re.compile(rb"""<(?:\w+:)?(footnote|endnote)\s[^<>]*?\bid\s*=\s*["'](-?\d+)""")

#: A note's kind and id.
_Key = tuple[bytes, bytes]


def without_orphans(report: Report, patches: Sequence[Patch]) -> list[Patch]:
    """These patches, and those that remove each note whose mark they remove."""
    parts = report.parts()
    long = [patch for patch in patches if patch.end - patch.start > len("endnoteReference")]
    lost = _references(parts[patch.part][patch.start : patch.end] for patch in long)
    if not (lost := lost and lost - _references(patch.data for patch in patches)):
        return list(patches)
    cuts = sorted(Patch(note.part, note.start, note.end, b"") for key, note in _notes(report).items() if key in lost)

    def is_cut(patch: Patch) -> bool:
        at = bisect_left(cuts, patch)
        return at > 0 and cuts[at - 1].part == patch.part and patch.start < cuts[at - 1].end

    return [*filterfalse(is_cut, patches), *cuts]


def removed(old: Report, new: Report) -> list[Element]:
    """The old report's notes that the new one lacks, and whose marks it lacks too."""
    still = _notes(new)
    if not (gone := {key: note for key, note in _notes(old).items() if key not in still}):
        return []
    before, after = (_references(one.parts()[story.part] for story in one.root.children) for one in (old, new))
    return [note for key, note in gone.items() if key in before and key not in after]


def _references(ranges: Iterable[bytes]) -> set[_Key]:
    return {key for data in ranges for key in _REFERENCE.findall(data)}


def _notes(report: Report) -> Mapping[_Key, Element]:
    notes = (note for story in report.root.children for note in story.children if note.tag in ("footnote", "endnote"))
    found = ((_NOTE.match(report.parts()[note.part], note.start), note) for note in notes)
    return {(match[1], match[2]): note for match, note in found if match}
