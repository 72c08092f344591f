import pytest

from unabridged.store import Store


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "kb"


@pytest.fixture
def store(folder):
    with Store.open(folder, create=True) as opened:
        yield opened
