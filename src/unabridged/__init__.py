"""Read any document for agents and pipelines, and prove how much of it was read."""

from importlib import import_module
from typing import TYPE_CHECKING

from unabridged.version import __version__

if TYPE_CHECKING:
    from unabridged.api import extract, open, search, sniff
    from unabridged.audit import Report, check
    from unabridged.chunks import Chunk
    from unabridged.coverage.ledger import Coverage, Status
    from unabridged.coverage.tally import Tally
    from unabridged.detect.description import Detection
    from unabridged.document.document import Document, Part
    from unabridged.document.figures import DocumentFigure
    from unabridged.errors import (
        AddressError,
        CursorError,
        DamagedError,
        EncryptedError,
        InputError,
        LimitError,
        QueryError,
        RemoteError,
        UnabridgedError,
        UnsafeError,
        UnsupportedError,
        UsageError,
    )
    from unabridged.find import Match, Matches
    from unabridged.limits import Limits
    from unabridged.model import Doubt, Omission, OmissionCode
    from unabridged.query.results import QueryResult
    from unabridged.query.table import DataTable
    from unabridged.render.outline import Outline
    from unabridged.render.window import Window
    from unabridged.retrieval.hits import Hit, Hits, Unsearched

#: The public names of each module. It is imported when one is first used, so that a program pays only for what it
#: uses, and the command line can tune the collector before most of its imports.
_NAMES = {
    "api": "extract open search sniff",
    "audit": "Report check",
    "chunks": "Chunk",
    "coverage.ledger": "Coverage Status",
    "coverage.tally": "Tally",
    "detect.description": "Detection",
    "document.document": "Document Part",
    "document.figures": "DocumentFigure",
    "errors": "AddressError CursorError DamagedError EncryptedError InputError "
    "LimitError QueryError RemoteError UnabridgedError UnsafeError UnsupportedError UsageError",
    "limits": "Limits",
    "model": "Doubt Omission OmissionCode",
    "query.table": "DataTable",
    "query.results": "QueryResult",
    "render.outline": "Outline",
    "render.window": "Window",
    "retrieval.hits": "Hit Hits Unsearched",
    "find": "Match Matches",
}

__all__ = [
    "AddressError",
    "Chunk",
    "Coverage",
    "CursorError",
    "DamagedError",
    "DataTable",
    "Detection",
    "Document",
    "DocumentFigure",
    "Doubt",
    "EncryptedError",
    "Hit",
    "Hits",
    "InputError",
    "LimitError",
    "Limits",
    "Match",
    "Matches",
    "Omission",
    "OmissionCode",
    "Outline",
    "Part",
    "QueryError",
    "QueryResult",
    "RemoteError",
    "Report",
    "Status",
    "Tally",
    "UnabridgedError",
    "UnsafeError",
    "Unsearched",
    "UnsupportedError",
    "UsageError",
    "Window",
    "__version__",
    "check",
    "extract",
    "open",
    "search",
    "sniff",
]


def __getattr__(name: str) -> object:
    if name == "model":
        return import_module(f"{__name__}.model")
    for module, names in _NAMES.items():
        if name in names.split():
            globals()[name] = found = getattr(import_module(f"{__name__}.{module}"), name)
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
