"""Reads DrawingML's text bodies (ECMA-376 Part 1, 21.1.2) with their list styles, and tables of them (21.1.3)."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from unabridged.model import Block, Cell, Mark, Table, spans
from unabridged.model.spans import Style, TextBuilder
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.drawing.markup import ALTERNATIVES, TRUE, A, Origin, branch, child, integer
from unabridged.readers.families.slides.text import NO_BULLET, PRIVATE_USE, SYMBOL_FONTS, Bullet, TextBody, sign_bullet

_LEVELS = 9

_LAST_START = 32767  # ST_TextBulletStartAtNum
_AUTOMATIC = A + "buAutoNum"
_PLAIN_BULLETS = {A + "buNone": NO_BULLET, A + "buBlip": Bullet(True)}
FILLS = frozenset(A + name for name in ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill"))
_SIGN, _FONT, _OUTLINE, _EFFECTS, _HIGHLIGHT = (
    A + name for name in ("buChar", "buFont", "ln", "effectLst", "highlight")
)

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_P, _P_PR, _R_PR, _T = A + "p", A + "pPr", A + "rPr", A + "t"
_RUN, _END, _LIST_STYLE = A + "r", A + "endParaRPr", A + "lstStyle"
_CLICK, _LATIN, _SYMBOL = A + "hlinkClick", A + "latin", A + "sym"
_ESCAPED_CONTROL = r"_x00([01][0-9A-Fa-f])_"  # 22.9.2.19: a character that XML can't hold

_NO_CONTENT = frozenset({_P_PR, _END})

#: By column: the blocks of the lowest merged cell that lies over it, and the first row below that cell.
_Cover = dict[int, tuple[list[Block], int]]


class RunStyle(NamedTuple):
    """The properties that decide whether a run is struck, and whether it can be seen."""

    is_struck: bool = False
    fill: Element | None = None
    highlight: Element | None = None
    #: Whether it has an outline or a shadow, which show whatever its fill.
    has_effects: bool = False

    def with_properties(self, properties: Element) -> "RunStyle":
        is_struck, fill, highlight, has_effects = self
        for element in properties:
            tag = element.tag
            if tag in FILLS:
                fill = element
            elif tag == _HIGHLIGHT:
                highlight = element
            elif tag in (_OUTLINE, _EFFECTS) and len(element) and element[0].tag != A + "noFill":
                has_effects = True
        strike = properties.get("strike")
        return RunStyle(is_struck if strike is None else strike != "noStrike", fill, highlight, has_effects)


_PLAIN = RunStyle()


class ListStyle:
    """The bullet and run style of each level: an `a:lstStyle` or a master's text style, over its parent."""

    __slots__ = ("_bullets", "_color", "_element", "_parent", "_run_styles")

    def __init__(
        self, element: Element | None, parent: "ListStyle | None" = None, color: Element | None = None
    ) -> None:
        """`color` is the element with the text colour that the shape's style gives."""
        self._color = color
        self._run_styles: dict[int, RunStyle] = {}
        self._element = element if element is not None and len(element) else None
        self._parent = parent
        self._bullets: dict[int, Bullet] = {}

    def bullet(self, level: int) -> Bullet:
        """The bullet of a level, counted from 0."""
        if level not in self._bullets:
            self._bullets[level] = self._own(level) or (self._parent.bullet(level) if self._parent else NO_BULLET)
        return self._bullets[level]

    def run_style(self, level: int) -> RunStyle:
        if level not in self._run_styles:
            run_style = self._parent.run_style(level) if self._parent else _PLAIN
            run_style = run_style if self._color is None else run_style._replace(fill=self._color)
            for tag in (A + "defPPr", f"{A}lvl{level + 1}pPr"):
                properties = None if self._element is None else child(self._element, tag)
                if properties is not None and (run := child(properties, A + "defRPr")) is not None:
                    run_style = run_style.with_properties(run)
            self._run_styles[level] = run_style
        return self._run_styles[level]

    def _own(self, level: int) -> Bullet | None:
        if self._element is not None:
            for tag in (f"{A}lvl{level + 1}pPr", A + "defPPr"):
                if (properties := child(self._element, tag)) is not None and (bullet := _bullet_of(properties)):
                    return bullet
        return None


