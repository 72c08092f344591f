"""The hashes of all that a release's folder holds."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping

#: Stands in place of the hash of a link, a pipe or a device.
NO_FILE = ""
#: Stands for a folder, since Python imports even an empty one as a package.
_FOLDER = "folder"
_NAMED = 3


def hashes_of(folder: str) -> dict[str, str]:
    return dict(sorted(_walk(folder)))


def digest_of(hashes: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()


def differences(sealed: Mapping[str, str], found: Mapping[str, str]) -> str:
    changed = sorted(path for path in {*sealed, *found} if sealed.get(path) != found.get(path))
    named = ", ".join(f"{path} {_fate(sealed.get(path), found.get(path))}" for path in changed[:_NAMED])
    return named + (f", and {len(changed) - _NAMED} more" if len(changed) > _NAMED else "")


def _fate(sealed: str | None, found: str | None) -> str:
    if found == NO_FILE:
        return "is a link or a special file"
    return "was added" if sealed is None else "was removed" if found is None else "was changed"


def _walk(folder: str) -> Iterator[tuple[str, str]]:
    pending = [(folder, "")]
    while pending:
        inside, prefix = pending.pop()
        with os.scandir(inside) as items:
            for item in items:
                path = prefix + item.name
                if item.is_dir(follow_symlinks=False):
                    pending.append((item.path, path + "/"))
                    yield path, _FOLDER
                elif item.is_file(follow_symlinks=False):
                    with open(item.path, "rb") as file:
                        yield path, hashlib.file_digest(file, "sha256").hexdigest()
                else:
                    yield path, NO_FILE
