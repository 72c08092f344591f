"""Plain text, line for line."""

from unabridged.model import Contents, PartKind, PartPlan
from unabridged.readers.families.text.lines import read_lines
from unabridged.source import Source


def read(source: Source) -> Contents:
    return Contents([PartPlan("body", PartKind.BODY, lambda: read_lines(source), ("text",))])
