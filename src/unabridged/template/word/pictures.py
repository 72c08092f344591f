"""Reads and replaces a Word picture's image. The new one takes the old width, and keeps its own proportions."""

import hashlib
import io
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from unabridged.errors import UnabridgedError, UsageError
from unabridged.template.model import Edit, Element, Patch, Report
from unabridged.template.word.markup import Node, escaped, parse
from unabridged.template.word.package import (
    CONTENT_TYPES,
    Relationship,
    relationships_in,
    relationships_of,
    relationships_part,
    without_types,
)

#: Those that every Word shows, by Pillow's name. The first extension is also the content type's last step.
_EXTENSIONS = {"PNG": ("png",), "JPEG": ("jpeg", "jpg"), "GIF": ("gif",), "BMP": ("bmp",), "TIFF": ("tiff", "tif")}
#: A frame whose height is within this share of the right one is left as it is.
_SAME_HEIGHT = 0.002
_REFERENCE = re.compile(rb"""\s[\w.-]+:(?:embed|link|id|pict|relid|href)\s*=\s*["']([^"']+)["']""")
_VML_WIDTH, _VML_HEIGHT = re.compile(r"(?<![\w-])width:\s*(\d*\.?\d+)(\w*)"), re.compile(r"(?<![\w-])height:[^;]*")


class _Image(NamedTuple):
    extensions: tuple[str, ...]
    ratio: float  # of its height to its width


def read(report: Report, drawing: Element) -> bytes | None:
    parts = report.parts()
    ids = [_id(holder) for holder in _holders(_tree(parts, drawing))]
    link = relationships_of(parts, drawing.part).get(ids[0]) if ids else None
    return parts.get(link.target) if link and not link.external else None


def replace(report: Report, pictures: Mapping[Element, bytes]) -> Edit:
    if not pictures:
        return Edit((), {})
    media = _Media(report.parts())
    patches: list[Patch] = []
    for drawing, data in pictures.items():
        root, image = _tree(media.parts, drawing), _measured(data)
        holders = _holders(root)
        if not holders or any(root.iter("wgp", "wpc", "group")):
            raise UsageError("this picture is part of a group or a canvas. Ungroup it in Word, to replace it alone.")
        if data != media.shown(holders[0]):
            id = media.place(holders, data, image)
            patches += [patch for holder in holders for patch in _pointed(holder, id, media)]
            patches += _fitted(root, image.ratio)
    return media.finished(patches)


class _Media:
    """Counts the uses of the package's images and relationships, so that those which fall out of use are removed."""

    def __init__(self, parts: Mapping[str, bytes]) -> None:
        self.parts = parts
        self._links = {name: relationships_in(parts, name) for name in parts if name.endswith(".rels")}
        self._linked = Counter(link.target for links in self._links.values() for link in links.values())
        self._uses: dict[str, Counter[str]] = {}  # how often a part names each id
        self._new_links: dict[str, dict[str, str]] = {}  # by part, each id's target
        self._changed: dict[str, bytes | None] = {}
        self._dropped: list[Patch] = []

    def shown(self, holder: Node) -> bytes | None:
        link = self._link(holder.part, _id(holder))
        return self.parts.get(link.target) if link else None

    def place(self, holders: list[Node], data: bytes, image: _Image) -> str:
        """Store the image, and return its relationship's id.

        It takes the old one's part, if nothing else needs that.
        """
        part, id = holders[0].part, _id(holders[0])
        link = self._link(part, id)
        is_own = self._count(part)[id] == sum(_id(holder) == id for holder in holders)
        is_alike = link and link.target in self.parts and link.target.rpartition(".")[2].lower() in image.extensions
        if link and is_own and is_alike and self._linked[link.target] == 1:
            self._changed[link.target] = data
            return id
        digest = hashlib.sha256(data).hexdigest()[:16]
        name = posixpath.join(posixpath.dirname(part), "media", f"image{digest}.{image.extensions[0]}")
        while self._changed.get(name, self.parts.get(name, data)) != data:
            name = name.replace(digest, digest + "0")
        self._changed[name] = data
        self._linked[name] += 1
        new = self._new_links.setdefault(part, {})
        number = len(self._links.get(relationships_part(part), ())) + len(new)
        while (id := f"rId{number}") in new or self._link(part, id) or self._count(part)[id]:
            number += 1
        new[id] = name
        return id

    def release(self, part: str, id: str) -> None:
        self._count(part)[id] -= 1
        if not self._count(part)[id] and (link := self._link(part, id)):
            self._dropped.append(link.node.replaced())
            self._linked[link.target] -= 1
            if not self._linked[link.target] and link.target in self.parts:
                self._changed[link.target] = None

    def finished(self, patches: list[Patch]) -> Edit:
        removed = [name for name, data in self._changed.items() if data is None]
        patches = [*patches, *self._dropped, *without_types(self.parts, removed)]
        for part, new in self._new_links.items():
            if relationships_part(part) not in self.parts:
                raise UsageError(f"{part} has lost its relationships. Save the report in Word, and use that.")
            root = parse(relationships_part(part), self.parts[relationships_part(part)])
            is_strict = b"purl.oclc.org/ooxml" in root.data
            base = (
                "purl.oclc.org/ooxml/officeDocument" if is_strict else "schemas.openxmlformats.org/officeDocument/2006"
            )
            entries = (
                f'<{root.prefix}Relationship Id="{id}" Type="http://{base}/relationships/image" '
                f'Target="media/{posixpath.basename(name)}"/>'
                for id, name in new.items()
            )
            patches.append(root.appended("".join(entries).encode()))
        if added := [name for name in self._changed if name not in self.parts]:
            root = parse(CONTENT_TYPES, self.parts[CONTENT_TYPES])
            entries = (
                f'<{root.prefix}Override PartName="/{escaped(name)}" ContentType="image/{name.rpartition(".")[2]}"/>'
                for name in added
            )
            patches.append(root.appended("".join(entries).encode()))
        return Edit(patches, self._changed)

    def _link(self, part: str, id: str) -> Relationship | None:
        return self._links.get(relationships_part(part), {}).get(id)

    def _count(self, part: str) -> Counter[str]:
        if part not in self._uses:
            self._uses[part] = Counter(id.decode() for id in _REFERENCE.findall(self.parts[part]))
        return self._uses[part]