def _bullet_of(properties: Element) -> Bullet | None:
    """What paragraph properties say of the bullet; None when they leave it to be inherited."""
    for element in properties:
        tag = tag_of(element)
        if tag in _PLAIN_BULLETS:
            return _PLAIN_BULLETS[tag]
        if tag == _SIGN:
            font = child(properties, _FONT)
            return sign_bullet(element.get("char", ""), "" if font is None else font.get("typeface", ""))
        if tag == _AUTOMATIC:
            start = min(max(integer(element.get("startAt"), 1), 1), _LAST_START)
            return Bullet(True, element.get("type") or "arabicPeriod", start)
    return None


class _ParagraphBuilder(TextBuilder):
    __slots__ = ("body", "run_style")

    def __init__(self, body: Element, run_style: RunStyle) -> None:
        super().__init__()
        self.body = body
        #: What its runs inherit.
        self.run_style = run_style


def read_text(origin: Origin, body: Element, inherited: ListStyle | None = None) -> list[Block]:
    """A text body's paragraphs, list items and equations. `inherited` is the list style beneath the body's own."""
    text, style = TextBody(), inherited
    for element in body:
        tag = element.tag
        if tag == _P:
            _add_paragraph(origin, body, element, style, text)
        elif tag == _LIST_STYLE and len(element):
            style = ListStyle(element, inherited)
        elif tag == ALTERNATIVES:
            for paragraph in _paragraphs(branch(element)):
                _add_paragraph(origin, body, paragraph, style, text)
    return text.finish()


def _paragraphs(elements: Iterable[Element]) -> Iterable[Element]:
    for element in elements:
        if element.tag == _P:
            yield element
        elif element.tag == ALTERNATIVES:
            yield from _paragraphs(branch(element))


def _add_paragraph(origin: Origin, body: Element, paragraph: Element, style: ListStyle | None, text: TextBody) -> None:
    level, bullet = 0, None
    content = [(element.tag, element) for element in paragraph]
    for tag, properties in content:
        if tag == _P_PR:
            level, bullet = min(max(integer(properties.get("lvl")), 0), _LEVELS - 1), _bullet_of(properties)
            break
    builder = _ParagraphBuilder(body, style.run_style(level) if style else _PLAIN)
    for tag, element in content:
        if tag == _RUN:
            _add_run(origin, element, builder)
        elif tag not in _NO_CONTENT:
            _add_children(origin, [element], builder)
    text.add(builder.text, builder.spans, level, bullet or (style.bullet(level) if style else NO_BULLET))


def _add_children(origin: Origin, elements: Iterable[Element], builder: _ParagraphBuilder) -> None:
    for element in elements:
        tag = tag_of(element)
        if tag not in _NO_CONTENT:
            _INLINE.get(tag, _add_children)(origin, element, builder)


def _add_run(origin: Origin, run: Element, builder: _ParagraphBuilder, extra: Iterable[Style] = ()) -> None:
    text, properties = "", None
    for element in run:
        tag = element.tag
        if tag == _T:
            text += element.text or ""
        elif tag == _R_PR:
            properties = element
    if "_x00" in text:
        text = re.sub(_ESCAPED_CONTROL, _control, text)
    styles, run_style, is_link = [*extra], builder.run_style, False
    if properties is not None:
        if len(properties) or properties.get("strike"):
            run_style = run_style.with_properties(properties)
        _add_emphasis(properties, styles)
        for element in properties:
            tag = element.tag
            if tag == _CLICK:
                is_link = True  # and so has the theme's colour for links
                styles += [spans.link(target)] if (target := origin.link_target(element)) else []
            elif tag in (_LATIN, _SYMBOL) and (font := element.get("typeface", "")).lower().startswith(SYMBOL_FONTS):
                text = _symbols(text, font, whole=tag == _LATIN)
    if run_style.is_struck:
        styles.append(spans.STRIKE)
    may_blend = not (run_style.has_effects or is_link)
    if (
        may_blend
        and origin.blends
        and run_style.fill is not None
        and origin.blends(builder.body, run_style.fill, run_style.highlight)
    ):
        styles.append(spans.HIDDEN)
    builder.add(text, styles)


def _add_emphasis(properties: Element, styles: list[Style]) -> None:
    for name, value in properties.items():
        if name == "b" and value in TRUE:
            styles.append(spans.BOLD)
        elif name == "i" and value in TRUE:
            styles.append(spans.ITALIC)
        elif name == "baseline" and value.strip("-0.%"):  # thousandths of a percent, or in Strict a percentage
            styles.append(spans.SUBSCRIPT if value.startswith("-") else spans.SUPERSCRIPT)


