"""PowerPoint presentations, shows and templates (ECMA-376 Part 1, 19): a part for each slide."""

from functools import partial

from unabridged.model import Contents, PartKind, PartPlan
from unabridged.parsers.opc import Package
from unabridged.readers.families.drawing.package_objects import PackageObjects
from unabridged.readers.pptx.deck import Deck
from unabridged.readers.pptx.slides import SlideReader
from unabridged.source import Source


def read(source: Source) -> Contents:
    package = source.shared(Package)
    deck = Deck(package)
    reader = SlideReader(deck)
    parts = [
        PartPlan(slide.address, PartKind.SLIDE, partial(reader.read, slide), (slide.part,)) for slide in deck.slides
    ]
    return Contents(parts, package.metadata, attachments=source.shared(PackageObjects).attachments)
