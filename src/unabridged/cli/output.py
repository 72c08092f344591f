"""Writes a command's output: content to standard output or a file, as UTF-8, and all else to standard error."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from unabridged.atomic_write import replacing
from unabridged.errors import UsageError
from unabridged.render import escape

DONE, NEGATIVE, REFUSED, INTERRUPTED = 0, 1, 2, 130

_SPACING = str.maketrans("\t\n\f", "␉␊␌")


def report(message: str) -> None:
    """Write a line to standard error. Where that is closed or full, the exit status alone speaks."""
    if sys.stderr is not None:
        with suppress(OSError), _silenced_on_failure(sys.stderr):
            print(escape.one_line(message), file=sys.stderr, flush=True)


def shown(text: str) -> str:
    """One line that is safe for a terminal, with `\\xff` for a byte of a path that is not UTF-8."""
    readable = text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return escape.visible(readable).translate(_SPACING)


def json_line(value: object) -> str:
    from unabridged.render.json import dumps

    return dumps(value) + "\n"


def json_list(items: Iterable[str]) -> Iterator[str]:
    """A JSON list from each item's JSON, one to a line."""
    lead = "[\n"
    for item in items:
        yield lead + item
        lead = ",\n"
    yield "[]\n" if lead == "[\n" else "\n]\n"


def write(texts: Iterable[str | bytes], path: str | None = None, source: str = "-") -> None:
    """Write to the file at `path`, or to standard output. `source` is the input, which is never overwritten."""
    if path is not None and not os.path.basename(path):
        raise UsageError(f"-o needs the name of a file, and {path!r} has none. Add one, or leave out -o.")
    try:
        with _destination(path, source) as stream:
            for text in texts:
                stream.write(text.encode() if isinstance(text, str) else text)
            stream.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or error
        raise UsageError(f"can't write to {path or 'standard output'}: {cause}. Choose another place.") from error


@contextmanager
def _silenced_on_failure(stream: IO[str]) -> Iterator[None]:
    """Point a stream that fails at the null device.

    Python flushes the standard streams at exit, where a second failure would change the status to 120.
    """
    try:
        yield
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise


@contextmanager
def _destination(path: str | None, source: str) -> Iterator[IO[bytes]]:
    """The stream to write to. A file is replaced only once its new content is whole."""
    if path is None or path == "-":
        if sys.stdout is None:
            raise UsageError("standard output is closed. Leave it open, or name a file with -o.")
        with _silenced_on_failure(sys.stdout):
            yield sys.stdout.buffer
        return
    exists = os.path.exists(path)
    if exists and source != "-" and os.path.exists(source) and os.path.samefile(path, source):
        raise UsageError(f"{path} is the file being read. Name another for the output.")
    if exists and not os.path.isfile(path):
        with open(path, "wb") as device:
            yield device
        return
    with replacing(path) as file:
        yield file
