"""Hands bytes to a runner, as a run does."""

import hashlib
import io
import threading

from unabridged.ingest.jobs import Capture, Job
from unabridged.store.records import Recipe

NO_OCR = Recipe(ocr="off")


def capture_of(data, name, file=None):
    return Capture(file or io.BytesIO(data), name, len(data), hashlib.sha256(data).hexdigest())


def extracted(runner, data, name="file.md", recipe=NO_OCR, *, file=None, **job):
    """The reading, and the fragments that were staged."""
    fragments = []
    reading = runner.extract(capture_of(data, name, file), Job(recipe, **job), fragments.extend, threading.Event())
    return reading, fragments


def whole(fragments):
    return "".join(fragment.own_text for fragment in fragments)
