"""The census of a chart: its typed text as characters, and its distinct data points as cells."""

from lxml import etree

from unabridged.containers.opc import Package
from unabridged.containers.xml import Element, local_name
from unabridged.coverage.tally import Tally, letters

# Fallback copies, the copy of a title in its formatting, and fields such as "[VALUE]" with their caches.
_NOT_CONTENT = ("{*}Fallback", "{*}txPr", "{*}fld", "{*}dlblFieldTable")
_SERIES = ("ser", "series", "filteredSeriesTitle")


def count_chart(package: Package, part: str) -> Tally:
    root = package.xml(part)
    etree.strip_elements(root, *_NOT_CONTENT)
    texts = [element.text or "" for element in root.iter("{*}t")]
    texts += [name.text or "" for name in root.iterfind(".//{*}trendline/{*}name")]
    names = 0
    for holder in root.iter("{*}tx"):
        text = "".join([value.text or "" for value in holder.iter("{*}v")])
        if local_name(next(holder.iterancestors(), holder)) in _SERIES:
            names += bool(text.strip())
        else:
            texts.append(text)
    etree.strip_elements(root, "{*}tx")
    # Each series repeats the categories, which count once.
    sources = [*root.iter("{*}cat", "{*}xVal"), *root.iterfind(".//{*}strDim[@type='cat']")]
    categories = [_points(source) for source in sources]
    repeats = sum(map(len, categories)) - sum(map(len, set(categories)))
    return Tally(characters=letters("".join(texts)), cells=names + len(_points(root)) - repeats)


def _points(element: Element) -> tuple[tuple[str | None, str], ...]:
    found = ((point.get("idx"), point[0].text if len(point) else point.text) for point in element.iter("{*}pt"))
    return tuple((index, text) for index, text in found if text and not text.isspace())
