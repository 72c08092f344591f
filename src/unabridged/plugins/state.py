"""Small JSON files that carry the version of their format, and appear whole or not at all."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from unabridged.errors import UsageError

_FORMAT = 1


def load(path: Path, fields: Mapping[str, type]) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}. Check its permissions.") from error
    except ValueError:
        record = None
    if isinstance(record, dict) and isinstance(record.get("format"), int):
        if record["format"] > _FORMAT:
            raise UsageError(f"{path} was written by a later version of unabridged. Upgrade this one.")
        if all(isinstance(record.get(name), kind) for name, kind in fields.items()):
            return record
    raise UsageError(f"{path} is damaged. Delete it, then seal or activate that release again.")


def save(path: Path, record: Mapping[str, object], *, replace: bool) -> bool:
    """Whether it was written. Without `replace`, the first of several writers wins."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8") as file:
            json.dump({"format": _FORMAT, **record}, file, indent=1)
            file.flush()
            os.fsync(file.fileno())
        (os.replace if replace else os.link)(draft, path)
    except OSError as error:
        if isinstance(error, FileExistsError) and path.exists():
            return False
        raise UsageError(f"can't write {path}: {error.strerror}. Make room, or set XDG_DATA_HOME.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return True
