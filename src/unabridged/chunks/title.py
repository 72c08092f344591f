"""A document's title, for its chunks."""

import re
from collections.abc import Iterable, Mapping

from unabridged.chunks.segments import Segment
from unabridged.model import Role

#: What programs write when the author gives no title. "Microsoft Word - " starts the name of a printed file.
_STAND_IN = re.compile(
    r"\W*|(?:untitled|unknown|no title)(?:[ -]\w+)?|title|default|microsoft (?:word|excel|powerpoint) - .*"
    r"|.*\.(?:docx?|xlsx?|pptx?|od[tsp]|rtf|pdf|dvi|indd|qxd|txt|png|jpe?g|tiff?)"
    r"|(?:\w+[ -]){0,2}powerpoint(?:[ -]\w+)?"
    r"|(?:document|presentation|slide|book|folie|diapositive|diapositiva|dia|bild|слайд|幻灯片|スライド) ?1?",
    re.IGNORECASE,
)
#: Every chunk repeats the title, so a longer one is cut.
_MOST_CHARACTERS = 300


def stored_title(properties: Mapping[str, str]) -> str | None:
    """The title in a file's properties, unless it is a program's stand-in or the name of a file."""
    title = " ".join(properties.get("title", "").split())[:_MOST_CHARACTERS]
    return None if _STAND_IN.fullmatch(title) else title


def opening_title(segments: Iterable[Segment]) -> str | None:
    """The heading that stands before all body text, pictures aside. That of a sheet or an attachment is none."""
    for segment in segments:
        if segment.in_sheet or "/" in segment.section.part:
            break
        if Role.BODY.value in segment.annotations.roles and not segment.annotations.omissions:
            headings = segment.location.headings
            return headings[-1][:_MOST_CHARACTERS] if headings and segment.leads else None
    return None
