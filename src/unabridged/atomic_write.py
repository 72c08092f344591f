"""Replaces a file only once its new content is whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A file that replaces `path` when the block ends. A link is followed, and permissions are kept."""
    target = os.path.realpath(path)
    # The target's name may have no room for an ending.
    temporary = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(target):
                os.chmod(temporary, os.stat(target).st_mode)
            yield file
        os.replace(temporary, target)
    finally:
        with suppress(OSError):
            os.remove(temporary)
