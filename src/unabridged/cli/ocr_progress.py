"""The progress bar that a terminal shows while a command waits for OCR."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress as RichProgress

    from unabridged.ocr.progress import Progress

#: OCR that is over sooner shows no bar.
_QUIET_SECONDS = 2.0


@contextmanager
def shown(*, in_whole_lines: bool) -> Iterator[None]:
    """Meanwhile, shows the bar if standard error is a terminal.

    The bar takes the cursor's line, so it stays away from a terminal that gets output that is not `in_whole_lines`.
    """
    if not (sys.stderr and sys.stderr.isatty()) or (not in_whole_lines and sys.stdout and sys.stdout.isatty()):
        yield
        return
    from unabridged.ocr.progress import watcher

    token = watcher.set(_Bar())
    try:
        yield
    finally:
        watcher.reset(token)


class _Bar:
    """A `Watcher`. It is wiped at the end of each wait, before the command writes more."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._bar: RichProgress | None = None

    def tick(self, progress: "Progress") -> None:
        self._began = self._began or time.monotonic()
        if time.monotonic() - self._began < _QUIET_SECONDS:
            return
        if self._bar is None:
            self._bar = _new_bar(progress)
            if sys.stdout and sys.stdout.isatty():
                sys.stdout.flush()
            self._bar.start()
        self._bar.refresh()

    def rest(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _new_bar(progress: "Progress") -> "RichProgress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn

    bar = Progress(
        SpinnerColumn("line"),
        "{task.description}",
        BarColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    done, total = progress
    subject = f"page {done + 1} of {total}" if total else f"picture {done + 1}"
    bar.add_task(f"Reading {subject}", completed=done, total=total)
    return bar
