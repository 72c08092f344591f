"""The gaps that several readers leave."""

from unabridged.errors import DamagedError
from unabridged.model import Gap, Label, Omission, Reason, Unit


def damaged(subject: str, error: DamagedError | str, unit: Unit = Unit.ITEMS) -> Gap:
    return Gap(Omission(subject, Reason.FAILED, 1, unit, str(error), "get an intact copy of the file"))


def unmapped_symbols(count: int) -> Gap:
    cause = "its font gives it no known meaning, so it stands as a private-use character"
    advice = "open the file in its own program to see it"
    return Gap(Omission("symbol", Reason.DEGRADED, count, Unit.GLYPHS, cause, advice), visible=False)


def embedded(name: str, size: int, media_type: str = "") -> Gap:
    """A file inside the document."""
    return Gap(
        Omission(
            "embedded file",
            Reason.UNSUPPORTED,
            1,
            Unit.ATTACHMENTS,
            f"{name} is a document of its own",
            "save it from the document, and read that file",
            size=size,
            media_types=(media_type,) if media_type else (),
        )
    )


def attached(name: str) -> Label:
    """Stands where an `Attachment` is anchored. Its content follows the document's parts."""
    return Label(f"attached file: {name}")
