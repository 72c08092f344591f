"""The information group."""

from contextlib import suppress
from datetime import datetime

from unabridged.parsers.rtf import Group
from unabridged.readers.rtf.definitions import Definitions, settings_of

_TEXTS = {"title": "title", "author": "author", "subject": "subject", "keywords": "keywords"}
_TIMES = {"creatim": "created", "revtim": "modified"}


def read_metadata(root: Group) -> dict[str, str]:
    definitions = Definitions(root)
    info = root.child("info")
    found = {}
    for entry in (*info.groups(), *(entry for pair in info.groups("upr") for entry in pair.child("ud").groups())):
        if entry.name in _TEXTS:
            found[_TEXTS[entry.name]] = definitions.plain_text(entry).strip()
        elif entry.name in _TIMES:
            settings = settings_of(entry)
            year, month, day, hour, minute = (settings.get(word) or 0 for word in ("yr", "mo", "dy", "hr", "min"))
            with suppress(ValueError, OverflowError):  # a time that was never set is all zeros
                found[_TIMES[entry.name]] = datetime(year, month, day, hour, minute).isoformat()
    return {key: value for key, value in found.items() if value}
