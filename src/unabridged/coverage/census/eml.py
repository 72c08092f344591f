"""The census of a mail message."""

import re
from collections.abc import Iterator, Sequence

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_text, total
from unabridged.parsers.mime import HTML_TYPES, NO_CONTENT, Entity, message_of
from unabridged.parsers.text import decode_whole
from unabridged.source import Source

_HEADERS = ("subject", "from", "reply-to", "to", "cc", "bcc", "newsgroups")
#: A version with this many times the letters of the richest is the body, and the richest is a stub.
_FULLER = 2
_ARMOUR = re.compile(
    r"^-----BEGIN PGP (?:SIGNED MESSAGE-----\n(?:Hash.*\n)*"
    r"|(?:MESSAGE|SIGNATURE)----- *(?:\n(?!-----).*)*+\n-----END.*)",
    re.MULTILINE,
)
_ADDRESSES = re.compile(r"<[^<>\s]{1,2000}+>|\[[^\]\n]{0,300}+\]|(?:\b\w{3,6}:|www\.)\S+|&#?\w{1,8};")
_WORD = re.compile(r"[^\W\d_]{4,}")
_SEARCHED_CHARACTERS = 100_000
_CALENDAR_TEXT = re.compile(r"^(?:SUMMARY|LOCATION|COMMENT)(?:;[^:\n\"]*)?:(.*)", re.MULTILINE)
_ALARM = re.compile(r"^BEGIN:VALARM\n(?:(?!END:|BEGIN:).*\n)*+", re.MULTILINE)

INDEPENDENCE = (
    "The census shares the reader's splitting into parts and its decoders. "
    "Of a body's versions it counts one, and the lines of another that are mostly new, so it can't see the loss "
    "of a line that differs in a word or two."
)


def survey(source: Source) -> Census:
    return survey_message(source.shared(message_of))


def survey_message(message: Entity) -> Census:
    def count() -> Tally:
        return of_text(*map(message.header, _HEADERS)) + count_entity(message)

    return Census({"body": count}, INDEPENDENCE, lambda: len(files_of(message)), lambda: sizes_of(message))


def count_entity(entity: Entity) -> Tally:
    if entity.is_encrypted:
        return Tally()
    strays = total(count_plain(stray.text) for stray in entity.strays)
    if entity.type == "multipart/alternative":
        return strays + _count_versions(entity.parts)
    if entity.parts:
        return strays + total(map(count_entity, entity.parts))
    if not entity.is_text or entity.type in ("text/css", "message/external-body"):
        return Tally()
    if entity.type in HTML_TYPES:
        from unabridged.coverage.census.html import count_fragment

        return count_fragment(entity.text)
    return _count_calendar(entity.text) if entity.type == "text/calendar" else count_plain(entity.text)


def files_of(message: Entity) -> list[Entity]:
    """The parts that are attachments. Pictures are left out, since only the text tells whether one is attached."""
    return [
        leaf
        for leaf in message.leaves()
        if not (leaf.is_text or leaf.is_picture or leaf.is_encrypted or leaf.type in NO_CONTENT)
        and not (leaf.type.startswith("multipart/") or leaf.header("x-apple-content-length"))
    ]


def sizes_of(message: Entity) -> Iterator[int]:
    return (len(leaf.content()) for leaf in files_of(message))


def count_plain(source: Source) -> Tally:
    return of_text(_ARMOUR.sub("", source.shared(decode_whole).text))


def rich_or_plain(rich: Tally, plain: Source) -> Tally:
    """Count a body with both versions. Addresses that the plain one spells out do not make it the fuller one."""
    text = _ADDRESSES.sub(" ", _ARMOUR.sub("", plain.shared(decode_whole).text))
    words, shown = of_text(text), "\n".join(rich.fingerprint.text())
    if words.characters > _FULLER * rich.weight:
        return words + _only_in(shown, text)
    return rich + _only_in(text, shown)


def _only_in(version: str, other: str) -> Tally:
    """The lines of a version in which most of the longer words are not in the other."""
    # Markup and wrapping may cut a word in another place.
    run_together = "".join(other[:_SEARCHED_CHARACTERS].casefold().split())
    lines = version[:_SEARCHED_CHARACTERS].splitlines()
    doubtful = [line for line in lines if "".join(line.casefold().split()) not in run_together]
    known = set(_WORD.findall(other.casefold())) if doubtful else set()

    def is_new(line: str) -> bool:
        words = _WORD.findall(line.casefold())
        return 2 * sum(word not in known and word not in run_together for word in words) > len(words)

    return of_text(*filter(is_new, doubtful))


def _count_versions(parts: Sequence[Entity]) -> Tally:
    calendars = total(count_entity(part) for part in parts if part.type == "text/calendar")
    pages = [part for part in parts if any(leaf.type == "text/html" and leaf.is_text for leaf in part.leaves())]
    others = pages or [part for part in parts if part.type != "text/calendar"]
    count = count_entity(others[-1]) if others else Tally()
    for part in parts:
        if part.type == "text/plain" and part.is_text:
            count = rich_or_plain(count, part.text)
    return count + calendars


def _count_calendar(source: Source) -> Tally:
    text = _ALARM.sub("", re.sub(r"\n[ \t]|\\[nN]", "", source.shared(decode_whole).text))
    return of_text(*_CALENDAR_TEXT.findall(text))
