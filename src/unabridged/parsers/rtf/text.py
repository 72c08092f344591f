"""Turns RTF's bytes and escapes into characters, by the code page of each font."""

import codecs
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from unabridged.parsers.code_pages import CHARSET_PAGES, codec_of
from unabridged.parsers.rtf import Group

#: Splits markup into a run of control words and symbols, and the text that follows it.
TOKEN = re.compile(
    r"""(?=.)((?:\\(?!u-?\d)[a-zA-Z]++(?:-?\d++)?\ ?|\\[^a-zA-Z'\\{}~_]|[\r\n]++)*+)
        ((?:[^\\]++|\\['\\{}~_]|\\u-?\d++)*+)""",
    re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(r"\\(?:([a-zA-Z]++)(-?\d{1,10})?|(.))", re.DOTALL)
_ESCAPE = re.compile(r"\\u(-?\d{1,10})\d* ?|((?:\\'[0-9a-fA-F]{2})++)|\\'\w{0,2}|\\(.)|([^\\]++)", re.DOTALL)
#: Most text outside the file's code page is nothing but these, and needs no look at each escape.
_UNICODE = re.compile(r"\\u(-\d{1,5}|[0-5]?\d{1,4}) ?(?:\?|\\'[0-9a-f]{2})")
_ONLY_UNICODE = re.compile(f"(?:{_UNICODE.pattern})+")
_SIGNS = {"~": "\xa0", "_": "-"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_CHARACTER_SETS = {"mac": 10000, "pc": 437, "pca": 850}
_SYMBOL_FONT = re.compile(r"symbol ?(mt)?|w(ing|eb)dings.*", re.IGNORECASE)
# Windows offered each script of a font under a name of its own.
_SCRIPT_PAGES = {"CE": 1250, "Cyr": 1251, "Greek": 1253, "Tur": 1254, "Baltic": 1257}
_UTF_8 = 65001


def words(markup: str) -> Iterator[tuple[str, int | None]]:
    """Each control word with its parameter, and each control symbol."""
    for word, number, symbol in _WORD.findall(markup):
        yield word or symbol, int(number) if number else None


def _codec(page: int) -> str | None:
    """The codec for a code page.

    Some writers name UTF-16 for text that is in \\u, though RTF's bytes can't be in it.
    """
    codec = codec_of(page)
    return None if codec and codec.startswith("utf-16") else codec


class Font(NamedTuple):
    name: str
    codec: str
    #: Whether its codes stand for glyphs of its own. They are then given as the characters of the same number.
    symbolic: bool = False


class Decoder:
    """Decodes a file's text. It must be given all in order, since a character's halves may lie in different runs."""

    def __init__(self, root: Group) -> None:
        header = dict(words("".join([item[:1024] for item in root[:8] if isinstance(item, str)])))
        page = header.get("ansicpg") or next((page for word, page in _CHARACTER_SETS.items() if word in header), 1252)
        self.header = header
        self._page = page
        self._plain = Font("", _codec(page) or "cp1252")
        self._fonts: dict[int | None, Font] = {}
        self._lead_byte = b""
        self._high_surrogate = ""
        #: How many codes have stood for no character.
        self.faults = 0

    def font(self, number: int | None) -> Font:
        return self._fonts.get(self.header.get("deff") if number is None else number, self._plain)

    def define_fonts(self, table: Group) -> None:
        """Reads the font table. An entry ends in a semicolon, and may have a group to itself."""
        entries = (item.markup if isinstance(item, Group) else item for item in table if not isinstance(item, bytes))
        for entry in re.split(r"(?=\\f\d)", "".join(entries)):
            settings = dict(words(entry))
            if "f" in settings:
                name = "".join([text for _, text in TOKEN.findall(entry)]).partition(";")[0].strip()
                self._fonts[settings["f"]] = self._font(name, settings)

    def _font(self, name: str, settings: dict[str, int | None]) -> Font:
        if _SYMBOL_FONT.fullmatch(name):
            return Font(name, "latin-1", True)
        charset = settings.get("fcharset")
        page = _SCRIPT_PAGES.get(name.rpartition(" ")[2]) if charset is None else CHARSET_PAGES.get(charset)
        if charset == 0 and self._page == _UTF_8:
            page = _UTF_8
        return Font(name, _codec(settings.get("cpg") or page or self._page) or self._plain.codec)

    def decode(self, raw: str, font: int | None, fallback: int) -> str:
        """The text of a `TOKEN`. `fallback` is how many bytes follow each \\u, for readers that don't know it."""
        if "\n" in raw or "\r" in raw:
            raw = re.sub(r"(\\u-?\d+)[\r\n]", r"\1 ", raw) if "\\u" in raw else raw
            raw = raw.replace("\r", "").replace("\n", "")
        if raw.isascii() and "\\" not in raw and not self._lead_byte:
            text = raw
        elif fallback == 1 and _ONLY_UNICODE.fullmatch(raw):
            text = "".join([chr(int(number) & 0xFFFF) for number in _UNICODE.findall(raw)])
        else:
            text = "".join(self._unescape(raw, self.font(font).codec, fallback))
        return text if text.isascii() and not self._high_surrogate else self._paired(text)

    def _unescape(self, raw: str, codec: str, fallback: int) -> Iterator[str]:
        held, skip = bytearray(), 0
        for number, hexes, sign, plain in _ESCAPE.findall(raw):
            if number or (sign in _SIGNS and not skip):
                if held:
                    yield self._characters(held, codec)
                    held.clear()
                code = int(number or 0)
                yield _SIGNS[sign] if sign else chr(code if 0 <= code <= sys.maxunicode else code & 0xFFFF)
                skip = fallback if number else 0
            else:
                data = bytes.fromhex(hexes.replace("\\'", "")) if hexes else (sign or plain).encode("latin-1")
                held += data[skip:]
                skip = max(skip - len(data), 0)
        if held:
            yield self._characters(held, codec)

    def _characters(self, held: bytearray, codec: str) -> str:
        decoder = codecs.getincrementaldecoder(codec)("replace")
        text = decoder.decode(self._lead_byte + held)
        self._lead_byte = decoder.getstate()[0]
        self.faults += text.count("\ufffd")
        return text

    def _paired(self, text: str) -> str:
        """Joins surrogate pairs. \\u holds 16 bits, so a character past them is written as two."""
        text, self._high_surrogate = self._high_surrogate + text, ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._high_surrogate = text[:-1], text[-1]
        if not _SURROGATE.search(text):
            return text
        paired = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        self.faults += paired.count("\ufffd") - text.count("\ufffd")
        return paired
