"""What the censuses of Office Open XML share: a walk over the package's links, and counters for text and charts."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial

from lxml import etree

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, letters, of_points, of_text, total
from unabridged.errors import DamagedError, LimitError
from unabridged.parsers.opc import Package, Relationship
from unabridged.parsers.xml import Element, local_name
from unabridged.source import Source

# Fallback copies, the copy of a title in its formatting, and fields such as "[VALUE]" with their caches.
_NOT_CHART_CONTENT = ("{*}Fallback", "{*}txPr", "{*}fld", "{*}dlblFieldTable")
_SERIES = ("ser", "series", "filteredSeriesTitle")

Counter = Callable[[Package, str], Tally]

_INDEPENDENCE = "The census shares the zip and XML libraries with the reader, and none of its walk through a part."
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"

# Links to parts that hold no content in any Office format. Their own links are not followed.
_NOT_CONTENT = frozenset(
    """
    styles stylesWithEffects theme themeOverride font printerSettings hyperlink thumbnail hdphoto
    customXml customXmlProps vbaProject control ctrlProp activeXControlBinary webextension classificationlabels
    chartStyle chartColorStyle diagramLayout diagramQuickStyle diagramColors diagramDrawing
    audio video media model3d
    """.split()  # noqa: SIM905
)


def _count_chart(package: Package, part: str) -> Tally:
    """Count a chart's typed text as characters, and its distinct data points as cells."""
    root = package.xml(part)
    etree.strip_elements(root, *_NOT_CHART_CONTENT)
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
    """How many points repeat a category, since each series has its own copy of some or all of them."""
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


def count_text(package: Package, part: str) -> Tally:
    """Count the text elements of any Office vocabulary, outside fallback copies and phonetic hints."""
    root = package.xml(part)
    etree.strip_elements(root, _FALLBACK, "{*}rPh", "{*}rt")
    return of_text(text_under(root, "{*}t", "{*}text"), tables=sum(1 for _ in root.iter("{*}tbl")))


def text_under(root: Element, *tags: str) -> str:
    return "".join([element.text or "" for element in root.iter(*tags)])


def _count_embedded(package: Package, part: str) -> Tally:
    return Tally(attachments=1)


_COMMON: Mapping[str, Counter] = {
    "image": lambda package, part: Tally(images=1),
    "oleObject": _count_embedded,
    "package": _count_embedded,
    "chart": _count_chart,
    "chartEx": _count_chart,
    "chartUserShapes": count_text,
    "diagramData": count_text,
}


def survey_package(
    source: Source, counters: Mapping[str, Counter], units: Collection[str], not_content: Collection[str]
) -> Census:
    """The census of a package, from following every link from its main part. The last three arguments go by link type.

    The main part, whose type is "officeDocument", is a key, and so is each part that it links as one of `units`. Any
    other part that has one of the `counters` is counted under the key that leads to it. A part of an unknown type is a
    key of its own, which no reader claims.
    """
    package = source.shared(Package)
    counters = {**_COMMON, **counters}
    members: dict[str, list[tuple[Counter, str]]] = {}
    keys = {package.main: "officeDocument"}
    keys |= {link.target: link.type for link in _links(package, package.main) if link.type in units}
    for key, type in keys.items():
        members[key] = [(counters[type], key)]
        seen, queue = {key}, [(key, type)]
        for part, part_type in queue:
            for link in _links(package, part):
                if link.target in seen or link.type in units or link.type in not_content or link.type in _NOT_CONTENT:
                    continue
                if part_type in ("chart", "chartEx") and link.type in ("package", "oleObject"):
                    continue  # the workbook behind a chart, whose cache is counted instead
                seen.add(link.target)
                if link.type in counters:
                    members[key].append((counters[link.type], link.target))
                    queue.append((link.target, link.type))
                elif link.target not in keys:
                    members[link.target] = [(_count_unknown, link.target)]
    embedded = {part for parts in members.values() for counter, part in parts if counter is _count_embedded}
    return Census(
        {key: partial(_count, package, parts) for key, parts in members.items()},
        _INDEPENDENCE,
        lambda: sum(_is_file(source, part) for part in embedded),
        lambda: [package.archive.size(p) for p in embedded if p in package.archive and not p.endswith(".bin")],
    )


def _is_file(source: Source, part: str) -> bool:
    """Whether an embedded part is a file. A .bin part may be a control, an equation or a picture instead."""
    package = source.shared(Package)
    if part not in package.archive or not part.endswith(".bin"):
        return part in package.archive
    from unabridged.coverage.census.objects import count_files
    from unabridged.parsers.ole import OLE_SIGNATURE, CompoundFile

    with suppress(DamagedError, LimitError):  # the reader names the fault
        package.limits.check("parsed_bytes", package.archive.size(part), f"the size of {part} in bytes")
        data = package.archive.read(part)
        return data.startswith(OLE_SIGNATURE) and bool(count_files(CompoundFile(source.inner(data)), [""]))
    return False


def _links(package: Package, part: str) -> list[Relationship]:
    try:
        return [link for link in package.relationships(part).values() if not link.external]
    except DamagedError:
        return []  # the reader meets the same fault, and names it


def _count(package: Package, parts: list[tuple[Counter, str]]) -> Tally:
    def one(counter: Counter, part: str) -> Tally:
        try:
            return counter(package, part)
        except DamagedError:
            return _count_between_tags(package, part)

    return total(one(counter, part) for counter, part in parts)


def _count_unknown(package: Package, part: str) -> Tally:
    if part.endswith(".xml") or package.content_type(part).endswith("xml"):
        return of_text(*package.xml(part).itertext())
    return Tally()


def _count_between_tags(package: Package, part: str) -> Tally:
    """Count the letters outside angle brackets, for XML that does not parse."""
    count = 0
    with suppress(DamagedError):
        for chunk in package.archive.chunks(part):
            count += letters(re.sub(rb"\A[^<>]*>|<[^<>]*>?", b"", chunk).decode(errors="ignore"))
    return Tally(characters=count)