def _tree(parts: Mapping[str, bytes], drawing: Element) -> Node:
    return parse(drawing.part, parts[drawing.part], drawing.start, drawing.end)


def _holders(root: Node) -> list[Node]:
    """The elements that refer to an image: DrawingML's `blip`, and VML's `imagedata`, which may be its fallback."""
    return [node for node in root.iter("blip", "imagedata") if any(_references(node))]


def _references(node: Node) -> list[str]:
    """The attributes that hold a relationship's id. VML's `o:href` is an address, and its plain `id` a name."""
    names = ("embed", "id", "link", "relid", "pict", "href")
    return [key for name in names for key in node.attributes if key.endswith(f":{name}") and key != "o:href"]


def _id(holder: Node) -> str:
    return next((holder.attributes[key] for key in _references(holder)), "")


def _measured(data: bytes) -> _Image:
    from PIL import Image

    from unabridged.parsers.image import decoding

    try:
        with decoding(), Image.open(io.BytesIO(data), formats=list(_EXTENSIONS)) as image:
            image.verify()
            # A camera's JPEG with a second frame is an MPO to Pillow.
            return _Image(_EXTENSIONS.get(image.format or "", _EXTENSIONS["JPEG"]), image.height / image.width)
    except UnabridgedError as error:
        raise UsageError("the new picture is not a sound PNG, JPEG, GIF, BMP or TIFF file. Save it as PNG.") from error


def _pointed(holder: Node, id: str, media: _Media) -> Iterator[Patch]:
    """Patches that point a holder at the new image, and drop the old one's link, SVG version and unedited original."""
    first, *others = _references(holder)
    if holder.attributes[first] != id:
        media.release(holder.part, holder.attributes[first])
        name = first.partition(":")[0] + (":embed" if holder.local == "blip" else ":id")
        yield holder.with_attribute(first, id)._replace(data=f' {name}="{escaped(id)}"'.encode())
    for key in others:
        media.release(holder.part, holder.attributes[key])
        yield holder.with_attribute(key, None)
    for extension in holder.iter("ext"):
        if ids := [node.attributes[key] for node in extension.iter() for key in _references(node)]:
            yield extension.replaced()
            for old in ids:
                media.release(holder.part, old)


def _fitted(root: Node, ratio: float) -> Iterator[Patch]:
    """Patches that remove the crop, and fit the frame's height to the new image."""
    for node in root.iter("srcRect", "imagedata", "extent", "ext", "shape"):
        if node.local == "srcRect" and node.attributes:
            yield node.replaced()
        elif node.local == "imagedata":
            yield from (node.with_attribute(key, None) for key in node.attributes if key.startswith("crop"))
        elif node.get("cx").isdecimal() and node.get("cy").isdecimal():
            height = round(int(node.get("cx")) * ratio)
            if abs(height - int(node.get("cy"))) > height * _SAME_HEIGHT:
                yield node.with_attribute("cy", height)
        elif width := _VML_WIDTH.search(style := node.attributes.get("style", "")):
            yield node.with_attribute(
                "style", _VML_HEIGHT.sub(f"height:{float(width[1]) * ratio:.2f}{width[2]}", style)
            )
