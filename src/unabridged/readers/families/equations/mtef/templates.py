"""MTEF's templates as LaTeX, by the selectors and variations of version 5."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from unabridged.readers.families.equations.latex import ATOM, joined, root, scripts, slashed
from unabridged.readers.families.equations.symbols import FUNCTIONS


class Kind(IntEnum):
    """Selectors 0 to 8 are the fences."""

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


class Filled(NamedTuple):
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
    Kind.SUM: r"\sum",
    Kind.PRODUCT: r"\prod",
    Kind.COPRODUCT: r"\coprod",
    Kind.UNION: r"\bigcup",
    Kind.INTERSECTION: r"\bigcap",
}
_LETTERS_AS_OPERATORS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_ARROWS = {POINTS_LEFT: "left", POINTS_RIGHT: "right", POINTS_LEFT | POINTS_RIGHT: "leftright"}
_VECTORS = {LEFT: "left", RIGHT: "right", LEFT | RIGHT: "leftright"}
_STRIKES = {0x02: r"\cancel", 0x04: r"\bcancel", 0x06: r"\xcancel"}


def between(opening: str, content: str, closing: str) -> str:
    return joined([r"\left" + opening, content, r"\right" + closing])


def _fence(template: Filled) -> str:
    opening, closing = _FENCES[template.selector]
    variation = template.variation
    return between(opening if variation & LEFT else ".", template.slots[0], closing if variation & RIGHT else ".")


def _interval(template: Filled) -> str:
    variation = template.variation
    return between(_INTERVAL_ENDS[variation & 3], template.slots[0], _INTERVAL_ENDS[variation >> 4 & 3])


def _root(template: Filled) -> str:
    return root(*template.slots[:2])


def _fraction(template: Filled) -> str:
    top, bottom = template.slots[:2]
    if template.variation & SLASH:
        return slashed(top, bottom)
    return rf"\frac{{{top}}}{{{bottom}}}"


def _bar(template: Filled) -> str:
    command = r"\overline" if template.selector == Kind.OVERBAR else r"\underline"
    latex = f"{command}{{{template.slots[0]}}}"
    return f"{command}{{{latex}}}" if template.variation & _DOUBLE else latex


def _arrow(template: Filled) -> str:
    above, below = template.slots[:2]
    if template.variation & (_DOUBLE | _HARPOONS):
        sign = r"\rightleftharpoons" if template.variation & _HARPOONS else r"\rightleftarrows"
        return _stacked(sign, below, above)
    direction = _ARROWS[template.variation & (POINTS_LEFT | POINTS_RIGHT)]
    return rf"\x{direction}arrow" + (f"[{{{below}}}]" if below else "") + f"{{{above}}}"


def _operator(template: Filled) -> str:
    """The specification lists the upper limit first, but files have the lower."""
    body, below, above, own_sign = template.slots[:4]
    own_sign = own_sign.removesuffix(r"\;")  # LibreOffice writes "lim" as such a sign, with a space
    own_sign = _LETTERS_AS_OPERATORS.get(own_sign, own_sign)
    sign = _integral(template.variation) if template.selector == Kind.INTEGRAL else _OPERATORS.get(template.selector)
    sign = sign or (own_sign if ATOM.fullmatch(own_sign) else rf"\mathop{{{own_sign}}}")
    return f"{sign}{scripts(below, above)} {body}".rstrip()


def _integral(variation: int) -> str:
    if variation & _DIRECTED_LOOP:
        return r"\ointctrclockwise" if variation & LOOP else r"\varointclockwise"
    return "\\" + ("o" if variation & _LOOPS else "") + "i" * (variation & _SIGN_COUNT or 1) + "nt"


def _limit(template: Filled) -> str:
    base, below, above = template.slots[:3]
    name = base.removeprefix("\\")
    return "\\" + name + scripts(below, above) if name in FUNCTIONS else _stacked(base, below, above)


def _stacked(base: str, below: str, above: str) -> str:
    base = rf"\underset{{{below}}}{{{base}}}" if below else base
    return rf"\overset{{{above}}}{{{base}}}" if above else base


def _brace(template: Filled) -> str:
    base, label = template.slots[:2]
    shape = "brace" if template.selector == Kind.BRACE else "bracket"
    if template.variation & TOP:
        return rf"\over{shape}{{{base}}}" + scripts("", label)
    return rf"\under{shape}{{{base}}}" + scripts(label, "")


def _script(template: Filled) -> str:
    latex = scripts(*template.slots[:2])
    return "{}" + latex if latex and template.variation & PRECEDES else latex


def _dirac(template: Filled) -> str:
    bra, ket = template.slots[:2]
    has_bra, has_ket = template.variation & LEFT, template.variation & RIGHT
    content = joined([bra, r"\middle|" if has_bra and has_ket else "", ket])
    return between(r"\langle" if has_bra else "|", content, r"\rangle" if has_ket else "|")


def _vector(template: Filled) -> str:
    side = "under" if template.variation & UNDER else "over"
    direction = _VECTORS[template.variation & (LEFT | RIGHT) or RIGHT]
    if template.variation & _HARPOON and direction != "leftright":
        return rf"\{side}set{{\{direction}harpoonup}}{{{template.slots[0]}}}"
    return rf"\{side}{direction}arrow{{{template.slots[0]}}}"


def _strike(template: Filled) -> str:
    command = r"\sout" if template.variation & 1 else _STRIKES[template.variation]
    return f"{command}{{{template.slots[0]}}}"


def _box(template: Filled) -> str:
    """A box that lacks sides is notation of its own, such as an annuity's angle."""
    latex, variation = template.slots[0], template.variation
    if variation & _ALL_SIDES == _ALL_SIDES:
        return rf"\boxed{{{latex}}}"
    left, right, top, bottom = (variation & 2 << side for side in range(4))
    latex = between("|" if left else ".", latex, "|" if right else ".") if left or right else latex
    latex = rf"\overline{{{latex}}}" if top else latex
    return rf"\underline{{{latex}}}" if bottom else latex


def _under(command: str) -> Callable[[Filled], str]:
    return lambda template: f"{command}{{{template.slots[0]}}}"


#: How many slots each has, and how it is written. A variation with no meaning raises KeyError.
TEMPLATES: dict[int, tuple[int, Callable[[Filled], str]]] = {
    **dict.fromkeys(range(len(_FENCES)), (1, _fence)),
    **dict.fromkeys(range(Kind.INTEGRAL, Kind.LIMIT), (4, _operator)),
    **dict.fromkeys((Kind.SUBSCRIPT, Kind.SUPERSCRIPT, Kind.BOTH_SCRIPTS), (2, _script)),
    **dict.fromkeys((Kind.UNDERBAR, Kind.OVERBAR), (1, _bar)),
    **dict.fromkeys((Kind.BRACE, Kind.BRACKET), (2, _brace)),
    Kind.INTERVAL: (1, _interval),
    Kind.ROOT: (2, _root),
    Kind.FRACTION: (2, _fraction),
    Kind.ARROW: (2, _arrow),
    Kind.LIMIT: (3, _limit),
    Kind.LONG_DIVISION: (2, lambda template: _stacked(rf"\overline{{){template.slots[0]}}}", "", template.slots[1])),
    Kind.DIRAC: (2, _dirac),
    Kind.VECTOR: (1, _vector),
    Kind.TILDE: (1, _under(r"\widetilde")),
    Kind.HAT: (1, _under(r"\widehat")),
    Kind.ARC: (1, _under(r"\overset{\frown}")),
    Kind.STRIKE: (1, _strike),
    Kind.BOX: (1, _box),
}
