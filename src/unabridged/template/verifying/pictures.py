"""Checks that a replaced picture differs only in its image, the links to that, its crop, and a height that fits."""

import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from unabridged.template.model import Element
from unabridged.template.verifying.proof import Change, ComparedFile, Proof
from unabridged.template.word.markup import parse
from unabridged.template.word.package import CONTENT_TYPES, relationships_of

_REFERENCE = re.compile(rb"""\s(?!o:href)[\w.-]+:(?:embed|link|id|pict|relid|href)\s*=\s*["']([^"']*)["']""")
_CROP = re.compile(rb"""<(?:\w+:)?srcRect\b[^>]*/>|\scrop\w+=["'][^"']*["']""")
_HEIGHT = re.compile(rb"""\scy=["']\d+["']|(?<![\w-])height:[^;"']*""")
_SOURCE = re.compile(rb"""\s(?:src|srcset|sizes)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)""", re.IGNORECASE)
_SOURCE_TAG = re.compile(rb"<source\b[^>]*>", re.IGNORECASE)
_ROUNDING = 0.01  # of a frame's height

#: By part, the ids of relationships.
_Ids = dict[str, set[str]]


def compare(proof: Proof, wanted: Mapping[Element, bytes] | None) -> None:
    ids: tuple[_Ids, _Ids] = defaultdict(set), defaultdict(set)
    for id, old in proof.old.inventory.pictures.items():
        if (new := proof.pairs.get(old)) is None:
            continue
        before, after = proof.old.report.picture(old), proof.new.report.picture(new)
        if wanted is not None and after != wanted.get(old, before):
            problem = (
                "is not the picture that the values name" if old in wanted else "changed, which the values do not name"
            )
            proof.differ(old, f"{id} {problem}", _shown(before), _shown(after))
        elif after is not None and after != before:
            proof.changes.append(Change("picture", id, _shown(before), _shown(after)))
        if after is None or (after == before and old not in (wanted or {})):
            continue
        if proof.old.report.format == "html":
            proof.old.allow_all(_SOURCE, old)
            if source := _SOURCE.search(proof.new.parts[new.part], new.start, new.end):
                proof.new.allow(new.part, *source.span())
            if old.parent and old.parent.tag == "picture":
                proof.old.allow_all(_SOURCE_TAG, old.parent)
        else:
            ids[0][old.part] |= _allow_frame(proof.old, old, fitted=(fitted := _fits(proof.new, new, after)))
            ids[1][new.part] |= _allow_frame(proof.new, new, fitted=fitted)
    if ids[0]:
        _allow_images(proof, *ids)


def _shown(data: bytes | None) -> str:
    return "no image" if data is None else f"{len(data):,} bytes (SHA-256 {hashlib.sha256(data).hexdigest()[:8]})"


def _fits(side: ComparedFile, drawing: Element, data: bytes) -> bool:
    from PIL import Image

    root = parse(drawing.part, side.parts[drawing.part], drawing.start, drawing.end)
    with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(io.BytesIO(data)) as image:
        sizes = [(int(node.get("cx")), int(node.get("cy"))) for node in root.iter("extent", "ext") if node.get("cx")]
        return all(abs(width * image.height / image.width - height) <= height * _ROUNDING for width, height in sizes)
    return False


def _allow_frame(side: ComparedFile, drawing: Element, *, fitted: bool) -> set[str]:
    """Allow a frame's links to its image to differ, and return their ids."""
    part, data, ids = drawing.part, side.parts[drawing.part], set()
    for holder in parse(part, data, drawing.start, drawing.end).iter("blip", "imagedata"):
        for match in _REFERENCE.finditer(data, holder.start, holder.end):
            ids.add(match[1].decode())
            side.allow(part, *match.span())
        for extension in holder.iter("ext"):
            if _REFERENCE.search(extension.raw):
                side.allow(part, extension.start, extension.end)
    if fitted:
        side.allow_all(_CROP, drawing)
        side.allow_all(_HEIGHT, drawing)
    return ids


def _allow_images(proof: Proof, old_ids: _Ids, new_ids: _Ids) -> None:
    for side, other, by_part in ((proof.old, proof.new, old_ids), (proof.new, proof.old, new_ids)):
        images = set()
        for part, ids in by_part.items():
            links, others = relationships_of(side.parts, part), relationships_of(other.parts, part)
            used = {id.decode() for id in _REFERENCE.findall(other.parts[part])}
            for id in ids & links.keys():
                if links[id].type in ("image", "hdphoto"):
                    images.add(links[id].target)
                    if id not in others and id not in used:
                        side.allow(links[id].node.part, links[id].node.start, links[id].node.end)
        # The new file's images have been judged as pictures. One of the old file's may go, but not change unseen.
        alone = images - other.parts.keys()
        proof.settled |= images if side is proof.new else alone
        names = {f"/{name}".lower() for name in alone}
        for entry in parse(CONTENT_TYPES, side.parts[CONTENT_TYPES]).findall("Override"):
            if entry.get("PartName").lower() in names and entry.get("ContentType").startswith("image/"):
                side.allow(CONTENT_TYPES, entry.start, entry.end)
