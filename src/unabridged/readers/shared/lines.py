"""A text file as blocks of whole lines."""

from collections.abc import Iterator

from unabridged.containers.text import decode, encoding_of
from unabridged.model import Gap, Lines, Notice, Omission, Reason, Unit
from unabridged.source import Source


def read_lines(source: Source) -> Iterator[Lines | Gap | Notice]:
    encoding = source.container(encoding_of)
    if encoding.guessed:
        yield Notice(f"the encoding was guessed as {encoding.codec.name}; if letters look wrong, pass --encoding")
    number = 1
    held: list[str] = []
    for piece in decode(source):
        whole, line_end, rest = piece.text.rpartition("\n")
        if piece.bad_bytes:
            line = number + piece.text.count("\n", 0, piece.text.find("\ufffd"))
            cause = f"they are not valid {encoding.codec.name}, and each stands as \ufffd"
            advice = "name the right encoding with --encoding"
            lost = Omission(
                "undecodable text", Reason.DEGRADED, piece.bad_bytes, Unit.BYTES, cause, advice, offset=piece.offset
            )
            yield Gap(lost, visible=False, address=f"L{line}")
        if line_end:
            text = "".join([*held, whole, line_end])
            yield Lines(text, number)
            number += text.count("\n")
            held = []
        held.append(rest)
    if last := "".join(held):
        yield Lines(last, number)
