"""Office equations (OMML, ECMA-376 Part 1, 22.1) as LaTeX."""

import itertools
import re
from collections.abc import Callable, Iterator

from unabridged.latex import (
    ACCENTS,
    ALIGN,
    ALPHABETS,
    FENCES,
    FUNCTIONS,
    TEXT_ESCAPES,
    WEIGHTS,
    environment,
    grouped,
    in_alphabet,
    joined,
    plain_letter,
    root,
    scripts,
    slashed,
    symbol,
)
from unabridged.parsers.xml import Element, local_name

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_NOT_SHOWN = frozenset({"del", "moveFrom", "Fallback"})
_OFF = ("0", "false", "off")


def equation(element: Element) -> tuple[str, str]:
    """An `m:oMath` as its stored characters, and as LaTeX. Tracked deletions are left out of both."""
    return "".join(_characters(element)), _content(element).replace(ALIGN, r"\&").strip()


def _characters(element: Element) -> Iterator[str]:
    for child in element:
        name = local_name(child)
        if name == "t":
            yield child.text or ""
        elif name not in _NOT_SHOWN:
            yield from _characters(child)


def _content(element: Element) -> str:
    return joined(_latex(child) for child in element)


def _latex(element: Element) -> str:
    name = local_name(element)
    if name in _NOT_SHOWN or name.endswith("Pr"):
        return ""
    if name not in _CONSTRUCTS:
        return _content(element)  # a box, an argument, an insertion, a content control
    if element.find(f"{_M}{name}Pr/{_M}ctrlPr/{{*}}del") is not None:
        return _content(element)  # the construct is deleted, and whatever is left of its arguments stays
    return _CONSTRUCTS[name](element)


def _argument(element: Element, name: str) -> str:
    return joined(map(_content, element.iterchildren(_M + name))).strip()


def _setting(element: Element, name: str, default: str, bare: str = "") -> str:
    """A property of a construct: `default` when it is absent, and `bare` when it has no value."""
    found = element.find(f"{element.tag!s}Pr/{_M}{name}")
    return default if found is None else found.get(_M + "val", bare)


def _is_on(element: Element, name: str, default: str = "off") -> bool:
    return _setting(element, name, default, "on") not in _OFF


def _run(run: Element) -> str:
    text = "".join(_characters(run))
    if not text:
        return ""
    if run.tag != _M + "r" or _is_on(run, "nor"):
        return rf"\text{{{text.translate(TEXT_ESCAPES)}}}"
    style = _setting(run, "sty", "i")
    if style == "p" and text in FUNCTIONS:
        return "\\" + text
    alphabet = ALPHABETS.get(_setting(run, "scr", "roman")) or WEIGHTS.get(style, "")
    if not alphabet and style == "p" and re.search("[A-Za-z]", text):
        alphabet = r"\mathrm"
    letters = (plain_letter(character, alphabet) for character in text)
    groups = itertools.groupby(letters, key=lambda letter: letter[0])
    return joined(in_alphabet(command, "".join(letter for _, letter in group)) for command, group in groups)


def _base(element: Element) -> str:
    return grouped(_argument(element, "e"))


def _scripted(element: Element) -> str:
    return _base(element) + scripts(_argument(element, "sub"), _argument(element, "sup"))


def _prescripted(element: Element) -> str:
    return "{}" + scripts(_argument(element, "sub"), _argument(element, "sup")) + _base(element)


def _fraction(element: Element) -> str:
    top, bottom = _argument(element, "num"), _argument(element, "den")
    kind = _setting(element, "type", "bar")
    if kind in ("lin", "skw"):
        return slashed(top, bottom)
    return (r"\genfrac{}{}{0pt}{}" if kind == "noBar" else r"\frac") + f"{{{top}}}{{{bottom}}}"


def _radical(element: Element) -> str:
    return root(_argument(element, "e"), _argument(element, "deg"))


def _operator(element: Element) -> str:
    sign = symbol(_setting(element, "chr", "∫"))
    return f"{sign}{scripts(_argument(element, 'sub'), _argument(element, 'sup'))} {_argument(element, 'e')}"


