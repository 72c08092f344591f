"""The census of a binary Word document: the letters of each story, with no regard to paragraphs, tables or anchors."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial

from unabridged.coverage.census import Census
from unabridged.coverage.census.objects import count_files
from unabridged.coverage.tally import Tally, of_text
from unabridged.parsers.doc import Structure, WordBinary
from unabridged.parsers.ole import CompoundFile
from unabridged.source import Source

_INDEPENDENCE = (
    "The census counts the letters of each story between the limits that the file's header gives. It shares the piece "
    "table and the splitting of records with the reader, so it can't see a wrong code page."
)
_FIELD_MARK = re.compile("([\x13-\x15])")
_DINGBATS = ("wingdings", "webdings")
#: The byte before a drawing says whose it is ([MS-DOC] 2.9.172).
_DRAWINGS = {"body": 0, "headers": 1}


def survey(source: Source) -> Census:
    binary = source.shared(WordBinary)
    stories = [name for name, place in binary.stories.items() if place and name != "macros"]
    counters: dict[str, Callable[[], Tally]] = {name: partial(_count, binary, name) for name in stories}
    counters["text after the last story"] = lambda: Tally(binary.stray)
    return Census(counters, _INDEPENDENCE, partial(_documents, binary.compound))


def _documents(compound: CompoundFile) -> int:
    return count_files(compound, [f"ObjectPool/{name}" for name in compound.names("ObjectPool")])


def _count(binary: WordBinary, story: str) -> Tally:
    text = _without_codes("".join(_without_dingbats(binary, binary.stories[story])))
    if binary.undecoded:
        text = text.encode("latin-1", "replace").decode(binary.codec, "replace")
    tally = of_text(text, *_word_art(binary, story))
    if binary.undecoded and not text.isascii() and any(font.codec not in ("", binary.codec) for font in binary.fonts):
        tally = Tally(tally.characters)  # which letters they are depends on each run's font
    # Text that the file lacks is taken to be all letters.
    tally.characters += binary.lacking(story)
    return tally


def _without_codes(text: str) -> str:
    """The text without its fields' codes.

    A field is a start, its code, perhaps a separator and its result, and an end. One with no end is text.
    """
    if "\x13" not in text:
        return text
    first, *rest = _FIELD_MARK.split(text)
    kept = [first]
    fields: list[list[int]] = []  # where each open field's code starts in `kept`, and where it ends
    for mark, following in zip(rest[::2], rest[1::2], strict=True):
        if mark == "\x13":
            fields.append([len(kept)])
        elif fields:
            fields[-1].append(len(kept))
            if mark == "\x15":
                start, end, *_ = fields.pop()
                del kept[start:end]
        kept.append(following)
    return "".join(kept)


def _without_dingbats(binary: WordBinary, place: range) -> Iterator[str]:
    """The text without the letters that stand for pictures, whose runs are found by their font's number."""
    set_font = b"\x5d" if binary.old else b"\x4f\x4a"
    fonts = [at for at, font in enumerate(binary.fonts) if font.name.lower().startswith(_DINGBATS)]
    signs = [set_font + at.to_bytes(2, "little") for at in fonts]
    ends, formats, _ = binary.character_runs
    distinct = set(formats) if signs else ()
    pictorial = {found for sign in signs for found in distinct if sign in found[0]}
    start = place.start
    for run in range(bisect_right(ends, start), len(ends) if pictorial else 0):
        begin = max(ends[run - 1] if run else 0, start)
        if begin >= place.stop:
            break
        if formats[run] in pictorial:
            yield binary.text[start:begin]
            start = min(ends[run], place.stop)
            yield from _FIELD_MARK.findall(binary.text, begin, start)
    yield binary.text[start : place.stop]


def _word_art(binary: WordBinary, story: str) -> Iterator[str]:
    data = binary.structure(Structure.DRAWINGS) if story in _DRAWINGS else b""
    if b"\xc0\xc0" not in data and b"\xc0\x80" not in data:  # the ids of the property
        return
    from unabridged.parsers import officeart

    drawing = officeart.record_at(data, 0)
    while drawing and (drawing := officeart.record_at(data, (label := drawing.end) + 1)):
        if data[label] == _DRAWINGS[story]:
            records = officeart.walk(data, drawing.start, drawing.end)
            yield from (officeart.Shape(record).word_art for record in records if record.type == officeart.SHAPE)
