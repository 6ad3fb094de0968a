"""A map over threads that is cheap enough to start for a few milliseconds of work."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

from petfish.base.parallel import available_threads

Map = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

# BLAS has one thread count for the whole process, so one caller at a time may change and restore it.
_in_use = Lock()
_libraries = cache(ThreadpoolController)


@contextmanager
def thread_map(tasks: int) -> Iterator[Map]:
    threads = min(tasks, available_threads())
    if threads < 2 or not _in_use.acquire(blocking=False):
        yield lambda function, items: list(map(function, items))
        return
    try:
        with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
            yield lambda function, items: list(pool.map(function, items))
    finally:
        _in_use.release()
