"""Where the messages of a mailbox lie (RFC 4155). The file is streamed."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unabridged.limits import MIB
from unabridged.source import Source

# Some programs do not escape "From " in a body. A true postmark has a time or a single word, and a header follows it.
_POSTMARK = re.compile(
    rb"From (?<=[\n\0]From )"  # a crash may leave NULs before it
    rb"(?:(?=[^\n]{0,300}:(?<=\d:)\d\d)[^\n]{0,400}+|\S{0,200}+ ?\r?)\n(?=[!-9;-~]{1,77}+:(?!//)|>From )"
)
_POSTMARK_BYTES = 512
_ESCAPED = re.compile(rb"\n>(>*From )")
_CONTENT_LENGTH = re.compile(rb"\n(?i:content-length):[ \t]*+(\d{1,15})[ \t\r]*+\n")
_HEADERS_END = re.compile(rb"\n\r?\n")
_HEADERS_BYTES = 1 << 18
#: Between a body of a stated length and the next postmark lie at most two line ends.
_SEPARATOR_BYTES = 4


class Postmarks(NamedTuple):
    """The offsets of a mailbox's "From " lines."""

    #: Those that start a message. The first message starts the file, with a postmark or without.
    starts: Sequence[int]
    #: Those that lie inside a body, by its Content-Length.
    quoted: frozenset[int] = frozenset()


def postmarks_of(source: Source) -> Postmarks:
    """Finds the lines that start messages. Use it through `source.shared`."""
    found = array("q", [len(source.head) - len(source.head.lstrip())])
    has_lengths = False
    for at in range(0, source.size, MIB):
        window = source.read(at, min(MIB + _POSTMARK_BYTES, source.size - at))
        postmarks = _POSTMARK.finditer(window, max(found[-1] - at + 1, 0))
        found.fromlist([at + postmark.start() for postmark in postmarks])
        has_lengths = has_lengths or bool(_CONTENT_LENGTH.search(window))
        source.options.limits.check("attachments", len(found), "the number of messages")
    if not has_lengths:
        return Postmarks(found)
    found.append(source.size)
    starts, index = array("q"), 0
    quoted: set[int] = set()
    while index < len(found) - 1:
        starts.append(found[index])
        following = _following(source, found, index)
        quoted.update(found[index + 1 : following])
        index = following
    return Postmarks(starts, frozenset(quoted))


def _following(source: Source, bounds: Sequence[int], index: int) -> int:
    """The index of the bound at which a message ends: the next, unless its Content-Length fits a later one.

    The mboxcl2 form escapes nothing, and gives this length instead. Other programs pass on a stale one.
    """
    start = bounds[index]
    head = source.read(start, min(bounds[index + 1] - start, _HEADERS_BYTES))
    if (blank := _HEADERS_END.search(head)) and (length := _CONTENT_LENGTH.search(head, 0, blank.end())):
        end = start + blank.end() + int(length[1])
        later = bisect_left(bounds, end, index + 1)
        is_near = later < len(bounds) and bounds[later] - end <= _SEPARATOR_BYTES
        if is_near and not source.read(end, bounds[later] - end).strip(b"\r\n"):
            return later
    return index + 1


def message_bytes(source: Source, start: int, end: int) -> Iterator[bytes]:
    """A message without its postmark, and with one ">" less before each escaped "From "."""
    source.options.limits.check("parsed_bytes", end - start, "the message's size in bytes")
    data = source.read(start, end - start).removeprefix(b"\xef\xbb\xbf")
    if data.startswith(b"From "):
        data = data.partition(b"\n")[2]
    yield _ESCAPED.sub(rb"\n\1", data)
