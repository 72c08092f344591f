"""A message's RTF body: its compression ([MS-OXRTFCP]), and the HTML that it may wrap ([MS-OXRTFEX])."""

import re
import struct
import zlib

from unabridged.parsers.code_pages import CHARSET_PAGES, codec_of

# [MS-OXRTFCP] 2.1.2.1
_PRESET = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor MS Sans Serif"
    rb"SymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)
_RING = 4096
_HEADER = struct.Struct("<II4sI")
_CONTROL_BITS = (f"{control:08b}"[::-1].split("1") for control in range(256))
#: For each control byte: how many literals come before each of its references, and how many are left.
_LITERAL_RUNS = [(tuple(map(len, runs)), len(rest)) for *runs, rest in _CONTROL_BITS]

_ORIGIN = re.compile(rb"\\from(html|text)")
ORIGIN_BYTES = 256  # [MS-OXRTFEX] 2.2.3.1: it is among the first ten tokens
_CODE_PAGE = re.compile(rb"\\ansicpg(\d{1,5})")
_DEFAULT_FONT = re.compile(rb"\\deff(\d{1,5})")
_FONT = re.compile(rb"\\f(\d{1,5})[^;{}]{0,80}?\\fcharset(\d{1,3})")
# The commonest group, which is taken as one token. A style sheet is one of these, with its lines and braces escaped.
_PLAIN_TAG = rb"\{\\\*\\htmltag\d{1,10} ((?:[^\\{}\r\n]++|\\(?:par |tab |[{}]))++)\}"
_TOKEN = re.compile(
    _PLAIN_TAG + rb"|\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|(\\.|[{}])|([^\\{}\r\n]+)", re.DOTALL
)
_IGNORED_GROUPS = frozenset({b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"pntext"})
_CHARACTERS = {
    b"par": "\n", b"line": "\n", b"tab": "\t", b"lquote": "\u2018", b"rquote": "\u2019", b"ldblquote": "\u201c",
    b"rdblquote": "\u201d", b"bullet": "\u2022", b"endash": "\u2013", b"emdash": "\u2014", b"enspace": "\u2002",
    b"emspace": "\u2003", b"\\~": "\xa0", b"\\_": "\u2011", b"\\\n": "\n", b"\\\r": "\n",
}  # fmt: skip
_LITERALS = frozenset({b"\\\\", b"\\{", b"\\}"})


