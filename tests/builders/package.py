"""Zip files and Office packages, in memory."""

import io
import posixpath
import struct
import zipfile
import zlib
from xml.sax.saxutils import quoteattr

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zip_of(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def package(main, content_type, parts, links=None):
    """`parts` maps names to content, and `links` maps a part's name to {id: (type, target)}.

    A target is written as given; one with a scheme is external.
    """
    members = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/><Default Extension="png" ContentType="image/png"/>'
        f'<Override PartName="/{main}" ContentType="{content_type}"/></Types>',
        **parts,
    }
    links = links or {}
    for part, found in {**links, "": {"main": ("officeDocument", main), **links.get("", {})}}.items():
        folder, base = posixpath.split(part)
        members[posixpath.join(folder, "_rels", base + ".rels")] = _relationships(found)
    return zip_of(members)


def png(width=1, height=1):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((width + 1) * height)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def _relationships(links):
    def one(id, type, target):
        mode = ' TargetMode="External"' if ":" in target else ""
        return f'<Relationship Id="{id}" Type="{RELATIONSHIPS}/{type}" Target={quoteattr(target)}{mode}/>'

    body = "".join(one(id, *link) for id, link in links.items())
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{body}</Relationships>'
