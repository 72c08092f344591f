"""A text body (ECMA-376 Part 1, 21.1.2) as paragraphs, list items and equations."""

import re
from collections.abc import Callable, Iterable

from unabridged.model import Block, Mark, spans
from unabridged.model.spans import Style, TextBuilder
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.drawing.bullets import LEVELS, PLAIN, ListStyle, RunLook, bullet_of
from unabridged.readers.families.drawing.markup import ALTERNATIVES, TRUE, A, Origin, branch, integer
from unabridged.readers.families.slides.lists import NO_BULLET, PRIVATE_USE, SYMBOL_FONTS, TextBody

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_P, _P_PR, _R_PR, _T = A + "p", A + "pPr", A + "rPr", A + "t"
_RUN, _END, _LIST_STYLE = A + "r", A + "endParaRPr", A + "lstStyle"
_CLICK, _LATIN, _SYMBOL = A + "hlinkClick", A + "latin", A + "sym"
_ESCAPED_CONTROL = r"_x00([01][0-9A-Fa-f])_"  # 22.9.2.19: a character that XML can't hold


class _Line(TextBuilder):
    __slots__ = ("body", "look")

    def __init__(self, body: Element, look: RunLook) -> None:
        super().__init__()
        self.body = body
        #: What its runs inherit.
        self.look = look


def read_text(origin: Origin, body: Element, inherited: ListStyle | None = None) -> list[Block]:
    """`inherited` has the styles that lie behind the body's own."""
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
            level, bullet = min(max(integer(properties.get("lvl")), 0), LEVELS - 1), bullet_of(properties)
            break
    builder = _Line(body, style.look(level) if style else PLAIN)
    for tag, element in content:
        if tag == _RUN:
            _add_run(origin, element, builder)
        elif tag not in _NO_CONTENT:
            _add_children(origin, [element], builder)
    text.add(builder.text, builder.spans, level, bullet or (style.bullet(level) if style else NO_BULLET))


def _add_children(origin: Origin, elements: Iterable[Element], builder: _Line) -> None:
    for element in elements:
        tag = tag_of(element)
        if tag not in _NO_CONTENT:
            _INLINE.get(tag, _add_children)(origin, element, builder)


def _add_run(origin: Origin, run: Element, builder: _Line, extra: Iterable[Style] = ()) -> None:
    text, properties = "", None
    for element in run:
        tag = element.tag
        if tag == _T:
            text += element.text or ""
        elif tag == _R_PR:
            properties = element
    if "_x00" in text:
        text = re.sub(_ESCAPED_CONTROL, _control, text)
    styles, look, is_link = [*extra], builder.look, False
    if properties is not None:
        if len(properties) or properties.get("strike"):
            look = look.under(properties)
        _add_emphasis(properties, styles)
        for element in properties:
            tag = element.tag
            if tag == _CLICK:
                is_link = True  # and so has the theme's colour for links
                styles += [spans.link(target)] if (target := origin.link_target(element)) else []
            elif tag in (_LATIN, _SYMBOL) and (font := element.get("typeface", "")).lower().startswith(SYMBOL_FONTS):
                text = _symbols(text, font, whole=tag == _LATIN)
    if look.is_struck:
        styles.append(spans.STRIKE)
    may_blend = not (look.has_effects or is_link)
    if may_blend and origin.blends and look.fill is not None and origin.blends(builder.body, look.fill, look.highlight):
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
    """A run's symbol font sets only its private-use characters, while its Latin font sets them all."""
    from unabridged.parsers.symbol_fonts import symbol_text

    return symbol_text(text, font) if whole else PRIVATE_USE.sub(lambda match: symbol_text(match[0], font), text)


def _add_field(origin: Origin, field: Element, builder: _Line) -> None:
    _add_run(origin, field, builder, [spans.GENERATED] if origin.fields_are_codes else [])


def _add_equation(origin: Origin, element: Element, builder: _Line) -> None:
    from unabridged.readers.families.equations.omml import equation

    characters, latex = equation(element)
    if latex:
        # An equation of signs alone stores no character, and its span needs one to stand on.
        builder.add(characters if characters.strip() else "\ufffc", [(Mark.MATH, latex, "")])


def _add_equations(origin: Origin, group: Element, builder: _Line) -> None:
    """The equations of an `m:oMathPara`, each on a line."""
    for index, element in enumerate(group.iterchildren(_M + "oMath")):
        builder.add("\n" if index else "")
        _add_equation(origin, element, builder)


def _add_math(origin: Origin, wrapper: Element, builder: _Line) -> None:
    """An `a14:m`, which some writers fill with runs, and no `m:oMath` around them."""
    if next(wrapper.iter(_M + "oMath"), None) is None:
        _add_equation(origin, wrapper, builder)
    else:
        _add_children(origin, wrapper, builder)


_NO_CONTENT = frozenset({_P_PR, _END})
_INLINE: dict[str, Callable[[Origin, Element, _Line], None]] = {
    _RUN: _add_run,
    A + "fld": _add_field,
    A + "br": lambda origin, element, builder: builder.add("\n"),
    _T: lambda origin, element, builder: builder.add(element.text or ""),
    _M + "oMath": _add_equation,
    _M + "oMathPara": _add_equations,
    "{http://schemas.microsoft.com/office/drawing/2010/main}m": _add_math,
    ALTERNATIVES: lambda origin, element, builder: _add_children(origin, branch(element), builder),
}
