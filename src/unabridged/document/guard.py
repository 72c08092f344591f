"""Turns whatever goes wrong while reading into one of our errors, with the file's name."""

from contextlib import AbstractContextManager
from dataclasses import replace

from unabridged.errors import (
    DamagedError,
    EncryptedError,
    LimitError,
    Option,
    Remedy,
    UnabridgedError,
    UsageError,
    cause_of,
)
from unabridged.model import Gap, Omission, OmissionCode, Reason, Unit
from unabridged.model.gaps import damaged, system_fault
from unabridged.source import Source

_UNFORESEEN = "The fault may be ours, but a copy that is saved anew from its own program may read."


class as_refusal:
    """A context that puts the file's name before a refusal, and lets no other kind of exception out."""

    def __init__(self, label: str) -> None:
        self._prefix = f"{label}: " if label else ""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            return
        if isinstance(error, UnabridgedError):
            message = str(error)
            if isinstance(error, DamagedError) and not message.endswith("."):
                message = f"the file is damaged: {message}. Get an intact copy, or repair it in its own program."
            error.args = (self._prefix + message.removeprefix(self._prefix),)
        elif isinstance(error, RecursionError):
            raise _out_of_stack(error, self._prefix) from error
        elif isinstance(error, Exception):
            refusal = DamagedError(f"{self._prefix}{cause_of(error)}. {_UNFORESEEN}")
            refusal.is_unforeseen = True
            raise refusal from error


def refusal_gap(subject: str, error: Exception, unit: Unit) -> Gap:
    """The gap for a piece that failed with an error which would otherwise refuse the whole file."""
    if isinstance(error, RecursionError):
        error = _out_of_stack(error)
    omission = _omission_for(subject, error, unit)
    code = system_fault(error) or (OmissionCode.ENCRYPTED if isinstance(error, EncryptedError) else None)
    return Gap(replace(omission, code=code) if code else omission)


def _omission_for(subject: str, error: Exception, unit: Unit) -> Omission:
    cause, remedy = cause_of(error), None
    if isinstance(error, DamagedError):
        return damaged(subject, cause, unit).omission
    if isinstance(error, UnabridgedError):
        advice, remedy = str(error).removeprefix(cause).strip(". "), error.remedy
        reason = Reason.LIMIT if isinstance(error, LimitError) else Reason.UNSUPPORTED
    else:
        advice, reason = _UNFORESEEN.removesuffix("."), Reason.FAILED
    return Omission(subject, reason, 1, unit, cause, advice[:1].lower() + advice[1:], remedy=remedy)


def _out_of_stack(error: RecursionError, prefix: str = "") -> LimitError:
    advice = "Raise that with sys.setrecursionlimit, or with a higher --limit nesting=N."
    return LimitError(f"{prefix}{cause_of(error)}. {advice}", remedy=Remedy(Option.LIMIT, "nesting"))


class Guard:
    """Watches over one document's source. Every use of the source goes through `reading`."""

    def __init__(self, source: Source, label: str) -> None:
        self._source = source
        self._refusal = as_refusal(label)

    def _check_open(self) -> None:
        if self._source.closed:
            raise UsageError("the document is closed. Use it inside its `with` block, or use extract().")

    def check_intact(self) -> None:
        """Fail if the document was closed, or its file has changed."""
        self._check_open()
        self._source.check_unchanged()

    def reading(self) -> AbstractContextManager[None]:
        if self._source.closed:
            with self._refusal:
                self._check_open()
        return self._refusal
