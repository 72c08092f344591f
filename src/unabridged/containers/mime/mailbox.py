"""Where the messages of a mailbox lie (RFC 4155). The file is streamed."""

import re
from collections.abc import Iterator

from unabridged.source import Source

# Some programs do not escape "From " in a body. A true postmark has a time or a single word, and a header follows it.
_POSTMARK = re.compile(
    rb"\nFrom (?:(?=[^\n]{0,300}?\d:\d\d)[^\n]{0,400}+|\S{0,200}+ ?\r?)\n(?=>?[!-9;-~]{1,76}+:(?!//)|>From )"
)
_POSTMARK_BYTES = 512
_ESCAPED = re.compile(rb"\n>(>*From )")


def message_starts(source: Source) -> Iterator[int]:
    """The offset of each postmark. The first message starts the file, with a postmark or without."""
    yield (latest := len(source.head) - len(source.head.lstrip()))
    held, end = b"", 0
    for chunk in source.chunks():
        window, end = held + chunk, end + len(chunk)
        for postmark in _POSTMARK.finditer(window):
            if (start := end - len(window) + postmark.start() + 1) > latest:
                yield (latest := start)
        held = window[-_POSTMARK_BYTES:]


def message_bytes(source: Source, start: int, end: int) -> Iterator[bytes]:
    """A message without its postmark, and with one ">" less before each escaped "From "."""
    source.options.limits.check("parsed_bytes", end - start, "the message's size in bytes")
    data = source.read(start, end - start).removeprefix(b"\xef\xbb\xbf")
    if data.startswith(b"From "):
        data = data.partition(b"\n")[2]
    yield _ESCAPED.sub(rb"\n\1", data)
