"""What versions after PowerPoint 97 add to a document, slide or shape, in tags that older ones pass over."""

from collections.abc import Iterator

from unabridged.parsers.officeart import Record
from unabridged.parsers.ppt import STRING, text_of

_TAGS, _BLOB = 5000, 5003


def extensions(holder: Record | None, version: int) -> Iterator[Record]:
    """The records in the binary tag of a version: 9 is PowerPoint 2000, and 10 is 2002 ([MS-PPT] 2.4.23)."""
    tags = holder and holder.child(_TAGS)
    for tag in tags.children() if tags else ():
        if text_of(tag.child(STRING)) == f"___PPT{version}" and (blob := tag.child(_BLOB)):
            yield from blob.children()


def extension(holder: Record | None, version: int, type: int, instance: int | None = None) -> Record | None:
    """The first of the `extensions` that has this type."""
    for record in extensions(holder, version):
        if record.type == type and instance in (None, record.instance):
            return record
    return None
