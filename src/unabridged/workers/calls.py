"""A function call in a worker, and its replies: data whose types the host checks, and never a pickle.

They travel as JSON from the standard library, which unlike MessagePack can hold a file name that is not UTF-8.
"""

import faulthandler
import json
import math
import sys
import traceback
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from unabridged import errors
from unabridged.errors import Remedy, UnabridgedError
from unabridged.model import OmissionCode
from unabridged.model.gaps import system_fault
from unabridged.workers.channel import Channel
from unabridged.workers.errors import InvalidReplyError
from unabridged.workers.system import memory_capped

T = TypeVar("T")

#: So long after its deadline, a worker that nobody has ended ends itself.
_GRACE_SECONDS = 5
#: The only exceptions that a reply can name.
_ERRORS = {
    name: kind for name, kind in vars(errors).items() if isinstance(kind, type) and issubclass(kind, UnabridgedError)
}


class Value(Struct, tag=True):
    """What the function returned, or one thing that it yielded."""

    value: Any


class Done(Struct, tag=True):
    """The last value has been sent."""


class Raised(Struct, tag=True):
    """The function raised one of our errors."""

    name: str
    message: str
    remedy: Remedy | None = None


class Bug(Struct, tag=True):
    """The function raised anything else."""

    message: str
    traceback: str


class OutOfMemory(Struct, tag=True):
    """The function passed its memory cap."""


Reply = Value | Done | Raised | Bug | OutOfMemory


def run_call(function: Callable[[], object], seconds: float, memory_bytes: int, channel: Channel) -> None:
    """A worker's task: call `function`, and reply with its values and then with how it ended."""
    if seconds < math.inf:
        # This timer needs no interpreter lock, which a regular expression would never give up.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True, file=sys.stderr)
    last: Reply = Done()
    try:
        with memory_capped(memory_bytes):
            result = function()
            for value in result if isinstance(result, Generator) else [result]:
                channel.send(_encoded(Value(value)))
    except Exception as error:
        last = _failure(error)
    faulthandler.cancel_dump_traceback_later()
    channel.send(_encoded(last))


def _failure(error: Exception) -> Reply:
    if system_fault(error) is OmissionCode.OUT_OF_MEMORY:
        return OutOfMemory()
    if isinstance(error, UnabridgedError):
        name = next(kind.__name__ for kind in type(error).__mro__ if kind in _ERRORS.values())
        return Raised(name, str(error), error.remedy)
    return Bug(f"{type(error).__name__}: {error}", traceback.format_exc())


def _encoded(reply: Reply) -> bytes:
    return json.dumps(msgspec.to_builtins(reply, enc_hook=_path_as_text), ensure_ascii=False).encode(
        errors="surrogatepass"
    )


def decoded(message: bytes, returns: type[T]) -> Reply:
    """In the host: the reply in `message`. A `Value` is checked to hold a `returns`."""
    try:
        reply: Reply = msgspec.convert(json.loads(message.decode(errors="surrogatepass")), Reply)
        if isinstance(reply, Value):
            reply.value = msgspec.convert(reply.value, returns, dec_hook=_text_as_path)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InvalidReplyError(f"the worker handed back a malformed message ({error})") from error
    return reply


def exception_of(reply: Raised | Bug) -> Exception:
    """In the host: the exception to raise for a failed call."""
    if isinstance(reply, Raised):
        return _ERRORS.get(reply.name, UnabridgedError)(reply.message, remedy=reply.remedy)
    error = RuntimeError(reply.message)
    error.add_note(reply.traceback)
    return error


def _path_as_text(value: object) -> str:
    if not isinstance(value, Path):
        raise TypeError(f"a reply can't hold a {type(value).__name__}")
    return str(value)


def _text_as_path(kind: type, text: str) -> Path:
    return Path(text)
