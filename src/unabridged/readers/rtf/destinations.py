"""The groups that have a meaning of their own. Any other is ordinary text, unless it is marked with \\*."""

from unabridged.parsers.rtf import Group
from unabridged.readers.rtf import drawings, fields, notes
from unabridged.readers.rtf.controls import State
from unabridged.readers.rtf.story import Destination, Story

# Tables and properties, index entries, the lines around notes, and copies for readers that know less.
_NO_CONTENT = """
    filetbl info template generator fldinst xe tc tcn txe rxe pnseclvl pntxta pntxtb
    ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn nonesttables nonshppict shprslt mmathPict sp objclass objname
    """.split()  # noqa: SIM905
_WRAPPERS = ("shppict", "shp", "shpgrp", "do", "ud", "mmath")


def _read_unicode_pair(story: Story, group: Group, state: State) -> None:
    story.walk(group.child("ud") or group, state)


def _read_label(story: Story, group: Group, state: State) -> None:
    story.flow.label = story.definitions.plain_text(group, state).strip()


def _read_old_numbering(story: Story, group: Group, state: State) -> None:
    state["pn"] = group


def _read_nested_row(story: Story, group: Group, state: State) -> None:
    outer = story.flow.row
    story.walk(group, state)
    story.flow.row = outer


def _read_equation(story: Story, group: Group, state: State) -> None:
    from unabridged.readers.rtf import equations

    (equations.read_equation if group.name == "moMath" else equations.read_equation_lines)(story, group, state)


DESTINATIONS: dict[str, Destination] = {
    **dict.fromkeys(_NO_CONTENT, lambda story, group, state: None),
    **dict.fromkeys(_WRAPPERS, Story.walk),
    **dict.fromkeys(notes.MARGINS, notes.read_margin),
    "fonttbl": lambda story, group, state: story.definitions.define_fonts(group),
    "colortbl": lambda story, group, state: story.definitions.define_colors(group),
    "stylesheet": lambda story, group, state: story.definitions.define_styles(group),
    "revtbl": lambda story, group, state: story.definitions.define_authors(group),
    "listtable": lambda story, group, state: story.reading.lists.define_lists(group),
    "listoverridetable": lambda story, group, state: story.reading.lists.define_overrides(group),
    "upr": _read_unicode_pair,
    "listtext": _read_label,
    "pntext": _read_label,
    "pn": _read_old_numbering,
    "nesttableprops": _read_nested_row,
    "field": fields.read_field,
    "bkmkstart": fields.read_bookmark,
    "bkmkend": fields.read_bookmark,
    "footnote": notes.read_note,
    "atnid": notes.read_author,
    "atnauthor": notes.read_author,
    "annotation": notes.read_comment,
    "pict": drawings.read_picture,
    "NeXTGraphic": drawings.read_attached_picture,
    "shpinst": drawings.read_shape,
    "shptxt": drawings.read_text_box,
    "dptxbxtext": drawings.read_text_box,
    "object": drawings.read_object,
    "objdata": drawings.read_object_data,
    "moMath": _read_equation,
    "moMathPara": _read_equation,
}
