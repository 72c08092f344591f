"""One body from the versions that a message holds. What only another version says follows it, under a label."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from unabridged.model import Block, Box, DoubtMark, Figure, Gap, Label, Paragraph, Reason, Table, Text, descend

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


class Version(NamedTuple):
    name: str
    blocks: Sequence[Block]


class Wording:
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

    def unsaid(self, blocks: Sequence[Block]) -> list[Block]:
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
    """`versions` has the richest first."""
    if len(versions) < 2:
        return [block for version in versions for block in version.blocks]
    chosen = _fullest(versions)
    body = list(chosen.blocks)
    wording = Wording(body)
    for version in versions:
        if version is not chosen:
            if unsaid := wording.unsaid(version.blocks):
                body.append(Box(unsaid, label=f"Only in the {version.name} version"))
                wording.add(unsaid)
            body += [block for block in version.blocks if _outlives_its_version(block, is_quoted=bool(unsaid))]
    return body


def _fullest(versions: Sequence[Version]) -> Version:
    """The richest, unless it is a stub."""
    richest, *others = ["\n".join(_texts(version.blocks)) for version in versions]
    chosen, most = versions[0], _STUB_RATIO * _size(richest)
    for version, text in zip(versions[1:], others, strict=True):
        if len(text) > most and (size := _size(text)) > most:
            chosen, most = version, size
    return chosen


def _outlives_its_version(block: Block, *, is_quoted: bool) -> bool:
    """The anchor of an attachment, or a loss. What is said of a version's text counts only if some of it is shown."""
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
