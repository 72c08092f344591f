"""The caps on size, expansion and nesting. Each lies above what people's own files reach."""

import sys
from dataclasses import dataclass

from unabridged.errors import LimitError, Option, Remedy

MIB = 1 << 20
GIB = 1 << 30

#: The depth of elements that libxml2 allows, and the depth that it allows when it is told to expect a huge tree.
XML_DEPTH, HUGE_XML_DEPTH = 256, 2048
#: The readers of equations make five calls for each element, and that is the most.
_CALLS_PER_ELEMENT = 6


@dataclass(frozen=True, slots=True)
class Limits:
    """The caps that one read runs under."""

    #: The size of the file itself.
    file_bytes: int = 4 * GIB
    #: All members of a zip, unpacked. A sheet of a million rows and fifty columns is about 2 GiB.
    unpacked_bytes: int = 8 * GIB
    #: Unpacked size over packed size. Office XML reaches 30, a sheet of equal rows 300, a bomb 1,000.
    expansion: int = 500
    #: Below this unpacked size, any expansion is harmless.
    expansion_floor_bytes: int = 32 * MIB
    #: Members of a zip. A deck has about five for each slide.
    members: int = 200_000
    #: One XML part that is parsed whole. Its tree takes about ten times as much memory.
    xml_bytes: int = 256 * MIB
    #: Rows times columns of one table outside a sheet, with its spans laid out.
    table_slots: int = 10_000_000
    #: A file, or a stream in one, that is parsed whole: a web page, a message, RTF, a notebook, a legacy Office file.
    parsed_bytes: int = GIB
    #: Filled cells that a sheet makes by repeating rows and columns.
    repeated_cells: int = 10_000_000
    #: Documents inside one another. A mail forwarded ten times, with a zip of reports that embed workbooks, is 13.
    depth: int = 32
    #: Attachments and members at every depth of one file. A mailbox of 4 GiB has so many if each message is 4 KiB.
    attachments: int = 1_000_000
    #: One page of an image file, which is decoded whole. A0 at 300 dpi has 140 million.
    pixels: int = 150_000_000
    #: The time for OCR of one page or picture. Most take 2 to 5 seconds, and a newspaper's page a minute.
    ocr_seconds: int = 180
    #: XML elements inside one another: about eighty Word tables. Other markup has bounds in proportion to this one.
    nesting: int = XML_DEPTH
    #: Records, elements and points of one EMF, WMF or SVG picture that has text. A detailed map has a million.
    drawn_items: int = 3_000_000
    #: Characters in one such picture, which is laid out as one page. A newspaper's page has 40,000.
    drawn_characters: int = 500_000
    #: The time for the caller's vision model to describe one figure. A hosted one takes 2 to 20 seconds.
    describe_seconds: int = 120
    #: The time for one query's SQL, once the tables are read. Grouping a million rows takes about two seconds.
    query_seconds: int = 10
    #: The rows of a query's result. Further ones are left out, and the result says so.
    query_rows: int = 100_000
    #: The memory in which a query sorts and groups, beside that of its tables; and that of its result.
    query_bytes: int = 256 * MIB
    #: The time for a server to answer a request for a URL, and then to send each 64 KiB.
    network_seconds: int = 30

    def check(self, name: str, found: int, what: str) -> None:
        """Refuse when `found` is past the limit called `name`. `what` says what was measured."""
        limit: int = getattr(self, name)
        if found > limit:
            raise past_limit(f"{what} is {found:,}, past the limit of {limit:,}", name, found)

    def check_unpacking(self, unpacked: int, packed: int, what: str) -> None:
        """Refuse what unpacks to too many bytes, or expands too much."""
        if unpacked > self.unpacked_bytes:
            self.check("unpacked_bytes", unpacked, f"the unpacked size in bytes of {what}")
        if unpacked > self.expansion_floor_bytes:
            self.check("expansion", unpacked // max(packed, 1), f"the unpacked size of {what} over its packed size")


DEFAULTS = Limits()


def deepest(limits: Limits, usual: int) -> int:
    """How deep a kind of markup may nest, which the default limits let nest `usual` deep."""
    return usual * limits.nesting // XML_DEPTH


def too_deep(what: str, limits: Limits, usual: int = XML_DEPTH) -> LimitError:
    """The error for markup that nests too deeply. `what` is a clause, such as "it nests its tables"."""
    cause = f"{what} more than {deepest(limits, usual):,} deep, which is all that nesting={limits.nesting} allows"
    return past_limit(cause, "nesting")


def make_room_to_nest(limits: Limits) -> None:
    """Raise Python's recursion limit to suit. That holds for every thread, so only a process of our own calls this."""
    if limits.nesting > XML_DEPTH:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _CALLS_PER_ELEMENT * min(limits.nesting, HUGE_XML_DEPTH)))


def past_limit(cause: str, name: str, needed: int = 0) -> LimitError:
    """The error for what is past the limit called `name`. `cause` is a clause."""
    advice = f"If you trust the file, raise it: --limit {name}=N, or Limits({name}=N)."
    return LimitError(f"{cause}. {advice}", remedy=Remedy(Option.LIMIT, name, needed))
