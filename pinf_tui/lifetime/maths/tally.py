"""Counting newcomers and their gains by age into small tables, and the two views of those.

Times count from the first edge. Parts of the newcomers can be counted one after another.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.lifetime.maths import fits
from pinf_tui.lifetime.maths.fits import GROUPS

# Few enough newcomers that temporary arrays stay in the cache.
_SLICE_ROWS = 2**18
# Newcomers whose exposures are within 0.3% of each other are fitted as one, which moves a rate by under 1e-5.
_CLASSES_IN_AN_OCTAVE = 256
_OCTAVES = 48
# Above this many newcomers, those of one group who are born within span / _BIRTH_CELLS share their mean birth.
_MOST_SEPARATE_BIRTHS = 150_000
_BIRTH_CELLS = 1024


@dataclass(frozen=True)
class Frame:
    """The bins of age and the periods that gains are counted in."""

    # Of the bins. The first is the age at which exposure starts, and the last is the span.
    bounds: Array
    # Gains at lower ages are in no bin.
    youngest: float
    # The last time of each period.
    period_ends: Array

    @property
    def bins(self) -> int:
        return len(self.bounds) - 1

    @property
    def span(self) -> float:
        return float(self.bounds[-1])

    @property
    def starts(self) -> list[float]:
        return [self.youngest, *self.bounds[1:-1]]

    def bins_entered(self, ages: Array) -> Array:
        """The bin of each age, from 1."""
        entered = np.zeros(len(ages), np.uint8)
        for start in self.starts:
            entered += (ages >= start).view(np.uint8)
        return entered

    def exposure(self, oldest_ages: Array) -> Array:
        """The time lived in each bin, of shape (participants, bins)."""
        return np.clip(oldest_ages[:, None], self.bounds[:-1], self.bounds[1:]) - self.bounds[:-1]


@dataclass(frozen=True)
class BatchCounts:
    # By group, period and bin; and the number of those at birth, which are in no bin.
    gains: Array
    gains_at_birth: int
    # Each newcomer that gained, with how much, in which bins, and when last.
    rows: Array
    totals: Array
    active_bins: Array
    last_gains: Array


class PartTally:
    """What is kept for each newcomer of one part while the edges go by."""

    def __init__(self, frame: Frame, births: Array, name_ranks: Array, seed: int) -> None:
        self._frame, self.births = frame, births
        self.groups = np.concatenate([fits.random_groups(name_ranks[rows], seed) for rows in self.slices()])
        self.gains = np.zeros((GROUPS, len(frame.period_ends), frame.bins), np.int64)
        self.gains_at_birth = 0
        self.totals = np.zeros(len(births), np.uint32)
        # One bit for each bin. There are never 32.
        self.active_bins = np.zeros(len(births), np.uint32)
        self.last_gains = births.copy()

    def slices(self) -> list[slice]:
        return [slice(start, start + _SLICE_ROWS) for start in range(0, max(len(self.births), 1), _SLICE_ROWS)]

    def count(self, rows: Array, edges: Array, ages: Array, edge_times: Array) -> BatchCounts:
        """Safe on any thread. The gains go by row, and then in time order. `edges` are places in `edge_times`."""
        entered = self._frame.bins_entered(ages)
        periods = intervals_of(edge_times, self._frame.period_ends, "right").take(edges)
        shape = (GROUPS, len(self._frame.period_ends), 1 + self._frame.bins)
        cells = np.ravel_multi_index((self.groups.take(rows), periods, entered), shape)
        gains = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)

        lasts = last_of_each_run(rows)
        firsts = np.append(0, lasts + 1)[:-1]
        totals = np.add.reduceat(entered > 0, firsts, dtype=np.uint32)
        active_bins = np.bitwise_or.reduceat(np.uint32(1) << entered, firsts) >> 1
        last_gains = edge_times.take(edges.take(lasts))
        return BatchCounts(
            gains[:, :, 1:], int(gains[:, :, 0].sum()), rows.take(lasts), totals, active_bins, last_gains
        )

    def add(self, batch: BatchCounts) -> None:
        """Batches must come in time order."""
        self.gains += batch.gains
        self.gains_at_birth += batch.gains_at_birth
        self.totals[batch.rows] += batch.totals
        self.active_bins[batch.rows] |= batch.active_bins
        self.last_gains[batch.rows] = batch.last_gains


def last_of_each_run(values: Array) -> Array:
    """The places at which runs of equal values end."""
    return np.flatnonzero(np.append(values[1:] != values[:-1], bool(len(values))))


def intervals_of(rising: Array, ends: Array, side: Literal["left", "right"]) -> Array:
    """The interval of each time, where there are under 256. On the "right" side, an end is in its own interval."""
    cuts = np.searchsorted(rising, ends, side)
    return np.repeat(np.arange(len(ends) + 1, dtype=np.uint8), np.diff(cuts, prepend=0, append=len(rising)))


@dataclass(frozen=True)
class BirthPoints:
    """Rising times, each the birth of `counts` newcomers of one group."""

    times: Array
    groups: Array
    counts: Array


class Tally:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.newcomers = self.gains_at_birth = 0
        self.gains = np.zeros((GROUPS, len(frame.period_ends), frame.bins), np.int64)
        # The time that newcomers lived, by group and bin.
        self.exposure = np.zeros((GROUPS, frame.bins))
        # For each bin: who entered it, who gained in it, who lived through it, and who did both.
        self.reached, self.gained, self.lived, self.active = np.zeros((4, frame.bins), np.int64)
        # The age at the last gain, of those born in the first half.
        self.stays: list[Array] = []
        classes = _CLASSES_IN_AN_OCTAVE * _OCTAVES + frame.bins + 2
        self._class_gains, self._class_age_sums = np.zeros((classes, GROUPS)), np.zeros(classes)
        self._separate_births: list[tuple[Array, Array]] = []
        self._cell_counts, self._cell_sums = np.zeros((2, _BIRTH_CELLS * GROUPS))

    def observed(self) -> Array:
        """Gains over exposure."""
        return fits.ratio(fits.with_each_left_out(self.gains.sum(axis=1)), fits.with_each_left_out(self.exposure))

    def same_participants(self) -> Array:
        """A, at any scale, in gains(i, bin) ~ W(i) · A(bin) · the time that i lived in the bin."""
        oldest_ages, class_gains = self._classes()
        return fits.rank_one_of_margins(class_gains, self.gains.sum(axis=1), self.frame.exposure(oldest_ages))

    def same_time(self, births: BirthPoints, before_bins: list[Array], before_period_ends: Array) -> Array:
        """A, at any scale, in gains(period, bin) ~ P(period) · A(bin) · the edges that came at that age.

        `before_bins` has, for each bin, how many edges came before each newcomer entered it.
        """
        periods, sizes = len(before_period_ends), np.diff(before_period_ends, prepend=0)
        from_bin_on = np.zeros((GROUPS, periods, len(before_bins) + 1))
        for bin_, before in enumerate(before_bins):
            period = np.searchsorted(before_period_ends[:-1], before, "right")
            cells = births.groups.astype(np.intp) * periods + period
            entering, rest_of_period = (
                np.bincount(cells, weights, GROUPS * periods).reshape(GROUPS, periods)
                for weights in (births.counts, births.counts * (before_period_ends[period] - before))
            )
            from_bin_on[:, :, bin_] = rest_of_period + (entering.cumsum(axis=1) - entering) * sizes
        return fits.rank_one(self.gains, np.maximum(-np.diff(from_bin_on, axis=2), 0))[1]

    def share_born_apart(self, window: float) -> float:
        """The share of the gains that is left without the busiest stretch of births, of that share of the span."""
        ages, gains = self._classes()
        running = np.concatenate([[0], np.cumsum(gains.sum(axis=0))])
        in_stretch = running[np.searchsorted(ages, ages + window * self.frame.span, "right")] - running[:-1]
        return float(1 - in_stretch.max() / running[-1])

    def birth_points(self) -> BirthPoints:
        if self.newcomers <= _MOST_SEPARATE_BIRTHS:
            times, groups = map(np.concatenate, zip(*self._separate_births, strict=True))
            counts = np.ones(len(times))
        else:
            cells = np.flatnonzero(self._cell_counts)
            counts, groups = self._cell_counts[cells], cells % GROUPS
            times = self._cell_sums[cells] / counts
        order = np.argsort(times)
        return BirthPoints(times[order], groups[order], counts[order])

    def add(self, part: PartTally) -> None:
        self.gains += part.gains
        self.gains_at_birth += part.gains_at_birth
        for rows in part.slices():
            births, groups = part.births[rows], part.groups[rows]
            self.newcomers += len(births)
            self.stays.append((part.last_gains[rows] - births)[births < self.frame.span / 2])
            oldest_ages = self.frame.span - births
            self._add_exposure(oldest_ages, groups, part.active_bins[rows])
            self._add_classes(oldest_ages, groups, part.totals[rows])
            self._add_births(births, groups)

    def _add_exposure(self, oldest_ages: Array, groups: Array, active_bins: Array) -> None:
        """Births rise, so those who reach an age, or pass it, come first."""
        bounds, falling = self.frame.bounds, -oldest_ages
        for bin_, start in enumerate(bounds[:-1]):
            end = bounds[bin_ + 1]
            reached, lived = np.searchsorted(falling, -start), np.searchsorted(falling, -end, "right")
            has_gained = active_bins[:reached] & np.uint32(1 << bin_)
            self.reached[bin_] += reached if bin_ else len(oldest_ages)
            self.gained[bin_] += np.count_nonzero(has_gained)
            self.lived[bin_] += lived
            self.active[bin_] += np.count_nonzero(has_gained[:lived])
            self.exposure[:, bin_] += np.bincount(
                groups[:reached], np.minimum(oldest_ages[:reached], end) - start, GROUPS
            )

    def _add_classes(self, oldest_ages: Array, groups: Array, totals: Array) -> None:
        frame, count = self.frame, len(self._class_age_sums)
        exposed_share = np.maximum((oldest_ages - frame.bounds[0]) / frame.span, 2.0**-_OCTAVES)
        by_exposure = ((np.log2(exposed_share) + _OCTAVES) * _CLASSES_IN_AN_OCTAVE).astype(np.intp)
        # Both terms rise with age, so no class reaches across the bound of a bin.
        classes = by_exposure + frame.bins_entered(oldest_ages)
        self._class_age_sums += np.bincount(classes, totals * oldest_ages, count)
        self._class_gains += np.bincount(classes * GROUPS + groups, totals, count * GROUPS).reshape(count, GROUPS)

    def _classes(self) -> tuple[Array, Array]:
        """For each class of equally exposed newcomers: the age that they reach, and their gains by group."""
        totals = self._class_gains.sum(axis=1)
        filled = totals > 0
        return self._class_age_sums[filled] / totals[filled], self._class_gains[filled].T

    def _add_births(self, births: Array, groups: Array) -> None:
        if self.newcomers <= _MOST_SEPARATE_BIRTHS:
            self._separate_births.append((births, groups))
        stretch = np.minimum((births / self.frame.span * _BIRTH_CELLS).astype(np.intp), _BIRTH_CELLS - 1)
        cells = stretch * GROUPS + groups
        self._cell_counts += np.bincount(cells, minlength=len(self._cell_counts))
        self._cell_sums += np.bincount(cells, births, len(self._cell_sums))
