"""Threads for independent pieces of work on arrays, whose results come back in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Array = NDArray[Any]
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Workers:
    pool: ThreadPoolExecutor
    # How many pieces may be under way or waiting to be collected, since each result may be a T x T matrix.
    ahead: int
    progress: Callable[[str, float | None], None]
    # Unwound when the workers end.
    held: ExitStack

    def limit_blas(self) -> None:
        """To one thread, as its own would change the last digits with their number. It reaches only what is loaded."""
        self.held.enter_context(threadpool_limits(1, "blas"))

    def at_most(self, pieces: int) -> "Workers":
        """For pieces so large that only that many fit in memory."""
        return replace(self, ahead=min(self.ahead, pieces))

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item], stage: str = "") -> Iterator[_Result]:
        listed = list(items)
        started = (self.pool.submit(work, item) for item in listed)
        running = deque(islice(started, self.ahead))
        for done in range(1, len(listed) + 1):
            result = running.popleft().result()
            running.extend(islice(started, 1))
            if stage:
                self.progress(stage, done / len(listed))
            yield result


@contextmanager
def start_workers(threads: int, progress: Callable[[str, float | None], None]) -> Iterator[Workers]:
    with ExitStack() as held:
        pool = ThreadPoolExecutor(threads)
        held.callback(pool.shutdown, cancel_futures=True)
        workers = Workers(pool, 2 * threads, progress, held)
        workers.limit_blas()
        yield workers
