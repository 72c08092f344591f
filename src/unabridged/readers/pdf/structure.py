"""What a tagged file calls its text (ISO 32000-1, 14.7 and 14.8). pdfium applies the role map."""

import ctypes
from collections.abc import Sequence
from itertools import repeat

from unabridged.parsers.pdf.library import Handle, from_address, raw, unchecked
from unabridged.parsers.pdf.page import Page

_HEADINGS = {f"H{level}": f"H{level}" for level in range(1, 7)}
_TAGS = (
    _HEADINGS
    | {name: name for name in ("H", "Title", "Caption", "Code", "Note", "Artifact", "TH", "LI")}
    | {"FENote": "Note"}
)
#: These hold blocks of their own, so what encloses them says nothing of their text.
_FRESH = frozenset({"Table", "TD"})
_NAME_BYTES = 128
_ARTIFACT = "Artifact\0".encode("utf-16-le")

_content_id = unchecked(raw.FPDFPageObj_GetMarkedContentID)
_count_marks = unchecked(raw.FPDFPageObj_CountMarks)
_mark = unchecked(raw.FPDFPageObj_GetMark)
_count = unchecked(raw.FPDF_StructElement_CountChildren)
_child = unchecked(raw.FPDF_StructElement_GetChildAtIndex, address=True)
_child_id = unchecked(raw.FPDF_StructElement_GetChildMarkedContentID)
_type = unchecked(raw.FPDF_StructElement_GetType)


def tags(page: Page, objects: Sequence[Handle]) -> list[str]:
    """One for each text object. It is empty for a plain paragraph."""
    known = _by_content_id(page)
    numbers = map(_content_id, objects)
    return [known.get(at, "") if at >= 0 else _artifact(handle) for at, handle in zip(numbers, objects, strict=True)]


def _by_content_id(page: Page) -> dict[int, str]:
    """pdfium gives only the branches that lead to this page, and bounds their depth."""
    found: dict[int, str] = {}
    name = ctypes.create_string_buffer(_NAME_BYTES)
    room = ctypes.c_ulong(_NAME_BYTES)
    tree = raw.FPDF_StructTree_GetForPage(page.handle)
    try:
        roots = range(raw.FPDF_StructTree_CountChildren(tree))
        pending = [(root, "") for at in roots if (root := raw.FPDF_StructTree_GetChildAtIndex(tree, at))]
        while pending:
            element, tag = pending.pop()
            kind = _kind(element, name, room)
            tag = "" if kind in _FRESH else _TAGS.get(kind, tag)
            children = list(map(_child, repeat(element), range(_count(element))))
            pending += [(from_address(child), tag) for child in filter(None, children)]
            if tag:
                found |= {_child_id(element, at): tag for at, child in enumerate(children) if not child}
    finally:
        raw.FPDF_StructTree_Close(tree)
    return found


def _kind(element: Handle, name: "ctypes.Array[ctypes.c_char]", room: ctypes.c_ulong) -> str:
    size = _type(element, name, room)
    return name.raw[: size - 2].decode("utf-16-le", "replace") if 0 < size <= _NAME_BYTES else ""


def _artifact(handle: Handle) -> str:
    name, size = (ctypes.c_ushort * _NAME_BYTES)(), ctypes.c_ulong()
    for at in range(_count_marks(handle)):
        raw.FPDFPageObjMark_GetName(_mark(handle, ctypes.c_ulong(at)), name, _NAME_BYTES, size)
        if bytes(name)[: size.value] == _ARTIFACT:
            return "Artifact"
    return ""
