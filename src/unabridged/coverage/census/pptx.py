"""The census of a presentation: every text element of each slide, and of all that the slide links."""

import re
from contextlib import suppress
from functools import partial

from lxml import etree

from unabridged.containers.opc import Package
from unabridged.containers.xml import Element
from unabridged.coverage.census import Census
from unabridged.coverage.census.package import survey_package
from unabridged.coverage.tally import Tally, of_text, total
from unabridged.errors import DamagedError
from unabridged.source import Source

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_ESCAPED_CONTROL = re.compile("_x00[01][0-9A-Fa-f]_")
_PLACEHOLDER = re.compile(rb"<p:ph[\s/>]")
_COUNTED = re.compile(rb"t(?<=[<:]t)(?:ext|bl)?[\s/>]")  # the tags t, text and tbl, with any prefix
_SCANNED_BYTES = 1 << 20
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
    package = source.container(Package)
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
    return _count(package.xml(part))


def _count_template(package: Package, part: str) -> Tally:
    """A placeholder's text is a prompt. The other text is on every slide that uses the template."""
    try:
        if _has_only_prompts(package, part):
            return Tally()
        root = package.xml(part)
    except DamagedError:
        return Tally()
    for placeholder in list(root.iter(_P + "ph")):
        for shape in placeholder.iterancestors(_P + "sp"):
            shape.clear()
    return _count(root)


def _has_only_prompts(package: Package, part: str) -> bool:
    """Whether the bytes show, without a tree, that nothing outside the placeholders counts."""
    if package.archive.size(part) > _SCANNED_BYTES:
        return False
    before, *shapes = b"".join(package.chunks(part)).split(b"<p:sp>")
    others = [before]
    for piece in shapes:
        shape, end, after = piece.partition(b"</p:sp>")
        others.append(after if end and _PLACEHOLDER.search(shape) else piece)
    return not _COUNTED.search(b"".join(others))


def _count(root: Element) -> Tally:
    for alternatives in list(root.iter(_MC + "AlternateContent")):
        del alternatives[1:]
    for font in list(root.iter(_A + "latin")):
        if font.get("typeface", "").lower().startswith(_DINGBATS):  # there a letter is the code of a picture
            for run in font.iterancestors(_A + "r"):
                etree.strip_elements(run, _A + "t")
    text = "".join([element.text or "" for element in root.iter("{*}t", _P + "text")])
    return of_text(_ESCAPED_CONTROL.sub("", text), tables=sum(1 for _ in root.iter(_A + "tbl")))


def _first_uses(package: Package) -> dict[str, list[str]]:
    """For each slide, the layout and master that no slide before it uses."""
    links = {id: link for id, link in package.relationships(package.main).items() if not link.external}
    listed: list[str | None] = []
    with suppress(DamagedError):
        listed = [entry.get(_ID) for entry in package.xml(package.main).iter(_P + "sldId")]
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