def _delimited(element: Element) -> str:
    opening, closing = _setting(element, "begChr", "("), _setting(element, "endChr", ")")
    separator = symbol(_setting(element, "sepChr", "|"))
    items = [piece for item in element.iterchildren(_M + "e") for piece in (separator, _content(item))][1:]
    if not FENCES.issuperset(opening + closing) or max(len(opening), len(closing)) > 1:
        return joined([symbol(opening), *items, symbol(closing)])
    return joined([r"\left" + (symbol(opening) or "."), *items, r"\right" + (symbol(closing) or ".")])


def _function(element: Element) -> str:
    return f"{_operator_name(_argument(element, 'fName'))}{{{_argument(element, 'e')}}}"


def _operator_name(latex: str) -> str:
    name = re.fullmatch(r"\\mathrm\{([A-Za-z]+)\}|([A-Za-z]{2,})", latex)
    if not name:
        return latex
    word = name[1] or name[2]
    return "\\" + word if word in FUNCTIONS else rf"\operatorname{{{word}}}"


def _limit(element: Element) -> str:
    base, limit = _argument(element, "e"), _argument(element, "lim")
    below = element.tag == _M + "limLow"
    is_brace = base.startswith(r"\underbrace" if below else r"\overbrace") and len(element.findall(f"{_M}e/{_M}*")) == 1
    if is_brace or _operator_name(base)[1:] in FUNCTIONS:
        return _operator_name(base) + (scripts(limit, "") if below else scripts("", limit))
    return (r"\underset" if below else r"\overset") + f"{{{limit}}}{{{base}}}"


def _accent(element: Element) -> str:
    sign, base = _setting(element, "chr", "\u0302") or "\u0302", _argument(element, "e")
    return f"{ACCENTS[sign]}{{{base}}}" if sign in ACCENTS else rf"\overset{{{symbol(sign)}}}{{{base}}}"


def _bar(element: Element) -> str:
    command = r"\overline" if _setting(element, "pos", "bot") == "top" else r"\underline"
    return f"{command}{{{_argument(element, 'e')}}}"


def _group_character(element: Element) -> str:
    sign, base = _setting(element, "chr", "⏟"), _argument(element, "e")
    side = "over" if _setting(element, "pos", "bot") == "top" else "under"
    if sign in ("⏞", "⏟", "︷", "︸"):
        return rf"\{side}brace{{{base}}}"
    # When the character's own edge is on the baseline, it is the base that stands above or below.
    if _setting(element, "vertJc", "") == ("top" if side == "over" else "bot"):
        return (r"\underset" if side == "over" else r"\overset") + f"{{{base}}}{{{symbol(sign)}}}"
    return rf"\{side}set{{{symbol(sign)}}}{{{base}}}"


def _border_box(element: Element) -> str:
    latex = _argument(element, "e")
    for strike, command in (("strikeBLTR", r"\cancel"), ("strikeTLBR", r"\bcancel"), ("strikeH", r"\cancel")):
        if _is_on(element, strike):
            latex = f"{command}{{{latex}}}"
    hidden = all(_is_on(element, "hide" + side) for side in ("Top", "Bot", "Left", "Right"))
    return latex if hidden else rf"\boxed{{{latex}}}"


def _phantom(element: Element) -> str:
    latex = _argument(element, "e")
    return latex if _is_on(element, "show", "on") else rf"\phantom{{{latex}}}"


def _matrix(element: Element) -> str:
    rows = (" & ".join(map(_content, row.iterchildren(_M + "e"))) for row in element.iterchildren(_M + "mr"))
    return environment("matrix", rows)


def _equation_array(element: Element) -> str:
    return environment("aligned", (_content(row).replace(ALIGN, "&") for row in element.iterchildren(_M + "e")))


_CONSTRUCTS: dict[str, Callable[[Element], str]] = {
    "acc": _accent,
    "bar": _bar,
    "borderBox": _border_box,
    "d": _delimited,
    "eqArr": _equation_array,
    "f": _fraction,
    "func": _function,
    "groupChr": _group_character,
    "limLow": _limit,
    "limUpp": _limit,
    "m": _matrix,
    "nary": _operator,
    "phant": _phantom,
    "r": _run,
    "rad": _radical,
    "sPre": _prescripted,
    "sSub": _scripted,
    "sSubSup": _scripted,
    "sSup": _scripted,
}
