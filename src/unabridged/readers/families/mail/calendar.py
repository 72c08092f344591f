"""An invitation inside a message (iCalendar, RFC 5545)."""

import re
from collections.abc import Iterator

from unabridged.model import Block, Box
from unabridged.readers.families.mail.bodies import KnownWords, plain_blocks
from unabridged.readers.families.mail.header import HeaderField, field_lines
from unabridged.readers.families.text.lines import whole_text
from unabridged.source import Source

_ITEMS = {"VEVENT": "Event", "VTODO": "Task", "VJOURNAL": "Journal entry", "VFREEBUSY": "Free and busy times"}
_LABELS = {
    "SUMMARY": "Title", "DTSTART": "Start", "DTEND": "End", "DUE": "Due", "DURATION": "Duration", "RRULE": "Repeats",
    "RDATE": "Also on", "EXDATE": "Except", "RECURRENCE-ID": "Occurrence", "LOCATION": "Location", "STATUS": "Status",
    "ORGANIZER": "Organizer", "ATTENDEE": "Attendee", "CONTACT": "Contact", "CATEGORIES": "Categories",
    "RESOURCES": "Resources", "COMMENT": "Comment", "URL": "Link", "FREEBUSY": "Busy",
}  # fmt: skip
_TIMES = frozenset({"DTSTART", "DTEND", "DUE", "RDATE", "EXDATE", "RECURRENCE-ID"})
_LINE = re.compile(r'^([\w-]++)((?:"[^"\n]*+"|[^":\n])*+):(.*)', re.MULTILINE)  # 3.1
_PARAMETER = re.compile(r';([\w-]+)=(?:"([^"]*)"|([^;]*))')
_TIME = re.compile(r"(\d{4})(\d\d)(\d\d)(?:(T\d\d)(\d\d)(\d\d))?")


def read_calendar(source: Source, body_words: KnownWords | None = None) -> list[Block]:
    """A box for each event or task. `body_words` are those of the message, which a description mostly repeats."""
    text, remarks = whole_text(source)
    boxes: list[Block] = []
    for label, fields, description in _items(re.sub(r"\n[ \t]", "", text)):
        paragraphs = plain_blocks("\n".join(description))
        boxes.append(
            Box([*field_lines(fields), *(body_words.new_lines(paragraphs) if body_words else paragraphs)], label=label)
        )
    return [*remarks, *(boxes or plain_blocks(text))]


def _items(text: str) -> Iterator[tuple[str, list[HeaderField], list[str]]]:
    components: list[str] = []
    items: list[tuple[str, list[HeaderField], list[str]]] = []
    method = ""
    for name, parameters, value in _LINE.findall(text):
        name, value = name.upper(), re.sub(r"\\(.)", lambda found: "\n" if found[1] in "nN" else found[1], value)
        if name == "METHOD":
            method = f" ({value.strip().lower()})"
        elif name == "BEGIN":
            components.append(value.strip().upper())
            if components[-1] in _ITEMS:
                items.append((_ITEMS[components[-1]] + method, [], []))
        elif name == "END":
            del components[-1:]
        elif components and components[-1] in _ITEMS:
            if name == "DESCRIPTION":
                items[-1][2].append(value)
            elif name in _LABELS:
                items[-1][1].append(_field(name, parameters, value))
    return iter(items)


def _field(name: str, parameters: str, value: str) -> HeaderField:
    given = {key.upper(): quoted or bare for key, quoted, bare in _PARAMETER.findall(parameters)}
    if name in _TIMES:
        value = _TIME.sub(_iso, value)
    elif value.lower().startswith("mailto:"):
        address = value[len("mailto:") :]
        value = f"{given['CN']} <{address}>" if given.get("CN", address) != address else address
    remark = given.get("TZID") or given.get("PARTSTAT", "").lower().replace("needs-action", "")
    return HeaderField(_LABELS[name], f"{value} ({remark})" if remark else value, name in _TIMES)


def _iso(time: re.Match[str]) -> str:
    return "-".join(time.group(1, 2, 3)) + (":".join(time.group(4, 5, 6)) if time[4] else "")
