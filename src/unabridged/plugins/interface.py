"""What a plug-in is written against."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from unabridged.errors import UnabridgedError
from unabridged.kinds import ANY_BYTES
from unabridged.model import Block, Contents
from unabridged.source import Source

GROUP = "unabridged.readers"
INTERFACE = 1


class Decline(Exception):
    """Raised with the reason, before the first block, to leave a file to the next reader."""


class ReaderError(UnabridgedError):
    """A reader is missing, altered or broken. The file is not at fault."""


class File:
    """The bytes to read, already decrypted. They have a name, and no path."""

    def __init__(self, source: Source, kind: str) -> None:
        self.name = source.name
        self.size = source.size
        #: One of the reader's `kinds`, or the name of one of its `formats`.
        self.kind = kind
        self._source = source
        self._remarks: Sequence[Block] = ()

    def read(self) -> bytes:
        return self._source.whole()

    def chunks(self) -> Iterator[bytes]:
        """The bytes in pieces, for a file too large to hold."""
        return self._source.chunks()

    def text(self) -> str:
        """The bytes, decoded as any text file is. A guessed encoding and bad bytes reach the coverage by themselves."""
        from unabridged.readers.families.text.lines import whole_text

        text, self._remarks = whole_text(self._source)
        return text


@dataclass(frozen=True, slots=True)
class Format:
    """A format that `unabridged` does not know, told by the suffix of its name."""

    name: str
    description: str  # with its article: "a SubRip subtitle file"
    suffixes: Sequence[str]
    media_type: str = ANY_BYTES


@dataclass(frozen=True, slots=True)
class Count:
    """A plug-in's own census, for what `unabridged` has none of."""

    #: All the text of the file, in any order and cut anywhere. Its letters and digits are the estimate.
    texts: Callable[[File], Iterable[str]]
    #: A sentence on what it shares with the reader, and so which losses it can't see.
    independence: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Reader:
    """The object that an entry point names."""

    name: str  # that of the entry point
    version: str  # that of the distribution
    interface: int
    #: Gives the blocks of a document, or the plans of its parts. It may be called again for the same file.
    read: Callable[[File], Iterable[Block] | Contents]
    #: What it takes: kinds that `unabridged.sniff` names, and formats of its own.
    kinds: Sequence[str] = ()
    formats: Sequence[Format] = ()
    count: Count | None = None
