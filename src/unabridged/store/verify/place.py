"""Tells a store from landing pages."""

import os
from pathlib import Path

from unabridged.errors import InputError
from unabridged.store.database import FILE_NAME
from unabridged.store.verify.database import verify_store
from unabridged.store.verify.pages import verify_pages
from unabridged.store.verify.verdict import Verdict


def verify(place: str | os.PathLike[str], tenant: str | None = None, profile: str | None = None) -> Verdict:
    if not os.path.exists(place):
        raise InputError(f"there is nothing at {os.fspath(place)!r}. Name a store, or a folder of landing pages.")
    path = Path(place)
    if path.name == FILE_NAME and path.is_file():
        path = path.parent
    if os.path.exists(path / FILE_NAME):
        return verify_store(path, tenant, profile)
    return verify_pages(path)
