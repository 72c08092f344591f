"""Read any document for agents and pipelines, and prove how much of it was read."""

from unabridged.api import extract, open, sniff
from unabridged.coverage.ledger import Coverage, Status
from unabridged.coverage.tally import Tally
from unabridged.detect import Detection
from unabridged.document.document import Document
from unabridged.document.part import Part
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
from unabridged.model import Omission
from unabridged.render.outline import Outline
from unabridged.render.window import Window
from unabridged.version import __version__

__all__ = [
    "AddressError",
    "Coverage",
    "CursorError",
    "DamagedError",
    "Detection",
    "Document",
    "EncryptedError",
    "InputError",
    "LimitError",
    "Limits",
    "Omission",
    "Outline",
    "Part",
    "Status",
    "Tally",
    "UnabridgedError",
    "UnsafeError",
    "UnsupportedError",
    "UsageError",
    "Window",
    "__version__",
    "extract",
    "open",
    "sniff",
]
