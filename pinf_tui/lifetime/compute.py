"""From a stored network to its lifetime."""

from dataclasses import asdict, replace
from fractions import Fraction

import numpy as np

from pinf_tui.core import durations
from pinf_tui.core.job import Job, start_job
from pinf_tui.core.keys import Kind, key
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.core.workers import Array
from pinf_tui.lifetime.maths import views
from pinf_tui.lifetime.maths.tally import Digest, Frame, PartTally, Tally
from pinf_tui.lifetime.result import LEAST_GAINS, LEAST_NEWCOMERS, LEAST_SHARE, AgeBin, Lack, Lifetime, is_finding
from store import timeline
from store.queries import ageing
from store.queries.reading import Reading as Births
from store.queries.selection import Edges
from store.workspace.records import Network

_PERIODS = 100
# Rungs under these shares of the span are skipped.
_SHORTEST_UNDATED, _SHORTEST_DATED = 1 / 5000, 1 / 200
# A bin is shown if it has these gains, and this share of the newcomers reach it.
_LEAST_GAINS_IN_A_BIN, _LEAST_REACHING = 50, 0.1
# Newcomers born within this share of the span are all of one age, like those of the opening.
_TOGETHER = 0.05


def measure_lifetime(job: Job, edges: Edges, settings: Settings) -> Lifetime:
    births = job.read(settings, edges)
    edges = births.edges
    unit, unit_length = timeline.age_unit(edges.unit)
    tally = _tally(job, births, _frame(job, births), settings.seed)
    gains = int(tally.gains.sum())
    lifetime = Lifetime(
        unit,
        span=float(births.span / unit_length),
        period=" to ".join(timeline.show_day(time, edges.unit) for time in (edges.first, edges.last)),
        is_dated=births.is_dated,
        influence=births.influence,
        newcomers=int(tally.newcomers.sum()),
        gains=gains,
        share=gains / (edges.count * len(births.ends)),
        scope=edges.scope(),
    )
    shown = np.flatnonzero(
        (tally.gains.sum(axis=(0, 1)) >= _LEAST_GAINS_IN_A_BIN)
        & (tally.reached >= _LEAST_REACHING * lifetime.newcomers)
    )
    if not births.is_dated and (stay := _median_stay(tally)) is not None:
        lifetime = replace(lifetime, median_stay=stay / float(unit_length))
    if lack := _lack(lifetime, len(shown)):
        return replace(lifetime, lack=lack)

    rate = views.rate(tally)[:, shown] * float(unit_length)
    same_time = views.same_time(tally, _edges_lived_through(job, births, tally))[:, shown]
    lifetime = replace(lifetime, bins=_bins(tally, shown, rate, same_time[0], unit_length))
    in_rate = views.sure_falls(rate)
    in_both = np.minimum(in_rate, views.sure_falls(same_time))
    any_fall = views.largest_fall(in_both)
    if is_finding(any_fall) and tally.share_born_apart(_TOGETHER) < LEAST_SHARE:
        return replace(lifetime, lack=Lack.SPREAD)
    return replace(
        lifetime,
        lasting_fall=views.largest_fall(in_both, lifetime.burst_bins),
        any_fall=any_fall,
        rate_fall=views.largest_fall(in_rate),
    )


