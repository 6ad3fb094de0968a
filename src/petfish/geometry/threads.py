"""A map over threads that is cheap enough to start for a few microseconds of work."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from petfish.base.parallel import available_threads

Map = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]


@cache
def _blas_libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def thread_map(tasks: int) -> Iterator[Map]:
    """BLAS keeps to one thread meanwhile: its own threads would compete, and change its rounding."""
    threads = min(tasks, available_threads())
    # A count of one is never restored, since it may be another caller's.
    lowered = [(library, count) for library in _blas_libraries() if (count := library.num_threads) > 1]
    try:
        for library, _ in lowered:
            library.set_num_threads(1)
        if threads < 2:
            yield lambda function, items: list(map(function, items))
        else:
            with ThreadPoolExecutor(threads) as pool:
                yield lambda function, items: list(pool.map(function, items))
    finally:
        for library, count in lowered:
            library.set_num_threads(count)
