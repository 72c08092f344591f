"""What to try next on a shallow or failed file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from msgspec import Struct
from msgspec.structs import replace as changed

from unabridged.ingest.jobs import MEMORY_BYTES, SECONDS, Job
from unabridged.ingest.outcomes import advice_of, asks_for_password, is_worse, settles_doubts, wants_password
from unabridged.kinds import TEXT_KINDS, by_suffix
from unabridged.limits import MIB, Limits
from unabridged.ocr import tesseract
from unabridged.plugins import Roster
from unabridged.store.records import TRUSTED, Failure, Fault, Reading, Recipe

#: Unless told, a retry goes no further than this many times the default, or the run's own value if that is higher.
_LIMIT_FACTOR, _TIME_FACTOR, _MEMORY_FACTOR = 4, 4, 2

# The advice in a refusal or an omission names the flag that would help.
_LIMIT = re.compile(r"--limit (\w+)=")
_FOUND = re.compile(r"is ([\d,]+), past the limit")
_WANTS_OCR = re.compile(r"--ocr auto|run OCR")
_TESSERACT_WAS_MISSING = "needs the tesseract program"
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
    def of(cls, reading: Reading) -> "Attempt":
        return cls(reading.recipe, reading.seconds or SECONDS, reading.memory_bytes or MEMORY_BYTES, reading.failure)


@dataclass(frozen=True, slots=True)
class Help:
    """What the user adds to a retry. A value that is given is used as it is, and never raised."""

    password: str | None = field(default=None, repr=False)
    encoding: str | None = None
    ocr: bool = True
    ocr_lang: str | None = None
    limits: Mapping[str, int] = field(default_factory=dict)
    seconds: float | None = None
    memory_bytes: int | None = None


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    description: str
    #: None while it waits for something that only the user can give.
    job: Job | None


def next_steps(
    reading: Reading, attempts: Sequence[Attempt], suffix: str, readers: Roster, given: Help
) -> Iterator[Step]:
    """The untried recipes, the most promising first. `attempts` starts with that of the run."""
    own = Attempt.of(reading)
    # The last word on each job. One that was locked out has not had its chance.
    tried = {_job(attempt): attempt.failure for attempt in attempts}
    if reading.status in TRUSTED:  # it is in the backlog for a doubt alone
        yield from (step for step in _settling_doubts(own, reading, given) if step.job not in tried)
        return
    advice = advice_of(reading)
    steps = [
        # A recipe that ran out of something deserves more of it before it is given up.
        *_more_room(attempts[-1], attempts[0], "", given),
        *_more_room(own, attempts[0], advice, given),
        *_with_encoding(own, reading, suffix, advice, given),
        *_with_ocr(own, advice, given),
        *_other_readers(own, reading, attempts[0].recipe, readers),
        *_settling_doubts(own, reading, given),
    ]
    locked = [job for job, failure in tried.items() if failure and asks_for_password(failure.cause)]
    for job in [_job(own)] if wants_password(reading) else locked:
        yield Step("password", "retry with --password", job if given.password else None)
    yield from (step for step in steps if step.job not in tried)
    if len(attempts) == 1 and _TESSERACT_WAS_MISSING in advice:
        yield _ocr_step("read it with OCR", _job(own), given)
    if len(attempts) == 1 and reading.failure and reading.failure.fault is Fault.CRASHED:
        yield Step("again", "read it once more, in case the crash was not the file's fault", _job(own))


def got_further(new: Reading, old: Reading, step: Step) -> bool:
    """Whether a try that is no better has passed the old obstacle, so that its own is the one to report."""
    if step.name == "encoding" and settles_doubts(new, old):
        return True
    # Another reader meets an obstacle of its own, which says less of the file than the preferred reader's.
    passed = not wants_password(new) if step.name == "password" else step.name != "reader"
    return passed and not is_worse(new, old)


def _job(attempt: Attempt, **recipe: object) -> Job:
    return Job(changed(attempt.recipe, **recipe), None, attempt.seconds, attempt.memory_bytes)


def _more_room(attempt: Attempt, first: Attempt, advice: str, given: Help) -> Iterator[Step]:
    fault = attempt.failure.fault if attempt.failure else None
    if fault is Fault.OVERDUE:
        rungs = [given.seconds] if given.seconds else _rungs(SECONDS, first.seconds, _TIME_FACTOR)
        if seconds := next((rung for rung in rungs if rung > attempt.seconds), None):
            yield Step("timeout", f"allow it {seconds:g} s", replace(_job(attempt), seconds=seconds))
    if fault is Fault.MEMORY:
        rungs = [given.memory_bytes] if given.memory_bytes else _rungs(MEMORY_BYTES, first.memory_bytes, _MEMORY_FACTOR)
        if size := next((int(rung) for rung in rungs if rung > attempt.memory_bytes), None):
            yield Step("memory", f"allow it {size // MIB:,} MiB", replace(_job(attempt), memory_bytes=size))
    for line in (attempt.failure.cause if attempt.failure else advice).splitlines():
        if (named := _LIMIT.search(line)) and hasattr(Limits(), named[1]):
            found = _FOUND.search(line)
            yield from _higher_limit(attempt, named[1], int(found[1].replace(",", "")) if found else 0, given)


def _rungs(default: float, first: float, factor: int) -> list[float]:
    return [default, factor * max(default, first)]


def _higher_limit(attempt: Attempt, name: str, found: int, given: Help) -> Iterator[Step]:
    limits = dict(attempt.recipe.limits)
    default: int = getattr(Limits(), name)
    rungs = [given.limits[name]] if name in given.limits else [default, _LIMIT_FACTOR * default]
    if value := next((rung for rung in rungs if rung > limits.get(name, default) and rung >= found), None):
        job = _job(attempt, limits=changed_limits(limits | {name: value}))
        yield Step("limit", f"raise the limit {name} to {value:,}", job)
    else:
        yield Step("limit", f"if you trust the file, retry with a higher --limit {name}=N", None)


def changed_limits(limits: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
    defaults = Limits()
    return tuple(sorted((name, value) for name, value in limits.items() if value != getattr(defaults, name)))


def _with_encoding(own: Attempt, reading: Reading, suffix: str, advice: str, given: Help) -> Iterator[Step]:
    # Any bytes at all can be decoded as some encoding, so only a name that promises text earns the try.
    if "--encoding" not in advice or (reading.failure and by_suffix(suffix) not in TEXT_KINDS):
        return
    yield _encoding_step(own, given)


def _settling_doubts(own: Attempt, reading: Reading, given: Help) -> Iterator[Step]:
    """Only the user can settle a guess. To try an encoding of our own would pass the guess off as known."""
    if any(doubt.code == "encoding" and "--encoding" in doubt.advice for doubt in reading.doubts):
        yield _encoding_step(own, given)


def _encoding_step(own: Attempt, given: Help) -> Step:
    if given.encoding:
        return Step("encoding", f"read it as {given.encoding}", _job(own, encoding=given.encoding))
    return Step("encoding", "retry this file with --encoding NAME", None)


def _with_ocr(own: Attempt, advice: str, given: Help) -> Iterator[Step]:
    language = given.ocr_lang or own.recipe.ocr_lang
    if own.recipe.ocr == "off" and _WANTS_OCR.search(advice):
        yield _ocr_step("read it with OCR", _job(own, ocr="auto", ocr_lang=language), given)
    if own.recipe.ocr != "force" and "--ocr force" in advice:
        yield _ocr_step("read every page with OCR", _job(own, ocr="force", ocr_lang=language), given)
    if "--ocr-lang" in advice and given.ocr_lang:
        yield _ocr_step(f"read it with OCR in {language}", _job(own, ocr_lang=language), given)
    elif "--ocr-lang" in advice:
        yield Step("ocr", "if it is in another language, retry with --ocr-lang CODES", None)


def _ocr_step(description: str, job: Job, given: Help) -> Step:
    if not given.ocr:
        return Step("ocr", f"{description}: retry without --ocr off", None)
    if not tesseract.find():
        return Step("ocr", f"install tesseract, to {description}", None)
    return Step("ocr", description, job)


def _other_readers(own: Attempt, reading: Reading, asked: Recipe, readers: Roster) -> Iterator[Step]:
    if asked.reader or (reading.failure and reading.failure.fault in _NOT_A_READERS_FAULT):
        return
    for name in readers.alternatives(reading.kind):
        if reading.reader and name != reading.reader.name:
            yield Step("reader", f"read it with the reader {name}", _job(own, reader=name))
