"""The age-aligned gains c, and M* = c / n_i, as sparse blocks of rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Array = NDArray[Any]
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Block:
    """Row r has the cells starts[r]:starts[r + 1], in rising age.

    arrival, present: (rows,). starts: (rows + 1,). age, gain: (cells,). `present` is n_i.
    """

    ages: int
    arrival: Array
    present: Array
    starts: Array
    age: Array
    gain: Array

    def __len__(self) -> int:
        return len(self.arrival)

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def totals(self) -> Array:
        return self.row_sums(self.gain)

    def spread(self, per_row: Array) -> Array:
        return np.repeat(per_row, self.lengths)

    def row_sums(self, per_cell: Array) -> Array:
        sums = np.zeros(len(self))
        filled = self.lengths > 0
        sums[filled] = np.add.reduceat(per_cell, self.starts[:-1][filled], dtype=np.float64)
        return sums

    def values(self) -> Array:
        """The cells of M*."""
        return self.gain / self.spread(self.present)

    def take(self, rows: Array) -> "Block":
        lengths = self.lengths[rows]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        cells = np.repeat(self.starts[rows] - starts[:-1], lengths)
        cells += np.arange(len(cells))
        return Block(self.ages, self.arrival[rows], self.present[rows], starts, self.age[cells], self.gain[cells])

    @classmethod
    def stack(cls, blocks: Sequence["Block"]) -> "Block":
        def joined(name: str) -> Array:
            return np.concatenate([getattr(block, name) for block in blocks])

        starts = np.concatenate([[0], np.cumsum(joined("lengths"))])
        return cls(blocks[0].ages, joined("arrival"), joined("present"), starts, joined("age"), joined("gain"))

    def after_burn_in(self, snapshots: int) -> "Block":
        """Without those who arrive in the first snapshots, and with time counted from after those."""
        if not snapshots:
            return self
        kept = self.take(np.flatnonzero(self.arrival >= snapshots))
        return replace(kept, ages=self.ages - snapshots, arrival=kept.arrival - snapshots)


@dataclass(frozen=True)
class Matrix:
    """Blocks are loaded one at a time, so that the whole need never be in memory."""

    ages: int
    arrival: Array
    # The rows of each block, none of them empty, and how to get it.
    loaders: Sequence[tuple[slice, Callable[[], Block]]]

    def __len__(self) -> int:
        return len(self.arrival)

    def blocks(self) -> Iterator[tuple[slice, Block]]:
        return ((rows, load()) for rows, load in self.loaders)

    def map(self, work: Callable[[slice, Block], _Result], workers: "Workers") -> list[_Result]:
        return list(workers.map(lambda loader: work(loader[0], loader[1]()), self.loaders))

    def observed(self) -> Array:
        """For each age, the number of participants who arrived early enough to reach it."""
        return np.cumsum(np.bincount(self.arrival, minlength=self.ages))[::-1]

    def gains_by_arrival(self) -> Array:
        return np.sum([np.bincount(block.arrival, block.totals, self.ages) for _, block in self.blocks()], axis=0)


@dataclass(frozen=True)
class Workers:
    """Threads for independent pieces of work, whose results come back in order."""

    pool: ThreadPoolExecutor
    threads: int
    progress: Callable[[str, float | None], None]

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item], stage: str = "") -> Iterator[_Result]:
        # Only a few pieces run ahead, since each result may be a T x T matrix.
        listed = list(items)
        ahead = 2 * self.threads
        running = [self.pool.submit(work, item) for item in listed[:ahead]]
        for index in range(len(listed)):
            result = running.pop(0).result()
            running += [self.pool.submit(work, item) for item in listed[index + ahead : index + ahead + 1]]
            if stage:
                self.progress(stage, (index + 1) / len(listed))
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
