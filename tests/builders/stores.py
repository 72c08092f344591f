"""Puts documents into a store, without reading any file."""

import hashlib

from unabridged.store.records import Failure, Fault, FileReading, FileRecord, Fragment, Recipe, Status

#: For a store with one scope.
BACK_TO_FORMAT_1 = """
DROP TABLE outdated; DROP TABLE mounts; DROP TABLE languages; DROP TABLE stems_1; DROP INDEX readings_to_search;
DROP TABLE feed_files; DROP TABLE feed_deletes; DROP TABLE feed_writers; DROP TABLE erasures;
DROP INDEX files_by_reading; CREATE INDEX files_by_reading ON files (reading); PRAGMA user_version = 1
"""


def fragments(*texts, first=0):
    return [
        Fragment(n, 0, "body", (), 0, f"p{n + 1}", f"p{n + 1}", text, f"id{n}", 1)
        for n, text in enumerate(texts, first)
    ]


def file_record(path, *texts):
    data = "\n".join(texts).encode()
    return FileRecord(path, len(data), "stat", hashlib.sha256(data).hexdigest())


def staged_reading(store, *texts, status=Status.COMPLETE):
    staged = store.writer.stage()
    staged(fragments(*texts))
    if status is Status.FAILED:
        return FileReading(status, Recipe(), failure=Failure(Fault.CRASHED, "it crashed")), staged
    return FileReading(status, Recipe(), kind="text", fragments=len(texts)), staged


def put(store, path, *texts, status=Status.COMPLETE, key="key", commit=True):
    store.writer.put(file_record(path, *texts), key, *staged_reading(store, *texts, status=status))
    if commit:
        store.writer.commit()


def contents(store, **choice):
    return [(entry.path, [fragment.text for fragment in store.fragments(entry)]) for entry in store.entries(**choice)]
