"""A function call in a worker, and its replies: data whose types the host checks, and never a pickle.

They travel as JSON from the standard library, which unlike MessagePack can hold a file name that is not UTF-8.
"""

import faulthandler
import json
import math
import os
import sys
import traceback
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from unabridged import errors
from unabridged.errors import Remedy, UnabridgedError
from unabridged.model import OmissionCode
from unabridged.model.gaps import system_fault
from unabridged.workers.channel import Channel
from unabridged.workers.errors import InvalidReplyError
from unabridged.workers.system import memory_capped

#: So long after its deadline, a worker that nobody has ended ends itself.
_GRACE_SECONDS = 5
#: The only exceptions that a reply can name.
_ERRORS: dict[str, type[UnabridgedError]] = {name: kind for name, kind in vars(errors).items() if "Error" in name}


class Value(Struct, tag=True):
    """What the function returned, or one thing that it yielded."""

    value: Any


class End(Struct, tag=True):
    """The last reply to a call. If the function raised, it has the name of the error's class."""

    error: str = ""
    message: str = ""
    remedy: Remedy | None = None
    traceback: str = ""

    def exception(self) -> Exception:
        """The error to raise in the host: one of ours, or else a `RuntimeError`."""
        if kind := _ERRORS.get(self.error):
            return kind(self.message, remedy=self.remedy)
        error = RuntimeError(f"{self.error}: {self.message}")
        error.add_note(self.traceback)
        return error


def run_call(function: Callable[[], object], seconds: float, memory_bytes: int, channel: Channel) -> None:
    """A worker's task: call `function`, and reply with its values and then with how it ended."""
    if seconds < math.inf:
        # This timer needs no interpreter lock, which a regular expression would never give up.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True, file=sys.stderr)
    end = End()
    try:
        with memory_capped(memory_bytes):
            result = function()
            for value in result if isinstance(result, Generator) else [result]:
                channel.send(_encoded(Value(value)))
    except Exception as error:
        end = _failure(error)
    faulthandler.cancel_dump_traceback_later()
    channel.send(_encoded(end))


def _failure(error: Exception) -> End:
    if system_fault(error) is OmissionCode.OUT_OF_MEMORY:
        return End(MemoryError.__name__)
    if isinstance(error, UnabridgedError):
        name = next(kind.__name__ for kind in type(error).__mro__ if kind in _ERRORS.values())
        return End(name, str(error), error.remedy)
    return End(type(error).__name__, str(error), traceback=traceback.format_exc())


def _encoded(reply: Value | End) -> bytes:
    text = json.dumps(msgspec.to_builtins(reply, enc_hook=os.fspath), ensure_ascii=False)
    return text.encode(errors="surrogatepass")


def decoded(message: bytes, returns: type) -> Value | End:
    """In the host: the reply in `message`. A `Value` is checked to hold a `returns`, in which a path is a string."""
    try:
        reply: Value | End = msgspec.convert(json.loads(message.decode(errors="surrogatepass")), Value | End)
        if isinstance(reply, Value):
            reply.value = msgspec.convert(reply.value, returns, dec_hook=lambda _, text: Path(text))
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InvalidReplyError(f"the worker handed back a malformed message ({error})") from error
    return reply
