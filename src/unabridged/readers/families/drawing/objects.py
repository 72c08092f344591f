"""Objects that OLE embeds in a document ([MS-OLEDS]): each is a child document, an equation, or only a picture."""

import ntpath
import re
import struct
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Formula, Gap, Omission, OmissionCode, Reason, Unit, gaps
from unabridged.parsers.ole import OLE_SIGNATURE, CompoundFile
from unabridged.readers.families.drawing.previews import object_label
from unabridged.readers.families.drawing.programs import holds_no_text, is_equation_editor
from unabridged.source import Source

_NATIVE = "\x01Ole10Native"
_EQUATION = "Equation Native"
_CONTROL_NAME = "\x03OCXNAME"
_DESCRIPTION = "\x01CompObj"
_DESCRIPTION_HEADER_BYTES = 28
#: Streams that are a whole file, and streams that make their storage a document; each with the file's suffix.
_FILE_STREAMS = {"Package": "", "package_stream": "", "CONTENTS": ".pdf"}
_DOCUMENT_STREAMS = {
    "EncryptedPackage": "",
    "WordDocument": ".doc",
    "Workbook": ".xls",
    "Book": ".xls",
    "PowerPoint Document": ".ppt",
}
#: Zip, PDF, RTF, a compound file, the first record of Excel 2 to 5, and UTF-16's marks.
_FILE_STARTS = (b"PK", b"%PDF", b"{\\rtf", OLE_SIGNATURE, b"\t\0", b"\t\2", b"\t\4", b"\t\10", b"\xff\xfe", b"\xfe\xff")
_TEXT_SAMPLE_BYTES = 512
# What the Packager writes: a label, the original path, two flags, the temporary path with its length, and the file.
_PACKAGED = rb"\x02\x00([^\0]*)\0([^\0]*)\0\0\0[\x01\x03]\0"


class Embedded(NamedTuple):
    """An embedded object: the blocks that stand for it, and the attachment if it is a document."""

    blocks: list[Block]  # what stands at the object's anchor
    attachment: Attachment | None = None

    @property
    def latex(self) -> str:
        """The object's LaTeX if it is an equation, and otherwise empty."""
        return "".join(block.latex for block in self.blocks if isinstance(block, Formula))


def stored_object(compound: CompoundFile, storage: str, stem: str) -> Embedded:
    """An object in a storage of its own. `stem` names it, unless it has a file name."""
    try:
        return _stored(compound, storage, stem)
    except DamagedError as error:
        return Embedded([gaps.damaged_object(error)])


def packed_object(source: Source, data: bytes, stem: str, program: str = "") -> Embedded:
    """An object's bytes: a file, a compound file, or the native data of an OLE 1 object of the class `program`."""
    if holds_no_text(program):
        return Embedded([])
    if not data.startswith(OLE_SIGNATURE):
        return _native(data, stem, program)
    try:
        return _stored(CompoundFile(source.inner(data)), "", stem)
    except DamagedError as error:
        return Embedded([gaps.damaged_object(error)])


def _stored(compound: CompoundFile, storage: str, stem: str) -> Embedded:
    def has(stream: str) -> bool:
        return f"{storage}/{stream}" in compound and not compound.is_storage(f"{storage}/{stream}")

    def read(stream: str, most: int | None = None) -> bytes:
        return compound.read(f"{storage}/{stream}", most)

    description, program = _described(read(_DESCRIPTION) if has(_DESCRIPTION) else b"")
    if holds_no_text(program) or holds_no_text(description):
        return Embedded([])
    if has(_EQUATION):
        return _equation(read(_EQUATION))
    for stream, suffix in _DOCUMENT_STREAMS.items():
        if has(stream):
            return _attached(Attachment(stem + suffix, lambda: [compound.export(storage)]))
    for stream, suffix in _FILE_STREAMS.items():
        if has(stream) and read(stream, 8).startswith((b"PK", b"%PDF")):
            name = stem + (".vsdx" if program.startswith("Visio.") else suffix)
            return _attached(Attachment(name, lambda: [read(stream)]))  # noqa: B023
    if has(_NATIVE):
        return _native(read(_NATIVE)[4:], stem, program, description)
    if all(name[:1] < " " for name in compound.names(storage)):  # OLE's own streams alone: a link, or a picture
        return Embedded([])
    cause = f"it belongs to {description or program or 'another program'}"
    return Embedded([_unsupported("form control", cause) if has(_CONTROL_NAME) else _foreign_object(cause)])