def decompress(packed: bytes, start_bytes: int | None = None) -> tuple[bytes, str]:
    """The RTF as far as it can be unpacked, and what is wrong with it. With `start_bytes`, it may end after so many."""
    if len(packed) < _HEADER.size:
        return b"", "its RTF body is cut short"
    size, _, method, checksum = _HEADER.unpack_from(packed)
    data = packed[_HEADER.size : size + 4]
    if method == b"MELA":
        return packed[_HEADER.size :], ""
    if method != b"LZFu":
        return b"", "its RTF body is packed in no known way"
    is_intact = zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF == checksum  # CRC-32 without its two inversions
    if start_bytes is not None:  # at worst, a control byte stands before each eight bytes of the output
        data = data[: start_bytes * 9 // 8 + 2]
    return _unpack(data), "" if is_intact else "its RTF body fails its checksum"


def _unpack(data: bytes) -> bytes:
    """Decompresses LZFu. The output itself serves as the dictionary, so that a reference is one slice."""
    out = bytearray(_RING) + _PRESET
    size = start = len(out)
    at, last = 0, len(data) - 1
    while at <= last:
        runs, rest = _LITERAL_RUNS[data[at]]
        at += 1
        for literals in runs:
            if literals:
                out += data[at : at + literals]
                at, size = at + literals, size + literals
            token = data[at] * 256 + data[at + 1] if at < last else size * 16
            distance, length = (size - token // 16) % _RING, token % 16 + 2
            if distance > length:
                out += out[-distance : length - distance]
            elif distance:
                out += (out[-distance:] * length)[:length]
            else:
                return bytes(out[start:])
            at, size = at + 2, size + length
        if rest:
            out += data[at : at + rest]
            at, size = at + rest, size + rest
    return bytes(out[start:])


def origin(rtf: bytes) -> str:
    """What the RTF was made from: "html", "text", or nothing if it is the original."""
    found = _ORIGIN.search(rtf, 0, ORIGIN_BYTES)
    return found[1].decode() if found else ""


def encapsulated_html(rtf: bytes) -> str:
    """[MS-OXRTFEX] 2.2.3.2: the tags in `htmltag` groups, and the text that `htmlrtf` does not switch off."""
    unwrapper = _Unwrapper(rtf)
    for tag, word, number, byte, symbol, text in _TOKEN.findall(rtf):
        if word:
            unwrapper.word(word, number)
        elif tag:
            unwrapper.plain_tag(tag)
        elif symbol:
            unwrapper.symbol(symbol)
        else:
            unwrapper.add_bytes(text or bytes([int(byte, 16)]))
    return unwrapper.html()


class _Unwrapper:
    """Gathers the HTML from the tokens of the RTF that wraps it."""

    def __init__(self, rtf: bytes) -> None:
        page, font = _CODE_PAGE.search(rtf, 0, ORIGIN_BYTES), _DEFAULT_FONT.search(rtf, 0, ORIGIN_BYTES)
        self._default = (page and codec_of(int(page[1]))) or "cp1252"
        pages = {number: CHARSET_PAGES.get(int(charset), 0) for number, charset in _FONT.findall(rtf)}
        # Exchange writes UTF-8 whatever the fonts say.
        self._fonts = {} if self._default == "utf-8" else {number: codec_of(page) for number, page in pages.items()}
        self._codec = (font and self._fonts.get(font[1])) or self._default
        self._ignored = self._switched_off = self._starred = False
        self._fallback_size, self._to_skip = 1, 0
        self._outer: list[tuple[str, bool, bool, int]] = []
        self._runs: list[tuple[str, bytearray]] = [("", bytearray())]

    def html(self) -> str:
        return "".join([data.decode(codec, "replace") for codec, data in self._runs if data])

    def plain_tag(self, tag: bytes) -> None:
        if b"\\" in tag:
            tag = tag.replace(rb"\par ", b"\n").replace(rb"\tab ", b"\t").replace(b"\\", b"")
        switched_off, self._switched_off = self._switched_off, False
        self._add(self._default, tag[self._to_skip :])
        self._switched_off, self._starred, self._to_skip = switched_off, False, 0

    def word(self, word: bytes, number: bytes) -> None:
        starred, self._starred = self._starred, False
        if word == b"htmltag":
            self._switched_off, self._codec = False, self._default
        elif starred or word in _IGNORED_GROUPS:
            self._ignored = True
        elif word in _CHARACTERS:
            self._add_character(_CHARACTERS[word])
        elif word == b"htmlrtf":
            self._switched_off = number != b"0"
        elif word == b"f":
            self._codec = self._fonts.get(number) or self._default
        elif word == b"uc":
            self._fallback_size = max(int(number or 1), 0)
        elif word == b"u" and number:
            self._add("utf-16-le", (int(number) & 0xFFFF).to_bytes(2, "little"))
            self._to_skip = self._fallback_size

    def symbol(self, symbol: bytes) -> None:
        if symbol == b"{":
            self._outer.append((self._codec, self._ignored, self._switched_off, self._fallback_size))
        elif symbol == b"}" and self._outer:
            self._codec, self._ignored, self._switched_off, self._fallback_size = self._outer.pop()
            self._to_skip = 0
        elif symbol == b"\\*":
            self._starred = True
        elif symbol in _LITERALS:
            self.add_bytes(symbol[1:])
        elif symbol in _CHARACTERS:
            self._add_character(_CHARACTERS[symbol])

    def add_bytes(self, data: bytes) -> None:
        if self._to_skip:
            data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
        self._add(self._codec, data)

    def _add_character(self, character: str) -> None:
        if self._to_skip:
            self._to_skip -= 1
        else:
            codec = self._codec if character.isascii() else "utf-8"
            self._add(codec, character.encode())

    def _add(self, codec: str, data: bytes) -> None:
        if data and not (self._ignored or self._switched_off):
            if self._runs[-1][0] != codec:
                self._runs.append((codec, bytearray()))
            self._runs[-1][1].extend(data)
