"""A message as a tree of entities (RFC 2045, RFC 2046). Parts are offsets into the file, and decoded on demand."""

import binascii
import codecs
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote_to_bytes

from unabridged.parsers.mime.charsets import decoded, from_base64, header_text, text_source, without_utf16
from unabridged.source import Source

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml", "text/x-amp-html", "text/watch-html"})
MESSAGE_TYPES = frozenset({"message/rfc822", "message/global", "message/news"})
#: Signatures, the version stamp of PGP, and a Macintosh file's resource fork.
NO_CONTENT = frozenset({
    "application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature",
    "application/pgp-encrypted", "application/applefile",
})  # fmt: skip
PKCS7_TYPES = frozenset({"application/pkcs7-mime", "application/x-pkcs7-mime"})

_TYPE = re.compile(rb"\s*([\w.+-]+/[\w.+-]+)")
_FIRST_DELIMITER = re.compile(rb"\n--(\S++)[ \t\r]*+\ncontent-", re.IGNORECASE)
_DELIMITER_END = re.compile(rb"(--)[^\n]*+\n?|[ \t\r]*+(?:\n|\Z)")
# What stands before the first part to tell old programs that they can't show it, in any language.
_MIME_NOTICE = re.compile(rb"MIME|(?i:multi-?part)")
_NOTICE_BYTES = 600
# A line that can't be base64, such as the footer that a mailing list adds.
_PROSE_LINE = re.compile(rb"^(?:--|__|[^\s]++ +\S)", re.MULTILINE)
_UUENCODED = re.compile(rb"^[!-M][ -`]++(?=\r?$)", re.MULTILINE)
# Apple Mail puts a length before the message and a property list after it. A mailbox's postmark may be left too.
_OPENING = re.compile(rb"\s*+(?:(\d+) *\r?\n)?(?:>?From (?![ \t]*:)[^\n]*\n)?")
_PLIST = re.compile(rb"<\?xml[^<>]*>\s*<!DOCTYPE plist")


_HEADER = re.compile(rb"([!-9;-~]+)[ \t]*:(?!//)([^\n]*+(?:\n[ \t][^\n]*+)*+)\n?")
# Lines that lost their indent: those among headers, or a parameter on its own.
_STRAY_HEADER = re.compile(
    rb"(?:(?!--)[^\r\n][^\n]*+\n){1,4}?(?=(?:content-[\w-]+|mime-version|message-id|subject|from|to|date|x-[\w-]+):)"
    rb"|(?:boundary|charset|(?:file)?name)=[^\n]*+\n",
    re.IGNORECASE,
)
_BLANK = re.compile(rb"\r*\n")
# A value without quotes ends with its line, unless that is folded between encoded words.
_PARAMETER = re.compile(
    rb'[;\s]([\w-]++)(?:\*(\d{1,4}))?(\*)?\s*+=\s*+(?:"((?:\\.|[^"\\])*+)"?|([^;\r\n]*+(?:\s++=\?[^;\r\n]*+)*+))',
    re.DOTALL,
)
_CHARSET = re.compile(rb'charset="?([\w-]+)', re.IGNORECASE)


_SIGNED_DATA = bytes.fromhex("2a864886f70d010702")
_DATA = bytes.fromhex("2a864886f70d010701")
_OCTETS, _IDENTIFIER, _EXPLICIT, _CONSTRUCTED = 0x04, 0x06, 0xA0, 0x20
_HEAD_BYTES = 32


