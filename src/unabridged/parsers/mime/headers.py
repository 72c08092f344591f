"""The headers of a message or a part (RFC 5322, 2.2), well formed or not."""

import re
from urllib.parse import unquote_to_bytes

from unabridged.parsers.mime.charsets import decoded, header_text
from unabridged.source import Source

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


class Headed:
    """`data[start:end]`, parted into headers and body. `source` gives the options."""

    def __init__(self, source: Source, data: bytes, start: int, end: int) -> None:
        self.source = source
        self._data, self._end = data, end
        self._headers, self._start = _split_headers(data, start, end)

    def header(self, name: str) -> str:
        """The decoded value. Those of a repeated header are joined."""
        if name not in self._headers:
            return ""
        charset = self._raw_charset(b"".join(self._headers[name]))
        values = [header_text(self.source, raw, charset) for raw in self._headers[name]]
        return ", ".join(dict.fromkeys(filter(None, values)))

    def parameter(self, name: str, header: str = "content-type") -> str:
        """With the continuations and character sets of RFC 2231, and the encoded words that mailers use instead."""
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

    def _raw(self, name: str) -> bytes:
        return self._headers.get(name, [b""])[0]

    def _raw_charset(self, raw: bytes) -> str:
        """Mailers that put 8-bit bytes in a header use the character set of the text."""
        found = None if raw.isascii() else _CHARSET.search(self._data, 0, 1 << 16)
        return found[1].decode().lower() if found else ""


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
