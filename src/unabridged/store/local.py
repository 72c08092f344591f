"""Refuses a URL as a place to write, which the file system would take for a folder named `s3:`."""

import os
import re

from unabridged.errors import UsageError


def check_local(place: str | os.PathLike[str], what: str) -> None:
    """Unlike `is_url`, it refuses a URL even where such a folder exists, and one that `Path` has left one slash."""
    if found := re.match(r"([A-Za-z][A-Za-z0-9+.-]+)(::[\w:]+)?:/", os.fspath(place)):
        raise UsageError(
            f"{what} must be on this machine, and can't be a URL ({found[1]}://). "
            "Name a local path, and upload it afterwards."
        )
