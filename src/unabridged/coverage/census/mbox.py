"""The census of a mailbox: how many messages it has. Each has a census of its own."""

import re

from unabridged.coverage.census import Census
from unabridged.parsers.mime.charsets import without_utf16
from unabridged.parsers.mime.mailbox import postmarks_of
from unabridged.source import Source

# RFC 4155, appendix A: the sender and the time as `asctime` gives it. A header follows.
_POSTMARK = re.compile(rb"\nFrom \S{1,100} {1,9}\w{3} \w{3} [ \d]?\d \d\d:\d\d[^\n]{0,40}\n[\w-]{1,60}: ")
_OVERLAP_BYTES = 256
_INDEPENDENCE = (
    "The census counts dated postmarks by a search of its own, and misses any other. "
    "It shares the reader's choice of those that a Content-Length puts inside a body."
)


def survey(source: Source) -> Census:
    def messages() -> int:
        mailbox = without_utf16(source)
        quoted = mailbox.shared(postmarks_of).quoted
        count, at, held = 0, 0, b"\n"
        for chunk in mailbox.chunks():
            window = held + chunk
            starts = (found.start() + 1 for found in _POSTMARK.finditer(window) if found.end() > len(held))
            count += sum(at - len(held) + start not in quoted for start in starts)
            at, held = at + len(chunk), window[-_OVERLAP_BYTES:]
        return count

    return Census({}, _INDEPENDENCE, messages)
