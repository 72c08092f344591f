import gzip

import pytest

from unabridged.ingest import backlog, jobs, local, retry
from unabridged.limits import MIB
from unabridged.store.records import Failure, Fault, FileReading, Status

LARGE = {"large.csv": b"1,2\n" * (3 * MIB // 4)}


def overdue(capture, job):
    return FileReading(Status.FAILED, job.recipe, failure=Failure(Fault.OVERDUE, "staged"))


def allowed(archive):
    return [(job.seconds, job.grows) for job in archive.spy.jobs]


def test_the_default_grows_with_the_size_and_retries_go_on_from_it(archive):
    archive.write(LARGE)
    archive.spy.before = overdue
    archive.ingest(reader="csv")
    assert next(backlog("kb")).advice == "allow it 300 s"
    retry("kb")
    retry("kb", timeout=400)
    assert allowed(archive) == [(75, True), (300, True), (400, False)]


def test_a_given_timeout_is_exact_and_only_more_time_deserves_another_try(archive):
    archive.write(LARGE)
    archive.spy.before = overdue
    assert [archive.ingest(timeout=seconds).read for seconds in (60, None, None, 70, 80, None)] == [1, 1, 0, 0, 1, 0]
    assert allowed(archive) == [(60, False), (75, True), (80, False)]


@pytest.mark.parametrize(("timeout", "seconds"), [(None, 70), (60, 60)])
def test_a_compressed_file_gets_the_time_of_its_text(archive, monkeypatch, timeout, seconds):
    deadlines, kind = [], local._FileDeadline
    monkeypatch.setattr(local, "_FileDeadline", lambda *given: deadlines.append(kind(*given)) or deadlines[-1])
    archive.write({"log.txt.gz": gzip.compress(b"".join(b"request %07d was served\n" % n for n in range(90_000)))})
    assert archive.ingest(timeout=timeout).trusted == 1
    assert [deadline.seconds for deadline in deadlines] == [seconds]


def test_endless_text_does_not_put_the_deadline_off_for_ever():
    deadline = local._FileDeadline(jobs.Job(jobs.Recipe(), grows=True), 10_000)
    deadline.extend_for_text(1 << 40)
    assert deadline.seconds == 80
