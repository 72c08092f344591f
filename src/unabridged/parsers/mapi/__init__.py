"""A message as properties ([MS-OXPROPS]), which is what both an Outlook file and TNEF store."""

import datetime
import io
from codecs import utf_16_le_decode
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.parsers import mime
from unabridged.parsers.code_pages import codec_of
from unabridged.parsers.mapi import tags
from unabridged.parsers.mapi.rtf import ORIGIN_BYTES, decompress, encapsulated_html, origin
from unabridged.parsers.mime.charsets import decoded, known_text, text_source
from unabridged.source import Source

# [MS-OXCDATA] 2.11.1
INTEGER, OBJECT, STRING8, UNICODE, TIME, BINARY, MULTIPLE = 0x03, 0x0D, 0x1E, 0x1F, 0x40, 0x102, 0x1000

#: A property's id. A named property has its long id, or its name in lower case.
Key = int | str
# The sets PSETID_Appointment, Task, Address, Common and Note differ in their first byte, and share no long id.
_OUTLOOK_SETS = bytes.fromhex("20060000000000c000000000000046")

_EPOCH = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)
_NO_DATE_YEAR = 4500  # Outlook's "None"

_VERBS, _FIELD_DEFINITIONS = 0x8520, 0x8540  # PidLidVerbStream, PidLidPropertyDefinitionStream
_VOTE = 4  # the other verbs are Reply, Forward and the like
_VERB_TAIL_BYTES = 29
_WITH_SKIP_BLOCKS = 0x0103
_IS_CUSTOM = 1
#: The internal type of a field that is shown as a percentage.
PERCENT = 2


class Property(NamedTuple):
    """A property's type and stored values."""

    type: int
    values: Sequence[bytes]


_ABSENT = Property(0, ())


class Properties:
    """The properties of a message, a recipient or an attachment. Damaged values are noted in `damage`."""

    def __init__(
        self, source: Source, find: Callable[[Key], Property | None], damage: list[str], charset: str = ""
    ) -> None:
        self.source = source
        self.find = find
        self.damage = damage
        self._texts: dict[Key, str] = {}
        #: Of 8-bit strings.
        self.charset = charset or tags.ansi_charset(*map(self.number, tags.CODE_PAGE_HINTS))

    def values(self, key: Key) -> Sequence[bytes]:
        return found.values if (found := self.find(key)) else ()

    def data(self, key: Key) -> bytes:
        return values[0] if (values := self.values(key)) else b""

    def number(self, key: Key) -> int:
        return int.from_bytes(self.data(key)[:4], "little")

    def time(self, key: Key) -> datetime.datetime | None:
        seconds = int.from_bytes(self.data(key)[:8], "little") // 10_000_000
        if not 0 < seconds < (_NO_DATE_YEAR - _EPOCH.year) * 365 * 86_400:
            return None
        return _EPOCH + datetime.timedelta(seconds=seconds)

    def text(self, *keys: Key) -> str:
        """The first of the properties that has a value. Several values are joined."""
        for key in keys:
            if key not in self._texts:
                self._texts[key] = self._text(key)
            if text := self._texts[key]:
                return text
        return ""

    def body(self, key: Key, charset: str) -> Source | None:
        """A long text, for the decoder. `charset` is that of a binary value."""
        kind, values = self.find(key) or _ABSENT
        if not (values and values[0]):
            return None
        if kind == UNICODE:
            return known_text(self.source, self._string(UNICODE, values[0]))
        return text_source(self.source, values[0].rstrip(b"\0"), charset)

    def _text(self, key: Key) -> str:
        kind, values = self.find(key) or _ABSENT
        if (kind := kind & ~MULTIPLE) not in (UNICODE, STRING8):
            return ""
        return ", ".join([self._string(kind, value) for value in values]).strip()

    def _string(self, kind: int, data: bytes) -> str:
        if kind == UNICODE:
            return utf_16_le_decode(data[: len(data) & ~1], "replace", True)[0].rstrip("\0")
        data = data.rstrip(b"\0")
        return data.decode() if data.isascii() and b"\x1b" not in data else decoded(self.source, data, self.charset)


class File(NamedTuple):
    """An attachment. `read` is None when the message only links to it."""

    properties: Properties
    read: Callable[[], bytes] | None
    size: int = 0
    kind: str = ""  # "msg" or "tnef" for a message, "ole" for an object