def _equation(native: bytes) -> Embedded:
    """Converts an Equation Editor object to a formula.

    The Formula has no `text`: no census counts its letters, so they would make up for letters that were lost.
    """
    from unabridged.readers.families.equations import mtef

    try:
        latex = mtef.equation(native)
    except mtef.NotUnderstoodError as error:
        return Embedded([_unsupported("equation", str(error))])
    except DamagedError as error:
        return Embedded([gaps.damaged("equation", error)])
    return Embedded([Formula("", latex=latex)] if latex else [])


def _native(data: bytes, stem: str, program: str, description: str = "") -> Embedded:
    if is_equation_editor(program):
        return _equation(data)
    if data.startswith(b"BM"):  # Paint's bitmap, which the picture at the anchor shows
        return Embedded([])
    if not (found := re.match(_PACKAGED, data)):
        if program and not _may_be_file(data):
            cause = f"it belongs to {description or program}"
            return Embedded([_foreign_object(cause)])
        return _attached(Attachment(stem, lambda: [data]))
    name = ntpath.basename((found[1] if b"." in found[1] else found[2] or found[1]).decode("cp1252", "replace"))
    if found[0].endswith(b"\x01\0"):
        return Embedded([gaps.linked(name)])
    start = found.end() + 8 + int.from_bytes(data[found.end() : found.end() + 4], "little")
    end = start + int.from_bytes(data[start - 4 : start], "little")
    if end > len(data):
        return Embedded([gaps.damaged_object(f"{name} is cut short")])
    return _attached(Attachment(_wide_name(data[end:]) or name or stem, lambda: [data[start:end]]), is_icon=True)


def _may_be_file(data: bytes) -> bool:
    """Whether native data (2.2.5) looks like a whole file or plain text, and not its program's private format."""
    return data.startswith(_FILE_STARTS) or b"\0" not in data[:_TEXT_SAMPLE_BYTES].rstrip(b"\0")


def _wide_name(tail: bytes) -> str:
    """The file's name from the UTF-16 path that newer Packagers repeat after it."""
    length = 2 * int.from_bytes(tail[:4], "little")
    return ntpath.basename(tail[4 : 4 + length].decode("utf-16-le", "replace")) if 4 + length <= len(tail) else ""


def _described(data: bytes) -> tuple[str, str]:
    """The name for people and the program's id, from a CompObj stream (2.3.8)."""
    strings: list[str] = []
    at = _DESCRIPTION_HEADER_BYTES
    while len(strings) < 3 and at + 4 <= len(data):
        (length,) = struct.unpack_from("<i", data, at)
        length = 4 if length < 0 else length  # a standard clipboard format's number
        strings.append(data[at + 4 : at + 4 + length].partition(b"\0")[0].decode("cp1252", "replace"))
        at += 4 + length
    description, _, program = (*strings, "", "", "")[:3]
    return description, program


def _attached(attachment: Attachment, *, is_icon: bool = False) -> Embedded:
    return Embedded([object_label(attachment.name, is_icon=is_icon)], attachment)


def _foreign_object(cause: str) -> Gap:
    return _unsupported("embedded object", cause, Unit.ATTACHMENTS, OmissionCode.EMBEDDED_OBJECT)


def _unsupported(
    subject: str, cause: str, unit: Unit = Unit.ITEMS, code: OmissionCode = OmissionCode.UNSUPPORTED
) -> Gap:
    advice = "open the file in its own program to see it"
    return Gap(Omission(subject, Reason.UNSUPPORTED, 1, unit, cause, advice, code=code))
