"""Reads SubRip subtitles: a paragraph for each cue, whose address is the time at which it appears."""

import re
from collections.abc import Iterator

from unabridged.addresses import UniqueNames
from unabridged.model import Paragraph
from unabridged.plugins import Count, Decline, File, Format, Reader

_TIMES = re.compile(r"^(?:\d+[ \t]*\n)?(\d+:\d\d:\d\d)[,.]\d+ *--> *\d+:\d\d:\d\d[,.]\d+.*\n?", re.MULTILINE)
_STYLE = re.compile(r"</?(?:[biu]|font)\b[^<>]*>|\{\\an\d\}", re.IGNORECASE)


def read(file: File) -> Iterator[Paragraph]:
    before, *cues = _TIMES.split(file.text())
    if not cues:
        raise Decline("it has no line with the times of a cue")
    if before.strip():
        yield Paragraph(before.strip())
    addresses = UniqueNames()
    for start, words in zip(cues[::2], cues[1::2], strict=True):
        if text := _STYLE.sub("", words).strip():
            yield Paragraph(text, address=addresses.claim(start))


def spoken(file: File) -> Iterator[str]:
    """Every line but the times and the number above them. It looks for no cue, so it sees one that `read` misses."""
    lines = file.text().split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if "-->" not in line and not (line.strip().isdecimal() and "-->" in following):
            yield _STYLE.sub("", line)


reader = Reader(
    name="subtitles",
    version="1.0",
    interface=1,
    formats=[Format("srt", "a SubRip subtitle file", ["srt"], "application/x-subrip")],
    read=read,
    count=Count(spoken, "The count goes line by line, and shares the decoder and the pattern of style tags."),
)
