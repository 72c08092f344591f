"""The public functions `ingest`, `backlog` and `retry`. Each checks its arguments before any work is done."""

import dataclasses
import math
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence

from unabridged import plugins
from unabridged.document.opening import check_numbers, check_ocr
from unabridged.errors import InputError, UsageError
from unabridged.ingest.disk import Disk
from unabridged.ingest.jobs import MEMORY_BYTES, SECONDS, Job
from unabridged.ingest.recipes import RetryOptions, changed_limits
from unabridged.ingest.retrying import Item, Retry, count_doubtful, entries_of, item_of
from unabridged.ingest.rules import CREDENTIALS, Rules
from unabridged.ingest.run import Run
from unabridged.ingest.session import Progress, Summary, session
from unabridged.ingest.sources import Path
from unabridged.ingest.urls import Urls
from unabridged.limits import MIB, Limits
from unabridged.options import NumberMode, OcrEngine, OcrMode
from unabridged.remote.urls import StorageOptions, identity, is_url
from unabridged.store import Scope, Store
from unabridged.store.paths import stored_path
from unabridged.store.records import Recipe

_LEAST_MEMORY_BYTES = 64 * MIB
_MOST_MEMORY_BYTES = 1 << 50
_MOST_JOBS = 10_000
_MOST_SECONDS = 7 * 24 * 3600
_SETTINGS = ("exclude", "include")


