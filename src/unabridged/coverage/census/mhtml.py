"""The census of a saved web page."""

from collections.abc import Callable
from functools import partial

from unabridged.containers.mime.site import site_of
from unabridged.coverage.census import Census, eml, html
from unabridged.coverage.tally import Tally
from unabridged.source import Source


def survey(source: Source) -> Census:
    site = source.container(site_of)
    if not site.root:
        return eml.survey_message(site.message)
    page = html.survey(site.root.text)
    counters: dict[str, Callable[[], Tally]] = {} if site.sheets else dict(page.counters)

    def count(index: int) -> Tally:
        frame = site.frames[index]
        return html.count_fragment(frame.text) + Tally(sheets=int(frame in site.sheets))

    counters |= {f"page{index + 1}": partial(count, index) for index in range(len(site.frames))}
    return Census(counters, f"{page.independence} It also shares the reader's list of the stored pages.")
