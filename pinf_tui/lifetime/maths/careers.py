"""Why gains fall: whether newcomers leave, slow down, or come and go.

All of it comes from y(i, p), newcomer i's gain in period p. A newcomer's stay runs from its first active period to
its last, its cohort is the first, and its age counts periods from then.
"""

from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.lifetime.maths import fits
from pinf_tui.lifetime.maths.fits import GROUPS
from pinf_tui.lifetime.result import FEWEST_IN_A_BIN, LEAST_NEWCOMERS, LEAST_REACHING, Pace

PERIODS = 100
# The first age of each bin.
_BIN_STARTS = np.array([1, 2, 3, 5, 9, 17, 33, 65])
# A silence lasts this share of the periods.
_SILENCE = 0.1
_LEAST_CHANGE_OF_PACE = 1.2


@dataclass(frozen=True)
class Cells:
    """The cells of y that are not zero, by newcomer and then by period. All are of shape (cells,)."""

    rows: Array
    periods: Array
    gains: Array

    def in_periods(self, period_of: Array, count: int) -> "Cells":
        """The same in longer periods. Whatever lies past the first `count` of them is left out."""
        rows, periods, gains = self.rows, period_of.take(self.periods), self.gains
        if period_of[-1] >= count:
            rows, periods, gains = (each[periods < count] for each in (rows, periods, gains))
        starts = np.flatnonzero(_run_starts(rows) | _run_starts(periods))
        return Cells(rows.take(starts), periods.take(starts), np.add.reduceat(gains, starts))

    def stays(self) -> tuple[Array, Array]:
        """Where each newcomer's cells start, and how many it has."""
        starts = np.flatnonzero(_run_starts(self.rows))
        return starts, np.diff(starts, append=len(self.rows))


def active_by_cohort(cells: Cells, count: int) -> Array:
    """How many of each cohort are active in each period, as (cohorts, periods)."""
    starts, sizes = cells.stays()
    cohorts = np.repeat(cells.periods.take(starts), sizes)
    return np.bincount(cohorts * count + cells.periods, minlength=count**2).reshape(count, count)


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """95%, for a share p of n: (p + z²/2n ± z √(p(1 − p)/n + z²/4n²)) / (1 + z²/n). Wilson, JASA 22, 1927."""
    p, z2 = successes / trials, 1.959964**2 / trials
    margin = (z2 * p * (1 - p) + z2**2 / 4) ** 0.5
    return max((p + z2 / 2 - margin) / (1 + z2), 0), min((p + z2 / 2 + margin) / (1 + z2), 1)


