"""ActiveX check boxes and option buttons in a text or on a slide ([MS-OFORMS] 2.1)."""

from unabridged.errors import DamagedError
from unabridged.parsers.ole import OLE_SIGNATURE, CompoundFile
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import local_name
from unabridged.readers.families.drawing.files import relationship
from unabridged.readers.families.drawing.markup import R
from unabridged.readers.families.sheets import toggles
from unabridged.readers.families.sheets.toggles import SIGNS

_AX = "{http://schemas.microsoft.com/office/2006/activeX}"
_CLASS_ID_BYTES = 16


def switch_text(package: Package, part: str, relationship_id: str) -> str:
    """A check box or option button as text: its sign and caption. Empty for other or unreadable controls."""
    try:
        found = _state(package, relationship(package, part, relationship_id).target)
    except DamagedError:
        return ""
    return " ".join([SIGNS[found[0]], *found[1].split()]) if found else ""


def _state(package: Package, part: str) -> tuple[int, str] | None:
    root = package.xml(part)
    class_id = root.get(_AX + "classid", "")
    if not toggles.is_activex_toggle(class_id):
        return None
    if root.get(R + "id") is None:
        values = {
            found.get(_AX + "name"): found.get(_AX + "value", "") for found in root if local_name(found) == "ocxPr"
        }
        return toggles.activex_state(values.get("Value", "")), values.get("Caption", "")
    data = package.archive.read(relationship(package, part, root.get(R + "id", "")).target)
    if data.startswith(OLE_SIGNATURE):  # a storage, whose stream does not start with the class id
        start = bytes.fromhex(class_id.lstrip("{")[:8])[::-1].ljust(_CLASS_ID_BYTES, b"\0")
        data = start + CompoundFile(package.source.inner(data)).read("contents")
    return toggles.activex_from_stream(data)
