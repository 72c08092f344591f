"""Parses an RTF file (specification 1.9.1) into a tree of groups, and decodes its text."""

import codecs
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from unabridged.errors import DamagedError, Option, Remedy
from unabridged.parsers.code_pages import CHARSET_PAGES, codec_of
from unabridged.source import Source

_PIECE = re.compile(r"(?:[^{}\\]++|\\(?!bin\d).)++|[{}]|\\bin(\d{1,10}) ?", re.DOTALL)
_HEAD = re.compile(r"\s*+(\\\*\s*+)?\\([a-zA-Z]++)")
_PICTURE = re.compile(r"(?:\s*+\\[a-zA-Z]++-?\d*+)*?\s*+\\pict(?![a-zA-Z])")
_PARAGRAPH = re.compile(r"\\pard?(?![a-zA-Z])")
#: These hold no paragraph, so one in them shows where their closing brace is missing.
_TABLES = frozenset({"fonttbl", "colortbl", "info", "generator", "listtable", "listoverridetable"})


class Group(list["Group | str | bytes"]):
    """What one pair of braces holds: groups, the markup and text between them (a character a byte), and \\bin data."""

    #: Its first control word, which names it if it is a destination.
    name = ""
    #: Whether it starts with \*, which tells a reader that does not know its name to pass over it.
    optional = False

    def groups(self, name: str = "") -> Iterator["Group"]:
        return (item for item in self if isinstance(item, Group) and name in ("", item.name))

    def child(self, name: str) -> "Group":
        """The first group of this name directly in it, or an empty one."""
        return next(self.groups(name), Group())

    def find(self, name: str, outside: str | None = None) -> Iterator["Group"]:
        """The outermost groups of this name at any depth, but not in a group that is named `outside`."""
        waiting = [*self.groups()][::-1]
        while waiting:
            group = waiting.pop()
            if group.name == name:
                yield group
            elif group.name != outside:
                waiting += [*group.groups()][::-1]

    @property
    def markup(self) -> str:
        """What stands directly in it."""
        return "".join([item for item in self if isinstance(item, str)])


class Tree:
    """A whole file as a tree of groups, with any damage to its braces. Get it with `source.shared(Tree)`."""

    def __init__(self, source: Source) -> None:
        data = source.whole().decode("latin-1").rstrip("\0\x1a\r\n\t ")
        start = data.find("{\\rtf")
        if start < 0:
            raise DamagedError(
                "it does not start with {\\rtf, so it is not RTF. Leave out --type to detect its kind.",
                remedy=Remedy(Option.TYPE),
            )
        self.root = Group()
        #: The names of all its groups.
        self.names: set[str] = set()
        #: How many groups are open when the file ends.
        self.unclosed = 0
        self.ends_in_brace = data.endswith("}")
        #: What follows the document's closing brace.
        self.trailer = ""
        self._split(data, start + 1)
        if self.unclosed:
            self._close_table()

    def _split(self, data: str, at: int) -> None:
        # A stray brace must not end the document while more of it follows.
        last = len(data) - 1 if self.ends_in_brace else data.rfind("\\par")
        group, outer = self.root, list[Group]()
        match = _PIECE.match
        while found := match(data, at):
            piece, at = found[0], found.end()
            if piece == "{":
                outer.append(group)
                group = Group()
                outer[-1].append(group)
            elif piece == "}":
                if outer:
                    group = outer.pop()
                elif at > last:
                    self.trailer = data[at:]
                    return
            elif found[1]:
                group.append(data[at : at + int(found[1])].encode("latin-1"))
                at += int(found[1])
            elif piece.strip("\r\n"):
                if not group and (head := _HEAD.match(piece)):
                    group.name = "pict" if "\\pict" in piece and _PICTURE.match(piece) else head[2]
                    group.optional = bool(head[1])
                    self.names.add(group.name)
                group.append(piece)
        self.unclosed = len(outer) + 1

    def _close_table(self) -> None:
        """Take the document's text out of a table of the header that was left open."""
        table = self.root[-1] if self.root else ""
        if isinstance(table, Group) and table.name in _TABLES:
            for at, item in enumerate(table):
                if not isinstance(item, bytes) and _PARAGRAPH.search(item if isinstance(item, str) else item.markup):
                    self.root += table[at:]
                    del table[at:]
                    return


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
