"""What a style's name says of its paragraphs."""

import re
from enum import Enum

# Built-in styles are stored under their English names, whatever the language. These match a name without its spaces.
_HEADING = re.compile(r"heading([1-9])")
_NESTED_LIST = re.compile(r"list(?:bullet|number)([2-5])")
_QUOTATION = re.compile(r"(?:intense|block)?quot(?:e|ations?)|blocktext")
_CODE = re.compile(
    r"(?:(?:source|inline|html)?code(?:block|listing|sample|snippet|example)?"
    r"|verbatim|sourcetext|preformatted(?:text)?|html(?:preformatted|typewriter|keyboard|sample))(?:char)?"
)
#: Text that was pasted from a web page keeps its code style after its author has set it in a font for prose.
PROSE_FONT = re.compile(r"Times( New Roman)?|Arial|Calibri|Cambria|Aptos|Georgia|Verdana|Tahoma|(minor|major)\w+")


class Purpose(Enum):
    TEXT = "text"
    TITLE = "title"
    QUOTATION = "quotation"
    CODE = "code"


def plain_name(name: str) -> str:
    """A style's name as the functions below take it: without its aliases, spaces and capitals."""
    return re.sub(r"[\s_-]", "", name.partition(",")[0]).lower()


def heading_level(name: str) -> int:
    """0 unless it is a built-in heading."""
    return int(found[1]) if (found := _HEADING.fullmatch(name)) else 0


def list_depth(name: str) -> int:
    """The style "List Bullet 2" looks nested, though it is the first level of a list of its own."""
    return int(found[1]) - 1 if (found := _NESTED_LIST.fullmatch(name)) else 0


def purpose_of(name: str, inherited: Purpose) -> Purpose:
    if name == "title":
        return Purpose.TITLE
    if _QUOTATION.fullmatch(name):
        return Purpose.QUOTATION
    if _CODE.fullmatch(name):
        return Purpose.CODE
    # Subtitles, authors and dates are commonly based on the title.
    return Purpose.TEXT if inherited is Purpose.TITLE else inherited