class CareerSums:
    """Sums over newcomers, which can be counted a few at a time."""

    def __init__(self, periods: int) -> None:
        self.periods = periods
        self.silence, self.wait = max(round(_SILENCE * periods), 1), periods // 2
        # By jackknife group, cohort and period: who is active, and what they gain.
        self.active, self.gains = np.zeros((2, GROUPS, periods, periods))
        # By group, and by the first and last period of the stay: the sums of a / √(a + b) and of b / √(a + b).
        self.earlier, self.later = np.zeros((2, GROUPS, periods, periods))
        self.active_in_bin = np.zeros(len(_BIN_STARTS) + 1, int)
        self.paced_stays = self.silent = self.returned = 0

    def add(self, other: "CareerSums") -> None:
        for name in ("active", "gains", "earlier", "later", "active_in_bin", "paced_stays", "silent", "returned"):
            setattr(self, name, getattr(self, name) + getattr(other, name))

    @classmethod
    def of(cls, cells: Cells, groups: Array, periods: int) -> "CareerSums":
        """`groups` has the jackknife group of each row."""
        sums, (starts, sizes) = cls(periods), cells.stays()
        first, last = cells.periods.take(starts), cells.periods.take(starts + sizes - 1)
        by_cohort = (groups.take(cells.rows.take(starts)).astype(np.int32) * periods + first) * periods

        def table(places: Array, values: Array | None = None) -> Array:
            return np.bincount(places, values, sums.active.size).reshape(sums.active.shape)

        places = np.repeat(by_cohort, sizes) + cells.periods
        sums.active, sums.gains = table(places), table(places, cells.gains)
        ages = cells.periods - np.repeat(first, sizes)
        bins = np.searchsorted(_BIN_STARTS, np.arange(periods), "right").take(ages)
        sums.active_in_bin = np.bincount(bins[_run_starts(bins) | (ages == 0)], minlength=len(sums.active_in_bin))

        # Each half of a stay has this many periods, without the first, the last and any middle one.
        length, half = np.repeat(last - first, sizes), np.repeat((last - first - 1) // 2, sizes)
        a = np.add.reduceat(cells.gains * ((ages > 0) & (ages <= half)), starts)
        b = np.add.reduceat(cells.gains * ((ages < length) & (ages >= length - half)), starts)
        root = np.sqrt(np.maximum(a + b, 1))
        sums.earlier, sums.later = table(by_cohort + last, a / root), table(by_cohort + last, b / root)
        sums.paced_stays = int(np.count_nonzero(a + b))

        until_next = np.diff(cells.periods, append=0)
        until_next[starts + sizes - 1] = 2 * periods
        silences = np.flatnonzero((until_next > sums.silence) & (cells.periods < periods - sums.wait))
        silences = silences[_run_starts(cells.rows.take(silences))]
        sums.silent, sums.returned = len(silences), int(np.count_nonzero(until_next[silences] <= sums.wait))
        return sums

    @property
    def sizes(self) -> Array:
        """Of the cohorts, as (groups, cohorts)."""
        return np.diagonal(self.active, axis1=1, axis2=2)

    @property
    def early_newcomers(self) -> int:
        """Those who can be watched for the whole wait after a silence."""
        return int(self.sizes[:, : self.periods - self.wait].sum())


def retention_fall(sums: CareerSums) -> float | None:
    """The sure fall with age in the share who are active, by the lesser of the cohort × age and period × age fits."""
    periods, sizes = sums.periods, sums.sizes.sum(axis=0)
    reached = np.array([sizes[: max(periods - start, 0)].sum() for start in _BIN_STARTS])
    # The first hundredth of the span is the first rush.
    is_past_rush = periods / PERIODS * 2 <= _BIN_STARTS
    is_shown = (sums.active_in_bin[1:] >= FEWEST_IN_A_BIN) & (reached >= LEAST_REACHING * sizes.sum()) & is_past_rush
    curves = [fits.rank_one(*_by_age_bin(sums.active, sums.sizes, by))[1][:, is_shown] for by in ("cohort", "period")]
    fall = fits.largest_fall(np.minimum(*map(fits.sure_falls, curves)))
    return fall.fold if fall else None


def pace(sums: CareerSums) -> tuple[Pace, tuple[float, float] | None]:
    """Whether stays are busier in their first half, with the ratio as it is and with the calendar allowed for.

    With gains a and b and exposures u and v in the halves, the ratio is Σ a·v·w / Σ b·u·w, where
    w = 1 / ((u + v) √(a + b)): Mantel and Haenszel's rate ratio (JNCI 22, 1959), with hubs weighted down.
    Spells, heavy-tailed gaps and leaving look the same backwards in time, so only age makes the halves differ.
    """
    if sums.paced_stays < LEAST_NEWCOMERS:
        return Pace.UNKNOWN, None
    calendar = fits.rank_one(*_by_age_bin(sums.gains, sums.sizes, "period"))[0][0]
    first, last = np.indices((sums.periods, sums.periods))
    half = np.maximum(last - first - 1, 0) // 2

    def halves(exposure: Array) -> Array:
        before = np.concatenate([[0], np.cumsum(exposure)])
        u, v = before[first + 1 + half] - before[first + 1], before[last] - before[last - half]
        by_group = [
            (gains * fits.ratio(other, u + v)).sum(axis=(1, 2)) for gains, other in ((sums.earlier, v), (sums.later, u))
        ]
        return fits.with_each_left_out(np.transpose(by_group))

    both = halves(np.ones(sums.periods)), halves(calendar)
    sure = np.minimum(*map(fits.sure_falls, both))
    plain, adjusted = (float(each[0, 0] / each[0, 1]) if each[0, 1] else None for each in both)
    ratios = (plain, adjusted) if plain is not None and adjusted is not None else None
    if sure[0, 1] >= _LEAST_CHANGE_OF_PACE:
        return Pace.SLOWS, ratios
    return Pace.QUICKENS if sure[1, 0] >= _LEAST_CHANGE_OF_PACE else Pace.NONE, ratios


def _by_age_bin(table: Array, sizes: Array, rows: str) -> tuple[Array, Array]:
    """A table of (groups, cohorts, periods) and its exposure, as (groups, cohorts or periods, bins), from age 1 on."""
    cohort, period = np.indices(table.shape[1:])
    in_bin = np.equal.outer(np.digitize(period - cohort, _BIN_STARTS), 1 + np.arange(len(_BIN_STARTS)))
    exposure = np.broadcast_to(sizes[:, :, None], table.shape)
    sum_ = "gcp,cpb->gcb" if rows == "cohort" else "gcp,cpb->gpb"
    counts, exposure = (np.einsum(sum_, each, in_bin.astype(float), optimize=True) for each in (table, exposure))
    return counts, exposure


def _run_starts(values: Array) -> Array:
    """Whether each value differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts
