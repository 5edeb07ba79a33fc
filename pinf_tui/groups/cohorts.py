"""Cutting arrivals into cohorts: by the calendar or at dates, with possible veterans set apart."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pinf_tui.core import durations
from pinf_tui.core.errors import PinfError
from pinf_tui.core.workers import Array
from pinf_tui.groups.maths.arrivals import Veterans, find_veterans
from pinf_tui.groups.result import ENOUGH_TO_QUOTE, MOST_GROUPS, PERIODS, Grouping
from store import timeline
from store.queries.reading import Reading, time_of

# With fewer whole cohorts after the veterans, the cohort in which they end is split rather than left out of the tests.
_FEWEST_WHOLE_COHORTS = 3
_WIDTHS = ("quarter", "year", *(f"{years}y" for years in (2, 5, 10, 20, 50, 100, 500)))


@dataclass(frozen=True)
class Cohort:
    name: str
    # From the first edge to the cohort's first birth, as stored.
    start: float
    may_hold_veterans: bool = False


class Cohorts:
    """`births` rise. `cut` holds the cohorts that have a member, the earliest first."""

    def __init__(self, reading: Reading, births: Array, grouping: Grouping) -> None:
        self._reading, self._births, self._grouping = reading, births, grouping
        self.cut = self._by_calendar(grouping.months) if grouping.months else self._by_dates(grouping.dates)
        self.veterans = Veterans()
        if not reading.is_dated:
            first_date = self.cut[1].start if grouping.dates else None
            self.veterans = find_veterans(births, reading.span, reading.tick, reading.opening, first_date)

    @property
    def latest_age(self) -> float:
        """The age that the latest cohort reaches with half of its members, or with enough of them to be quoted."""
        starts = [cohort.start for cohort in self.cut] + [self._reading.span]
        # A last period that has only just begun would force a horizon of days on all the others.
        if self._grouping.months and len(self.cut) > 2 and starts[-1] - starts[-2] < (starts[-2] - starts[-3]) / 2:
            starts.pop()
        first, end = np.searchsorted(self._births, starts[-2:])
        return float(self._reading.span - self._births[first + min((end - first) // 2, ENOUGH_TO_QUOTE)])

    def marked(self, horizon: float) -> list[Cohort]:
        """With the marks for veterans. Where cohorts are few, the early arrivals get a row of their own."""
        reading = self._reading
        compared = sum(cohort.start + horizon <= reading.span for cohort in self.cut)
        if compared > MOST_GROUPS:
            raise self._too_many(compared)
        # Those who were seen before the window are no members, so that much of the wait for veterans is over.
        until = math.ceil((self.veterans.until - reading.edges.history) / reading.tick) * reading.tick
        early = [Cohort(cohort.name, cohort.start, True) for cohort in self.cut if cohort.start < until]
        later = self.cut[len(early) :]
        # A row of their own must not reach across a date that the user asked about.
        stay_whole = compared - len(early) >= _FEWEST_WHOLE_COHORTS if self._grouping.months else len(early) > 1
        if not early or stay_whole:
            return early + later
        unit, unit_length = timeline.age_unit(reading.edges.unit)
        own_row = Cohort(f"first {durations.in_words(until / unit_length, unit)}", 0, True)
        return [own_row, Cohort(early[-1].name, until), *later]

    def _by_calendar(self, months: int) -> list[Cohort]:
        """Bands of years start at a multiple of their width, as decades do."""
        if self._reading.edges.unit == timeline.YEAR and months < PERIODS["year"]:
            raise _refusal("This network's times are years, so its cohorts cannot be shorter. Use --cohorts year.")
        if not (periods := self._reading.calendar(months)[:-1]):
            raise _refusal(
                "This network's times are not dates, so it has no calendar. Give --cohorts the times at which cohorts "
                "start, or import it again with --time-format s, ms, us, ns, minutes, hours, days, year or excel."
            )
        names = [durations.name_of_period(date, months) for date, _ in periods]
        return self._between(names, [start for _, start in periods[1:]])

    def _by_dates(self, dates: list[str]) -> list[Cohort]:
        cuts = dict(sorted((time_of(self._reading, date), date) for date in dates))
        for time, date in cuts.items():
            if not self._births[0] < time <= self._births[-1]:
                side = "before" if time <= self._births[0] else "after"
                raise _refusal(f"Nobody arrived {side} {date}. Choose a date within {self._reading.period}.")
        texts = list(cuts.values())
        middle = (f"{since} to {until}" for since, until in pairwise(texts))
        return self._between([f"before {texts[0]}", *middle, f"from {texts[-1]}"], list(cuts))

    def _between(self, names: list[str], times: list[float]) -> list[Cohort]:
        bounds = pairwise([0, *np.searchsorted(self._births, times), len(self._births)])
        rows = zip(names, bounds, strict=True)
        return [Cohort(name, float(self._births[first])) for name, (first, end) in rows if first < end]

    def _too_many(self, count: int) -> PinfError:
        if not (asked := self._grouping.months):
            return _refusal(f"These dates make {count:,} cohorts; the limit is {MOST_GROUPS}.")
        wider = {width: months for width in _WIDTHS if (months := Grouping(width).months or 0) > asked}
        counts = ((width, len(self._by_calendar(months))) for width, months in wider.items())
        width, fewer = next((width, fewer) for width, fewer in counts if fewer <= MOST_GROUPS)
        return PinfError(
            f"--cohorts {self._grouping.cohorts} makes {count:,} cohorts; the limit is {MOST_GROUPS}. "
            f"Use --cohorts {width}, which makes {fewer}, or narrow the range with --since and --until.",
            options=("cohorts", "since", "until"),
        )


def _refusal(message: str) -> PinfError:
    return PinfError(message, options=("cohorts",))
