"""An RTF file (specification 1.9.1), split at its braces into a tree of groups."""

import re
from collections.abc import Iterator

from unabridged.errors import DamagedError, Option, Remedy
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
