"""The census of an EMF, WMF or SVG file: the strings that it stores."""

from collections.abc import Iterator

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_text
from unabridged.parsers.vector import format_of, metafile, svg, unpacked
from unabridged.parsers.xml import Element, local_name
from unabridged.source import Source

_OF_METAFILE = "The census shares the decoding of records with the reader: it checks that the layout loses no text."
_OF_SVG = "The census shares only the XML parser with the reader. It can't see letters that are drawn as shapes."


def survey(source: Source) -> Census:
    is_svg, limits = format_of(source.whole()) == "svg", source.options.limits

    def count() -> Tally:
        data = unpacked(source.whole(), limits)
        if is_svg:
            return of_text(*_texts(svg.Svg(data, limits).root, False)) if svg.has_content(data) else Tally()
        return of_text(*(run.text for run in metafile.drawing_of(data, limits).runs))

    return Census({"text": count}, _OF_SVG if is_svg else _OF_METAFILE)


def _texts(element: Element, is_text: bool) -> Iterator[str]:
    if (name := local_name(element)) in svg.NOT_TEXT:
        return
    is_text |= name in svg.TEXTS
    yield (element.text or "") * is_text
    for child in element:
        yield from _texts(child, is_text)
        yield (child.tail or "") * is_text
