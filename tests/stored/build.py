"""Makes a sample of each stored format in a new folder: `python tests/stored/build.py tests/stored/v3`."""

import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from PIL import Image, ImageDraw

from unabridged.cli import main

SAMPLES = Path(__file__).parents[2] / "samples"


def run(*arguments):
    if main([str(argument) for argument in arguments]):
        sys.exit(f"failed: {arguments}")


def fill(docs, store):
    """Files that are complete, in doubt, shallow, failed, excluded, changed and deleted, and a second tenant."""
    for name in ("report.docx", "orders.xlsx"):
        shutil.copy(SAMPLES / name, docs)
    scan = Image.new("1", (400, 200), 1)
    ImageDraw.Draw(scan).text((20, 20), "A scanned letter")
    scan.save(docs / "scan.pdf")
    (docs / "noise.bin").write_bytes(bytes(range(256)))
    (docs / "uv.lock").write_text("version = 1\n")
    (docs / "prices.txt").write_text("A café au lait costs £3, and a crème brûlée £5.\n", encoding="cp1252")
    (docs / "gone.txt").write_text("Deleted later.\n")
    (docs / "notes.md").write_text("# Notes\n\nThe first draft.\n")
    flags = "--store", store, "--ocr", "off"
    run("ingest", docs, *flags)
    (docs / "gone.txt").unlink()
    (docs / "notes.md").write_text("# Notes\n\nThe second draft, with Größe and 倉庫.\n", encoding="utf-8")
    run("ingest", docs, *flags, "--prune")
    run("ingest", docs / "notes.md", *flags, "--tenant", "acme")


def copy_as_if_from_root(store, root, target):
    """Nothing of this machine stays: no path, no file's stat, and no freed page."""
    with closing(sqlite3.connect(store / "store.sqlite", isolation_level=None)) as connection:
        for table in ("files", "feed_files"):
            connection.execute(f"UPDATE {table} SET path = substr(path, ?)", (len(os.fsencode(root)) + 1,))
        connection.execute("UPDATE files SET signature = ''")
        connection.execute("PRAGMA journal_mode = DELETE")
        connection.execute("PRAGMA page_size = 1024")
        connection.execute("VACUUM")
        connection.execute("PRAGMA journal_mode = WAL")
    shutil.copy(store / "store.sqlite", target)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        (root / "docs").mkdir()
        fill(root / "docs", root / "kb")
        copy_as_if_from_root(root / "kb", root, folder)
        for format, name in (("chunks", "chunks.jsonl"), ("ndjson", "documents.ndjson"), ("pages", "pages")):
            run("store", "export", "--store", root / "kb", "--all", "--format", format, "-o", folder / name)