def _control(match: re.Match[str]) -> str:
    character = chr(int(match[1], 16))
    return "\n" if character in "\r\v" else character


def _symbols(text: str, font: str, whole: bool) -> str:
    """Maps text in a symbol font to Unicode: all of it if `whole`, and else only its private-use characters."""
    from unabridged.parsers.symbol_fonts import symbol_text

    return symbol_text(text, font) if whole else PRIVATE_USE.sub(lambda match: symbol_text(match[0], font), text)


def _add_field(origin: Origin, field: Element, builder: _ParagraphBuilder) -> None:
    _add_run(origin, field, builder, [spans.GENERATED] if origin.fields_are_codes else [])


def _add_equation(origin: Origin, element: Element, builder: _ParagraphBuilder) -> None:
    from unabridged.readers.families.equations.omml import equation

    characters, latex = equation(element)
    if latex:
        # An equation of signs alone stores no character, and its span needs one to stand on.
        builder.add(characters if characters.strip() else "\ufffc", [(Mark.MATH, latex, "")])


def _add_equations(origin: Origin, group: Element, builder: _ParagraphBuilder) -> None:
    """The equations of an `m:oMathPara`, each on a line."""
    for index, element in enumerate(group.iterchildren(_M + "oMath")):
        builder.add("\n" if index else "")
        _add_equation(origin, element, builder)


def _add_math(origin: Origin, wrapper: Element, builder: _ParagraphBuilder) -> None:
    """An `a14:m`, which some writers fill with runs, and no `m:oMath` around them."""
    if next(wrapper.iter(_M + "oMath"), None) is None:
        _add_equation(origin, wrapper, builder)
    else:
        _add_children(origin, wrapper, builder)


_INLINE: dict[str, Callable[[Origin, Element, _ParagraphBuilder], None]] = {
    _RUN: _add_run,
    A + "fld": _add_field,
    A + "br": lambda origin, element, builder: builder.add("\n"),
    _T: lambda origin, element, builder: builder.add(element.text or ""),
    _M + "oMath": _add_equation,
    _M + "oMathPara": _add_equations,
    "{http://schemas.microsoft.com/office/drawing/2010/main}m": _add_math,
    ALTERNATIVES: lambda origin, element, builder: _add_children(origin, branch(element), builder),
}


def read_table(origin: Origin, table: Element) -> Table:
    """Reads an `a:tbl`. Every slot has an `a:tc`, even one that a span covers."""
    rows = [list(row.iterchildren(A + "tc")) for row in table.iterchildren(A + "tr")]
    width = max([len(table.findall(f"{A}tblGrid/{A}gridCol")), *map(len, rows)])
    origin.package.limits.check("table_slots", width * len(rows), "a table's rows times its columns")
    cover: _Cover = {}
    cells = [_table_row(origin, row, index, cover, width, len(rows)) for index, row in enumerate(rows)]
    properties = child(table, A + "tblPr")
    return Table(cells, header_rows=int(properties is not None and properties.get("firstRow") in TRUE))


def _table_row(origin: Origin, slots: list[Element], row: int, cover: _Cover, width: int, height: int) -> list[Cell]:
    def is_covered(column: int) -> bool:
        return column in cover and cover[column][1] > row

    cells = []
    column = 0
    for slot in slots:
        body = child(slot, A + "txBody")
        blocks = [] if body is None else read_text(origin, body)
        # Some generators leave the covered slots out, as HTML does.
        if len(slots) < width and slot.get("hMerge") not in TRUE and slot.get("vMerge") not in TRUE:
            while is_covered(column):
                column += 1
        if is_covered(column):
            cover[column][0].extend(blocks)  # text that was there before the merge
        else:
            row_span = max(min(integer(slot.get("rowSpan"), 1), height - row), 1)
            column_span = max(min(integer(slot.get("gridSpan"), 1), width - column), 1)
            cells.append(Cell(blocks, column, row_span, column_span))
            if row_span > 1 or column_span > 1:
                cover.update(dict.fromkeys(range(column, column + column_span), (blocks, row + row_span)))
        column += 1
    return cells
