"""A plain body as paragraphs that keep their lines, inside the quotations that ">" marks."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from unabridged.model import Block, Gap, Omission, OmissionCode, Paragraph, Quotation, Reason, Unit
from unabridged.readers.families.text.lines import whole_text
from unabridged.source import Source

#: Deeper quotations are shown at this depth.
_DEEPEST = 20
# ">From " is a mailbox's escape, and ">=" a sign.
_QUOTE_MARKS = re.compile(r"(?!>From |>=)(?: ?>)*")
_FLOWED_MARKS = re.compile(">*")
# RFC 4880, 6.2 and 7.
_ARMOUR = re.compile(
    r"^-----BEGIN PGP (?:SIGNED MESSAGE-----\n(?:Hash: .*\n)*"
    r"|(MESSAGE|SIGNATURE)-----[ \t]*\n(?:(?!-----).*\n)*+-----END PGP \1-----)",
    re.MULTILINE,
)
_Line = tuple[int, str]  # the depth of quotation, and the text


def read_plain(source: Source, *, flowed: bool = False, delete_space: bool = False) -> list[Block]:
    text, remarks = whole_text(source)
    blocks: list[Block] = [*remarks]
    for index, piece in enumerate(_ARMOUR.split(text)):
        if index % 2 == 0:
            blocks += _nested(_unflowed(piece, delete_space)) if flowed else plain_blocks(piece)
        elif piece == "MESSAGE":
            blocks.append(encrypted("PGP"))
    return blocks


def plain_blocks(text: str) -> list[Block]:
    return _nested(_unquoted(line, _QUOTE_MARKS) for line in text.split("\n"))


def encrypted(scheme: str) -> Gap:
    cause = f"it is encrypted with {scheme}"
    advice = "decrypt it in a mail program that has the key, save it, and read that"
    return Gap(
        Omission("encrypted message", Reason.UNSUPPORTED, 1, Unit.PARTS, cause, advice, code=OmissionCode.ENCRYPTED)
    )


def _unquoted(line: str, marks: re.Pattern[str]) -> _Line:
    found = marks.match(line)
    end = found.end() if found else 0
    return min(line.count(">", 0, end), _DEEPEST), line[end:].removeprefix(" ") if end else line


def _unflowed(text: str, delete_space: bool) -> Iterator[_Line]:
    """RFC 3676, 4: a line that ends in a space goes on in the next one of the same depth."""
    held: list[str] = []
    held_depth = 0
    for raw in text.split("\n"):
        depth, line = _unquoted(raw, _FLOWED_MARKS)
        line = line if depth else line.removeprefix(" ")
        if held and (depth != held_depth or line in ("-- ", "")):
            yield held_depth, "".join(held)
            held = []
        flows = line.endswith(" ") and line != "-- " and not line.isspace()
        held.append(line[:-1] if flows and delete_space else line)
        held_depth = depth
        if not flows:
            yield depth, "".join(held)
            held = []
    yield held_depth, "".join(held)


def _nested(lines: Iterable[_Line]) -> list[Block]:
    levels: list[list[Block]] = [[]]
    for (depth, is_text), group in groupby(lines, lambda line: (line[0], bool(line[1].strip()))):
        del levels[depth + 1 :]
        if is_text:
            while len(levels) <= depth:
                levels.append([])
                levels[-2].append(Quotation(levels[-1]))
            levels[-1].append(Paragraph("\n".join([text.rstrip() for _, text in group])))
    return levels[0]
