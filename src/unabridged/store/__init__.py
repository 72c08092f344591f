"""The store: one SQLite file of documents, their fragments and their ledgers."""

from unabridged.store.database import StoreError
from unabridged.store.records import Scope, Status, StoreEntry
from unabridged.store.store import Store

__all__ = ["Scope", "Status", "Store", "StoreEntry", "StoreError"]
