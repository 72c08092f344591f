"""What a style's name and settings say of its paragraphs."""

import re
from enum import StrEnum

_PROSE_FONT = r"Times( New Roman)?|Arial|Calibri|Cambria|Aptos|Georgia|Verdana|Tahoma|(minor|major)\w+"
_OUTLINE_LEVELS = 9


class Purpose(StrEnum):
    """What a paragraph or character style is for."""

    TEXT = "text"
    TITLE = "title"
    QUOTATION = "quotation"
    CODE = "code"


# Built-in styles are stored under their English names, whatever the language. These are names without their spaces.
_HEADINGS = {f"heading{level}": level for level in range(1, 10)}
_NESTED_LISTS = {f"list{kind}{level}": level - 1 for kind in ("bullet", "number") for level in range(2, 6)}
_QUOTATIONS = [kind + noun for kind in ("", "intense", "block") for noun in ("quote", "quotation", "quotations")]
_CODE = [
    f"{kind}code{noun}"
    for kind in ("", "source", "inline", "html")
    for noun in ("", "block", "listing", "sample", "snippet", "example")
]
_CODE += ["verbatim", "sourcetext", "preformatted", "preformattedtext"]
_CODE += ["htmlpreformatted", "htmltypewriter", "htmlkeyboard", "htmlsample"]
_PURPOSES = {
    "title": Purpose.TITLE,
    **dict.fromkeys([*_QUOTATIONS, "blocktext"], Purpose.QUOTATION),
    **dict.fromkeys([*_CODE, *(name + "char" for name in _CODE)], Purpose.CODE),
}


def plain_name(name: str) -> str:
    """A style's name as the functions below take it: without its aliases, spaces and capitals."""
    return "".join(name.partition(",")[0].split()).replace("_", "").replace("-", "").lower()


def heading_level(name: str) -> int:
    """The level of a built-in heading style, or 0 for any other."""
    return _HEADINGS.get(name, 0)


def outline_level(stored: int) -> int:
    """Converts a stored outline level (0 to 8, or 9; ECMA-376 Part 1, 17.3.1.20) to 1 to 9, or 0 for body text."""
    return stored + 1 if 0 <= stored < _OUTLINE_LEVELS else 0


def is_prose_font(font: str) -> bool:
    """Whether a font is one for prose, and so overrules a code style.

    Text that was pasted from a web page keeps its code style after its author has set it in a font for prose.
    """
    return bool(re.fullmatch(_PROSE_FONT, font))


def list_depth(name: str) -> int:
    """The depth that a style's name implies. "List Bullet 2" looks nested, though it is a list's first level."""
    return _NESTED_LISTS.get(name, 0)


def purpose_of(name: str, inherited: Purpose) -> Purpose:
    # Subtitles, authors and dates are commonly based on the title.
    return _PURPOSES.get(name) or (Purpose.TEXT if inherited is Purpose.TITLE else inherited)
