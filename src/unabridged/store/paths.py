"""The names under which a store keeps files."""

import os
import re

from unabridged.store.database import encode_path


def is_url(path: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+://", path))


def stored_path(path: str) -> str:
    """The store's name for a path or a URL as a user wrote it."""
    return path if is_url(path) else os.path.realpath(path)


def spans(under: str | None) -> list[tuple[bytes, bytes]]:
    """The ranges of stored paths that are `under` itself, or lie inside it."""
    if under is None:
        return [(b"", b"\xff" * 4096)]
    stem = encode_path(under.rstrip(os.sep))
    return [(stem, stem + b"\0"), (stem + os.sep.encode(), stem + bytes([ord(os.sep) + 1]))]
