"""Replaces a file only once its new content is whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A link is followed, and a file that exists keeps its permissions."""
    target = os.path.realpath(path)
    # The target's name may have no room for an ending.
    draft = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if os.path.exists(target):
                os.chmod(draft, os.stat(target).st_mode)
            yield file
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.remove(draft)
