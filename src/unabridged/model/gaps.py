"""The gaps and labels that several readers make."""

import errno

from unabridged.errors import DamagedError
from unabridged.model import Gap, Label, Omission, OmissionCode, Reason, Unit

#: Matched exactly, since libraries raise subclasses of `OSError` for bad data.
_SYSTEM_ERRORS = (OSError, PermissionError, ImportError, ModuleNotFoundError)


def system_fault(error: BaseException) -> OmissionCode | None:
    """The code of the machine's fault that lies behind an error, or None if the fault is the file's."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, MemoryError):
            return OmissionCode.OUT_OF_MEMORY
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            return OmissionCode.DISK_FULL
        cause = cause.__cause__
    original = error.__cause__ if isinstance(error, DamagedError) and error.is_unforeseen else error
    return OmissionCode.SYSTEM_ERROR if type(original) in _SYSTEM_ERRORS else None


def damaged(
    subject: str, error: DamagedError | str, unit: Unit = Unit.ITEMS, code: OmissionCode = OmissionCode.FAILED
) -> Gap:
    return Gap(Omission(subject, Reason.FAILED, 1, unit, str(error), "get an intact copy of the file", code=code))


def damaged_object(error: DamagedError | str) -> Gap:
    return damaged("embedded object", error, code=OmissionCode.EMBEDDED_OBJECT)


def damaged_file(error: DamagedError | str, unit: Unit = Unit.ITEMS) -> Gap:
    return damaged("embedded file", error, unit, OmissionCode.EMBEDDED_OBJECT)


def unmapped_symbols(count: int) -> Gap:
    cause = "its font gives it no known meaning, so it stands as a private-use character"
    advice = "open the file in its own program to see it"
    return Gap(
        Omission("symbol", Reason.DEGRADED, count, Unit.GLYPHS, cause, advice, code=OmissionCode.UNDECODABLE),
        visible=False,
    )


def unknown_state() -> Gap:
    """The gap for a check box whose state can't be read."""
    cause, advice = (
        "the file does not hold its state in a form that we read",
        "open the file in its own program to see it",
    )
    return Gap(Omission("check box", Reason.UNSUPPORTED, cause=cause, advice=advice))


def attached(name: str) -> Label:
    """The label at the place where an `Attachment` is anchored. Its content follows the document's parts."""
    return Label(f"attached file: {name}")


def linked(name: str) -> Label:
    """The label for a file that the document only points at, which is no loss."""
    return Label(f"linked file: {name}")
