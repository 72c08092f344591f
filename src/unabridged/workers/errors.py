"""The ways in which a call ends without its answer. A message is the cause alone: the caller knows the next step."""

from unabridged.errors import UnabridgedError


class WorkerError(UnabridgedError):
    """A call failed because of its worker, which has been ended with all that it started."""


class OverdueError(WorkerError):
    """The deadline passed."""


class UnfinishedError(OverdueError):
    """The deadline passed, but this worker lives, and goes on reading the file into the cache."""


class CrashedError(WorkerError):
    """The process died."""


class OutOfMemoryError(WorkerError):
    """The call needed more than its cap."""


class CancelledError(WorkerError):
    """The caller withdrew the call, or closed the pool."""


class InvalidReplyError(WorkerError):
    """The worker sent a message that is malformed or too long."""
