"""Finds the credentials that a store already holds. Their sources may be gone, so the stored text is looked at."""

import io
from itertools import groupby, islice

from unabridged.detect import credentials
from unabridged.store import Entry, Store
from unabridged.store.words import plain

#: More than the bytes of a file that are searched for a key.
_FRAGMENTS = 2048


def holds_credentials(store: Store, entry: Entry) -> bool:
    """Whether one version of a file is a file of credentials, or has one among its attachments or members."""
    if not (reading := store.reading(entry)):
        return False
    parts = reading.coverage.parts if reading.coverage else []
    names = [entry.path, *(line.part for line in parts if line.extracted.attachments)]
    if any(credentials.by_name(name) or name.lower().endswith(".key") for name in names):
        return True
    for _, fragments in groupby(store.fragments(entry), lambda fragment: fragment.part):
        markdown = "".join(fragment.own_text for fragment in islice(fragments, _FRAGMENTS))
        # Plain text and JSON are stored as they are written, and other kinds with Markdown's escapes.
        if any(credentials.by_content("", io.BytesIO(text.encode())) for text in (markdown, plain(markdown)[0])):
            return True
    return False
