"""The census of a saved web page."""

from collections.abc import Callable
from functools import partial

from unabridged.coverage.census import Census, eml, html
from unabridged.coverage.tally import Tally, total
from unabridged.parsers.mime import Entity
from unabridged.parsers.mime.mhtml import StoredKind, kind_of, saved_page_of
from unabridged.source import Source


def _with_strays(count: Callable[[], Tally], message: Entity) -> Tally:
    return total([count(), *(eml.count_plain(stray.text) for stray in message.strays)])


def survey(source: Source) -> Census:
    site = source.shared(saved_page_of)
    if not site.root:
        return eml.survey_message(site.message)
    page = html.survey(site.root.text)
    counters: dict[str, Callable[[], Tally]] = {} if site.sheets else dict(page.counters)

    def count(index: int) -> Tally:
        frame = site.frames[index]
        return html.count_fragment(frame.text) + Tally(sheets=int(frame in site.sheets))

    counters |= {f"page{index + 1}": partial(count, index) for index in range(len(site.frames))}
    if counters and site.message.strays:  # the reader puts them after the last page
        last = next(reversed(counters))
        counters[last] = partial(_with_strays, counters[last], site.message)
    files = [part for part in site.message.leaves() if kind_of(part) is StoredKind.FILE]
    independence = f"{page.independence} It also shares the reader's list of the stored parts."
    return Census(counters, independence, lambda: len(files), lambda: (len(file.content()) for file in files))