def ingest(
    paths: Path | Iterable[Path],
    store: Path,
    *,
    tenant: str = "default",
    profile: str = "default",
    prune: bool = False,
    force: bool = False,
    exclude: Sequence[str] = (),
    include: Sequence[str] = (),
    config: Path | None = None,
    reader: str | None = None,
    ocr: OcrMode = "auto",
    ocr_lang: str | None = None,
    ocr_engine: OcrEngine | None = None,
    password: str | None = None,
    encoding: str | None = None,
    limits: Limits | None = None,
    docs_only: bool = True,
    all: bool = False,
    numbers: NumberMode = "exact",
    jobs: int | None = None,
    timeout: float | None = None,
    memory: int = MEMORY_BYTES,
    scheduler: str | None = None,
    storage_options: StorageOptions | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Read files, folders, URLs and prefixes into the store in the folder `store`, which is made if need be.

    `timeout` is in seconds and `memory` in bytes, both for one file. Without a `timeout`, a file gets 60 seconds and 5
    more for each MiB. Ctrl+C raises `Interrupted`.
    `prune` refuses a folder that looks like an empty mount point, unless `force` is given.
    `storage_options` go to the fsspec file system of each URL.
    """
    if not (paths := _listed(paths)):
        raise UsageError("there is nothing to ingest. Name a file, a folder or a URL.")
    _check(jobs, timeout, memory, encoding)
    check_ocr(ocr, ocr_lang, ocr_engine)
    check_numbers(numbers)
    settings = plugins.load_config(config)
    rules = _rules(settings, exclude, include)
    limits = limits or Limits()
    disk = Disk((path for path in paths if not is_url(path)), rules, store, prune)
    urls = Urls(filter(is_url, paths), rules, limits, storage_options, store)
    readers = plugins.roster(settings, reader)
    # How long we wait for a server has no bearing on what is read.
    changed = changed_limits(dataclasses.asdict(limits) | {"network_seconds": Limits().network_seconds})
    recipe = Recipe(
        reader,
        ocr,
        ocr_lang,
        encoding,
        docs_only,
        changed,
        bool(all),
        numbers,
        not rules.is_on(CREDENTIALS),
        ocr_engine,
    )
    scope = Scope(tenant, profile)
    with session(store, scope, readers, create=True, jobs=jobs, scheduler=scheduler, progress=progress) as running:
        job = Job(recipe, password or None, timeout or SECONDS, memory, grows=timeout is None)
        run = Run(running, [disk, urls] if urls.roots else [disk], rules, job, limits, readers)
        urls.check(running.store)
        if prune and not force:
            run.check_mounted()
        if progress:
            threading.Thread(target=run.count, name="count", daemon=True).start()
        run.screen()
        run.read_all(prune)
        if prune:
            run.prune(force)
        running.summary.doubtful = count_doubtful(running.store, sorted(run.roots))
    return running.summary


def backlog(
    store: Path,
    paths: Path | Iterable[Path] = (),
    *,
    tenant: str = "default",
    profile: str = "default",
    config: Path | None = None,
) -> Iterator[Item]:
    """The shallow, failed and doubtful files, or those under `paths`, each with its cause and its next recipe."""
    readers = plugins.roster(config)
    with Store.open(store, Scope(tenant, profile)) as opened, opened.snapshot():
        for entry in entries_of(opened, _known(opened, paths)):
            yield item_of(opened, entry, readers)


def retry(
    store: Path,
    paths: Path | Iterable[Path] = (),
    *,
    tenant: str = "default",
    profile: str = "default",
    config: Path | None = None,
    ocr: bool = True,
    ocr_lang: str | None = None,
    ocr_engine: OcrEngine | None = None,
    password: str | None = None,
    encoding: str | None = None,
    limits: Mapping[str, int] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    scheduler: str | None = None,
    storage_options: StorageOptions | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Try each file's recipes in turn, until it leaves the backlog or has none left, and keep the best result.

    `limits` (by name), `timeout` and `memory` are what a file that ran out of them gets, in place of the usual raise.
    """
    _check(jobs, timeout, memory, encoding)
    check_ocr("auto" if ocr else "off", ocr_lang, ocr_engine)
    readers = plugins.roster(config)
    paths = _listed(paths)
    given = RetryOptions(password or None, encoding, ocr, ocr_lang, ocr_engine, limits or {}, timeout, memory)
    scope = Scope(tenant, profile)
    with session(store, scope, readers, create=False, jobs=jobs, scheduler=scheduler, progress=progress) as running:
        under = _known(running.store, paths)
        urls = Urls(filter(is_url, paths), Rules(), Limits(), storage_options, store)
        Retry(running, readers, given, urls).try_all(under)
        running.summary.doubtful = count_doubtful(running.store, under)
    return running.summary


def _listed(paths: Path | Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _known(store: Store, paths: Path | Iterable[Path]) -> list[str]:
    """Resolve the paths, and refuse any that the store does not have."""
    resolved = {stored_path(os.fspath(path)): identity(os.fspath(path)) for path in _listed(paths)}
    for path, written in resolved.items():
        if not any(store.entries(under=path)):
            raise InputError(f"{written}: the store has no such file or folder. Check the path, or ingest it first.")
    return sorted(resolved)


def _check(jobs: int | None, timeout: float | None, memory: int | None, encoding: str | None) -> None:
    if jobs is not None and jobs < 1:
        raise UsageError(f"{jobs} jobs can do no work. Give 1 or more.")
    if jobs is not None and jobs > _MOST_JOBS:
        raise UsageError(f"no machine can run so many jobs. Give at most {_MOST_JOBS:,}.")
    if timeout is not None and not (math.isfinite(timeout) and 0 < timeout <= _MOST_SECONDS):
        raise UsageError(f"{timeout:g} is no timeout. Give more than 0 seconds, and at most a week's.")
    if memory is not None and not _LEAST_MEMORY_BYTES <= memory <= _MOST_MEMORY_BYTES:
        raise UsageError(f"no worker can run with {memory:,} bytes of memory. Give 64M to 1024T, as in --memory 2G.")
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, ValueError):
        raise UsageError(f"{encoding!r} is not a known encoding. Name one such as utf-8 or cp1252.") from None


def _rules(config: plugins.Config, exclude: Sequence[str], include: Sequence[str]) -> Rules:
    for name, value in config.ingest.items():
        if name not in _SETTINGS:
            raise UsageError(f"{config.path}: {name!r} is no setting of [ingest]. It takes `exclude` and `include`.")
        if not (isinstance(value, list) and all(isinstance(pattern, str) for pattern in value)):
            raise UsageError(f'{config.path}: `{name}` must be a list of patterns. Write {name} = ["*.log"].')
    exclude, include = ([given] if isinstance(given, str) else given for given in (exclude, include))
    return Rules([*config.ingest.get("exclude", ()), *exclude], [*config.ingest.get("include", ()), *include])
