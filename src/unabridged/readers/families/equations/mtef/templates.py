"""Converts MTEF's templates (fractions, fences, sums and so on) to LaTeX. Version 3's are mapped to version 5's."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from unabridged.readers.families.equations.latex import ATOM, FUNCTIONS, joined, root, scripts, slashed


class TemplateKind(IntEnum):
    """A template's selector in version 5. Those from 0 to 8 are the fences."""

    INTERVAL = 9
    ROOT = 10
    FRACTION = 11
    UNDERBAR = 12
    OVERBAR = 13
    ARROW = 14
    INTEGRAL = 15
    SUM = 16
    PRODUCT = 17
    COPRODUCT = 18
    UNION = 19
    INTERSECTION = 20
    INTEGRAL_STYLE = 21
    SUM_STYLE = 22
    LIMIT = 23
    BRACE = 24
    BRACKET = 25
    LONG_DIVISION = 26
    SUBSCRIPT = 27
    SUPERSCRIPT = 28
    BOTH_SCRIPTS = 29
    DIRAC = 30
    VECTOR = 31
    TILDE = 32
    HAT = 33
    ARC = 34
    STRIKE = 36
    BOX = 37


class FilledTemplate(NamedTuple):
    """A template whose slots are LaTeX already. There are at least as many as its kind has."""

    selector: int
    variation: int
    slots: list[str]


LEFT, RIGHT = 0x01, 0x02  # of fences, bra-kets and vectors
SLASH, TOP, PRECEDES, LOOP, UNDER = 0x02, 0x01, 0x01, 0x04, 0x04
POINTS_LEFT, POINTS_RIGHT = 0x10, 0x20
_DOUBLE, _HARPOONS, _HARPOON = 0x01, 0x02, 0x08
_LOOPS, _SIGN_COUNT, _DIRECTED_LOOP = 0x0C, 0x03, 0x08
_ALL_SIDES = 0x1E

_FENCES = (
    (r"\langle", r"\rangle"),
    ("(", ")"),
    (r"\{", r"\}"),
    ("[", "]"),
    ("|", "|"),
    (r"\Vert", r"\Vert"),
    (r"\lfloor", r"\rfloor"),
    (r"\lceil", r"\rceil"),
    (r"\llbracket", r"\rrbracket"),
)
_INTERVAL_ENDS = "()[]"
_OPERATORS: dict[int, str] = {
    TemplateKind.SUM: r"\sum",
    TemplateKind.PRODUCT: r"\prod",
    TemplateKind.COPRODUCT: r"\coprod",
    TemplateKind.UNION: r"\bigcup",
    TemplateKind.INTERSECTION: r"\bigcap",
}
_LETTERS_AS_OPERATORS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_ARROWS = {POINTS_LEFT: "left", POINTS_RIGHT: "right", POINTS_LEFT | POINTS_RIGHT: "leftright"}
_VECTORS = {LEFT: "left", RIGHT: "right", LEFT | RIGHT: "leftright"}
_STRIKES = {0x02: r"\cancel", 0x04: r"\bcancel", 0x06: r"\xcancel"}


def between(opening: str, content: str, closing: str) -> str:
    return joined([r"\left" + opening, content, r"\right" + closing])


def _fence(template: FilledTemplate) -> str:
    opening, closing = _FENCES[template.selector]
    variation = template.variation
    return between(opening if variation & LEFT else ".", template.slots[0], closing if variation & RIGHT else ".")


def _interval(template: FilledTemplate) -> str:
    variation = template.variation
    return between(_INTERVAL_ENDS[variation & 3], template.slots[0], _INTERVAL_ENDS[variation >> 4 & 3])


def _root(template: FilledTemplate) -> str:
    return root(*template.slots[:2])


def _fraction(template: FilledTemplate) -> str:
    top, bottom = template.slots[:2]
    if template.variation & SLASH:
        return slashed(top, bottom)
    return rf"\frac{{{top}}}{{{bottom}}}"


def _bar(template: FilledTemplate) -> str:
    command = r"\overline" if template.selector == TemplateKind.OVERBAR else r"\underline"
    latex = f"{command}{{{template.slots[0]}}}"
    return f"{command}{{{latex}}}" if template.variation & _DOUBLE else latex


def _arrow(template: FilledTemplate) -> str:
    above, below = template.slots[:2]
    if template.variation & (_DOUBLE | _HARPOONS):
        sign = r"\rightleftharpoons" if template.variation & _HARPOONS else r"\rightleftarrows"
        return _stacked(sign, below, above)
    direction = _ARROWS[template.variation & (POINTS_LEFT | POINTS_RIGHT)]
    return rf"\x{direction}arrow" + (f"[{{{below}}}]" if below else "") + f"{{{above}}}"


