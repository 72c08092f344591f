"""What a store keeps, and what a worker hands back. Stored fields are never renamed, and a new one has a default."""

from enum import StrEnum

from msgspec import Struct

from unabridged.options import OcrMode
from unabridged.render.schema import Coverage, Omission, Tally


class Scope(Struct, frozen=True):
    """Whose documents these are. The host binds it, and no worker sees it."""

    tenant: str = "default"
    profile: str = "default"


class Status(StrEnum):
    """A file's outcome, from best to worst. The first four are the ledger's."""

    COMPLETE = "complete"
    PROVISIONAL = "provisional"
    PARTIAL = "partial"
    SHALLOW = "shallow"
    FAILED = "failed"
    EXCLUDED = "excluded"


TRUSTED = frozenset({Status.COMPLETE, Status.PROVISIONAL, Status.PARTIAL})
BACKLOG = frozenset({Status.SHALLOW, Status.FAILED})


class ReaderId(Struct, frozen=True):
    name: str
    version: str


class Recipe(Struct, frozen=True, omit_defaults=True):
    """The choices that decide what comes out of given bytes. A password is never part of it."""

    #: NAME or NAME@VERSION, when the reader was named and not chosen.
    reader: str | None = None
    ocr: OcrMode = "auto"
    ocr_lang: str | None = None
    encoding: str | None = None
    docs_only: bool = True
    #: The limits that differ from their defaults, by name.
    limits: tuple[tuple[str, int], ...] = ()


class Fragment(Struct, frozen=True, omit_defaults=True):
    """A passage of a document's Markdown, which is also one of its chunks."""

    #: Its place in the document, counted from 0.
    sequence: int
    #: Counted from 0. A new one starts at each heading, and at each part that does not carry on the one before.
    section: int
    #: The address of the part where it starts.
    part: str
    #: The headings above it, the innermost last, and the level of that one; 0 under no heading.
    headings: tuple[str, ...]
    level: int
    #: The addresses of the first and the last thing in it.
    anchor: str
    end_anchor: str
    text: str
    chunk_id: str
    tokens: int
    page: int | None = None
    end_page: int | None = None
    roles: tuple[str, ...] = ("body",)
    #: The lowest confidence of any text that came from OCR.
    confidence: float | None = None
    omissions: tuple[Omission, ...] = ()


class Fault(StrEnum):
    """Why a file failed."""

    UNREADABLE = "unreadable"  # the host could not capture it
    UNSUPPORTED = "unsupported"
    ENCRYPTED = "encrypted"
    DAMAGED = "damaged"
    UNSAFE = "unsafe"
    LIMIT = "limit"
    OVERDUE = "overdue"
    MEMORY = "memory"
    CRASHED = "crashed"
    INVALID = "invalid"  # the worker handed back something that breaks the protocol


class Failure(Struct, frozen=True):
    fault: Fault
    cause: str


class Reading(Struct, frozen=True, omit_defaults=True):
    """What came of one try at some bytes. One that failed has no fragments, but keeps what was learnt before."""

    status: Status
    recipe: Recipe
    reader: ReaderId | None = None
    kind: str = ""
    media_type: str = "application/octet-stream"
    metadata: dict[str, str] = {}
    #: The census, as it was handed in before extraction began.
    estimate: Tally | None = None
    #: The finished ledger, with the yield.
    coverage: Coverage | None = None
    failure: Failure | None = None
    #: How many fragments it has, and how many characters their text has.
    fragments: int = 0
    characters: int = 0
