"""Has the caller's vision model describe each figure once, within a time limit, and keeps what it says."""

import contextvars
import hashlib
import logging
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from unabridged.cache import codec
from unabridged.cache.folder import CacheFolder
from unabridged.coverage.ledger import Coverage, Status
from unabridged.coverage.output import OutputCounter
from unabridged.document.endpoint import Endpoint, EndpointError, EndpointTimeout
from unabridged.document.figures import DocumentFigure, document_figure, stored_pictures
from unabridged.document.guard import as_refusal
from unabridged.document.images import MAX_PIXELS, shown_bytes, size_of
from unabridged.errors import InputError, Option, Remedy, UnabridgedError, UsageError, cause_of
from unabridged.limits import Limits
from unabridged.model import Block, Doubt, Figure, Omission, OmissionCode, Reason
from unabridged.render.view import View

#: A function from a figure to its description, or the name of a model at an OpenAI-compatible endpoint.
Describe = Callable[[DocumentFigure], str | None] | str

#: An icon has no longer side than this, and a rule no thicker one: in pixels, or on a page in points.
_ICON, _RULE = 32, 4
#: So many calls of an endpoint run at once, for figures that lie within so many blocks.
_CALLS_AT_ONCE, _BLOCKS_AHEAD = 4, 200
#: A model that says more has run away.
_MOST_CHARS = 20_000
_KEY_DIGITS = 40

#: What each function has said, by picture. Nothing tells two functions apart but their identity, so it dies with them.
_SAID_BY: MutableMapping[object, dict[str, str]] = weakref.WeakKeyDictionary()


class _Call(NamedTuple):
    """A description that is under way."""

    future: Future[object]
    deadline: float