def _operator(template: FilledTemplate) -> str:
    """A large operator with its limits. The specification lists the upper limit first, but files have the lower."""
    body, below, above, own_sign = template.slots[:4]
    own_sign = own_sign.removesuffix(r"\;")  # LibreOffice writes "lim" as such a sign, with a space
    own_sign = _LETTERS_AS_OPERATORS.get(own_sign, own_sign)
    sign = (
        _integral(template.variation)
        if template.selector == TemplateKind.INTEGRAL
        else _OPERATORS.get(template.selector)
    )
    sign = sign or (own_sign if ATOM.fullmatch(own_sign) else rf"\mathop{{{own_sign}}}")
    return f"{sign}{scripts(below, above)} {body}".rstrip()


def _integral(variation: int) -> str:
    if variation & _DIRECTED_LOOP:
        return r"\ointctrclockwise" if variation & LOOP else r"\varointclockwise"
    return "\\" + ("o" if variation & _LOOPS else "") + "i" * (variation & _SIGN_COUNT or 1) + "nt"


def _limit(template: FilledTemplate) -> str:
    base, below, above = template.slots[:3]
    name = base.removeprefix("\\")
    return "\\" + name + scripts(below, above) if name in FUNCTIONS else _stacked(base, below, above)


def _stacked(base: str, below: str, above: str) -> str:
    base = rf"\underset{{{below}}}{{{base}}}" if below else base
    return rf"\overset{{{above}}}{{{base}}}" if above else base


def _brace(template: FilledTemplate) -> str:
    base, label = template.slots[:2]
    shape = "brace" if template.selector == TemplateKind.BRACE else "bracket"
    if template.variation & TOP:
        return rf"\over{shape}{{{base}}}" + scripts("", label)
    return rf"\under{shape}{{{base}}}" + scripts(label, "")


def _script(template: FilledTemplate) -> str:
    latex = scripts(*template.slots[:2])
    return "{}" + latex if latex and template.variation & PRECEDES else latex


def _dirac(template: FilledTemplate) -> str:
    bra, ket = template.slots[:2]
    has_bra, has_ket = template.variation & LEFT, template.variation & RIGHT
    content = joined([bra, r"\middle|" if has_bra and has_ket else "", ket])
    return between(r"\langle" if has_bra else "|", content, r"\rangle" if has_ket else "|")


def _vector(template: FilledTemplate) -> str:
    side = "under" if template.variation & UNDER else "over"
    direction = _VECTORS[template.variation & (LEFT | RIGHT) or RIGHT]
    if template.variation & _HARPOON and direction != "leftright":
        return rf"\{side}set{{\{direction}harpoonup}}{{{template.slots[0]}}}"
    return rf"\{side}{direction}arrow{{{template.slots[0]}}}"


def _strike(template: FilledTemplate) -> str:
    command = r"\sout" if template.variation & 1 else _STRIKES[template.variation]
    return f"{command}{{{template.slots[0]}}}"


def _box(template: FilledTemplate) -> str:
    """A boxed expression. A box that lacks sides is notation of its own, such as an annuity's angle."""
    latex, variation = template.slots[0], template.variation
    if variation & _ALL_SIDES == _ALL_SIDES:
        return rf"\boxed{{{latex}}}"
    left, right, top, bottom = (variation & 2 << side for side in range(4))
    latex = between("|" if left else ".", latex, "|" if right else ".") if left or right else latex
    latex = rf"\overline{{{latex}}}" if top else latex
    return rf"\underline{{{latex}}}" if bottom else latex


def _under(command: str) -> Callable[[FilledTemplate], str]:
    return lambda template: f"{command}{{{template.slots[0]}}}"


