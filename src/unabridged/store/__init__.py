"""The store: one SQLite file of documents, their fragments and their ledgers."""

from unabridged.errors import CursorError
from unabridged.store.changes import Change
from unabridged.store.database import StoreError
from unabridged.store.records import Scope, Status, StoreEntry
from unabridged.store.store import Store

__all__ = ["Change", "CursorError", "Scope", "Status", "Store", "StoreEntry", "StoreError"]
