"""The step of a log whose times only name a day, a month, a year or some other stretch."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from store import timeline
from store.engine import Engine
from store.queries.selection import Edges, Step
from store.queries.spool import Array

_SAMPLED_EDGES = 20_000
# Finer steps than this share of the span distort no age.
_FINEST = 1 / 5000
# A time with under this share of another's sources does not end that one's step. Among dates that are padded to
# 1 January, one exact day may well have a tenth as many edges.
_COMPARABLE = 0.2
# How far one step's length, or its start, may be from the mean. February is 8% short, and its second half 15%.
_SLACK = 0.25
_MONTH = timeline.DAYS_IN_A_YEAR / 12
SHORTEST_MONTH_DAYS = 28
_ROUND_DAYS = (*map(Fraction, (1, 7, 14)), _MONTH / 2, *(_MONTH * months for months in (1, 2, 3, 4, 6, 12)))
# With so few bits, every multiple of a length is exact, and so is every age.
_LENGTH_BITS = 36


@dataclass(frozen=True)
class Ties:
    """The distinct times of an even sample of the edges, from the first edge, and the gap that each stands for."""

    times: Array
    edges: Array
    # To the next time with a comparable number of sources. NaN where there is none.
    gaps: Array
    # The upper quartile of the edges' gaps, where an edge that shares its time with no other source has 0.
    usual_gap: float


def find_ties(engine: Engine, edges: Edges) -> Ties:
    every = edges.count // _SAMPLED_EDGES + 1
    times, counts, sources = engine.arrays(f"""
        select {edges.since_first("time")}, count(*), count(distinct source) from {edges.relation}
        where position % {every} = 0 group by time order by time""")
    needed, gaps = np.ceil(_COMPARABLE * sources), np.empty(len(times))
    for least in set(needed.tolist()):
        comparable, own = times[sources >= least], needed == least
        gaps[own] = np.append(comparable, np.nan)[np.searchsorted(comparable, times[own], "right")] - times[own]
    known = ~np.isnan(gaps)
    by_edge = np.sort(np.repeat((gaps * (sources > 1))[known], counts[known]))
    return Ties(times, counts, gaps, float(by_edge[len(by_edge) * 3 // 4]) if len(by_edge) else 0)


def find_step(ties: Ties, edges: Edges, tick: float, first: float) -> Step | None:
    """None where times are fine. `edges` may be fewer than those of `ties`, whose times count from `first`."""
    gap, span = max(ties.usual_gap, tick), edges.last - edges.first
    if gap <= _FINEST * span or not span:
        return None
    times = ties.times + (first - edges.first)
    is_start = (ties.gaps >= (1 - _SLACK) * gap) & (times >= 0) & (times <= span)
    if not is_start.any():
        return None
    # The last step has no gap of its own.
    is_start[np.searchsorted(ties.times, ties.times[is_start] + ties.gaps[is_start] * (1 - 1e-9))] = True
    starts, weights = times[is_start & (times <= span)], ties.edges[is_start & (times <= span)]
    length = _mean_length(starts, gap, edges.unit)
    busiest = starts[np.argmax(weights)]
    early = np.round((starts - busiest) / length) - (starts - busiest) / length
    if np.ptp(early) > 2 * _SLACK:
        # The times follow no even grid, as those of weekend and midweek matches do not.
        if not ties.usual_gap:
            return None
        length, early = _exact(gap), np.zeros(1)
    # A step begins just before the earliest of the times that name it, with room for those that the sample missed.
    lead = (length * (early.max() + np.ptp(early) / 4 + 1e-6) - busiest) % length
    return Step(length, float(lead), _calendar_start(edges, busiest, length, lead))


def _mean_length(starts: Array, gap: float, unit: str | None) -> float:
    """Months and half months differ in length, so one gap will not do for a long log."""
    between = np.diff(starts)
    single = between[np.abs(between / gap - 1) <= _SLACK]
    length = single.mean() if len(single) else gap
    if steps := np.round(between / length).sum():
        length = between.sum() / steps
    name, unit_length = timeline.age_unit(unit)
    round_lengths = [float(days * unit_length) for days in _ROUND_DAYS] if name == "days" else [round(length)]
    nearest = min(round_lengths, key=lambda each: abs(each - length))
    drift = abs(nearest - length) * max(steps, 1)
    return _exact(nearest if drift < length * _SLACK / 2 else length)


def _exact(length: float) -> float:
    mantissa, exponent = math.frexp(length)
    return math.ldexp(round(mantissa * 2**_LENGTH_BITS), exponent - _LENGTH_BITS)


def _calendar_start(edges: Edges, busiest: float, length: float, lead: float) -> float:
    """When the first step begins by the writer's calendar, whose midnight may be the evening before in UTC."""
    name, day = timeline.age_unit(edges.unit)
    start = edges.first + busiest
    if name == "days" and length >= day:
        # Zones east of UTC are up to 14 hours ahead. Noon stands for its own day.
        hour = start / day % 1 * 24
        is_local_midnight = hour >= 10 and hour != 12 and hour * 4 % 1 < 1e-6
        start = float((start // day + is_local_midnight) * day)
        if length >= SHORTEST_MONTH_DAYS * day and (date := timeline.to_date(start, edges.unit)):
            start = timeline.from_date(date.replace(day=1), edges.unit) if length % (_MONTH * day) < 1 else start
    return float(start - (busiest + lead) // length * length)
