"""A text file as blocks of whole lines."""

from collections.abc import Iterator

from unabridged.containers.text import decode, decode_whole, encoding_of
from unabridged.model import Gap, Lines, Notice, Omission, Reason, Unit
from unabridged.source import Source


def read_lines(source: Source) -> Iterator[Lines | Gap | Notice]:
    """A line with undecodable bytes starts a block, and its gap stands just before it."""
    yield from guess_notices(source)
    for lines, count, offset in decoded_lines(source):
        if count:
            yield Gap(undecodable(source, count, offset), visible=False, address=f"L{lines.first}")
        yield lines


def whole_text(source: Source) -> tuple[str, list[Gap | Notice]]:
    """The text of a format that is parsed in memory, and what must be said of its decoding."""
    text, count, offset = source.container(decode_whole)
    gaps = [Gap(undecodable(source, count, offset), visible=False)] if count else []
    return text, [*guess_notices(source), *gaps]


def guess_notices(source: Source) -> list[Notice]:
    encoding = source.container(encoding_of)
    advice = "if letters look wrong, pass --encoding (utf-8 for a UTF-8 file with a damaged byte)"
    return [Notice(f"the encoding was guessed as {encoding.codec.name}; {advice}")] if encoding.guessed else []


def undecodable(source: Source, count: int, offset: int) -> Omission:
    cause = f"they are not valid {source.container(encoding_of).codec.name}, and each stands as \ufffd"
    advice = "name the right encoding with --encoding"
    return Omission("undecodable text", Reason.DEGRADED, count, Unit.BYTES, cause, advice, offset=offset)


def decoded_lines(source: Source) -> Iterator[tuple[Lines, int, int]]:
    """Whole lines, with the count and first offset of the bad bytes in the first of them. The others have none."""
    number, count, offset = 1, 0, 0
    held: list[str] = []
    for piece in decode(source):
        count, offset = count + piece.bad_bytes, offset if count else piece.offset
        whole, line_end, rest = piece.text.rpartition("\n")
        if line_end:
            text = "".join([*held, whole, line_end])
            held = []
            yield Lines(text, number), count, offset
            number, count = number + text.count("\n"), 0
        held.append(rest)
    if last := "".join(held):
        held.clear()
        yield Lines(last, number), count, offset
