"""What a run did."""

from collections import Counter
from dataclasses import dataclass, field

from unabridged.store.records import BACKLOG, TRUSTED, Status


@dataclass(slots=True)
class Summary:
    """The counts that `ingest` and `retry` return."""

    #: How many of the files that were met have each status now. An excluded folder counts as one.
    statuses: dict[Status, int] = field(default_factory=lambda: dict.fromkeys(Status, 0))
    #: How many files each rule excluded.
    rules: Counter[str] = field(default_factory=Counter)
    #: Files that a worker read; that took over the reading of equal bytes; and that were as the store had them.
    read: int = 0
    reused: int = 0
    unchanged: int = 0
    #: Files that `prune` retired.
    retired: int = 0
    #: Versions of files whose stored text was erased, for holding credentials.
    erased: int = 0
    #: Attachments and members that were left out of the files that were read, for holding credentials.
    attached_credentials: int = 0
    #: Trusted files with text that is in doubt.
    doubtful: int = 0
    #: Files of the whole scope that still have an older version's reading.
    outdated: int = 0
    #: In a retry: files with a better result, and files that no longer have the bytes that were ingested.
    improved: int = 0
    stale: int = 0
    #: Whether Ctrl+C ended it early.
    interrupted: bool = False
    seconds: float = 0.0
    #: Why Landlock did not keep the workers from other files; empty if it did, or none ran.
    unconfined: str = ""

    @property
    def files(self) -> int:
        return sum(self.statuses.values())

    @property
    def trusted(self) -> int:
        return sum(self.statuses[status] for status in TRUSTED)

    @property
    def backlog(self) -> int:
        return sum(self.statuses[status] for status in BACKLOG)

    def to_dict(self) -> dict[str, object]:
        counts = ("trusted", "backlog", "read", "reused", "unchanged", "retired", "improved", "stale")
        remarks = ("erased", "attached_credentials", "doubtful", "outdated")
        return {
            "files": self.files,
            "statuses": {status.value: count for status, count in self.statuses.items()},
            "rules": dict(sorted(self.rules.items())),
            **{name: getattr(self, name) for name in counts + remarks},
            "interrupted": self.interrupted,
            "unconfined": self.unconfined,
            "seconds": round(self.seconds, 3),
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl+C ended a run. `summary` has what it had committed."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary
