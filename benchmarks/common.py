"""What the benchmarks share: the data's place, timing, peak memory, and a figure beside its target."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any


def data_path(name: str) -> Path:
    """A file of the research data, under $D or else ../shared/data."""
    path = Path(os.environ.get("D") or Path(__file__).resolve().parents[2] / "shared" / "data") / name
    if not path.exists():
        sys.exit(f"{path} is absent; set D to the folder of the research data")
    return path


def best_seconds(
    *jobs: Callable[[], Any], repeats: int = 3, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each job's least time. The jobs take turns, so that a busy spell slows them all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats):
        for job, seen in zip(jobs, times, strict=True):
            start = clock()
            job()
            seen.append(clock() - start)
    return [min(seen) for seen in times]


def run_measured(command: Sequence[object]) -> tuple[str, float, float]:
    """Runs a command. Returns its output, its seconds, and its peak resident memory in MB.

    On Linux the peak is never less than the caller's own, so call this before loading much.
    """
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} ended with the status {os.waitstatus_to_exitcode(status)}")
    unit = 1 if sys.platform == "darwin" else 1024
    return output, time.perf_counter() - start, usage.ru_maxrss * unit / 1e6


def show(
    what: str, value: float, unit: str = "×", *, at_least: float | None = None, at_most: float | None = None
) -> None:
    """Prints a figure, and whether it meets its target if it has one."""
    figure = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    line = f"{what:<64}{figure + unit:>14}"
    if at_least is not None:
        line += f"   target ≥ {at_least:g}{unit}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        line += f"   target ≤ {at_most:g}{unit}: {'met' if value <= at_most else 'MISSED'}"
    print(line, flush=True)