class Entity:
    """A message or one part of it: `data[start:end]`, parted into headers (RFC 5322, 2.2) and a body."""

    def __init__(self, source: Source, data: bytes, start: int, end: int, default_type: str = "text/plain") -> None:
        self.source = source
        self._data, self._end = data, end
        self._headers, self._start = _split_headers(data, start, end)
        declared = _TYPE.match(self._raw("content-type"))
        self.type = declared[1].decode().lower() if declared else default_type
        self.parts: list[Entity] = []
        #: Text before the first part or after the last.
        self.strays: list[Entity] = []
        #: Whether a multipart lacks its closing delimiter.
        self.is_cut = False
        #: Whether no other part comes before it.
        self.leads = True

    def header(self, name: str) -> str:
        """A header's decoded value. Those of a repeated header are joined."""
        if name not in self._headers:
            return ""
        charset = self._raw_charset(b"".join(self._headers[name]))
        values = [header_text(self.source, raw, charset) for raw in self._headers[name]]
        return ", ".join(dict.fromkeys(filter(None, values)))

    def parameter(self, name: str, header: str = "content-type") -> str:
        """A header's parameter, decoded by RFC 2231 or as the encoded words that mailers use instead."""
        found = [match for match in _PARAMETER.finditer(self._raw(header)) if match[1].decode().lower() == name]
        if not found:
            return ""
        pieces = sorted((match for match in found if match[2] or match[3]), key=lambda match: int(match[2] or 0))
        charset, value = b"", b""
        for index, match in enumerate(pieces or found[:1]):
            piece = match[5].strip() if match[4] is None else re.sub(rb'\\(["\\])', rb"\1", match[4])
            if match[3] and not index and piece.count(b"'") > 1:
                charset, _, piece = piece.split(b"'", 2)
            value += unquote_to_bytes(piece) if match[3] else piece
        if charset:
            return decoded(self.source, value, charset.decode("ascii", "ignore").lower())
        return header_text(self.source, value, self._raw_charset(value))

    @cached_property
    def charset(self) -> str:
        return re.sub(r"[^\w.:-]", "", self.parameter("charset").partition(" ")[0].lower(), flags=re.ASCII)

    @cached_property
    def filename(self) -> str:
        return self.parameter("filename", "content-disposition") or self.parameter("name")

    @property
    def content_id(self) -> str:
        return self.header("content-id").strip("<> ")

    @property
    def location(self) -> str:
        return self.header("content-location")

    @property
    def is_attached(self) -> bool:
        return self._raw("content-disposition").lstrip().lower().startswith(b"attachment")

    @property
    def is_text(self) -> bool:
        """Whether it is text that a mail program shows in the message, as it does the fields of a delivery report."""
        if self.type.startswith("message/"):
            return self.type not in MESSAGE_TYPES
        if self.is_attached or not (self.type.startswith("text/") or self.type in HTML_TYPES):
            return False
        return not self.filename or (self.leads and self.type in ("text/plain", "text/html"))

    @property
    def is_picture(self) -> bool:
        return bool(picture_type(self.type, self.filename))

    @property
    def is_encrypted(self) -> bool:
        return self.type == "multipart/encrypted" or (self.type in PKCS7_TYPES and not _is_signed(self.content()))

    def content(self) -> bytes:
        body = self._data[self._start : self._end]
        encoding = self._raw("content-transfer-encoding").strip(b' \t\r\n";').lower()
        if encoding.startswith(b"quoted"):
            return binascii.a2b_qp(re.sub(rb"=[ \t]+(?=\r?\n)", b"=", body))  # RFC 2045, 6.7, rule 3
        if encoding.startswith(b"base64"):
            prose = _PROSE_LINE.search(body) if self.is_text else None
            return from_base64(body[: prose.start()]) + b"\n" + body[prose.start() :] if prose else from_base64(body)
        if b"uue" in encoding:
            return b"".join(
                binascii.a2b_uu(line[: 1 + ((line[0] - 32) * 4 + 2) // 3]) for line in _UUENCODED.findall(body)
            )
        return body

    @cached_property
    def text(self) -> Source:
        return text_source(self.source, self.content(), self.charset)

    def leaves(self) -> Iterator["Entity"]:
        """The entities that hold no others. An encrypted one is not entered."""
        if not self.parts or self.type == "multipart/encrypted":
            yield self
            return
        for part in self.parts:
            yield from part.leaves()

    def _raw(self, name: str) -> bytes:
        return self._headers.get(name, [b""])[0]

    def _raw_charset(self, raw: bytes) -> str:
        """The character set of a header's 8-bit bytes, for which mailers use that of the text."""
        found = None if raw.isascii() else _CHARSET.search(self._data, 0, 1 << 16)
        return found[1].decode().lower() if found else ""

    def _open(self, depth: int) -> None:
        self.source.options.limits.check("depth", depth, "the nesting of the message's parts")
        if self.type.startswith("multipart/"):
            self._split()
        elif self.type in PKCS7_TYPES and _is_signed(data := self.content()) and (inner := _signed_content(data)):
            self.parts = [Entity(self.source, inner, 0, len(inner))]
        for index, part in enumerate(self.parts):
            part.leads = self.leads and (not index or self.type == "multipart/alternative")
            part._open(depth + 1)

    def _split(self) -> None:
        default = "message/rfc822" if self.type == "multipart/digest" else "text/plain"
        start, self.is_cut = -1, True
        for before, after, closes in self._delimiters():
            if start < 0:
                self._keep_stray(self._start, before)
            else:
                self.parts.append(Entity(self.source, self._data, start, max(before, start), default))
                self.source.options.limits.check("members", len(self.parts), "the number of the message's parts")
            start = after
            if closes:
                self._keep_stray(after, self._end)
                self.is_cut = False
                break
        if start < 0:
            self.type, self.is_cut = "text/plain", False
        elif self.is_cut and start < self._end:
            self.parts.append(Entity(self.source, self._data, start, self._end, default))

    def _delimiters(self) -> Iterator[tuple[int, int, bool]]:
        """Where each delimiter starts and ends, and whether it is the last (RFC 2046, 5.1.1)."""
        boundary = self._boundary()
        delimiter, at = b"\n--" + boundary, self._start - 1
        while boundary and (found := self._data.find(delimiter, at, self._end)) >= 0:
            at = found + len(delimiter)
            if end := _DELIMITER_END.match(self._data, at, self._end):
                yield found - (self._data[found - 1] == ord("\r")), end.end(), bool(end[1])

    def _boundary(self) -> bytes:
        """The declared boundary or, if that is missing or wrong, what stands before the first part's headers."""
        declared = self.parameter("boundary").encode()
        if declared and self._data.find(b"\n--" + declared, self._start - 1, self._end) >= 0:
            return declared
        first = _FIRST_DELIMITER.search(self._data, self._start - 1, self._end)
        return first[1] if first else b""

    def _keep_stray(self, start: int, end: int) -> None:
        text = self._data[start:end].strip(b" \t\r\n\0.")
        if text and not (len(text) < _NOTICE_BYTES and _MIME_NOTICE.search(text)):
            self.strays.append(Entity(self.source, b"\n" + text, 0, len(text) + 1))


def picture_type(media_type: str, filename: str) -> str:
    """The media type of a picture, which mailers often send as an octet stream. Nothing for any other file."""
    if media_type.startswith("image/"):
        return media_type
    suffix = filename.rpartition(".")[2].lower().replace("jpg", "jpeg")
    return f"image/{suffix}" if suffix in ("png", "jpeg", "gif", "bmp", "webp") else ""


def message_of(source: Source) -> Entity:
    """Parses a file that is one message. Use it through `source.shared`."""
    source = without_utf16(source)
    data = source.whole().removeprefix(codecs.BOM_UTF8)
    return parse(source, data if b"\n" in data.rstrip() else data.replace(b"\r", b"\n"))


def parse(source: Source, data: bytes) -> Entity:
    opening = _OPENING.match(data)
    start, end = opening.end() if opening else 0, len(data)
    if opening and opening[1] and _PLIST.match(data, last := max(data.rfind(b"<?xml"), start)):
        end = last
    message = Entity(source, data, start, end)
    message._open(0)
    return message


def _split_headers(data: bytes, at: int, end: int) -> tuple[dict[str, list[bytes]], int]:
    """The headers by their names in lower case, and where the body starts."""
    headers: dict[str, list[bytes]] = {}
    following = _HEADER.match(data, at, end)
    while found := following:
        at = found.end()
        while not (following := _HEADER.match(data, at, end)) and (stray := _STRAY_HEADER.match(data, at, end)):
            at = stray.end()
        headers.setdefault(found[1].decode().lower(), []).append(data[found.start(2) : at])
    blank = _BLANK.match(data, at, end)
    return headers, blank.end() if blank else at


def _is_signed(data: bytes) -> bool:
    return _SIGNED_DATA in data[:_HEAD_BYTES]


def _signed_content(data: bytes) -> bytes:
    """The content inside an opaque S/MIME signature (RFC 5652, 5), if it holds any. The signature is not verified."""
    pieces: list[bytes] = []
    at, inside = 0, False
    while at + 2 <= len(data):
        tag, size, at = _der_header(data, at)
        if inside and tag & ~_CONSTRUCTED != _OCTETS and (tag != _EXPLICIT or pieces):
            break
        if not tag & _CONSTRUCTED:
            if inside:
                pieces.append(data[at : at + size])
            inside = inside or (tag == _IDENTIFIER and data[at : at + size] == _DATA)
            at += size
    return b"".join(pieces)


def _der_header(data: bytes, at: int) -> tuple[int, int, int]:
    """The tag, size and start of a value (X.690, 8.1)."""
    tag, size = data[at : at + 2]
    if size < 0x80:
        return tag, size, at + 2
    start = at + 2 + size - 0x80
    return tag, int.from_bytes(data[at + 2 : start]), start
