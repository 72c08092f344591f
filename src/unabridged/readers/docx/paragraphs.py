"""A paragraph's properties, and the kind of block that they make of it."""

from collections.abc import Callable, Sequence

from unabridged.model import Block, Mark, Role
from unabridged.parsers.xml import Element
from unabridged.readers.docx.line import Line
from unabridged.readers.docx.markup import VAL, W, child, is_on, left_indent, shading_of
from unabridged.readers.docx.story import CHANGE_TAGS, Change, Story, is_deletion, within
from unabridged.readers.docx.styles import DEFAULT, ON_THE_PAGE, level_of, numbered
from unabridged.readers.families.word.lists import Item, Nesting
from unabridged.readers.families.word.paragraphs import Setting, blocks_of, is_covered

_STYLE, _NUMBERING, _OUTLINE, _MARK = W + "pStyle", W + "numPr", W + "outlineLvl", W + "rPr"
_FRAME, _SECTION, _INDENT, _SHADING = W + "framePr", W + "sectPr", W + "ind", W + "shd"


class Format:
    """What a paragraph's properties say. These are the values of one that has none."""

    numbering: Element | None = None
    #: The run properties of the paragraph's mark.
    mark: Element | None = None
    drop_cap = False
    ends_section = False
    indent: Element | None = None

    def __init__(self, properties: Element | None, story: Story, change: Change | None) -> None:
        self.properties = properties
        key, outline, shading = DEFAULT, None, None
        for setting in () if properties is None else properties[:]:
            tag = setting.tag
            if tag == _STYLE:
                key = setting.get(VAL, DEFAULT)
            elif tag == _MARK:
                self.mark = setting
                for mark_setting in setting[:]:
                    if mark_setting.tag in CHANGE_TAGS:
                        change = within(change, mark_setting)
            elif tag == _NUMBERING:
                self.numbering = setting
            elif tag == _INDENT:
                self.indent = setting
            elif tag == _OUTLINE:
                outline = setting
            elif tag == _FRAME:
                self.drop_cap = setting.get(W + "dropCap", "none") != "none"
            elif tag == _SECTION:
                self.ends_section = True
            elif tag == _SHADING:
                shading = setting
        #: The tracked change on the paragraph's mark.
        self.change = change
        self.style = story.styles.get(key)
        if shading is not None or story.surround is not ON_THE_PAGE:
            paint = self.style.shading if shading is None else shading_of(shading)
            self.style = story.styles.placed(self.style, paint, story.surround)
        self.level = self.style.level if outline is None else level_of(outline)


def paragraph_blocks(line: Line, text: str, format: Format, locator: str, nesting: Nesting) -> Sequence[Block]:
    spans, style = line.spans, format.style
    blank = not text or text.isspace()
    hidden = not blank and bool(spans) and is_covered(text, spans, Mark.HIDDEN)
    role = Role.HIDDEN if hidden else line.story.role
    item = None
    if (style.list_id or format.numbering is not None) and _is_counted(line.story, format, blank, hidden):
        item = _next_item(line.story, format)
    if format.level or line.story.numbers.open:
        text, spans, gaps = line.story.numbers.close(
            line, text, spans, format.level, item, _language(line.story, format)
        )
        line.story.gaps += gaps
    return blocks_of(text, spans, Setting(style.purpose, format.level, item, style.list_depth), nesting, role, locator)


def _is_counted(story: Story, format: Format, blank: bool, hidden: bool) -> bool:
    """Word gives no number to a paragraph that is deleted, is wholly hidden, or is only a section break."""
    if is_deletion(format.change) or (blank and format.ends_section):
        return False
    if not (blank or hidden) or is_on(child(format.mark, "specVanish")):
        return True
    return not story.styles.vanishes(format.style, format.mark)


def _language(story: Story, format: Format) -> Callable[[], str]:
    def find() -> str:
        runs = () if format.properties is None else format.properties.itersiblings(W + "r")
        return story.styles.language(format.style, format.mark, child(next(iter(runs), None), "rPr"))

    return find


def _next_item(story: Story, format: Format) -> Item | None:
    style, language = format.style, _language(story, format)
    if format.numbering is None:
        item = story.numbering.next_item(style.list_id, style.list_level, style.list_style, language)
        return item and Item(item.depth, item.label, item.list_id)  # the style may have an indent of its own
    item = story.numbering.next_item(*numbered(style, format.numbering), style.list_style, language)
    indent = left_indent(format.indent)
    return item if item is None or indent is None else Item(item.depth, item.label, item.list_id, indent)
