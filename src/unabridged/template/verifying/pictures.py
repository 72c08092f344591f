"""A replaced picture may differ in its image, the links to that, its cropping, and a height that fits it."""

import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from unabridged.template.model import Element
from unabridged.template.verifying.proof import Proof, Side
from unabridged.template.verifying.verdict import Change
from unabridged.template.word.links import CONTENT_TYPES, links_of
from unabridged.template.word.markup import parse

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
    for id, old in proof.old.survey.pictures.items():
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
            proof.old.excuse_all(_SOURCE, old)
            if source := _SOURCE.search(proof.new.parts[new.part], new.start, new.end):
                proof.new.excuse(new.part, *source.span())
            if old.parent and old.parent.tag == "picture":
                proof.old.excuse_all(_SOURCE_TAG, old.parent)
        else:
            ids[0][old.part] |= _excuse_frame(proof.old, old, fitted=(fitted := _fits(proof.new, new, after)))
            ids[1][new.part] |= _excuse_frame(proof.new, new, fitted=fitted)
    if ids[0]:
        _excuse_images(proof, *ids)


def _shown(data: bytes | None) -> str:
    return "no image" if data is None else f"{len(data):,} bytes (SHA-256 {hashlib.sha256(data).hexdigest()[:8]})"


def _fits(side: Side, drawing: Element, data: bytes) -> bool:
    from PIL import Image

    root = parse(drawing.part, side.parts[drawing.part], drawing.start, drawing.end)
    with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(io.BytesIO(data)) as image:
        sizes = [(int(node.get("cx")), int(node.get("cy"))) for node in root.iter("extent", "ext") if node.get("cx")]
        return all(abs(width * image.height / image.width - height) <= height * _ROUNDING for width, height in sizes)
    return False


def _excuse_frame(side: Side, drawing: Element, *, fitted: bool) -> set[str]:
    """Gives the ids that the frame's image is linked by."""
    part, data, ids = drawing.part, side.parts[drawing.part], set()
    for holder in parse(part, data, drawing.start, drawing.end).iter("blip", "imagedata"):
        for match in _REFERENCE.finditer(data, holder.start, holder.end):
            ids.add(match[1].decode())
            side.excuse(part, *match.span())
        for extension in holder.iter("ext"):
            if _REFERENCE.search(extension.raw):
                side.excuse(part, extension.start, extension.end)
    if fitted:
        side.excuse_all(_CROP, drawing)
        side.excuse_all(_HEIGHT, drawing)
    return ids


def _excuse_images(proof: Proof, old_ids: _Ids, new_ids: _Ids) -> None:
    for side, other, by_part in ((proof.old, proof.new, old_ids), (proof.new, proof.old, new_ids)):
        images = set()
        for part, ids in by_part.items():
            links, others = links_of(side.parts, part), links_of(other.parts, part)
            used = {id.decode() for id in _REFERENCE.findall(other.parts[part])}
            for id in ids & links.keys():
                if links[id].type in ("image", "hdphoto"):
                    images.add(links[id].target)
                    if id not in others and id not in used:
                        side.excuse(links[id].node.part, links[id].node.start, links[id].node.end)
        # The new file's images have been judged as pictures. One of the old file's may go, but not change unseen.
        alone = images - other.parts.keys()
        proof.settled |= images if side is proof.new else alone
        names = {f"/{name}".lower() for name in alone}
        for entry in parse(CONTENT_TYPES, side.parts[CONTENT_TYPES]).findall("Override"):
            if entry.get("PartName").lower() in names and entry.get("ContentType").startswith("image/"):
                side.excuse(CONTENT_TYPES, entry.start, entry.end)
