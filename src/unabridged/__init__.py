"""Read any document for agents and pipelines, and prove how much of it was read."""

from typing import TYPE_CHECKING

from unabridged.api import extract, open, sniff
from unabridged.coverage.ledger import Coverage, Status
from unabridged.coverage.tally import Tally
from unabridged.document.document import Document, Part
from unabridged.errors import (
    AddressError,
    CursorError,
    DamagedError,
    EncryptedError,
    InputError,
    LimitError,
    UnabridgedError,
    UnsafeError,
    UnsupportedError,
    UsageError,
)
from unabridged.limits import Limits
from unabridged.model import Doubt, Omission, OmissionCode
from unabridged.version import __version__

if TYPE_CHECKING:
    from unabridged.audit import Report, check
    from unabridged.chunks import Chunk
    from unabridged.detect.description import Detection
    from unabridged.render.outline import Outline
    from unabridged.render.window import Window
    from unabridged.search import Match, Matches

#: Imported when first asked for, so that they cost other uses nothing at start-up.
_LATE = {
    "Chunk": "chunks",
    "Detection": "detect.description",
    "Match": "search",
    "Matches": "search",
    "Outline": "render.outline",
    "Report": "audit",
    "Window": "render.window",
    "check": "audit",
}

__all__ = [
    "AddressError",
    "Chunk",
    "Coverage",
    "CursorError",
    "DamagedError",
    "Detection",
    "Document",
    "Doubt",
    "EncryptedError",
    "InputError",
    "LimitError",
    "Limits",
    "Match",
    "Matches",
    "Omission",
    "OmissionCode",
    "Outline",
    "Part",
    "Report",
    "Status",
    "Tally",
    "UnabridgedError",
    "UnsafeError",
    "UnsupportedError",
    "UsageError",
    "Window",
    "__version__",
    "check",
    "extract",
    "open",
    "sniff",
]


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_LATE[name]}"), name)
