"""The census of a chart: its typed text as characters, and its distinct data points as cells."""

from lxml import etree

from unabridged.coverage.tally import Tally, of_points, of_text
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name

# Fallback copies, the copy of a title in its formatting, and fields such as "[VALUE]" with their caches.
_NOT_CONTENT = ("{*}Fallback", "{*}txPr", "{*}fld", "{*}dlblFieldTable")
_SERIES = ("ser", "series", "filteredSeriesTitle")


def count_chart(package: Package, part: str) -> Tally:
    root = package.xml(part)
    etree.strip_elements(root, *_NOT_CONTENT)
    texts = [element.text or "" for element in root.iter("{*}t")]
    texts += [name.text or "" for name in root.iterfind(".//{*}trendline/{*}name")]
    names = []
    for holder in root.iter("{*}tx"):
        text = "".join([value.text or "" for value in holder.iter("{*}v")])
        if local_name(next(holder.iterancestors(), holder)) in _SERIES:
            names += [text] if text.strip() else []
        else:
            texts.append(text)
    etree.strip_elements(root, "{*}tx")
    values = [*names, *(value for _, value in _points(root))]
    return of_text(*texts) + of_points(len(values) - _repeated_categories(root), values)


def _repeated_categories(root: Element) -> int:
    """Each series has its own copy of the categories, or of some of them."""
    sources = [*root.iter("{*}cat", "{*}xVal"), *root.iterfind(".//{*}*[@type='cat']")]
    seen: dict[frozenset[tuple[str | None, str]], None] = {}
    repeats = 0
    for points in map(_points, sources):
        found = frozenset(points)
        if found in seen or (seen and found <= next(iter(seen))):
            repeats += len(points)
        else:
            seen[found] = None
    return repeats


def _points(element: Element) -> tuple[tuple[str | None, str], ...]:
    found = ((point.get("idx"), point[0].text if len(point) else point.text) for point in element.iter("{*}pt"))
    return tuple((index, text) for index, text in found if text and not text.isspace())