class Message:
    """A message's own properties, its recipients and its attachments."""

    def __init__(self, properties: Properties, recipients: list[Properties], files: list[File]) -> None:
        self.properties = properties
        self.recipients = recipients
        self.files = files

    @cached_property
    def message_class(self) -> str:
        return self.properties.text(tags.MESSAGE_CLASS).lower()

    @cached_property
    def plain(self) -> Source | None:
        return self.properties.body(tags.BODY, self.properties.charset)

    @cached_property
    def rich(self) -> tuple[str, Source] | None:
        """The formatted body with its kind, "html" or "rtf". RTF that only wraps the plain body is none."""
        properties = self.properties
        charset = codec_of(properties.number(tags.INTERNET_CODE_PAGE)) or properties.charset
        if html := properties.body(tags.HTML, charset):
            return "html", html
        if not (packed := properties.data(tags.RTF_COMPRESSED)):
            return None
        start, fault = decompress(packed, ORIGIN_BYTES)
        if fault:
            properties.damage.append(fault)
        if origin(start) == "html":
            return "html", known_text(properties.source, encapsulated_html(decompress(packed)[0]))
        if not start.startswith(b"{\\rtf") or (origin(start) == "text" and self.plain):
            return None
        return "rtf", properties.source.inner(decompress(packed)[0])

    @cached_property
    def secured(self) -> mime.Entity | None:
        """The content of signed or encrypted mail, which is stored as MIME in one attachment ([MS-OXOSMIME] 2.1)."""
        types = [file.properties.text(tags.MIME_TYPE).lower() for file in self.files]
        if "application/pgp-encrypted" in types:
            return mime.parse(self.properties.source, b"Content-Type: multipart/encrypted; boundary=b\n\n--b--")
        if ".smime" not in self.message_class or len(self.files) != 1 or not (read := self.files[0].read):
            return None
        header = b"" if "multipartsigned" in self.message_class else b"Content-Type: application/pkcs7-mime\n\n"
        return mime.parse(self.properties.source, header + read())


def named_key(guid: bytes, name: int | str) -> Key | None:
    """The key of a named property, or None for a numbered one of a set that is not Outlook's own."""
    if isinstance(name, str):
        return name.lower()
    return name if guid[1:] == _OUTLOOK_SETS and name >= tags.FIRST_NAMED else None


class _Stream(io.BytesIO):
    def take(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise DamagedError("the list of its voting buttons or custom fields is cut short")
        return data

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def wide_text(self, length_bytes: int) -> str:
        return self.take(2 * self.number(length_bytes)).decode("utf-16-le", "replace")


def voting_buttons(properties: Properties) -> list[str]:
    return [name for name, kind in _listed(properties, _VERBS, _verbs) if kind == _VOTE]


def custom_fields(properties: Properties) -> list[tuple[str, int]]:
    """The name and internal type of each custom field. Its value is the property of that name."""
    return _listed(properties, _FIELD_DEFINITIONS, _definitions)


def _listed(
    properties: Properties, key: int, parse: Callable[[_Stream], Iterator[tuple[str, int]]]
) -> list[tuple[str, int]]:
    found: list[tuple[str, int]] = []
    try:
        if data := properties.data(key):
            found += parse(_Stream(data))
    except DamagedError as error:
        properties.damage.append(str(error))
    return found


def _verbs(stream: _Stream) -> Iterator[tuple[str, int]]:
    """[MS-OXOMSG] 2.2.1.74: each verb with four 8-bit strings, and then each verb's name twice in UTF-16."""
    stream.take(2)
    kinds = []
    for _ in range(stream.number(4)):
        kinds.append(stream.number(4))
        for _ in range(4):
            stream.take(stream.number(1))
        stream.take(_VERB_TAIL_BYTES)
    if _VOTE in kinds:
        stream.take(2)
        for kind in kinds:
            yield stream.wide_text(1), kind
            stream.wide_text(1)


def _definitions(stream: _Stream) -> Iterator[tuple[str, int]]:
    """The custom fields in a "FieldDefinition stream structure" (the Outlook MAPI reference)."""
    version = stream.number(2)
    for _ in range(stream.number(4)):
        flags, kind = stream.number(4), 0
        stream.take(6)  # the variant type and the dispatch id
        name = stream.wide_text(2)
        for _ in range(5):  # the name, two formulas and two messages, as 8-bit strings
            size = stream.number(1)
            stream.take(stream.number(2) if size == 0xFF else size)
        if version == _WITH_SKIP_BLOCKS:
            kind = stream.number(4)
            while size := stream.number(4):
                stream.take(size)
        if flags & _IS_CUSTOM:
            yield name, kind
