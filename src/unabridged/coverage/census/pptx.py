"""The census of a presentation: every text element of each slide, and of all that the slide links."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from unabridged.coverage.census import Census
from unabridged.coverage.census.package import survey_package
from unabridged.coverage.tally import Tally, of_text, total
from unabridged.errors import DamagedError
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.source import Source

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_ESCAPED_CONTROL = "_x00[01][0-9A-Fa-f]_"
_TABLE = _A + "tbl"
_TEXTS = ("{*}t", _P + "text")
_COUNTED = (*_TEXTS, _TABLE)
_DINGBATS = ("wingdings", "webdings")

# Layouts and masters are counted apart. Then come settings, authors, edit logs, and copies kept for older versions.
_NOT_CONTENT = frozenset(
    """
    slideLayout slideMaster notesMaster handoutMaster
    presProps viewProps tableStyles tags presentationmetadata webextensiontaskpanes
    commentAuthors authors changesInfo revisionInfo slideUpdateInfo
    vmlDrawing legacyDocTextInfo downRev shapeXml
    """.split()  # noqa: SIM905
)


def survey(source: Source) -> Census:
    package = source.shared(Package)
    counters = dict.fromkeys(("slide", "notesSlide", "comments"), _count_page)
    census = survey_package(
        source, {"officeDocument": lambda package, part: Tally(), **counters}, ["slide"], _NOT_CONTENT
    )
    templates = _first_uses(package)

    def count(key: str) -> Tally:
        own = [Tally(slides=1), *(_count_template(package, part) for part in templates[key])]
        return total([census.counters[key](), *own])

    slides = {key: partial(count, key) for key in templates}
    return census._replace(counters={**census.counters, **slides})


def _count_page(package: Package, part: str) -> Tally:
    return _count(package.tree(part))


def _count_template(package: Package, part: str) -> Tally:
    """Count a layout's or master's text, which shows on its slides, without the placeholders' prompts."""
    try:
        root = package.tree(part)
    except DamagedError:
        return Tally()
    placeholders = (shape for ph in root.iter(_P + "ph") for shape in ph.iterancestors(_P + "sp"))
    prompts = _counted_in(placeholders)
    return Tally() if prompts.issuperset(root.iter(*_COUNTED)) else _count(root, prompts)


def _counted_in(holders: Iterable[Element]) -> set[Element]:
    return {element for holder in set(holders) for element in holder.iter(*_COUNTED)}


def _count(root: Element, prompts: Iterable[Element] = ()) -> Tally:
    uncounted = _counted_in(_without_content(root)).union(prompts)
    text = "".join([element.text or "" for element in root.iter(*_TEXTS) if element not in uncounted])
    tables = sum(table not in uncounted for table in root.iter(_TABLE))
    return of_text(re.sub(_ESCAPED_CONTROL, "", text) if "_x00" in text else text, tables=tables)


def _without_content(root: Element) -> Iterator[Element]:
    """The elements that hold no content: fallback copies, and runs in which a letter is the code of a picture."""
    for alternatives in root.iter(_MC + "AlternateContent"):
        yield from alternatives[1:]
    for font in root.iter(_A + "latin"):
        if font.get("typeface", "").lower().startswith(_DINGBATS):
            yield from font.iterancestors(_A + "r")


def _first_uses(package: Package) -> dict[str, list[str]]:
    """For each slide, the layout and master that no slide before it uses."""
    links = {id: link for id, link in package.relationships(package.main).items() if not link.external}
    listed: list[str | None] = []
    with suppress(DamagedError):
        listed = [entry.get(_ID) for entry in package.tree(package.main).iter(_P + "sldId")]
    found: dict[str, list[str]] = {}
    used: set[str] = set()
    for id in [*listed, *links]:
        if id in links and links[id].type == "slide" and links[id].target not in found:
            layouts = _related(package, links[id].target, "slideLayout")
            parts = layouts + [master for layout in layouts for master in _related(package, layout, "slideMaster")]
            found[links[id].target] = [part for part in parts if part not in used]
            used.update(parts)
    return found


def _related(package: Package, part: str, type: str) -> list[str]:
    try:
        return package.related(part, type)
    except DamagedError:
        return []
