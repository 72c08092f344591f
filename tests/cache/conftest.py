import os
from pathlib import Path

import pytest

from unabridged.cache import pack
from unabridged.document import cached, session


@pytest.fixture
def folder(monkeypatch):
    """The cache's folder, with thresholds that make small files count as large."""
    monkeypatch.setattr(cached, "SMALL_BYTES", 0)
    monkeypatch.setattr(cached, "DEEP_WEIGHT", 2000)
    monkeypatch.setattr(pack, "_BATCH_WEIGHT", 120)
    return Path(os.environ["XDG_CACHE_HOME"]) / "unabridged"


@pytest.fixture
def readings(monkeypatch):
    """The kinds of the files whose readers have been opened."""
    opened, open_contents = [], session.open_contents
    monkeypatch.setattr(session, "open_contents", lambda *given: opened.append(given[1]) or open_contents(*given))
    return opened
