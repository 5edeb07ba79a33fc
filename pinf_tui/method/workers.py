"""Threads for independent pieces of work, whose results come back in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Workers:
    pool: ThreadPoolExecutor
    threads: int
    progress: Callable[[str, float | None], None]

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item], stage: str = "") -> Iterator[_Result]:
        listed = list(items)
        started = (self.pool.submit(work, item) for item in listed)
        # Only a few pieces run ahead, since each result may be a T x T matrix.
        running = deque(islice(started, 2 * self.threads))
        for done in range(1, len(listed) + 1):
            result = running.popleft().result()
            running.extend(islice(started, 1))
            if stage:
                self.progress(stage, done / len(listed))
            yield result


@contextmanager
def start_workers(threads: int, progress: Callable[[str, float | None], None]) -> Iterator[Workers]:
    """BLAS is held to one thread: its own threads would change the last digits with their number."""
    pool = ThreadPoolExecutor(threads)
    try:
        with threadpool_limits(1, "blas"):
            yield Workers(pool, threads, progress)
    finally:
        pool.shutdown(cancel_futures=True)
