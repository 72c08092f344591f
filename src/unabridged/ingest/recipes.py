"""Chooses what to try next on a shallow, failed or doubtful file, from the remedies in its reading."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from msgspec import Struct
from msgspec.structs import replace as changed

from unabridged.errors import Option, Remedy
from unabridged.ingest import outcomes
from unabridged.ingest.jobs import MEMORY_BYTES, Job, default_seconds
from unabridged.kinds import TEXT_KINDS, by_suffix
from unabridged.limits import MIB, Limits
from unabridged.ocr.engines import engine_version, install_commands
from unabridged.options import OcrEngine, Options
from unabridged.plugins import Roster
from unabridged.store.records import TRUSTED, Failure, Fault, FileReading, Recipe

#: Unless told, a retry goes no further than this many times the default, or the run's own value if that is higher.
_LIMIT_FACTOR, _TIME_FACTOR, _MEMORY_FACTOR = 4, 4, 2

_NOT_A_READERS_FAULT = frozenset({Fault.UNREADABLE, Fault.ENCRYPTED, Fault.LIMIT, Fault.UNSAFE})


class Attempt(Struct, frozen=True):
    """One try at some bytes: what it was given, and why it failed if it did. A store keeps these as JSON."""

    recipe: Recipe
    seconds: float
    memory_bytes: int
    failure: Failure | None = None
    #: What its reading lacked, if that was worse than the one that the store kept.
    cause: str = ""

    @classmethod
    def of(cls, reading: FileReading, size: int) -> "Attempt":
        seconds = reading.seconds or default_seconds(size)
        return cls(reading.recipe, seconds, reading.memory_bytes or MEMORY_BYTES, reading.failure)


@dataclass(frozen=True, slots=True)
class RetryOptions:
    """What the user adds to a retry. A value that is given is used as it is, and never raised."""

    password: str | None = field(default=None, repr=False)
    encoding: str | None = None
    ocr: bool = True
    ocr_lang: str | None = None
    ocr_engine: OcrEngine | None = None
    limits: Mapping[str, int] = field(default_factory=dict)
    seconds: float | None = None
    memory_bytes: int | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """One recipe to try, as the backlog shows it."""

    name: str
    description: str
    #: None while it waits for something that only the user can give.
    job: Job | None


def next_steps(
    reading: FileReading, attempts: Sequence[Attempt], suffix: str, size: int, readers: Roster, given: RetryOptions
) -> Iterator[Step]:
    """The untried recipes, the most promising first. `attempts` starts with that of the run."""
    own = Attempt.of(reading, size)
    # How each job last failed. One that lacked a password has not really been tried.
    tried = {_job(attempt): attempt.failure for attempt in attempts}
    with_engine = (
        [_ocr_step("read it with OCR", _job(own), given)] if len(attempts) == 1 and reading.lacks_engine else []
    )
    if reading.status in TRUSTED:  # it is in the backlog for a picture of text or a doubt alone
        yield from with_engine
        yield from (step for step in _settling_doubts(own, reading, given) if step.job not in tried)
        return
    remedies = outcomes.remedies(reading)
    steps = [
        # A recipe that ran out of something deserves more of it before it is given up.
        *_with_more_resources(attempts[-1], attempts[0], outcomes.remedies_for(attempts[-1].failure), size, given),
        *_with_more_resources(own, attempts[0], remedies, size, given),
        *_with_encoding(own, reading, suffix, remedies, given),
        *_with_ocr(own, remedies, given),
        *_other_readers(own, reading, attempts[0].recipe, readers),
        *_settling_doubts(own, reading, given),
    ]
    locked = [job for job, failure in tried.items() if Remedy(Option.PASSWORD) in outcomes.remedies_for(failure)]
    for job in [_job(own)] if outcomes.wants_password(reading) else locked:
        yield Step("password", "retry with --password", job if given.password else None)
    yield from (step for step in steps if step.job not in tried)
    yield from with_engine
    if len(attempts) == 1 and reading.failure and reading.failure.fault is Fault.CRASHED:
        yield Step("again", "read it once more, in case the crash was not the file's fault", _job(own))


def got_further(new: FileReading, old: FileReading, step: Step) -> bool:
    """Whether a try that is no better has passed the old obstacle, so that its own is the one to report."""
    if step.name == "encoding" and outcomes.settles_doubts(new, old):
        return True
    # Another reader meets an obstacle of its own, which says less of the file than the preferred reader's.
    passed = not outcomes.wants_password(new) if step.name == "password" else step.name != "reader"
    return passed and not outcomes.is_worse(new, old)


def _job(attempt: Attempt, **recipe: object) -> Job:
    return Job(changed(attempt.recipe, **recipe), None, attempt.seconds, attempt.memory_bytes)


def _with_more_resources(
    attempt: Attempt, first: Attempt, remedies: Sequence[Remedy], size: int, given: RetryOptions
) -> Iterator[Step]:
    fault = attempt.failure.fault if attempt.failure else None
    if fault is Fault.OVERDUE:
        levels = [given.seconds] if given.seconds else _levels(default_seconds(size), first.seconds, _TIME_FACTOR)
        if seconds := next((level for level in levels if level > attempt.seconds), None):
            yield Step("timeout", f"allow it {seconds:g} s", replace(_job(attempt), seconds=seconds))
    if fault is Fault.MEMORY:
        levels = (
            [given.memory_bytes] if given.memory_bytes else _levels(MEMORY_BYTES, first.memory_bytes, _MEMORY_FACTOR)
        )
        if cap := next((int(level) for level in levels if level > attempt.memory_bytes), None):
            yield Step("memory", f"allow it {cap // MIB:,} MiB", replace(_job(attempt), memory_bytes=cap))
    for remedy in remedies:
        if remedy.option is Option.LIMIT and remedy.value in Limits.__dataclass_fields__:
            yield from _higher_limit(attempt, remedy.value, remedy.needed, given)


def _levels(default: float, first: float, factor: int) -> list[float]:
    return [default, factor * max(default, first)]


def _higher_limit(attempt: Attempt, name: str, needed: int, given: RetryOptions) -> Iterator[Step]:
    limits = dict(attempt.recipe.limits)
    default: int = getattr(Limits(), name)
    levels = [given.limits[name]] if name in given.limits else [default, _LIMIT_FACTOR * default]
    if value := next((level for level in levels if level > limits.get(name, default) and level >= needed), None):
        job = _job(attempt, limits=changed_limits(limits | {name: value}))
        yield Step("limit", f"raise the limit {name} to {value:,}", job)
    else:
        yield Step("limit", f"if you trust the file, retry with a higher --limit {name}=N", None)


def changed_limits(limits: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
    """The limits that differ from their defaults, as a `Recipe` holds them."""
    defaults = Limits()
    return tuple(sorted((name, value) for name, value in limits.items() if value != getattr(defaults, name)))


def _with_encoding(
    own: Attempt, reading: FileReading, suffix: str, remedies: Sequence[Remedy], given: RetryOptions
) -> Iterator[Step]:
    # Any bytes at all can be decoded as some encoding, so only a name that promises text earns the try.
    if Remedy(Option.ENCODING) not in remedies or (reading.failure and by_suffix(suffix) not in TEXT_KINDS):
        return
    yield _encoding_step(own, given)


def _settling_doubts(own: Attempt, reading: FileReading, given: RetryOptions) -> Iterator[Step]:
    """The step for a guessed encoding. Only the user can name one: our own guess would pass for knowledge."""
    if any(doubt.code == "encoding" for doubt in reading.doubts):
        yield _encoding_step(own, given)


def _encoding_step(own: Attempt, given: RetryOptions) -> Step:
    if given.encoding:
        return Step("encoding", f"read it as {given.encoding}", _job(own, encoding=given.encoding))
    return Step("encoding", "retry this file with --encoding NAME", None)


def _with_ocr(own: Attempt, remedies: Sequence[Remedy], given: RetryOptions) -> Iterator[Step]:
    if own.recipe.ocr == "off" and Remedy(Option.OCR, "auto") in remedies:
        yield _ocr_step("read it with OCR", _job(own, ocr="auto"), given)
    if own.recipe.ocr != "force" and Remedy(Option.OCR, "force") in remedies:
        yield _ocr_step("read every page with OCR", _job(own, ocr="force"), given)
    if given.ocr_engine and own.recipe.ocr_engine not in (None, given.ocr_engine):
        yield _ocr_step(f"read it with {given.ocr_engine}", _job(own), given)
    if Remedy(Option.OCR_LANG) in remedies and given.ocr_lang:
        yield _ocr_step(f"read it with OCR in {given.ocr_lang}", _job(own), given)
    elif Remedy(Option.OCR_LANG) in remedies:
        yield Step("ocr", "if it is in another language, retry with --ocr-lang CODES", None)


def _ocr_step(description: str, job: Job, given: RetryOptions) -> Step:
    """The step that runs a job with the language and the engine that the user gave, or else with its own."""
    if not given.ocr:
        return Step("ocr", f"{description}: retry without --ocr off", None)
    engine = given.ocr_engine or job.recipe.ocr_engine
    if not engine_version(Options(ocr_engine=engine)):
        return Step("ocr", f"to {description}, run: {install_commands(engine)}", None)
    recipe = changed(job.recipe, ocr_lang=given.ocr_lang or job.recipe.ocr_lang, ocr_engine=engine)
    return Step("ocr", description, replace(job, recipe=recipe))


def _other_readers(own: Attempt, reading: FileReading, asked: Recipe, readers: Roster) -> Iterator[Step]:
    if asked.reader or (reading.failure and reading.failure.fault in _NOT_A_READERS_FAULT):
        return
    for name in readers.alternatives(reading.kind):
        if reading.reader and name != reading.reader.name:
            yield Step("reader", f"read it with the reader {name}", _job(own, reader=name))
