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
from pinf_tui.lifetime.careers import CareerCounter
from pinf_tui.lifetime.maths import fits
from pinf_tui.lifetime.maths.tally import BatchCounts, Frame, PartTally, Tally
from pinf_tui.lifetime.result import (
    FEWEST_IN_A_BIN,
    LEAST_GAINS,
    LEAST_NEWCOMERS,
    LEAST_REACHING,
    LEAST_SHARE,
    AgeBin,
    Lack,
    Lifetime,
)
from store import timeline
from store.queries import ageing
from store.queries.reading import Reading
from store.queries.selection import Edges
from store.queries.spool import Spilled
from store.workspace.records import Network

_PERIODS = 100
# No bin ends at an age under these shares of the span.
_SHORTEST_UNDATED, _SHORTEST_DATED = 1 / 5000, 1 / 200
_LEAST_GAINS_IN_A_BIN = 50
# Newcomers born within this share of the span are all of one age, like those of the opening.
_TOGETHER = 0.05
# Over this share of all gains at birth, it is returns that the log lacks, and not newcomers.
_MOSTLY = 0.5


def compute_lifetime(session: Session, network: Network, settings: Settings) -> Lifetime:
    with start_job(session, network, holds_little=True) as job:
        return store_lifetime(job, job.select(settings), settings)


def store_lifetime(job: Job, edges: Edges, settings: Settings) -> Lifetime:
    reading = job.read(settings, edges)
    measured = replace(measure_lifetime(job, reading, settings.seed), scope=edges.scope())
    if reading.edges.count < edges.count:
        # Headings show the period beside the count of all edges, so it must cover those left out too.
        measured = replace(
            measured, period=" to ".join(timeline.show_day(t, edges.unit) for t in (edges.first, edges.last))
        )
    job.results.put(key(Kind.LIFETIME, settings), asdict(measured))
    return measured


def measure_lifetime(job: Job, reading: Reading, seed: int) -> Lifetime:
    unit, unit_length = timeline.age_unit(reading.edges.unit)
    tally, counter = Tally(_frame(job, reading)), None if reading.is_dated else CareerCounter(job, reading)
    times = ageing.EdgeTimes(job.engine, reading.edges)
    for part in ageing.parts(job.engine, reading, reading.opening, times):
        tally.add(_count_part(job, reading, tally.frame, counter, part, seed))
        # Freed before the next part is read.
        del part
    by_bin, stays = tally.gains.sum(axis=(0, 1)), np.concatenate(tally.stays)
    median_stay = None if reading.is_dated else _median_stay(stays, reading.span)
    all_gains = reading.edges.count * len(reading.ends)
    lifetime = Lifetime(
        unit,
        span=float(reading.span / unit_length),
        period=reading.period,
        is_dated=reading.is_dated,
        influence=reading.influence,
        noun=reading.noun,
        reading=reading.description,
        step=float(reading.tick / unit_length) if reading.edges.step else 0,
        newcomers=tally.newcomers,
        gains=int(by_bin.sum()),
        share=int(by_bin.sum()) / all_gains,
        median_stay=median_stay and float(median_stay / unit_length),
        retention=counter.retention() if counter else None,
    )
    is_reached = tally.reached >= LEAST_REACHING * tally.newcomers
    shown = np.flatnonzero((by_bin >= _LEAST_GAINS_IN_A_BIN) & (tally.gained >= FEWEST_IN_A_BIN) & is_reached)
    if lack := _lack(lifetime, len(shown), tally.gains_at_birth / all_gains):
        return replace(lifetime, lack=lack)

    observed = tally.observed()[:, shown] * float(unit_length)
    views = tally.same_participants()[:, shown], _same_time(job, reading, times, tally)[:, shown]
    rate, same_time = (view * fits.ratio(observed[:, :1], view[:, :1]) for view in views)
    lifetime = replace(lifetime, bins=_bins(tally, shown, observed[0], rate, same_time[0], unit_length))
    if tally.share_born_apart(_TOGETHER) < LEAST_SHARE:
        return replace(lifetime, lack=Lack.SPREAD)
    in_rate = fits.sure_falls(rate)
    in_both = np.minimum(in_rate, fits.sure_falls(same_time))
    return replace(
        lifetime,
        lasting_fall=fits.largest_fall(in_both, lifetime.burst_bins),
        any_fall=fits.largest_fall(in_both),
        rate_fall=fits.largest_fall(in_rate),
        careers=counter.careers(stays) if counter else None,
    )


