"""Child processes that run one call at a time, so that a crash, a hang or a leak costs that call alone."""

from unabridged.workers.errors import CancelledError, CrashedError, OutOfMemoryError, OverdueError, WorkerError
from unabridged.workers.pool import Pool

__all__ = ["CancelledError", "CrashedError", "OutOfMemoryError", "OverdueError", "Pool", "WorkerError"]
