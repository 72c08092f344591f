"""A paragraph's properties, and the kind of block that they make of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from unabridged.containers.xml import Element
from unabridged.model import Block, Mark, Role
from unabridged.readers.docx.line import Line
from unabridged.readers.docx.markup import VAL, W, child, is_on
from unabridged.readers.docx.numbering import left_indent
from unabridged.readers.docx.story import Change, Story, is_deletion, within
from unabridged.readers.docx.styles import DEFAULT, Style, numbered, outline_level
from unabridged.readers.shared.spans import HIDDEN
from unabridged.readers.shared.word.lists import Item, Nesting
from unabridged.readers.shared.word.paragraphs import Setting, blocks_of, is_covered

_STYLE, _NUMBERING, _OUTLINE, _MARK = W + "pStyle", W + "numPr", W + "outlineLvl", W + "rPr"
_FRAME, _SECTION, _INDENT = W + "framePr", W + "sectPr", W + "ind"


@dataclass(slots=True)
class Format:
    style: Style
    level: int
    #: The tracked change on the paragraph's mark.
    change: Change | None = None
    numbering: Element | None = None
    #: The run properties of the paragraph's mark.
    mark: Element | None = None
    drop_cap: bool = False
    ends_section: bool = False
    indent: Element | None = None


def read_format(properties: Element | None, story: Story, change: Change | None) -> Format:
    if properties is None:
        style = story.styles.default
        return Format(style, style.level, change)
    found = {setting.tag: setting for setting in properties}
    style = story.styles.get(found[_STYLE].get(VAL, DEFAULT) if _STYLE in found else DEFAULT)
    level = outline_level(found[_OUTLINE]) if _OUTLINE in found else style.level
    mark = found.get(_MARK)
    if mark is not None:
        for setting in mark:
            change = within(change, setting)
    drop_cap = _FRAME in found and found[_FRAME].get(W + "dropCap", "none") != "none"
    return Format(style, level, change, found.get(_NUMBERING), mark, drop_cap, _SECTION in found, found.get(_INDENT))


def paragraph_blocks(line: Line, text: str, format: Format, locator: str, nesting: Nesting) -> Sequence[Block]:
    spans, style = line.spans, format.style
    blank = not text or text.isspace()
    hidden = not blank and bool(spans) and is_covered(text, spans, Mark.HIDDEN)
    role = Role.HIDDEN if hidden else line.story.role
    item = None
    if (style.list_id or format.numbering is not None) and _is_counted(line.story, format, blank, hidden):
        item = _next_item(line.story, format)
    return blocks_of(text, spans, Setting(style.purpose, format.level, item, style.list_depth), nesting, role, locator)


def _is_counted(story: Story, format: Format, blank: bool, hidden: bool) -> bool:
    """Word gives no number to a paragraph that is deleted, is wholly hidden, or is only a section break."""
    if is_deletion(format.change) or (blank and format.ends_section):
        return False
    if not (blank or hidden) or is_on(child(format.mark, "specVanish")):
        return True
    return HIDDEN not in story.styles.look(format.style, format.mark).marks


def _next_item(story: Story, format: Format) -> Item | None:
    style = format.style
    if format.numbering is None:
        item = story.numbering.next_item(style.list_id, style.list_level, style.list_style)
        return item and item._replace(indent=None)  # the style may have an indent of its own
    item = story.numbering.next_item(*numbered(style, format.numbering), style.list_style)
    indent = left_indent(format.indent)
    return item if item is None or indent is None else item._replace(indent=indent)
