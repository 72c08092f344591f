"""The ways in which a call ends without its answer. A message is the cause alone: the caller knows the next step."""

from unabridged.errors import UnabridgedError


class WorkerError(UnabridgedError):
    """The worker has been ended, with all that it started."""


class OverdueError(WorkerError):
    """The deadline passed."""


class CrashedError(WorkerError):
    """The process died."""


class OutOfMemoryError(WorkerError):
    """The call needed more than its cap."""


class CancelledError(WorkerError):
    """The caller withdrew the call, or closed the pool."""


class OversizeError(WorkerError):
    """It began a message that is longer than allowed."""
