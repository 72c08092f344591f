"""A URL is no place to write."""

from pathlib import Path

import pytest

from unabridged.cli import main
from unabridged.errors import UsageError
from unabridged.ingest import ingest


def test_url_is_refused_as_a_store_and_as_output(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("words")
    for words in ("ingest a.txt --store", "read a.txt -o", "read a.txt --images", "view a.txt -o"):
        assert main([*words.split(), "s3://two/kb"]) == 2
        assert "can't be a URL" in capsys.readouterr().err
    for store in ("s3://two/kb", Path("s3://two/kb")):
        with pytest.raises(UsageError, match="can't be a URL"):
            ingest("a.txt", store)
    assert [each.name for each in tmp_path.iterdir()] == ["a.txt"]
