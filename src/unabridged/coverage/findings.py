"""The omissions that the ledger finds by itself, which no reader names."""

from unabridged.coverage.tally import Tally
from unabridged.model import Omission, OmissionCode, Reason, Unit


def pictures_only(count: int, address: str, *, has_pages: bool = False) -> Omission:
    cause = "the file is pictures with almost no text"
    advice = "look at the pictures" + ("" if has_pages else ", or save the file as PDF, whose pages OCR reads")
    code = OmissionCode.PICTURES_ONLY
    return Omission("text in pictures", Reason.UNSUPPORTED, count, Unit.ITEMS, cause, advice, address, code=code)


def unknown(key: str, count: Tally) -> list[Omission]:
    cause = f"{key} is linked in the file, but is no part that the reader knows"
    advice = "open the file in its own program to see it"
    amounts = ((count.characters, Unit.CHARACTERS), (count.cells, Unit.CELLS))
    return [Omission("unknown part", Reason.UNSUPPORTED, n, unit, cause, advice, key) for n, unit in amounts if n]


def missed_attachments(count: int, address: str) -> list[Omission]:
    return _attachments(count, "the file holds more attachments than the reader found", address)


def altered_attachments(count: int, address: str) -> list[Omission]:
    return _attachments(count, "the size that was unpacked is not the size that is stored", address)


def _attachments(count: int, cause: str, address: str) -> list[Omission]:
    advice = "open the file in its own program, and save them"
    return (
        [Omission("attached file", Reason.FAILED, count, Unit.ATTACHMENTS, cause, advice, address)] if count > 0 else []
    )


def cut_short(cause: str, address: str) -> list[Omission]:
    advice = "download or copy it again"
    return [Omission("the rest of the file", Reason.FAILED, 1, Unit.PARTS, cause, advice, address)] if cause else []


def uncounted(fault: str, code: OmissionCode, address: str) -> Omission:
    cause = f"the text can't be checked, because the census failed: {fault}"
    return Omission(
        "census", Reason.DEGRADED, cause=cause, advice="compare it with the original", address=address, code=code
    )
