"""A message's body: plain text with its quotations, and one body from the several versions that a message holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from unabridged.model import (
    Block,
    Box,
    DoubtMark,
    Figure,
    Gap,
    Label,
    Omission,
    OmissionCode,
    Paragraph,
    Quotation,
    Reason,
    Table,
    Text,
    Unit,
    descend,
)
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

#: A plainer version wins when it has this many times the letters: the richer one is then a stub.
_STUB_RATIO = 1.5
#: A line of known words is new when it has at least this many, and most of their pairs are new.
_SENTENCE_WORDS = 4
#: Up to this many letters, a body is searched for a word that markup or wrapping has cut in another place.
_SEARCHED_LETTERS = 100_000
# What a mailer adds when it makes plain text of HTML: addresses, pictures' names, entities and list numbers.
_ADDED = re.compile(
    r"<[^<>\s]{1,2000}+>|\b(?:https?://|mailto:|cid:|tel:|file:|www\.)\S*|\[(?:image|cid):[^\]\n]{0,300}+\]|\[\d{1,3}\]"
    r"|&#?\w{1,8};|^[ \t]*+(?:\d{1,3}[.)>]|[a-zA-Z][.)]|[ivx]{1,4}[.)]|o)(?=\s)|\bHYPERLINK\b",
    re.MULTILINE,
)
# Scripts that have no spaces are compared by the character.
_WORD = re.compile(r"[^\W\d_\u0e00-\u0eff\u3000-\u9fff]+|\d+|[^\W_]")


def read_plain(source: Source, *, flowed: bool = False, delete_space: bool = False) -> list[Block]:
    """A plain body as paragraphs that keep their lines, inside the quotations that ">" marks."""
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
    """Joins each line that ends in a space to the next one of the same depth (RFC 3676, 4)."""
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


class Version(NamedTuple):
    """One of a body's alternatives, such as the HTML one."""

    name: str
    blocks: Sequence[Block]


class KnownWords:
    """The words of some blocks, to tell whether a line says anything else."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._verbatim = " "
        #: Texts whose words are listed only once a line is not found verbatim.
        self._unlisted: list[str] = []
        self._words: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()
        self._letters = ""
        self.add(blocks)

    def add(self, blocks: Sequence[Block]) -> None:
        alts = [block.alt for block in descend(blocks) if isinstance(block, Figure)]
        text = " ".join([*_texts(blocks), *alts])
        self._unlisted.append(text)
        if len(self._verbatim) + len(text) < _SEARCHED_LETTERS:
            self._verbatim += " ".join(text.split()) + " "

    def new_lines(self, blocks: Sequence[Block]) -> list[Block]:
        """The lines of `blocks` that are new, a paragraph for each block that has any."""
        paragraphs = ("\n".join(filter(self._is_new, text.split("\n"))) for text in _texts(blocks))
        return [Paragraph(text) for text in paragraphs if text]

    def _list_words(self) -> None:
        for text in self._unlisted:
            words = _WORD.findall(text.casefold())
            self._words.update(words)
            self._pairs.update(pairwise(words))
            if len(self._letters) + len(text) < _SEARCHED_LETTERS:
                self._letters += "".join(words)
        self._unlisted.clear()

    def _is_new(self, line: str) -> bool:
        if " ".join(["", *line.split(), ""]) in self._verbatim:
            return False
        self._list_words()
        words = _WORD.findall(_ADDED.sub(" ", line).casefold())
        if any(word.isdigit() or word not in self._letters for word in words if word not in self._words):
            return True
        if len(words) < _SENTENCE_WORDS:
            return False
        is_reworded = sum(pair not in self._pairs for pair in pairwise(words)) * 2 > len(words)
        return is_reworded and "".join(words) not in self._letters


def one_body(versions: Sequence[Version]) -> list[Block]:
    """The best of the versions, which come richest first. What only another says follows it, under a label."""
    if len(versions) < 2:
        return [block for version in versions for block in version.blocks]
    chosen = _fullest(versions)
    body = list(chosen.blocks)
    known = KnownWords(body)
    for version in versions:
        if version is not chosen:
            if extra := known.new_lines(version.blocks):
                body.append(Box(extra, label=f"Only in the {version.name} version"))
                known.add(extra)
            body += [block for block in version.blocks if _outlives_its_version(block, is_quoted=bool(extra))]
    return body


def _fullest(versions: Sequence[Version]) -> Version:
    """The richest version, unless it is a stub."""
    richest, *others = ["\n".join(_texts(version.blocks)) for version in versions]
    chosen, most = versions[0], _STUB_RATIO * _size(richest)
    for version, text in zip(versions[1:], others, strict=True):
        if len(text) > most and (size := _size(text)) > most:
            chosen, most = version, size
    return chosen


def _outlives_its_version(block: Block, *, is_quoted: bool) -> bool:
    """Whether a block of a version that was not chosen stays: an attachment's anchor, or a loss.

    What is said of a version's text counts only if some of it is shown.
    """
    if isinstance(block, Gap):
        return is_quoted or block.omission.reason is not Reason.DEGRADED
    return isinstance(block, Label) or (is_quoted and isinstance(block, DoubtMark))


def _texts(blocks: Sequence[Block]) -> Iterator[str]:
    for block in descend(blocks):
        if isinstance(block, Text):
            yield block.text
        elif isinstance(block, Table):
            yield block.caption


def _size(text: str) -> int:
    return sum(map(str.isalnum, _ADDED.sub(" ", text)))
