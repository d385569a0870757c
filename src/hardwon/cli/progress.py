"""The line that shows long work on a terminal. `rich` is slow to load, so it is loaded only when the line is due."""

from threading import Lock, Timer
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_EVERY = 100


class Display:
    def __init__(self, label: str, total: int | None, after: float) -> None:
        self._label, self._total, self._done = label, total, 0
        self._timer = Timer(after, self._start) if after else None
        self._lock = Lock()
        self._shown: Progress | None = None

    def __enter__(self) -> Self:
        if self._timer:
            self._timer.start()
        else:
            self._start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
        if self._shown:
            self._shown.stop()

    def advance(self, amount: int) -> None:
        with self._lock:
            self._done += amount
            if self._shown:
                label = self._label if self._total else f"{self._label}: {self._done:,}"
                self._shown.update(self._shown.task_ids[0], description=label, completed=self._done)

    def report(self, stage: str, done: int, total: int) -> None:
        """Show a stage of the work. A `total` of 0 is unknown."""
        if self._shown and (stage != self._label or done % _EVERY == 0):
            self._label, task = stage, self._shown.tasks[0]
            task.total = total or None
            self._shown.update(
                task.id, description=stage if total or not done else f"{stage}: {done:,}", completed=done
            )

    def _start(self) -> None:
        from rich import progress
        from rich.console import Console

        label = progress.TextColumn("{task.description}", markup=False)
        share = progress.BarColumn(bar_width=30), progress.TaskProgressColumn()
        columns = (label, *share, progress.TimeElapsedColumn())
        shown = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        with self._lock:
            shown.add_task(self._label, total=self._total, completed=self._done)
            shown.start()
            self._shown = shown
