"""The files that a drawing refers to: pictures, media and embedded objects."""

import posixpath
from functools import partial

from unabridged.errors import DamagedError
from unabridged.model import Block, Figure, gaps
from unabridged.parsers.opc import Package, Relationship
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing import crops
from unabridged.readers.families.drawing.markup import Origin, R
from unabridged.readers.families.drawing.package_objects import PackageObjects

_PICTURE_LINKS = (R + "embed", R + "link", R + "id", "{urn:schemas-microsoft-com:office:office}relid", R + "href")


def relationship(package: Package, part: str, relationship_id: str) -> Relationship:
    link = package.relationships(part).get(relationship_id)
    if link is None:
        raise DamagedError(f"{part} refers to a link that it lacks")
    return link


def figure(package: Package, part: str, relationship_id: str, alt: str) -> Block:
    """A picture, sound or film, stored or only linked. It is a Gap when the file should hold it and does not."""
    if not relationship_id:
        return Figure(alt)
    try:
        link = relationship(package, part, relationship_id)
        if link.external:
            return Figure(alt, name=link.target)
        name = posixpath.basename(link.target)
        if name == "NULL":  # what Office writes for a picture that it had already lost
            return Figure(alt)
        size = package.archive.size(link.target)
    except DamagedError as error:
        return gaps.damaged("picture", error)
    read = partial(package.archive.read, link.target)
    return Figure(alt, package.content_type(link.target), size, name, read, stored_at=link.target)


def blip_figure(origin: Origin, blip: Element, alt: str) -> Block:
    """The picture of an `a:blip`, or of VML's `imagedata`. An SVG is named in an extension, mostly beside a bitmap."""
    ids = picture_ids(blip) or [""]
    found, *others = (figure(origin.package, origin.part, id, alt) for id in ids[:2])
    if isinstance(found, Figure):
        found.crop = crops.of_element(blip)
        if others and isinstance(svg := others[0], Figure) and svg.read:
            found.original, found.stored_at = svg.read, f"{found.stored_at} {svg.stored_at}"
    return found


def picture_ids(blip: Element) -> list[str]:
    """The ids of the links to a picture, and to its SVG."""
    elements = blip.iter("{*}blip", "{*}svgBlip", "{*}imagedata")
    ids = (next(filter(None, map(element.get, _PICTURE_LINKS)), "") for element in elements)
    return list(filter(None, ids))


def embedded_object(package: Package, part: str, relationship_id: str) -> list[Block]:
    """An OLE object or a package inside the document. One that is only linked is no loss, and is named."""
    try:
        link = relationship(package, part, relationship_id)
        if link.external:
            return [gaps.linked(link.target)]
    except DamagedError as error:
        return [gaps.damaged_file(error)]
    return package.source.shared(PackageObjects).anchor(link.target)
