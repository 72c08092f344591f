"""What a pass through a part has lost, until the block that it concerns is out."""

from unabridged.model import Gap, Omission, Reason


class Losses(list[Gap]):
    __slots__ = ("_reported",)

    def __init__(self) -> None:
        self._reported: set[Omission] = set()

    def take(self) -> list[Gap]:
        gaps = self[:]
        self.clear()
        return gaps

    def add_once(self, gap: Gap) -> None:
        if gap.omission not in self._reported:
            self._reported.add(gap.omission)
            self.append(gap)

    def degraded(self, subject: str, cause: str) -> None:
        """Some definitions are damaged, and the text is read without them."""
        self.add_once(Gap(Omission(subject, Reason.DEGRADED, cause=cause, advice="get an intact copy")))
