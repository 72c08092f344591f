"""What serves a chunk's tables as headings."""

import re

from unabridged.render.titles import titles_among

# GFM 4.10: a header row, then the delimiter row.
_TABLE = re.compile(r"\|.*\n\|[ |:-]++(?:\n|$)")
#: The first cell of a row that has a letter. A sheet's rows start with their numbers.
_ROW_LABEL = re.compile(r"^\|(?:[^|\n\w]*+[\d., ]*+\|)*+([^|\n]*+)\|", re.MULTILINE)


def table_headings(markdown: str) -> list[str]:
    """The captions and title lines above the tables in a chunk's text, and the labels of their rows.

    A chunk that carries a table on repeats its titles, so the text alone tells them.
    """
    found: list[str] = []
    above: list[str] = []
    for paragraph in markdown.split("\n\n") if "\n|" in markdown else ():
        if head := _TABLE.match(paragraph):
            found += (title.markdown for title in titles_among(above))
            found += dict.fromkeys(_ROW_LABEL.findall(paragraph, head.end()))
        above = [] if paragraph.startswith(("|", "#")) else [*above, paragraph]
    return found
