"""Writes a command's result, and never over one of its inputs."""

import os
from collections.abc import Iterable
from contextlib import suppress

from unabridged.atomic_write import replacing
from unabridged.errors import UsageError
from unabridged.source import Input


def check_target(out: str, inputs: Iterable[Input]) -> None:
    if not os.path.basename(out) or (os.path.exists(out) and not os.path.isfile(out)):
        raise UsageError(f"{out!r} is not the name of a file. Name one for the result.")
    for given in inputs:
        with suppress(OSError, AttributeError):  # one of them does not exist, or is no file on disk
            known = given if isinstance(given, str | os.PathLike) else given.fileno()  # type: ignore[union-attr]
            if os.path.samefile(out, known):
                raise UsageError(f"{out} is an input of this command, and is never overwritten. Name another file.")


def save(out: str, data: bytes) -> None:
    try:
        with replacing(out) as file:
            file.write(data)
    except OSError as error:
        raise UsageError(f"can't write to {out}: {error.strerror or error}. Choose another place.") from error