class Describer:
    """The step that gives figures their descriptions."""

    key = "described"

    def __init__(self, describe: Describe, limits: Limits) -> None:
        self._limits = limits
        self._model = Endpoint(describe, limits.describe_seconds) if isinstance(describe, str) else describe
        if not callable(self._model) and not isinstance(self._model, Endpoint):
            raise UsageError("`describe` is a function from a figure to text, or the name of a model.")
        self._cache_key = getattr(self._model, "cache_key", None)
        self._folder: CacheFolder | None = None
        #: By the digest of a picture: its description, which is empty if it is to have none.
        self._said: dict[str, str] = {}
        self._failures: dict[str, Omission] = {}
        self._calls: dict[str, _Call] = {}
        #: What the coverage is to say of each block that has come out, by its address and its pictures.
        self._reports: dict[tuple[str, ...], tuple[list[Doubt], list[Omission]]] = {}

    def cache_in(self, folder: CacheFolder) -> None:
        """From now on, keeps descriptions for other documents: on disk if the model has a key, and else in memory."""
        if isinstance(self._cache_key, str):
            self._folder = folder
        else:
            with suppress(TypeError):  # not every callable can be a weak key
                self._said = _SAID_BY.setdefault(self._model, {})

    def applied(self, blocks: Iterable[Block]) -> Iterator[Block]:
        held: deque[tuple[Block, list[tuple[Figure, str]]]] = deque()
        for block in blocks:
            pictures = stored_pictures(block, View())
            held.append((block, [(figure, self._start(figure, read, block.address)) for figure, read in pictures]))
            while held and (len(held) > _BLOCKS_AHEAD or not any(key in self._calls for _, key in held[0][1])):
                yield self._filled(*held.popleft())
        while held:
            yield self._filled(*held.popleft())

    def reported(self, coverage: Coverage, prefix: str) -> Coverage:
        reports = [report for (address, *_), report in self._reports.items() if address.startswith(prefix)]
        doubts = [doubt for found, _ in reports for doubt in found]
        losses = [loss for _, found in reports for loss in found]
        status = coverage.status
        if reports and status in (Status.COMPLETE, Status.PROVISIONAL):
            status = Status.PARTIAL if losses else Status.PROVISIONAL
        return replace(
            coverage, status=status, doubts=[*coverage.doubts, *doubts], omissions=[*coverage.omissions, *losses]
        )

    def _start(self, figure: Figure, read: Callable[[], bytes], address: str) -> str:
        """Starts on a figure, unless its picture is known, and gives the picture's digest."""
        key = f"unread at {address}"
        try:
            with as_refusal(""):
                if self._is_tiny(figure, stored := read()):
                    return ""
                shown = shown_bytes(figure, stored, self._limits)
            key = _digest(hashlib.sha256(shown).hexdigest(), figure.crop)
            if not (key in self._said or key in self._failures or key in self._calls or self._recall(key)):
                # It has its bytes, since the source may be read by this thread alone.
                held = replace(figure, read=partial(bytes, stored), draw=None, original=None)
                given = document_figure(held, address, self._limits, partial(as_refusal, ""), shown)
                self._call(key, given)
        except (InputError, UsageError):
            raise
        except UnabridgedError as error:
            if not figure.is_preview:  # what that shows is read by itself
                self._failures[key] = _no_image(error)
        return key

    def _is_tiny(self, figure: Figure, data: bytes) -> bool:
        sizes: list[tuple[float, float]] = []
        if isinstance(box := figure.locator, tuple):
            sizes.append((box[2] - box[0], box[3] - box[1]))
        with suppress(UnabridgedError):  # a function may know what to do with a drawing
            sizes.append(size_of(data, self._limits))
        return any(max(size) <= _ICON or min(size) <= _RULE for size in sizes)

    def _call(self, key: str, figure: DocumentFigure) -> None:
        if not isinstance(self._model, Endpoint):  # a function is not known to be safe for two threads
            self._calls[key] = _started(partial(self._model, figure), self._limits.describe_seconds)
            self._finish(key)
            return
        ask = self._model.request(figure.image(MAX_PIXELS).data_url)
        if len(self._calls) >= _CALLS_AT_ONCE:
            self._finish(next(iter(self._calls)))
        self._calls[key] = _started(ask, self._limits.describe_seconds)

    def _finish(self, key: str) -> None:
        """Waits for a call, and enters its answer or its failure."""
        future, deadline = self._calls.pop(key)
        wait([future], min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX))
        if not future.done() or isinstance(error := future.exception(), EndpointTimeout):
            self._failures[key] = _too_slow(self._limits.describe_seconds)
        elif isinstance(error, EndpointError):
            self._failures[key] = _not_described(*error.args)
        elif isinstance(error, UnabridgedError):  # from `figure.image()`
            self._failures[key] = _no_image(error)
        elif isinstance(error, Exception):
            # Its message may quote a key, so it stays out of the output.
            logging.getLogger("unabridged").info("the describe function failed", exc_info=error)
            cause = f"the function raised {type(error).__name__}"
            self._failures[key] = _not_described(cause, "the logger `unabridged` has the traceback, at level INFO")
        elif not isinstance(answer := future.result(), str | None):
            self._failures[key] = _not_described(f"the function gave {type(answer).__name__}", "have it give a string")
        else:
            self._remember(key, _tidied(answer or ""))

    def _filled(self, block: Block, pictures: list[tuple[Figure, str]]) -> Block:
        for figure, key in pictures:
            if key in self._calls:
                self._finish(key)
            figure.description, figure.not_described = self._said.get(key, ""), self._failures.get(key)
        if any(figure.description or figure.not_described for figure, _ in pictures):
            counter = OutputCounter()
            for figure, _ in pictures:
                counter.add_description(figure, block.address)
            self._reports[block.address, *(key for _, key in pictures)] = counter.doubts, counter.omissions.records()
        return block

    def _recall(self, key: str) -> bool:
        if self._folder and (file := self._folder.open(self._file_name(key))):
            with file, suppress(codec.Unusable, UnicodeError):
                self._said[key] = codec.read_record(file).decode()
        return key in self._said

    def _remember(self, key: str, text: str) -> None:
        self._said[key] = text
        if self._folder:
            self._folder.write(self._file_name(key), [codec.record(text.encode())])

    def _file_name(self, key: str) -> str:
        return f"{_digest(key, self._cache_key)}.description"


def _started(work: Callable[[], object], seconds: int) -> _Call:
    """Runs work in a thread that can be left behind. An executor's threads would keep the process from exiting."""
    future: Future[object] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return _Call(future, time.monotonic() + seconds)


def _tidied(answer: str) -> str:
    text = answer.strip().encode(errors="replace").decode()
    return text if len(text) <= _MOST_CHARS else text[:_MOST_CHARS] + "…"


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:_KEY_DIGITS]


def _not_described(cause: str, advice: str) -> Omission:
    return Omission(
        "description of a figure", Reason.FAILED, cause=cause, advice=advice, code=OmissionCode.NOT_DESCRIBED
    )


def _no_image(error: UnabridgedError) -> Omission:
    return _not_described(cause_of(error), "look at it in the document's own program")


def _too_slow(seconds: int) -> Omission:
    late = _not_described(f"the model gave none in {seconds} s", "raise --limit describe_seconds=N")
    return replace(late, reason=Reason.LIMIT, remedy=Remedy(Option.LIMIT, "describe_seconds"))
