"""Each failure's HTTP status and stable code, and advice in the terms of a request."""

import re
from typing import get_args

from unabridged import errors
from unabridged.errors import Option, Remedy, UnabridgedError
from unabridged.model import Doubt, Omission
from unabridged.options import OcrEngine, OcrMode
from unabridged.render.phrases import Wording
from unabridged.service.commands import PASSWORD_HEADER
from unabridged.workers.errors import CrashedError, OutOfMemoryError, OverdueError

#: The status of each code. A file's faults have the names that they have in a store.
STATUSES = {
    **dict.fromkeys(("usage", "address", "cursor", "empty"), 400),
    "token": 401,
    "origin": 403,
    "not_found": 404,
    "method": 405,
    "stalled": 408,
    **dict.fromkeys(("too_large", "limit"), 413),
    "unsupported": 415,
    "host": 421,
    **dict.fromkeys(("encrypted", "damaged", "unsafe", "overdue", "memory", "incomplete"), 422),
    **dict.fromkeys(("crashed", "failed"), 500),
    "busy": 503,
}
_CODES: dict[type, str] = {
    errors.UsageError: "usage",
    errors.AddressError: "address",
    errors.CursorError: "cursor",
    errors.InputError: "empty",
    errors.LimitError: "limit",
    errors.UnsupportedError: "unsupported",
    errors.EncryptedError: "encrypted",
    errors.DamagedError: "damaged",
    errors.UnsafeError: "unsafe",
    OverdueError: "overdue",
    OutOfMemoryError: "memory",
    CrashedError: "crashed",
}
_TRY_AGAIN = "Send it again. If that fails too, tell the server's operator."
_ADVICE = {
    "empty": "Send the file's bytes as the body, or as the field `file` of a multipart form.",
    "overdue": "Ask for one window with `at`, or ask the server's operator for a longer deadline.",
    "memory": "Ask for one window with `at`, or ask the server's operator for more memory.",
    "crashed": _TRY_AGAIN,
}
_VALUES = "|".join([*get_args(OcrMode), *get_args(OcrEngine), "text", "json", "utf-[0-9a-z-]+"])
_FLAG = re.compile(rf"(?<![\w`'-])--([a-z]+(?:-[a-z]+)*)(?: ({_VALUES})\b)?")


class Refusal(Exception):
    """Why a request gets no answer: a key of `STATUSES`, the cause, and the next step."""

    def __init__(self, code: str, message: str, advice: str) -> None:
        super().__init__(message)
        self.code, self.message, self.advice = code, message, advice


def refusal_of(error: Exception, name: str = "") -> Refusal:
    """The refusal for an error about the file of this name."""
    if not isinstance(error, UnabridgedError):
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        return Refusal("failed", f"the server failed ({cause})", _TRY_AGAIN)
    code = next((_CODES[kind] for kind in type(error).__mro__ if kind in _CODES), "failed")
    cause, _, advice = str(error).removeprefix(f"{name}: ").partition(". ")
    advice = _ADVICE.get(code) or _advice(advice, error.remedy)
    advice = advice or (_TRY_AGAIN if code == "failed" else "Change the file or the options, and send it again.")
    return Refusal(code, _as_options(cause).removesuffix("."), advice[0].upper() + advice[1:].removesuffix(".") + ".")


def _advice(given: str, remedy: Remedy | None) -> str:
    if remedy and remedy.option is Option.PASSWORD:
        return f"send the right password in the header {PASSWORD_HEADER}, or in the form field `password`"
    if remedy and remedy.option is Option.LIMIT:
        return f"if you trust the file, ask the server's operator to raise the limit `{remedy.value}`"
    return _as_options(given)


def _as_options(text: str) -> str:
    """The library's advice, with `ocr=force` for its `--ocr force`."""
    named = _FLAG.sub(lambda flag: f"`{'='.join(filter(None, [flag[1].replace('-', '_'), flag[2]]))}`", text)
    return named.replace("the flags for", "the options for")


class _RequestWording(Wording):
    def advice(self, item: Omission | Doubt) -> str:
        return _advice(item.advice, item.remedy)


FOR_REQUESTS = _RequestWording()
