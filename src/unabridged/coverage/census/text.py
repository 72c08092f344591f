"""The census of a text file."""

from unabridged.containers.text import decode
from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, letters
from unabridged.source import Source


def survey(source: Source) -> Census:
    def count() -> Tally:
        return Tally(characters=sum(letters(piece.text) for piece in decode(source)))

    return Census({"text": count}, "The census shares the reader's decoder, so it can't see a wrong encoding.")