#: How many slots each has, and how it is written. A variation with no meaning raises KeyError.
TEMPLATES: dict[int, tuple[int, Callable[[FilledTemplate], str]]] = {
    **dict.fromkeys(range(len(_FENCES)), (1, _fence)),
    **dict.fromkeys(range(TemplateKind.INTEGRAL, TemplateKind.LIMIT), (4, _operator)),
    **dict.fromkeys((TemplateKind.SUBSCRIPT, TemplateKind.SUPERSCRIPT, TemplateKind.BOTH_SCRIPTS), (2, _script)),
    **dict.fromkeys((TemplateKind.UNDERBAR, TemplateKind.OVERBAR), (1, _bar)),
    **dict.fromkeys((TemplateKind.BRACE, TemplateKind.BRACKET), (2, _brace)),
    TemplateKind.INTERVAL: (1, _interval),
    TemplateKind.ROOT: (2, _root),
    TemplateKind.FRACTION: (2, _fraction),
    TemplateKind.ARROW: (2, _arrow),
    TemplateKind.LIMIT: (3, _limit),
    TemplateKind.LONG_DIVISION: (
        2,
        lambda template: _stacked(rf"\overline{{){template.slots[0]}}}", "", template.slots[1]),
    ),
    TemplateKind.DIRAC: (2, _dirac),
    TemplateKind.VECTOR: (1, _vector),
    TemplateKind.TILDE: (1, _under(r"\widetilde")),
    TemplateKind.HAT: (1, _under(r"\widehat")),
    TemplateKind.ARC: (1, _under(r"\overset{\frown}")),
    TemplateKind.STRIKE: (1, _strike),
    TemplateKind.BOX: (1, _box),
}


_SIDES = (LEFT | RIGHT, LEFT, RIGHT)
_DIRECTIONS = (LEFT, RIGHT, LEFT | RIGHT)
_LABEL_BELOW = 1

#: By selector: the new selector, and the new variation for each old one, or for them all.
_TEMPLATES: dict[int, tuple[int, int | tuple[int, ...]]] = {
    **{fence: (fence, _SIDES) for fence in range(8)},
    8: (TemplateKind.INTERVAL, 0x22),  # [a[
    9: (TemplateKind.INTERVAL, 0x33),  # ]a]
    10: (TemplateKind.INTERVAL, 0x23),  # ]a[
    11: (TemplateKind.INTERVAL, 0x12),  # [a)
    12: (TemplateKind.INTERVAL, 0x30),  # (a]
    13: (TemplateKind.ROOT, 0),
    14: (TemplateKind.FRACTION, 0),
    15: (TemplateKind.BOTH_SCRIPTS, 0),
    16: (TemplateKind.UNDERBAR, (0, 1)),
    17: (TemplateKind.OVERBAR, (0, 1)),
    18: (TemplateKind.ARROW, POINTS_LEFT),
    19: (TemplateKind.ARROW, POINTS_RIGHT),
    20: (TemplateKind.ARROW, POINTS_LEFT | POINTS_RIGHT),
    21: (TemplateKind.INTEGRAL, (1, 1, 1, 1 | LOOP, 1 | LOOP)),
    22: (TemplateKind.INTEGRAL, (2, 2, 2 | LOOP, 2 | LOOP)),
    23: (TemplateKind.INTEGRAL, (3, 3, 3 | LOOP, 3 | LOOP)),
    24: (TemplateKind.INTEGRAL, (1, 1, 1 | LOOP)),
    25: (TemplateKind.INTEGRAL, (2 | LOOP, 2)),
    26: (TemplateKind.INTEGRAL, (3 | LOOP, 3)),
    27: (TemplateKind.BRACE, TOP),
    28: (TemplateKind.BRACE, 0),
    **dict.fromkeys((29, 30), (TemplateKind.SUM, 0)),
    **dict.fromkeys((31, 32), (TemplateKind.PRODUCT, 0)),
    **dict.fromkeys((33, 34), (TemplateKind.COPRODUCT, 0)),
    **dict.fromkeys((35, 36), (TemplateKind.UNION, 0)),
    **dict.fromkeys((37, 38), (TemplateKind.INTERSECTION, 0)),
    39: (TemplateKind.LIMIT, 0),
    40: (TemplateKind.LONG_DIVISION, 0),
    41: (TemplateKind.FRACTION, SLASH),
    42: (TemplateKind.INTEGRAL_STYLE, 0),
    43: (TemplateKind.SUM_STYLE, 0),
    44: (TemplateKind.BOTH_SCRIPTS, PRECEDES),
    45: (TemplateKind.DIRAC, _SIDES),
    46: (TemplateKind.VECTOR, tuple(direction | UNDER for direction in _DIRECTIONS)),
    47: (TemplateKind.VECTOR, _DIRECTIONS),
    48: (TemplateKind.ARC, 0),
}


def from_version3(template: FilledTemplate) -> FilledTemplate:
    """A template of version 3 as one of version 5. Raises LookupError for one that version 3 does not have."""
    selector, variations = _TEMPLATES[template.selector]
    slots = template.slots
    if selector == TemplateKind.ARROW and template.variation == _LABEL_BELOW and not any(slots[1:]):
        slots = ["", *slots[:1]]
    return FilledTemplate(
        selector, variations if isinstance(variations, int) else variations[template.variation], slots
    )
