"""Presentation MathML (MathML 3, chapter 3) as LaTeX."""

import re
from collections.abc import Callable, Iterator

from unabridged.latex import (
    ACCENTS,
    ALPHABETS,
    FENCES,
    FUNCTIONS,
    TEXT_ESCAPES,
    grouped,
    in_alphabet,
    joined,
    plain_letter,
    scripts,
    symbol,
)
from unabridged.parsers.xml import Element, local_name

_ANNOTATIONS = ("annotation", "annotation-xml")
_TEX = ("application/x-tex", "application/x-latex", "tex", "latex")
_VARIANTS = ALPHABETS | {"bold": r"\mathbf", "bold-italic": r"\boldsymbol"}
_TAKES_LIMITS = re.compile(r"\\(?:sum|prod|coprod|o?i+nt|big[a-z]+|lim[a-z]*|max|min|sup|inf|(?:over|under)brace\{.*)")
_OVER = ACCENTS | {"⏞": r"\overbrace", "︷": r"\overbrace", "―": r"\overline", "_": r"\overline"}
_UNDER = {"⏟": r"\underbrace", "︸": r"\underbrace"} | dict.fromkeys("_¯‾―\u0332", r"\underline")


def latex(element: Element) -> str:
    """The LaTeX for a `math` element in any namespace. The author's own TeX is preferred where there is any."""
    return _latex(element).strip()


def characters(element: Element) -> str:
    """The equation's characters as stored, without its annotations."""
    return "".join(_texts(element))


def _texts(element: Element) -> Iterator[str]:
    yield (element.text or "").strip()
    for child in element:
        if local_name(child) not in _ANNOTATIONS:
            yield from _texts(child)
        yield (child.tail or "").strip()


def _latex(element: Element) -> str:
    return _CONSTRUCTS.get(local_name(element), _row)(element)


def _row(element: Element) -> str:
    pieces = [symbol((element.text or "").strip())]
    for child in element:
        pieces += [_latex(child), symbol((child.tail or "").strip())]
    if len(element) > 2 and _is_fence(element[0]) and _is_fence(element[-1]) and _is_tall(pieces):
        pieces[1], pieces[-2] = r"\left" + (pieces[1] or "."), r"\right" + (pieces[-2] or ".")
    return joined(pieces)


def _is_fence(element: Element) -> bool:
    return local_name(element) == "mo" and characters(element) in FENCES


def _is_tall(pieces: list[str]) -> bool:
    return any(r"\frac" in piece or r"\begin" in piece for piece in pieces)


def _arguments(element: Element, count: int) -> list[str]:
    """An element's `count` arguments. Missing ones are empty, and surplus ones join the last."""
    found = [_latex(child) for child in element] + [""] * count
    return [*found[: count - 1], joined(found[count - 1 :])]


def _token(element: Element) -> str:
    text = characters(element)
    if text in FUNCTIONS:
        return "\\" + text
    alphabet = _VARIANTS.get(element.get("mathvariant", ""), "")
    if len(text) == 1:
        return in_alphabet(*plain_letter(text, alphabet)).replace("\0", r"\&")
    alphabet = alphabet or (r"\mathrm" if text.isalpha() else "")
    return f"{alphabet}{{{symbol(text)}}}" if alphabet and text else symbol(text)


def _text(element: Element) -> str:
    text = re.sub(r"\s+", " ", "".join(element.itertext()))
    return rf"\text{{{text.translate(TEXT_ESCAPES)}}}" if text else ""


def _semantics(element: Element) -> str:
    for child in element:
        if child.get("encoding", "").lower() in _TEX and (child.text or "").strip():
            return " ".join(re.sub(r"(?<!\\)%.*", "", child.text or "").split())
    return _row(element)


def _fraction(element: Element) -> str:
    top, bottom = _arguments(element, 2)
    has_no_bar = re.fullmatch(r"0[.0]*[a-z]*", element.get("linethickness", ""))
    return (r"\genfrac{}{}{0pt}{}" if has_no_bar else r"\frac") + f"{{{top}}}{{{bottom}}}"


def _root(element: Element) -> str:
    base, degree = _arguments(element, 2)
    return rf"\sqrt[{{{degree}}}]{{{base}}}" if "]" in degree else rf"\sqrt[{degree}]{{{base}}}"


def _base_and_scripts(element: Element) -> list[str]:
    name = local_name(element)
    if name in ("msubsup", "munderover"):
        return _arguments(element, 3)
    base, script = _arguments(element, 2)
    return [base, script, ""] if name in ("msub", "munder") else [base, "", script]


def _scripted(element: Element) -> str:
    base, below, above = _base_and_scripts(element)
    return grouped(base) + scripts(below, above)


def _stacked(element: Element) -> str:
    base, below, above = _base_and_scripts(element)
    if _TAKES_LIMITS.fullmatch(base):
        return base + scripts(below, above)
    if below:
        accent = _UNDER.get(characters(element[1]))
        base = (accent or rf"\underset{{{below}}}") + f"{{{base}}}"
    if above:
        accent = _OVER.get(characters(element[-1]))
        base = (accent or rf"\overset{{{above}}}") + f"{{{base}}}"
    return base


def _multiscripts(element: Element) -> str:
    names = [local_name(child) for child in element]
    base, *rest = [_latex(child) for child in element] or [""]
    split = names.index("mprescripts", 1) - 1 if "mprescripts" in names[1:] else len(rest)
    after, before = (scripts(joined(side[::2]), joined(side[1::2])) for side in (rest[:split], rest[split + 1 :]))
    return ("{}" + before if before else "") + grouped(base) + after


def _fenced(element: Element) -> str:
    separators = "".join(element.get("separators", ",").split())
    pieces = []
    for index, child in enumerate(element):
        pieces += [symbol(separators[index - 1 : index] or separators[-1:]) if index else "", _latex(child)]
    opening, closing = element.get("open", "("), element.get("close", ")")
    if {opening, closing} <= FENCES | {""}:
        return joined([r"\left" + (symbol(opening) or "."), *pieces, r"\right" + (symbol(closing) or ".")])
    return joined([symbol(opening), *pieces, symbol(closing)])


def _table(element: Element) -> str:
    rows = (" & ".join(map(_latex, row)) if local_name(row).endswith("tr") else _latex(row) for row in element)
    return r"\begin{matrix} " + r" \\ ".join(rows) + r" \end{matrix}"


def _enclosed(element: Element) -> str:
    notation = element.get("notation", "")
    commands = {"box": r"\boxed", "strike": r"\cancel", "radical": r"\sqrt", "bottom": r"\underline"}
    command = next((command for word, command in commands.items() if word in notation), r"\overline")
    return f"{command}{{{_row(element)}}}"


_CONSTRUCTS: dict[str, Callable[[Element], str]] = {
    **dict.fromkeys(("mi", "mn", "mo"), _token),
    **dict.fromkeys(("mtext", "ms"), _text),
    **dict.fromkeys(("msub", "msup", "msubsup"), _scripted),
    **dict.fromkeys(("munder", "mover", "munderover"), _stacked),
    **dict.fromkeys(_ANNOTATIONS, lambda _: ""),
    "menclose": _enclosed,
    "mfenced": _fenced,
    "mfrac": _fraction,
    "mmultiscripts": _multiscripts,
    "mphantom": lambda element: rf"\phantom{{{_row(element)}}}",
    "mroot": _root,
    "mspace": lambda _: r"\;",
    "msqrt": lambda element: rf"\sqrt{{{_row(element)}}}",
    "mtable": _table,
    "semantics": _semantics,
}
