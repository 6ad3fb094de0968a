"""Progress, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

SECONDS_BETWEEN_LOG_LINES = 5


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields `advance(steps)`. A terminal gets a bar; a log gets a line now and then."""
    console = Console(stderr=True)
    if console.is_terminal:
        columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
        with Progress(*columns, TimeElapsedColumn(), console=console, transient=True) as bar:
            task = bar.add_task(description, total=total)
            yield lambda steps: bar.advance(task, steps)
        return

    done, last_line = 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, last_line
        done += steps
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LOG_LINES:
            last_line = time.monotonic()
            console.out(f"{description}: {done}" + (f"/{total}" if total else ""), highlight=False)

    yield advance
