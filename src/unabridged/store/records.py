"""The records that a store keeps and a worker hands back. No field is ever renamed; a new one has a default."""

import re
from enum import StrEnum
from typing import NamedTuple, cast

from msgspec import UNSET, Struct, structs

from unabridged.errors import Option, Remedy
from unabridged.model import Reason
from unabridged.options import NumberMode, OcrEngine, OcrMode
from unabridged.render.schema import Coverage, Doubt, Omission, Tally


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
#: A trusted file that has a doubt or waits for an OCR engine has one of these, and is in the backlog too.
DOUBTABLE = frozenset({Status.PROVISIONAL, Status.PARTIAL})


class ReaderId(Struct, frozen=True):
    """The name and version of the reader that read a file."""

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
    #: Whether the text has what is set aside by default, such as boilerplate.
    all: bool = False
    numbers: NumberMode = "exact"
    #: Whether attachments and members of archives are read though they are files of credentials.
    credentials: bool = False
    #: The engine that was named. In the recipe of a reading, it is the one that ran, if any did.
    ocr_engine: OcrEngine | None = None


class Seam(Struct, frozen=True, array_like=True):
    """How a fragment's text differs from its share of the document's Markdown, which is needed to rebuild that."""

    #: The white space that was trimmed from its start and its end.
    before: str = ""
    after: str = ""
    #: How many characters were added at its start and its end: a table's header again, or a code fence.
    opener: int = 0
    closer: int = 0
    #: What its share has and its text lacks, each under its offset: marks such as `<!-- p12 -->`, and blank lines.
    skipped: tuple[tuple[int, str], ...] = ()


class Box(NamedTuple):
    """A chunk's `PageBox`, stored as a list of numbers."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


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
    seam: Seam = Seam(after="\n\n")
    doubts: tuple[Doubt, ...] = ()
    #: That of the whole document.
    title: str | None = None
    boxes: tuple[Box, ...] = ()

    @property
    def own_text(self) -> str:
        """Its share of the document. Those of all fragments, end to end, are the whole with nothing repeated."""
        seam = self.seam
        share = seam.before + self.text[seam.opener : len(self.text) - seam.closer] + seam.after
        for offset, text in reversed(seam.skipped):
            share = share[:offset] + text + share[offset:]
        return share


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
    DISK_FULL = "disk_full"  # it ends the run, and is never stored
    CRASHED = "crashed"
    INVALID = "invalid"  # the worker handed back something that breaks the protocol


#: Records older than the `remedy` fields have only their advice. These are its words, which can no longer change.
_OLD_ADVICE = {
    "(with|pass) --password|the password is wrong": Remedy(Option.PASSWORD),
    "--encoding": Remedy(Option.ENCODING),
    "--ocr auto|run OCR": Remedy(Option.OCR, "auto"),
    "--ocr force": Remedy(Option.OCR, "force"),
    "--ocr-lang": Remedy(Option.OCR_LANG),
    "needs the tesseract program": Remedy(Option.OCR_ENGINE, "tesseract"),
}


def _old_remedies(advice: str) -> tuple[Remedy, ...]:
    limits = (Remedy(Option.LIMIT, name) for name in dict.fromkeys(re.findall(r"--limit (\w+)=", advice)))
    return *(remedy for words, remedy in _OLD_ADVICE.items() if re.search(words, advice)), *limits


class Failure(Struct, frozen=True):
    """Why a file could not be read, and the option that may help."""

    fault: Fault
    cause: str
    remedy: Remedy | None = cast(None, UNSET)

    def __post_init__(self) -> None:
        if self.remedy is cast(None, UNSET):
            remedies = [Remedy(Option.PASSWORD)] if self.fault is Fault.ENCRYPTED else _old_remedies(self.cause)
            structs.force_setattr(self, "remedy", next(iter(remedies), None))


class FileReading(Struct, frozen=True, omit_defaults=True):
    """The result of one try at some bytes. One that failed has no fragments, but keeps what was learnt before."""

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
    #: For a shallow or failed one, the deadline and the memory cap that it had. The host writes them.
    seconds: float = 0.0
    memory_bytes: int = 0
    #: The options that may mend its losses and doubts, which the ledger's published form leaves out.
    remedies: tuple[Remedy, ...] = cast(tuple[()], UNSET)

    def __post_init__(self) -> None:
        if self.remedies is cast(object, UNSET):
            losses = (o for o in self.coverage.omissions if o.reason is not Reason.POLICY) if self.coverage else ()
            structs.force_setattr(self, "remedies", _old_remedies("\n".join(f"{o.cause}. {o.advice}" for o in losses)))

    @property
    def doubts(self) -> list[Doubt]:
        return self.coverage.doubts if self.coverage else []

    @property
    def lacks_engine(self) -> bool:
        """Whether something in it is unread because no OCR engine was installed."""
        return any(remedy.option is Option.OCR_ENGINE for remedy in self.remedies)


class FileRecord(Struct, frozen=True):
    """A file as a run found it. `signature` is a digest of its stat, by which the next run knows it is unchanged."""

    path: str
    size: int = 0
    signature: str = ""
    sha256: str | None = None


class VersionState(StrEnum):
    """Whether a version is the file's latest."""

    CURRENT = "current"
    SUPERSEDED = "superseded"  # the file has changed since
    RETIRED = "retired"  # the file was deleted


class StoreEntry(Struct, frozen=True):
    """One version of a file in a store, with a summary of its reading."""

    path: str
    version: int
    state: VersionState
    size: int
    signature: str
    sha256: str | None
    status: Status
    #: Why it is excluded, why it failed, or what in it is in doubt.
    reason: str
    #: With `sha256`, it names the reading. None for a file that is excluded or could not be captured.
    key: str | None
    kind: str
    reader: ReaderId | None
    ratio: float | None
    fragments: int
    #: Whether an older version read it, so that its text and its status may be wrong. The next run reads it again.
    outdated: bool = False
