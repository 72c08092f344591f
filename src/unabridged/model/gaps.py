"""The gaps that several readers leave."""

from unabridged.errors import DamagedError
from unabridged.model import Gap, Label, Omission, Reason, Unit


def damaged(subject: str, error: DamagedError | str, unit: Unit = Unit.ITEMS) -> Gap:
    return Gap(Omission(subject, Reason.FAILED, 1, unit, str(error), "get an intact copy of the file"))


def unmapped_symbols(count: int) -> Gap:
    cause = "its font gives it no known meaning, so it stands as a private-use character"
    advice = "open the file in its own program to see it"
    return Gap(Omission("symbol", Reason.DEGRADED, count, Unit.GLYPHS, cause, advice), visible=False)


def unknown_state() -> Gap:
    cause, advice = (
        "the file does not hold its state in a form that we read",
        "open the file in its own program to see it",
    )
    return Gap(Omission("check box", Reason.UNSUPPORTED, cause=cause, advice=advice))


def attached(name: str) -> Label:
    """Stands where an `Attachment` is anchored. Its content follows the document's parts."""
    return Label(f"attached file: {name}")


def linked(name: str) -> Label:
    """A file that the document only points at, which is no loss."""
    return Label(f"linked file: {name}")
