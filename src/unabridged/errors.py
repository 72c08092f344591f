"""Every failure that a caller can meet, and the remedies for them.

A message is one line for people: the cause, then the next step. Code goes by the type and the `remedy`.
"""

from enum import StrEnum
from typing import NamedTuple


class Option(StrEnum):
    """A choice that a caller makes about how a file is read."""

    ALL = "all"
    CHANGES = "changes"
    PASSWORD = "password"
    ENCODING = "encoding"
    TYPE = "type"
    LIMIT = "limit"
    OCR = "ocr"
    OCR_LANG = "ocr_lang"
    OCR_ENGINE = "ocr_engine"  # the engine has to be installed


class Remedy(NamedTuple):
    """Advice as data: the option that may help with an error, an omission or a doubt. Each front end words it."""

    option: Option
    #: What to set it to, where that is known: "force", "json". For `Option.LIMIT`, the name of the limit.
    value: str = ""
    #: For `Option.LIMIT`, how much the file needs; 0 if that is not known.
    needed: int = 0


class UnabridgedError(Exception):
    """The base of all failures. It has a `remedy` if another choice of options may get past it."""

    def __init__(self, *args: object, remedy: Remedy | None = None) -> None:
        super().__init__(*args)
        self.remedy = remedy


class InputError(UnabridgedError):
    """There is nothing to read: the file is missing, empty, a folder, or may not be opened."""


class RemoteFailure(StrEnum):
    """Why a URL could not be read."""

    GONE = "gone"  # the server says that there is no such file; every other failure leaves that open
    DENIED = "denied"
    SERVER = "server"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    CUT_SHORT = "cut_short"
    CHANGED = "changed"
    OTHER = "other"


class RemoteError(InputError):
    """A URL could not be listed or downloaded. `failure` says why."""

    def __init__(
        self, *args: object, failure: RemoteFailure = RemoteFailure.OTHER, remedy: Remedy | None = None
    ) -> None:
        super().__init__(*args, remedy=remedy)
        self.failure = failure


class UnsupportedError(UnabridgedError):
    """The bytes are of a kind that has no reader."""


class EncryptedError(UnabridgedError):
    """The file needs a password."""


class DamagedError(UnabridgedError):
    """The bytes break their format. Raised inside a part, it costs that part alone."""

    #: Whether it stands for an exception that no reader foresaw, which is then its `__cause__`.
    is_unforeseen = False


class UnsafeError(UnabridgedError):
    """The file holds something that no honest program writes, such as a DOCTYPE in Office XML."""


class LimitError(UnabridgedError):
    """The file is past one of the `Limits`."""


class UsageError(UnabridgedError, ValueError):
    """An argument makes no sense."""


class AddressError(UsageError, LookupError):
    """The document has no such part or address."""


class QueryError(UsageError):
    """The SQL is malformed, names what the document lacks, or does more than read."""


class CursorError(UsageError):
    """The cursor is malformed, or was made for other bytes, other options or another store."""


class CursorViewError(CursorError):
    """The cursor was made with other choices of `all` and `changes`."""


def locked(what: str, password: str | None = None) -> EncryptedError:
    """The error for when `password` does not open `what`, such as "the file"."""
    remedy = Remedy(Option.PASSWORD)
    if password:
        return EncryptedError("the password is wrong. Check it, and its case.", remedy=remedy)
    way_in = "Give it with --password or UNABRIDGED_PASSWORD, or as password= to the library."
    return EncryptedError(f"{what} needs a password. {way_in}", remedy=remedy)


def costs_only_its_part(error: Exception, *, attached: bool) -> bool:
    """Whether an error loses one part and not the file: damage does, and in an attachment so does any refusal."""
    if isinstance(error, InputError | UsageError):
        return False
    return attached or isinstance(error, DamagedError) or not isinstance(error, UnabridgedError)


def cause_of(error: Exception) -> str:
    """An error's cause as a clause: the first sentence of our message, or the name of an unforeseen exception."""
    if isinstance(error, UnabridgedError):
        return str(error).removesuffix(".").partition(". ")[0]
    if isinstance(error, RecursionError):
        return "its content nests deeper than Python's recursion limit allows"
    return f"the reader met something that it can't handle ({type(error).__name__}: {error})"
