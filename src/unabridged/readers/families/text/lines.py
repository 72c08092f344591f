"""Reads a text file as blocks of whole lines, with the gaps and doubts of its decoding."""

from collections.abc import Iterator

from unabridged.errors import Option, Remedy
from unabridged.model import Doubt, DoubtMark, Gap, Lines, Omission, OmissionCode, Reason, Unit
from unabridged.parsers.text import decode, decode_whole, encoding_of
from unabridged.source import Source


def read_lines(source: Source) -> Iterator[Lines | Gap | DoubtMark]:
    """The file's lines. A line with undecodable bytes starts a block, and its gap stands just before it."""
    yield from encoding_doubts(source)
    for lines, count, offset in decoded_lines(source):
        if count:
            line = lines.first if lines.text else max(lines.first - 1, 1)
            yield Gap(undecodable(source, count, offset), visible=False, address=f"L{line}")
        if lines.text:
            yield lines


def whole_text(source: Source) -> tuple[str, list[Gap | DoubtMark]]:
    """The text of a format that is parsed in memory, and what must be said of its decoding."""
    text, count, offset = source.shared(decode_whole)
    gaps = [Gap(undecodable(source, count, offset), visible=False)] if count else []
    return text, [*encoding_doubts(source), *gaps]


def encoding_doubts(source: Source) -> list[DoubtMark]:
    encoding = source.shared(encoding_of)
    return [guessed_encoding(encoding.codec.name)] if encoding.guessed else []


def guessed_encoding(name: str) -> DoubtMark:
    advice = "if letters or currency signs look wrong, name the right one with --encoding"
    cause = f"the encoding was guessed as {name}"
    return DoubtMark(Doubt("encoding", cause, advice, whole_part=True, remedy=Remedy(Option.ENCODING)))


def undecodable(source: Source, count: int, offset: int) -> Omission:
    cause = f"they are binary data, or not valid {source.shared(encoding_of).codec.name}"
    advice = "if the text is in another encoding, name it with --encoding"
    code, remedy = OmissionCode.UNDECODABLE, Remedy(Option.ENCODING)
    return Omission(
        "undecodable text", Reason.DEGRADED, count, Unit.BYTES, cause, advice, offset=offset, code=code, remedy=remedy
    )


def decoded_lines(source: Source) -> Iterator[tuple[Lines, int, int]]:
    """Whole lines, with the count and first offset of the bad bytes in the first of them. The others have none.

    Binary data after the last line comes with no text.
    """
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
    if (last := "".join(held)) or count:
        held.clear()
        yield Lines(last, number), count, offset
