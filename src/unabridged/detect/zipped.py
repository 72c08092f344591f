"""Tells what kind of file a zip is, by its members."""

import re

from unabridged.errors import DamagedError, EncryptedError, UnsupportedError
from unabridged.parsers.zip_archive import Archive
from unabridged.source import Source

_MIME_TYPES = {
    b"application/epub+zip": "epub",
    b"application/vnd.oasis.opendocument.text": "odt",
    b"application/vnd.oasis.opendocument.spreadsheet": "ods",
    b"application/vnd.oasis.opendocument.presentation": "odp",
    b"application/vnd.oasis.opendocument.graphics": "odg",
}
# Words in the content type of a package's main part.
_MAIN_TYPES = {
    "sheet.binary": "xlsb",
    "wordprocessingml": "docx",
    "ms-word": "docx",
    "spreadsheetml": "xlsx",
    "ms-excel": "xlsx",
    "presentationml": "pptx",
    "ms-powerpoint": "pptx",
}
_MAIN_ROOTS = {b"document": "docx", b"workbook": "xlsx", b"presentation": "pptx"}
_MEMBERS = {
    "xl/workbook.bin": "xlsb",
    "word/document.xml": "docx",
    "xl/workbook.xml": "xlsx",
    "ppt/presentation.xml": "pptx",
    "visio/document.xml": "visio",
    "FixedDocumentSequence.fdseq": "xps",
    "FixedDocSeq.fdseq": "xps",
    "Index/Document.iwa": "iwork",
    "index.apxl": "iwork",
    "META-INF/container.xml": "epub",
}
_FOLDERS = {"word": "docx", "xl": "xlsx", "ppt": "pptx"}
_OFFICE_PART = r"(word|xl|ppt)/.*\.(?:xml|rels)"


def zip_kind(source: Source) -> str:
    try:
        archive = source.shared(Archive)
    except DamagedError:
        return "zip"
    try:
        declared = _by_mime_type(archive) or _by_main_part(source, archive)
    except (DamagedError, EncryptedError, UnsupportedError):
        declared = None
    declared = declared or next((kind for member, kind in _MEMBERS.items() if member in archive), None)
    if not declared and source.cut_short:
        folders = (re.fullmatch(_OFFICE_PART, name) for name in archive.names())
        declared = next((_FOLDERS[found[1]] for found in folders if found), None)
    return declared or "zip"


def _by_mime_type(archive: Archive) -> str | None:
    if "mimetype" not in archive:
        return None
    declared = next(archive.chunks("mimetype", 100), b"")
    return next((kind for prefix, kind in _MIME_TYPES.items() if declared.startswith(prefix)), None)


def _by_main_part(source: Source, archive: Archive) -> str | None:
    if "_rels/.rels" not in archive:
        return None
    from unabridged.parsers.opc import Package

    package = source.shared(Package)
    if kind := _MEMBERS.get(package.main):
        return kind
    declared = package.content_type(package.main)
    if package.main.endswith(".bin"):
        return "xlsb"
    if kind := next((kind for word, kind in _MAIN_TYPES.items() if word in declared), None):
        return kind
    root = re.search(rb"<(?:[\w.-]+:)?(\w+)", next(package.chunks(package.main, 4096)))
    return _MAIN_ROOTS.get(root[1]) if root else None
