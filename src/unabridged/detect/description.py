"""The result of `sniff`."""

from dataclasses import dataclass

from unabridged.detect import detect, suffix_lies
from unabridged.source import Source


@dataclass(frozen=True, slots=True)
class Detection:
    """A file's kind, and whether it can be read."""

    kind: str
    description: str
    #: Whether the file's name ends in the suffix of another kind.
    suffix_lies: bool
    readable: bool


def describe(source: Source) -> Detection:
    kind = detect(source)
    return Detection(kind.name, kind.description, suffix_lies(source, kind), bool(kind.reader))
