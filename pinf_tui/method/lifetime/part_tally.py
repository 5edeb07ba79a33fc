"""Following some of the newcomers while the edges go by."""

from dataclasses import dataclass

import numpy as np

from pinf_tui.method.lifetime.frame import GROUPS, Frame
from pinf_tui.method.matrix import Array

_SLICE_ROWS = 2**18


@dataclass(frozen=True)
class Digest:
    """A batch of gains, boiled down."""

    # By group, period and bin.
    gains: Array
    # The participants that gained, each once, with how much, in which bins, and when last.
    rows: Array
    totals: Array
    active_bins: Array
    last_gains: Array


class PartTally:
    """What is kept for each newcomer of one part while the edges go by."""

    def __init__(self, frame: Frame, births: Array, name_ranks: Array, seed: int) -> None:
        self._frame, self.births = frame, births
        self.groups = np.zeros(len(births), np.uint8)
        for rows in self.slices():
            self.groups[rows] = _random_groups(name_ranks[rows], seed)
        self.gains = np.zeros((GROUPS, len(frame.period_ends), frame.bins), np.int64)
        self.totals = np.zeros(len(births), np.uint32)
        # One bit for each bin. No ladder has as many rungs.
        self.active_bins = np.zeros(len(births), np.uint32)
        self.last_gains = births.copy()

    def slices(self) -> list[slice]:
        """Small enough that temporary arrays stay in the cache."""
        return [slice(start, start + _SLICE_ROWS) for start in range(0, max(len(self.births), 1), _SLICE_ROWS)]

    def digest(self, rows: Array, edges: Array, ages: Array, edge_times: Array) -> Digest:
        """Safe on any thread. The gains go by row, and then in time order. `edges` are places in `edge_times`."""
        frame, periods = self._frame, len(self._frame.period_ends)
        bins = frame.bins_of(ages)
        period_sizes = np.diff(np.searchsorted(edge_times, frame.period_ends, "right"), prepend=0)
        cells = np.repeat(np.arange(periods, dtype=np.uint32) * np.uint32(frame.bins), period_sizes).take(edges)
        cells += bins
        cells += self.groups.take(rows) * np.uint32(periods * frame.bins)
        gains = np.bincount(cells, minlength=self.gains.size).reshape(self.gains.shape)

        is_last = np.ones(len(rows), bool)
        is_last[:-1] = rows[1:] != rows[:-1]
        lasts = np.flatnonzero(is_last)
        totals = np.diff(lasts, prepend=-1)
        active_bins = np.bitwise_or.reduceat(np.uint32(1) << bins, lasts + 1 - totals)
        return Digest(
            gains, rows.take(lasts), totals.astype(np.uint32), active_bins, edge_times.take(edges.take(lasts))
        )

    def add(self, digest: Digest) -> None:
        """Batches must come in time order."""
        self.gains += digest.gains
        self.totals[digest.rows] += digest.totals
        self.active_bins[digest.rows] |= digest.active_bins
        self.last_gains[digest.rows] = digest.last_gains


def _random_groups(name_ranks: Array, seed: int) -> Array:
    """By a seeded hash of the name's rank, so that neither row order nor the division into parts has a say."""
    offset, *multipliers = np.random.default_rng(seed).integers(2**64, size=3, dtype=np.uint64) | np.uint64(1)
    mixed = name_ranks.astype(np.uint64) + offset
    for multiplier in multipliers:
        mixed *= multiplier
        mixed ^= mixed >> np.uint64(32)
    return (mixed.astype(np.uint32) % np.uint32(GROUPS)).astype(np.uint8)
