"""Counting newcomers and their gains into small tables. Times count from the first edge.

Parts of the newcomers can be counted one after another.
"""

from dataclasses import dataclass

import numpy as np

from pinf_tui.method.lifetime.frame import GROUPS, Frame
from pinf_tui.method.lifetime.part_tally import PartTally
from pinf_tui.method.matrix import Array

# Newcomers whose exposures are within 0.3% of each other are fitted as one, which moves a rate by under 1e-5.
_CLASSES_IN_AN_OCTAVE = 256
_OCTAVES = 48
# Above this many newcomers, those of one group who are born within span / _BIRTH_CELLS share their mean birth.
_MOST_SEPARATE_BIRTHS = 150_000
_BIRTH_CELLS = 4096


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
