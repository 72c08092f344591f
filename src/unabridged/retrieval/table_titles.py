"""The titles of the tables in a chunk."""

import re

from unabridged.render.titles import titles_among

# GFM 4.10: a header row, then the delimiter row.
_TABLE = re.compile(r"\|.*\n\|[ |:-]++(?:\n|$)")


def table_titles(markdown: str) -> list[str]:
    """The captions and title lines above the tables in a chunk's text, which repeats them where it carries one on."""
    titles: list[str] = []
    above: list[str] = []
    for paragraph in markdown.split("\n\n") if "\n|" in markdown else ():
        if _TABLE.match(paragraph):
            titles += (title.markdown for title in titles_among(above))
        above = [] if paragraph.startswith(("|", "#")) else [*above, paragraph]
    return titles
