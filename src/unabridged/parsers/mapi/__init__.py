"""A message as properties ([MS-OXPROPS]), which is what both an Outlook file and TNEF store."""

import datetime
from codecs import utf_16_le_decode
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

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