def _frame(job: Job, births: Births) -> Frame:
    edges, span = births.edges, births.span
    unit, unit_length = timeline.age_unit(edges.unit)
    shortest = births.tick
    if unit != durations.YEARS:
        shortest = max(shortest, span * (_SHORTEST_DATED if births.is_dated else _SHORTEST_UNDATED))
    # The gains at an undated participant's birth define it, so its exposure starts a tick later.
    start = 0 if births.is_dated else births.tick
    ladder = round_ages(births, Fraction(shortest) / unit_length, Fraction(span) / unit_length)
    rungs = [rung for rung in (float(each * unit_length) for each in ladder) if start < rung < span]
    last_of_each = [max(edges.count * period // _PERIODS - 1, 0) for period in range(1, _PERIODS + 1)]
    period_ends = sorted({edges.elapsed(time) for time in edges.times_at(job.engine, last_of_each).values()})
    return Frame(np.array([start, *rungs, span], float), np.array(period_ends, float))


def _tally(job: Job, births: Births, frame: Frame, seed: int) -> Tally:
    tally = Tally(frame)
    for part in ageing.parts(job.engine, births, born_from=births.opening):
        tally.add(_count_part(job, births, frame, part, seed))
        # Or it would stay in memory while the next is read.
        del part
    return tally


def _count_part(job: Job, births: Births, frame: Frame, part: ageing.Part, seed: int) -> PartTally:
    counted = PartTally(frame, part.births, part.name_ranks, seed)

    def digest(batch: tuple[int, int]) -> Digest:
        # Half a tick, since the difference of two fractional times may be a little less than a whole one.
        gains = part.gains(batch, from_age=frame.bounds[0] / 2)
        return counted.digest(gains.rows, gains.edges, gains.ages, gains.edge_times)

    with job.engine.one_thread_a_query():
        for each in job.workers.map(digest, ageing.batches(births.edges), "counting gains by age"):
            counted.add(each)
    return counted


def _lack(lifetime: Lifetime, bins: int) -> Lack | None:
    if lifetime.newcomers < LEAST_NEWCOMERS:
        return Lack.NEWCOMERS
    if not lifetime.is_dated and lifetime.share < LEAST_SHARE:
        return Lack.SHARE
    if lifetime.gains < LEAST_GAINS:
        return Lack.GAINS
    return Lack.BINS if bins < 2 else None


def _median_stay(tally: Tally) -> float | None:
    """A longer one would mostly measure where the log ends."""
    stays = np.concatenate(tally.stays)
    if len(stays) < LEAST_NEWCOMERS:
        return None
    median = float(np.median(stays, overwrite_input=True))
    return median if median < tally.frame.span / 4 else None


def _edges_lived_through(job: Job, births: Births, tally: Tally) -> Array:
    frame, points = tally.frame, tally.birth_points()
    entering = [points.times + frame.bounds[0] / 2, *(points.times + bound for bound in frame.bounds[1:-1])]
    after_periods = np.nextafter(frame.period_ends, np.inf)
    *before_bounds, period_ends = ageing.edges_before(
        job.engine, births.edges, [*entering, after_periods], job.workers.map
    )
    return views.edges_lived_through(points, before_bounds, period_ends)


def _bins(tally: Tally, shown: Array, rate: Array, same_time: Array, unit_length: Fraction) -> list[AgeBin]:
    bounds = [0.0, *(float(Fraction(bound) / unit_length) for bound in tally.frame.bounds[1:])]
    gains, (low, high) = tally.gains.sum(axis=(0, 1)), views.band(rate)
    return [
        AgeBin(
            age_from=bounds[bin_],
            age_to=bounds[bin_ + 1],
            reached=int(tally.reached[bin_]),
            gains=int(gains[bin_]),
            rate=float(rate[0, place]),
            low=float(low[place]),
            high=float(high[place]),
            same_time=float(rate[0, 0] * (same_time[place] / same_time[0])),
            active=float(tally.active[bin_] / tally.lived[bin_]) if tally.lived[bin_] >= LEAST_NEWCOMERS else None,
        )
        for place, bin_ in enumerate(shown)
    ]


def round_ages(births: Births, shortest: Fraction, longest: Fraction) -> list[Fraction]:
    unit, _ = timeline.age_unit(births.edges.unit)
    # A rung just outside the range may be moved into it.
    near = durations.ladder(unit, float(shortest) / 2, float(longest) * 2)
    moved = {on_a_step(births, rung) for rung in near}
    return sorted(rung for rung in moved if float(shortest) <= float(rung) <= float(longest))


def on_a_step(births: Births, age: Fraction) -> Fraction:
    """A bin must hold whole steps, or its exposure would not match its gains. From 100 steps on that is lost in it."""
    step = Fraction(births.tick) / timeline.age_unit(births.edges.unit)[1]
    return round(age / step) * step if births.edges.step and age < 100 * step else age


def compute_lifetime(session: Session, network: Network, settings: Settings) -> Lifetime:
    with start_job(session, network, holds_little=True) as job:
        return store_lifetime(job, job.select(settings), settings)


def store_lifetime(job: Job, edges: Edges, settings: Settings) -> Lifetime:
    measured = measure_lifetime(job, edges, settings)
    job.results.put(key(Kind.LIFETIME, settings), asdict(measured))
    return measured
