"""Decodes a web page, maps its characters to byte offsets, and encodes new text to match."""

import html
import re
from itertools import accumulate

from unabridged.errors import UnsupportedError, UsageError
from unabridged.parsers.text import encoding_of
from unabridged.source import Source

_STRIDE = 128  # characters between two whose byte offsets are kept
_UNDECODED = re.compile("[\ud800-\udfff]")
LINE_END = re.compile(r"\r\n?|\n")
_SAYS_UTF_8 = re.compile(rb"""<meta[^<>]*charset\s*=\s*["']?utf-?8""", re.IGNORECASE)
_PRESCAN_BYTES = 1024  # HTML 13.2.3.2
# HTML 13.2.5.80: a reference to one of these gives another character, or is an error.
_UNWRITABLE = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\xa0": "&nbsp;"}


class Page:
    """A page's bytes and their text, in an encoding that can be patched in place."""

    def __init__(self, source: Source) -> None:
        self.data = source.whole()
        self._codec = source.shared(encoding_of).codec
        self._errors = "surrogatepass" if self._codec.name.startswith("utf-16") else "surrogateescape"
        try:
            self._exact = self.decode(self.data)
            sizes = [len(self.encode(self._exact[at : at + _STRIDE])) for at in range(0, len(self._exact), _STRIDE)]
        except UnicodeError:
            sizes = []
        self._offsets = [0, *accumulate(sizes)]
        # In ISO 2022, what a byte means depends on the escapes before it.
        if self._offsets[-1] != len(self.data) or self._codec.name.startswith("iso2022"):
            raise UnsupportedError(f"this page's {self._codec.name} can't be patched in place. Save it as UTF-8.")
        self.text = readable(self._exact)
        self.line_end = found[0] if (found := LINE_END.search(self.text)) else "\n"
        # ASCII fits most encodings, so a browser may take the page for any of them. References are right in all.
        self._stays_ascii = self.data.isascii() and not _SAYS_UTF_8.search(self.data, 0, _PRESCAN_BYTES)

    def offset(self, index: int) -> int:
        """Where `text[index]` starts in the bytes."""
        if len(self.text) == len(self.data):
            return index
        stride, rest = divmod(index, _STRIDE)
        return self._offsets[stride] + len(self.encode(self._exact[index - rest : index]))

    def line(self, offset: int) -> int:
        return len(LINE_END.findall(self.between(0, offset))) + 1

    def between(self, start: int, end: int) -> str:
        return self.decode(self.data[start:end])

    def decode(self, data: bytes) -> str:
        return self._codec.decode(data, self._errors)[0]

    def encode(self, markup: str) -> bytes:
        return self._codec.encode(markup, self._errors)[0]

    def escaped(self, text: str, spellings: dict[str, str]) -> str:
        """Markup that reads as `text`. `spellings` has the markup that some characters must take."""
        if found := _UNWRITABLE.search(text):
            raise UsageError(f"a web page can't hold U+{ord(found[0]):04X}, which is in {text!r}. Take it out.")
        known = _ESCAPES | spellings
        return "".join([known.get(character) or self._spelled(character) for character in LINE_END.sub("\n", text)])

    def _spelled(self, character: str) -> str:
        # Shift JIS writes "¥" as the byte that it reads as a backslash, so encoding alone proves nothing.
        held = self._codec.decode(self._codec.encode(character, "replace")[0])[0] == character
        return character if character.isascii() or (held and not self._stays_ascii) else f"&#{ord(character)};"


def readable(text: str) -> str:
    """The text with U+FFFD for each byte that could not be decoded."""
    return _UNDECODED.sub("\ufffd", text)


def joins(before: str, markup: str) -> bool:
    """Whether `markup` would complete a tag or a reference that a bare "<" or "&" at the end of `before` begins."""
    if before.endswith("<"):
        return bool(re.match("[A-Za-z/!?]", markup))
    return html.unescape(before + markup) != html.unescape(before) + html.unescape(markup)
