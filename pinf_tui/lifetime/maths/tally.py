"""Counting newcomers and their gains into small tables. Times count from the first edge."""

from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array

# Of participants, for the jackknife.
GROUPS = 20
_SLICE_ROWS = 2**18
# Newcomers whose exposures are within 0.3% of each other are fitted as one, which moves a rate by under 1e-5.
_CLASSES_IN_AN_OCTAVE = 256
_OCTAVES = 48
# Above this many newcomers, those of one group who are born within span / _BIRTH_CELLS share their mean birth.
_MOST_SEPARATE_BIRTHS = 150_000
_BIRTH_CELLS = 4096


@dataclass(frozen=True)
class Frame:
    # Of the bins of age. The first is the age at which exposure starts, and the last is the span.
    bounds: Array
    # The last time of each period.
    period_ends: Array

    @property
    def bins(self) -> int:
        return len(self.bounds) - 1

    @property
    def span(self) -> float:
        return float(self.bounds[-1])

    def bins_of(self, ages: Array) -> Array:
        bins = np.zeros(len(ages), np.uint8)
        for bound in self.bounds[1:-1]:
            bins += (ages >= bound).view(np.uint8)
        return bins

    def exposure(self, oldest_ages: Array) -> Array:
        """The time lived in each bin, of shape (participants, bins)."""
        return np.clip(oldest_ages[:, None], self.bounds[:-1], self.bounds[1:]) - self.bounds[:-1]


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


@dataclass(frozen=True)
class BirthPoints:
    """Rising times, each standing for `counts` newcomers of one group."""

    times: Array
    groups: Array
    counts: Array


class Tally:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.newcomers = np.zeros(GROUPS, np.int64)
        self.gains = np.zeros((GROUPS, len(frame.period_ends), frame.bins), np.int64)
        # For each bin: who entered it, who lived through it, and who of those gained in it.
        self.reached, self.lived, self.active = np.zeros((3, frame.bins), np.int64)
        # The age at the last gain, of those born in the first half.
        self.stays: list[Array] = []
        classes = _CLASSES_IN_AN_OCTAVE * _OCTAVES + frame.bins + 1
        self._class_gains, self._class_age_sums = np.zeros((classes, GROUPS)), np.zeros(classes)
        self._separate_births: list[tuple[Array, Array]] = []
        self._cell_counts, self._cell_sums = np.zeros((2, _BIRTH_CELLS * GROUPS))

    def classes(self) -> tuple[Array, Array]:
        """For each class of equally exposed newcomers: the age that they reach, and their gains by group."""
        totals = self._class_gains.sum(axis=1)
        filled = totals > 0
        return self._class_age_sums[filled] / totals[filled], self._class_gains[filled].T

    def share_born_apart(self, window: float) -> float:
        """The share of the gains that is left without the busiest stretch of births, of that share of the span."""
        ages, gains = self.classes()
        running = np.concatenate([[0], np.cumsum(gains.sum(axis=0))])
        in_stretch = running[np.searchsorted(ages, ages + window * self.frame.span, "right")] - running[:-1]
        return float(1 - in_stretch.max() / running[-1])

    def birth_points(self) -> BirthPoints:
        if self.newcomers.sum() <= _MOST_SEPARATE_BIRTHS:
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
        for rows in part.slices():
            births, groups = part.births[rows], part.groups[rows]
            self.newcomers += np.bincount(groups, minlength=GROUPS)
            self.stays.append((part.last_gains[rows] - births)[births < self.frame.span / 2])
            oldest_ages = self.frame.span - births
            lived_bins = self.frame.bins_of(oldest_ages) + (oldest_ages >= self.frame.span)
            self._add_activity(oldest_ages, lived_bins, part.active_bins[rows])
            self._add_classes(oldest_ages, lived_bins, groups, part.totals[rows])
            self._add_births(births, groups)

    def _add_activity(self, oldest_ages: Array, lived_bins: Array, active_bins: Array) -> None:
        for bin_, start in enumerate([0, *self.frame.bounds[1:-1]]):
            has_lived, has_gained = lived_bins > bin_, (active_bins & np.uint32(1 << bin_)).astype(bool)
            self.reached[bin_] += np.count_nonzero(oldest_ages > start)
            self.lived[bin_] += np.count_nonzero(has_lived)
            self.active[bin_] += np.count_nonzero(has_lived & has_gained)

    def _add_classes(self, oldest_ages: Array, lived_bins: Array, groups: Array, totals: Array) -> None:
        frame, count = self.frame, len(self._class_age_sums)
        exposed_share = np.maximum((oldest_ages - frame.bounds[0]) / frame.span, 2.0**-_OCTAVES)
        by_exposure = ((np.log2(exposed_share) + _OCTAVES) * _CLASSES_IN_AN_OCTAVE).astype(np.intp)
        # Both terms rise with age, so no class reaches across the bound of a bin.
        classes = by_exposure + lived_bins
        self._class_age_sums += np.bincount(classes, totals * oldest_ages, count)
        self._class_gains += np.bincount(classes * GROUPS + groups, totals, count * GROUPS).reshape(count, GROUPS)

    def _add_births(self, births: Array, groups: Array) -> None:
        if self.newcomers.sum() <= _MOST_SEPARATE_BIRTHS:
            self._separate_births.append((births, groups))
        cells = (
            np.minimum((births / self.frame.span * _BIRTH_CELLS).astype(np.intp), _BIRTH_CELLS - 1) * GROUPS + groups
        )
        self._cell_counts += np.bincount(cells, minlength=len(self._cell_counts))
        self._cell_sums += np.bincount(cells, births, len(self._cell_sums))
