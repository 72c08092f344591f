"""The store: one SQLite file of documents, their fragments and their ledgers."""

from unabridged.store.database import StoreError
from unabridged.store.records import Entry, Scope, Status
from unabridged.store.store import Store

__all__ = ["Entry", "Scope", "Status", "Store", "StoreError"]
