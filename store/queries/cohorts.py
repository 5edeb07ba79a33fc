"""Cohorts: participants by when they were born, in calendar periods or between dates."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import numpy as np

from store import timeline
from store.engine import Engine
from store.errors import Impossible
from store.queries.reading import Reading
from store.queries.window import read_window

_YEAR, _QUARTER = 12, 3


@dataclass(frozen=True)
class Cohort:
    name: str
    # From the first edge to the cohort's first birth.
    start: float


class Arrivals:
    """Everyone's birth, the earliest first. Cohorts come in that order too, and only those that have a member."""

    def __init__(self, engine: Engine, reading: Reading) -> None:
        self._reading, self._edges = reading, reading.edges
        self.births = np.sort(engine.arrays(f"select {self._edges.since_first('birth')} from {reading.relation}")[0])

    def by_calendar(self, months: int) -> list[Cohort]:
        """Periods of that many months. Bands of years start at a multiple of their width, as decades do."""
        if self._edges.unit == timeline.YEAR and months < _YEAR:
            raise _refusal("This network's times are years, so its cohorts cannot be shorter. Use --cohorts year.")
        if not (periods := self._reading.calendar(months)[:-1]):
            raise _refusal(
                "This network's times are not dates, so it has no calendar. Give --cohorts the times at which cohorts "
                "start, or import it again with --time-format s, ms, us, ns, minutes, hours, days, year or excel."
            )
        return self._cut([_period_name(date, months) for date, _ in periods], [start for _, start in periods[1:]])

    def by_dates(self, dates: list[str]) -> list[Cohort]:
        """A new cohort starts at each date, which is read as --since reads it."""
        cuts = dict(sorted((self._elapsed_at(date), date) for date in dates))
        for time, date in cuts.items():
            if not self.births[0] < time <= self.births[-1]:
                side = "before" if time <= self.births[0] else "after"
                raise _refusal(f"Nobody arrived {side} {date}. Give --cohorts a date within {self._reading.period}.")
        texts = list(cuts.values())
        between = (f"{since} to {until}" for since, until in pairwise(texts))
        return self._cut([f"before {texts[0]}", *between, f"from {texts[-1]}"], list(cuts))

    def _elapsed_at(self, text: str) -> float:
        edges = self._edges
        try:
            since = read_window(text, None, edges.unit, edges.first, edges.last).since
        except Impossible as error:
            raise _refusal(str(error).replace("--since", "--cohorts")) from None
        assert since
        date = timeline.to_date(since.start, edges.unit)
        return self._reading.elapsed_at(date) if date else edges.elapsed(since.start)

    def _cut(self, names: list[str], times: list[float]) -> list[Cohort]:
        bounds = pairwise([0, *np.searchsorted(self.births, times), len(self.births)])
        rows = zip(names, bounds, strict=True)
        return [Cohort(name, float(self.births[first])) for name, (first, end) in rows if first < end]


def _period_name(start: datetime, months: int) -> str:
    if months > _YEAR:
        return f"{start.year}-{start.year + months // _YEAR - 1}"
    if months == _QUARTER:
        return f"{start.year}-Q{start.month // _QUARTER + 1}"
    return str(start.year) if months == _YEAR else f"{start.year}-{start.month:02}"


def _refusal(message: str) -> Impossible:
    return Impossible(message, options=("cohorts",))