def _frame(job: Job, reading: Reading) -> Frame:
    edges, span, tick = reading.edges, reading.span, reading.tick
    unit, unit_length = timeline.age_unit(edges.unit)
    shortest = tick
    if unit != durations.YEARS:
        shortest = max(shortest, span * (_SHORTEST_DATED if reading.is_dated else _SHORTEST_UNDATED))
    if reading.is_dated:
        # Births fall all through their step, so on average half of it is lived.
        youngest, exposed_from = 0.0, tick / 2 if edges.step else 0
    else:
        # The gains at birth define it. Half a tick, as a difference of fractional times may be just under a whole one.
        youngest, exposed_from = tick / 2, tick
    ages = durations.round_ages(reading, Fraction(shortest) / unit_length, Fraction(span) / unit_length)
    cuts = [cut for cut in (float(age * unit_length) for age in ages) if exposed_from < cut < span]
    last_of_each = [max(edges.count * period // _PERIODS - 1, 0) for period in range(1, _PERIODS + 1)]
    period_ends = sorted({edges.elapsed(time) for time in edges.times_at(job.engine, last_of_each).values()})
    return Frame(np.array([exposed_from, *cuts, span], float), youngest, np.array(period_ends, float))


def _count_part(
    job: Job, reading: Reading, frame: Frame, counter: CareerCounter | None, part: ageing.Part, seed: int
) -> PartTally:
    """One pass over the edges gives the gains by age and those by period."""
    counted, cells = PartTally(frame, part.births, part.name_ranks, seed), []

    def count(batch: tuple[int, int]) -> tuple[BatchCounts, tuple[Array | Spilled, Array] | None]:
        gains = part.gains(batch)
        by_period = counter.cells_of(gains, len(part)) if counter else None
        return counted.count(gains.rows, gains.edges, gains.ages, gains.edge_times), by_period

    with job.engine.one_thread_a_query():
        for by_age, by_period in job.workers.map(count, ageing.batches(reading.edges), "counting gains by age"):
            counted.add(by_age)
            cells += [by_period] if by_period else []
    if counter:
        counter.add(cells, counted.groups)
    return counted


def _lack(lifetime: Lifetime, bins: int, share_at_birth: float) -> Lack | None:
    if lifetime.newcomers < LEAST_NEWCOMERS:
        return Lack.NEWCOMERS
    if not lifetime.is_dated and lifetime.share < LEAST_SHARE:
        return Lack.RETURNS if share_at_birth > _MOSTLY else Lack.SHARE
    if lifetime.gains < LEAST_GAINS:
        return Lack.GAINS
    return Lack.BINS if bins < 2 else None


def _median_stay(stays: Array, span: float) -> float | None:
    """A longer one would mostly measure where the log ends."""
    if len(stays) < LEAST_NEWCOMERS:
        return None
    middle = [(len(stays) - 1) // 2, len(stays) // 2]
    median = float(np.partition(stays, middle)[middle].mean())
    return median if median < span / 4 else None


def _same_time(job: Job, reading: Reading, times: ageing.EdgeTimes, tally: Tally) -> Array:
    frame, births = tally.frame, tally.birth_points()
    entering = [births.times + age for age in (frame.bounds[0], *frame.starts)]
    after_periods = np.nextafter(frame.period_ends, np.inf)
    after_birth, *before_bins, before_period_ends = times.edges_before([*entering, after_periods], job.workers.map)
    if reading.is_dated:
        # Half of the edges of a birth's own step come after it.
        before_bins[0] = (before_bins[0] + after_birth) / 2
    return tally.same_time(births, before_bins, before_period_ends)


def _bins(
    tally: Tally, shown: Array, observed: Array, rate: Array, same_time: Array, unit_length: Fraction
) -> list[AgeBin]:
    bounds = [0.0, *(float(Fraction(bound) / unit_length) for bound in tally.frame.bounds[1:])]
    gains, (low, high) = tally.gains.sum(axis=(0, 1)), fits.band(rate)
    return [
        AgeBin(
            age_from=bounds[bin_],
            age_to=bounds[bin_ + 1],
            reached=int(tally.reached[bin_]),
            gains=int(gains[bin_]),
            rate=float(rate[0, place]),
            low=float(low[place]),
            high=float(high[place]),
            same_time=float(same_time[place]),
            active=float(tally.active[bin_] / tally.lived[bin_]) if tally.lived[bin_] >= LEAST_NEWCOMERS else None,
            observed=float(observed[place]),
        )
        for place, bin_ in enumerate(shown)
    ]
