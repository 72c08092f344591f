"""PowerPoint 97-2003 presentations, shows and templates ([MS-PPT]): a part for each slide."""

from functools import partial

from unabridged.model import Contents, PartKind, PartPlan
from unabridged.parsers.ole import CompoundFile
from unabridged.readers.ppt.deck import Deck
from unabridged.readers.ppt.slides import SlideReader
from unabridged.source import Source


def read(source: Source) -> Contents:
    deck = Deck(source)
    reader = SlideReader(deck)
    parts = [
        PartPlan(slide.address, PartKind.SLIDE, partial(reader.read, slide), (slide.address,)) for slide in deck.slides
    ]
    return Contents(parts, source.shared(CompoundFile).metadata, attachments=deck.objects.attachments)
