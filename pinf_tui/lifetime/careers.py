"""Counting newcomers' gains by period, for why gains fall and for the table of retention."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

from pinf_tui.core import durations
from pinf_tui.core.job import Job
from pinf_tui.core.workers import Array
from pinf_tui.lifetime.maths import careers
from pinf_tui.lifetime.maths.careers import CareerSums, Cells
from pinf_tui.lifetime.maths.tally import intervals_of, last_of_each_run
from pinf_tui.lifetime.result import LEAST_NEWCOMERS, Careers, Cohort, Retention, Share
from store import timeline
from store.queries.ageing import GainBatch
from store.queries.reading import Reading
from store.queries.splits import LEAST_COVERED
from store.queries.spool import Spilled, Spool

# The table of retention takes the shortest period that keeps it to _MOST_PERIODS.
# It follows the calendar where the log covers at least _FEWEST_MONTHS.
_MOST_PERIODS, _FEWEST_MONTHS = 40, 4
_CALENDAR = {1: "month", 3: "quarter", 12: "year", 60: "5 years", 240: "20 years"}
# A cell is kept as one integer: its row, then its interval, then its gain. That sorts fastest.
_INTERVAL_BITS, _GAIN_BITS = 8, 20
_EDGES_FOR_A_SLICE = 250_000


@dataclass(frozen=True)
class _TablePeriods:
    name: str
    length: float
    labels: list[str]
    ends: list[float]


class CareerCounter:
    """Counts gains in the intervals into which the careers' equal periods and the table's periods cut time."""

    def __init__(self, job: Job, reading: Reading) -> None:
        self._job, self._reading, self._spool = job, reading, Spool(job.engine)
        self._equal_ends, self._table = _equal_periods(reading), _table_periods(reading)
        self._ends = np.array(sorted({*self._equal_ends, *self._table.ends}))
        self._sums = CareerSums(len(self._equal_ends))
        self._active = np.zeros((len(self._table.ends),) * 2, int)

    def cells_of(self, batch: GainBatch, rows: int) -> tuple[Array | Spilled, Array]:
        """A batch's cells, and where those of each slice of the part's `rows` begin. Safe on any thread."""
        slices = np.linspace(0, rows, self._reading.edges.count // _EDGES_FOR_A_SLICE + 2).astype(np.int64)
        keys = batch.rows << _INTERVAL_BITS
        keys |= intervals_of(batch.edge_times, self._ends, "left").take(batch.edges)
        lasts = last_of_each_run(keys)
        cells = keys.take(lasts) << _GAIN_BITS | np.diff(lasts, prepend=-1)
        return self._spool.keep(cells), np.searchsorted(cells, slices << _INTERVAL_BITS + _GAIN_BITS)

    def add(self, batches: list[tuple[Array | Spilled, Array]], groups: Array) -> None:
        """All batches of one part of the newcomers."""
        starts = np.append(0, self._ends)
        in_equal, in_table = (
            np.searchsorted(ends, starts, "right").astype(np.int16) for ends in (self._equal_ends, self._table.ends)
        )
        # No edge lies in the interval that starts at the end of the span.
        in_equal, in_table = (each[starts < self._reading.span] for each in (in_equal, in_table))

        def count(place: int) -> tuple[CareerSums, Array]:
            packed = np.concatenate([cells[cuts[place] : cuts[place + 1]] for cells, cuts in batches])
            packed.sort()
            gains = packed.astype(np.int32) & (1 << _GAIN_BITS) - 1
            packed >>= _GAIN_BITS
            cells = Cells((packed >> _INTERVAL_BITS).astype(np.int32), packed.astype(np.uint8), gains)
            equal, listed = self._sums.periods, len(self._active)
            sums = CareerSums.of(cells.in_periods(in_equal, equal), groups, equal)
            return sums, careers.active_by_cohort(cells.in_periods(in_table, listed), listed)

        for sums, active in self._job.workers.map(count, range(len(batches[0][1]) - 1), "following careers"):
            self._sums.add(sums)
            self._active += active

    def careers(self, stays: Array) -> Careers:
        """`stays` are the ages at the last gain of those born in the first half."""
        sums = self._sums
        period = self._equal_ends[0] / float(timeline.age_unit(self._reading.edges.unit)[1])

        def share(count: int, of: int) -> float | None:
            return count / of if of >= LEAST_NEWCOMERS else None

        return Careers(
            careers.retention_fall(sums),
            *careers.pace(sums),
            once=share(int(np.count_nonzero(stays == 0)), len(stays)),
            silent=share(sums.silent, sums.early_newcomers),
            returns=share(sums.returned, sums.silent),
            silence=sums.silence * period,
            wait=sums.wait * period,
        )

    def retention(self) -> Retention | None:
        """None where no cohort is seen for a second period."""
        rows = zip(self._table.labels, self._active.tolist(), strict=True)
        cohorts = [Cohort(label, active[start:]) for start, (label, active) in enumerate(rows) if active[start]]
        if not cohorts or len(cohorts[0].active) < 2:
            return None
        by_age = []
        for age in range(len(cohorts[0].active)):
            reaching = [cohort.active for cohort in cohorts if len(cohort.active) > age]
            size, active = (sum(each[place] for each in reaching) for place in (0, age))
            by_age.append(Share(size, active, *(careers.wilson_interval(active, size) if age else (1.0, 1.0))))
        return Retention(self._table.name, self._table.length, cohorts, by_age)


def _equal_periods(reading: Reading) -> list[float]:
    """Their ends. Each holds the same number of whole steps, so a few steps may be left over."""
    if not reading.edges.step:
        return np.linspace(0, reading.span, careers.PERIODS + 1)[1:].tolist()
    steps = round(reading.span / reading.tick)
    in_each = math.ceil(steps / careers.PERIODS)
    return [end * reading.tick for end in range(in_each, steps + 1, in_each)]


def _table_periods(reading: Reading) -> _TablePeriods:
    unit, unit_length = timeline.age_unit(reading.edges.unit)
    year = float(durations.parse_horizon("1y", unit)) if unit else 0
    for months, name in _CALENDAR.items():
        length = months * year / 12
        if length * unit_length < LEAST_COVERED * reading.tick or reading.span > _MOST_PERIODS * length * unit_length:
            continue
        if len(bounds := reading.calendar(months)) > (_FEWEST_MONTHS if months == 1 else 1):
            labels = [durations.name_of_period(date, months) for date, _ in bounds]
            return _finished(name, length, labels, [start for _, start in bounds], reading)
        break
    shortest = max(reading.span / _MOST_PERIODS, reading.tick)
    least = Fraction(shortest) / unit_length
    length = float(min(durations.round_ages(reading, least, 10 * least), default=least))
    step = length * float(unit_length)
    starts = [index * step for index in range(math.ceil(reading.span / step) + 1)]
    labels = [timeline.show(reading.edges.first + start, reading.edges.unit) for start in starts]
    if unit == durations.DAYS:
        labels = [label[: len("2020-06-30" if length >= 1 else "2020-06-30T12:00")] for label in labels]
    return _finished(durations.in_words(length, unit).removeprefix("1 "), length, labels, starts, reading)


def _finished(name: str, length: float, labels: list[str], bounds: list[float], reading: Reading) -> _TablePeriods:
    ends = [end for start, end in pairwise(bounds) if reading.span - start >= LEAST_COVERED * (end - start)]
    return _TablePeriods(name, length, labels[: len(ends)], ends)
