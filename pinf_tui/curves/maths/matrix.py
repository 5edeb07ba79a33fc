"""The age-aligned gains c, and M* = c / n_i, as sparse blocks of rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np

from pinf_tui.core.workers import Array, Workers
from pinf_tui.curves.result import Curve

_OPENING = 0.05
_PIECE_CELLS = 50_000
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
    # Each row's gain, where that has been added up already.
    known_totals: Array | None = None

    def __len__(self) -> int:
        return len(self.arrival)

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def totals(self) -> Array:
        return self.row_sums(self.gain) if self.known_totals is None else self.known_totals

    def spread(self, per_row: Array) -> Array:
        return np.repeat(per_row, self.lengths)

    def row_sums(self, per_cell: Array) -> Array:
        filled = self.lengths > 0
        if len(self) and filled.all():
            return np.add.reduceat(per_cell, self.starts[:-1], dtype=np.float64)
        sums = np.zeros(len(self))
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
        age, gain = self.age.take(cells), self.gain.take(cells)
        totals = None if self.known_totals is None else self.known_totals[rows]
        return Block(self.ages, self.arrival[rows], self.present[rows], starts, age, gain, totals)

    def pieces(self) -> Iterator[tuple[slice, "Block"]]:
        """Runs of whole rows, as views, small enough that temporary arrays stay in the cache."""
        firsts = np.searchsorted(self.starts, np.arange(0, len(self.gain), _PIECE_CELLS))
        for first, stop in pairwise(sorted({0, *firsts.tolist(), len(self)})):
            rows, cells = slice(first, stop), slice(self.starts[first], self.starts[stop])
            starts = self.starts[first : stop + 1] - cells.start
            yield (
                rows,
                Block(self.ages, self.arrival[rows], self.present[rows], starts, self.age[cells], self.gain[cells]),
            )

    @classmethod
    def stack(cls, blocks: Sequence["Block"]) -> "Block":
        def joined(name: str) -> Array:
            return np.concatenate([getattr(block, name) for block in blocks])

        starts = np.concatenate([[0], np.cumsum(joined("lengths"))])
        return cls(blocks[0].ages, joined("arrival"), joined("present"), starts, joined("age"), joined("gain"))


@dataclass(frozen=True)
class Matrix:
    """Blocks are loaded one at a time, so that the whole need never be in memory."""

    ages: int
    arrival: Array
    # The rows of each block, none of them empty, and how to get it.
    loaders: Sequence[tuple[slice, Callable[[], Block]]]
    # The place of each row when the participants are sorted by name. None where that is the order of the rows.
    places_by_name: Array | None = None

    def __len__(self) -> int:
        return len(self.arrival)

    def blocks(self) -> Iterator[tuple[slice, Block]]:
        return ((rows, load()) for rows, load in self.loaders)

    def map(self, work: Callable[[slice, Block], _Result], workers: Workers) -> list[_Result]:
        return list(self.each(work, workers))

    def each(self, work: Callable[[slice, Block], _Result], workers: Workers, stage: str = "") -> Iterator[_Result]:
        """The same, one result at a time. Nothing is done until the first is asked for."""
        return workers.map(lambda loader: work(loader[0], loader[1]()), self.loaders, stage)

    def in_row_order(self, by_name: Array) -> Array:
        return by_name if self.places_by_name is None else by_name[self.places_by_name]

    @cached_property
    def observed(self) -> Array:
        """For each age, the number of participants who arrived early enough to reach it."""
        return np.cumsum(np.bincount(self.arrival, minlength=self.ages))[::-1]

    def opening_share(self, workers: Workers) -> float:
        """The share of all gains that goes to the arrivals of the first snapshots."""
        parts = self.map(lambda _, block: np.bincount(block.arrival, block.totals, self.ages), workers)
        by_arrival = np.sum(parts, axis=0)
        return float(by_arrival[np.arange(self.ages) < _OPENING * self.ages].sum() / by_arrival.sum())


# W for one block of the matrix and its rows, of shape (rows, roles). All of it might not fit in memory.
Weights = Callable[[slice, Block], Array]


@dataclass(frozen=True)
class Fitted:
    """By estimator: a curve and its weights, or the reason that there is none."""

    curves: dict[str, Curve] = field(default_factory=dict)
    weights: dict[str, Weights] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)
