"""The census of a mailbox: how many messages it has. Each has a census of its own."""

import re

from unabridged.containers.mime.charsets import narrowed
from unabridged.coverage.census import Census
from unabridged.source import Source

# RFC 4155, appendix A: the sender and the time as `asctime` gives it. A header follows.
_POSTMARK = re.compile(rb"\nFrom \S{1,100} {1,9}\w{3} \w{3} [ \d]?\d \d\d:\d\d[^\n]{0,40}\n[\w-]{1,60}: ")
_OVERLAP_BYTES = 256


def survey(source: Source) -> Census:
    def messages() -> int:
        count, held = 0, b"\n"
        for chunk in narrowed(source).chunks():
            window = held + chunk
            count += sum(found.end() > len(held) for found in _POSTMARK.finditer(window))
            held = window[-_OVERLAP_BYTES:]
        return count

    return Census({}, "The census counts dated postmarks by a search of its own, and misses any other.", messages)
