"""The progress bar: on a terminal only, and only once a scan has taken a while."""

from __future__ import annotations

import sys
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

    from dql import Progress

_DELAY = 0.4


class ProgressBar:
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None
        self._timer: threading.Timer | None = None

    def __call__(self, progress: Progress) -> None:
        if progress.finished:
            self.close()
        elif self._timer is None:
            self._timer = threading.Timer(_DELAY, self._show)
            self._timer.start()
        elif self._bar:
            label = f"{progress.documents:,} documents"
            self._bar.update(self._bar.task_ids[0], description=label, completed=progress.done, total=progress.total)

    def _show(self) -> None:
        self._bar = _start()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
        if self._bar:
            self._bar.stop()
        self._bar = self._timer = None


def new_bar(last_column: rich.progress.ProgressColumn) -> rich.progress.Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        *progress.Progress.get_default_columns(),
        last_column,
        console=Console(file=sys.stderr),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


def _start() -> rich.progress.Progress:
    from rich.progress import TransferSpeedColumn

    bar = new_bar(TransferSpeedColumn())
    bar.add_task("reading documents", total=None)
    bar.start()
    return bar
