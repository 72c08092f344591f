"""Shows a message's header: its subject as a heading, and its fields on a line each."""

import datetime
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from unabridged.errors import Option, Remedy
from unabridged.model import Block, Box, DoubtMark, Gap, Heading, Omission, OmissionCode, Paragraph, Reason, Unit
from unabridged.model.spans import GENERATED, TextBuilder
from unabridged.parsers.mime.charsets import guesses
from unabridged.readers.families.text.lines import guessed_encoding
from unabridged.source import Source

_METADATA = {"From": "author", "To": "to", "Cc": "cc", "Date": "created"}
_ZONE = re.compile(r"\s[+-]0000\b")


class HeaderField(NamedTuple):
    """One line of a header, such as From or Date."""

    label: str
    value: str
    #: Whether the value is the reader's wording of a number, as a date is, and so counts for nothing.
    generated: bool = False


class MessageHeader(NamedTuple):
    """The subject and the fields that are shown above a message's body."""

    subject: str
    fields: list[HeaderField]

    def blocks(self) -> Iterator[Block]:
        if self.subject:
            yield Heading(self.subject)
        yield from field_lines(self.fields)
        if count := sum(text.count("\ufffd") for text in (self.subject, *(field.value for field in self.fields))):
            yield undecodable(count)

    def metadata(self) -> dict[str, str]:
        found = {_METADATA[field.label]: field.value for field in self.fields if field.label in _METADATA}
        return {key: value for key, value in {"title": self.subject, **found}.items() if value}


def doubts_first(source: Source, blocks: Iterable[Block]) -> list[Block]:
    """A message's blocks, after one doubt for each encoding that was guessed in its headers, names or texts."""
    marks: list[DoubtMark] = []
    rest = _without_doubts(blocks, marks)
    marks += map(guessed_encoding, sorted(source.shared(guesses)))
    return [*{mark.doubt: mark for mark in marks}.values(), *rest]


def _without_doubts(blocks: Iterable[Block], marks: list[DoubtMark]) -> list[Block]:
    rest: list[Block] = []
    for block in blocks:
        if isinstance(block, DoubtMark) and block.doubt.whole_part:
            marks.append(block)
        else:
            if isinstance(block, Box):
                block.blocks = _without_doubts(block.blocks, marks)
            rest.append(block)
    return rest


def field_lines(fields: Iterable[HeaderField]) -> list[Block]:
    lines = TextBuilder()
    for label, value, generated in fields:
        if value:
            lines.add(f"\n{label}: " if lines.length else f"{label}: ", [GENERATED])
            lines.add(" ".join(value.split()), [GENERATED] if generated else [])
    return [Paragraph(lines.text, lines.spans)] if lines.length else []


def undecodable(count: int) -> Gap:
    cause = "they are not valid in the character set that the message declares, and each stands as \ufffd"
    advice = "name the right encoding with --encoding"
    code, remedy = OmissionCode.UNDECODABLE, Remedy(Option.ENCODING)
    return Gap(
        Omission("undecodable text", Reason.DEGRADED, count, Unit.BYTES, cause, advice, code=code, remedy=remedy),
        visible=False,
    )


def iso_time(moment: datetime.datetime | None) -> str:
    return moment.isoformat().replace("+00:00", "Z") if moment else ""


def iso_date(header: str) -> str:
    """A Date header (RFC 5322, 3.3) in ISO 8601, with its own offset. One that can't be parsed stays as it is."""
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError, IndexError):
        return header
    # "-0000" is universal time from a place that is not told.
    return iso_time(moment.replace(tzinfo=datetime.UTC) if _ZONE.search(header) else moment)
