"""The census of a text file."""

from collections.abc import Iterator

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_stream
from unabridged.parsers.text import decode
from unabridged.source import Source


def survey(source: Source) -> Census:
    def texts() -> Iterator[str]:
        return (piece.text for piece in decode(source))

    def count() -> Tally:
        return of_stream(texts(), texts)

    return Census({"text": count}, "The census shares the reader's decoder, so it can't see a wrong encoding.")
