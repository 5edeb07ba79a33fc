"""From a stored network to its groups' figures and tests."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from natsort import natsorted, ns

from pinf_tui.core import durations
from pinf_tui.core.errors import PinfError
from pinf_tui.core.job import Job, start_job
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.core.workers import Array
from pinf_tui.curves.compute import find_gains
from pinf_tui.curves.gains import Gains
from pinf_tui.groups.cohorts import Cohorts
from pinf_tui.groups.maths.arrivals import arrived_apart
from pinf_tui.groups.maths.curves import compare_curves
from pinf_tui.groups.maths.gains import compare_gains, trend, winsorised
from pinf_tui.groups.maths.permutation import large_enough
from pinf_tui.groups.result import FEWEST_TESTED, NO_VALUE, Group, Grouping, Groups, Trend
from store import timeline
from store.importing.attributes import group_labels, match
from store.queries import ageing
from store.queries.reading import Reading
from store.workspace.attributes import check
from store.workspace.records import Network

# The first bin of age ends no sooner than at this share of the horizon.
_SHORTEST_BIN = Fraction(1, 400)
_LEAST_MEAN_GAIN = 0.1
# How far a horizon may be moved to make it whole steps of time.
_MOST_ROUNDING = 0.1
# For each participant, from measured peaks. These arrays cannot spill.
_BYTES_FOR_COHORTS, _BYTES_WITH_CURVES = 105, 200


@dataclass(frozen=True)
class Labelling:
    names: list[str]
    # Takes ids and their births, and gives the place of each one's group among the names.
    of: Callable[[Array, Array], Array]
    # How many groups, from the first on, may hold veterans.
    with_veterans: int = 0
    # The share of veterans that may be left in the next one. A rise that this could explain does not count.
    margin: float = 0


@dataclass(frozen=True)
class Members:
    """One entry for each participant who counts, in the order of their names."""

    ids: Array
    births: Array
    labels: Array
    # Whether it was observed for as long as the horizon. The others have no gains here.
    is_compared: Array
    gains: Array
    is_retained: Array
    # (groups, bins)
    gains_by_age: Array


def measure_groups(
    session: Session,
    network: Network,
    settings: Settings,
    grouping: Grouping,
    horizon: Fraction | None,
    attributes: Path | None,
) -> Groups:
    held = network.report.nodes * (_BYTES_WITH_CURVES if attributes else _BYTES_FOR_COHORTS)
    threads = session.resources.beside(held, f"the groups of {network.name!r}").threads
    with start_job(replace(session, threads=threads), network) as job:
        edges = job.select(settings)
        reading = job.read(settings, edges)
        if not job.engine.value(f"select exists (from {reading.relation})"):
            raise PinfError("Nobody is born during these edges. Use an earlier --since.", options=("since",))
        by_value = by_attribute(job, attributes, str(grouping.group)) if attributes else None
        gains = find_gains(job, edges, settings) if attributes else None

        def compared_at(age: Fraction | None) -> Groups:
            if by_value:
                labelling, ages = by_value, age_bounds(reading, age)
            else:
                labelling, ages = by_cohort(job, reading, grouping, age)
            return compare(job, reading, ages, labelling, gains, settings, grouping)

        found = compared_at(horizon)
        # Patents are hardly cited in their first years, and a default at which nobody has gained would say nothing.
        while horizon is None and found.mean_gain < _LEAST_MEAN_GAIN and (older := _next_age(reading, found.horizon)):
            found = compared_at(older)
        return found


def by_attribute(job: Job, attributes: Path, column: str) -> Labelling:
    check(attributes, job.network)
    values, ids, codes = group_labels(job.engine, match(job.engine, job.network, attributes), column)
    names = natsorted(values, alg=ns.IGNORECASE)
    labels = np.array([names.index(value) for value in values], np.int16)[codes]
    return Labelling([*names, NO_VALUE], lambda wanted, _: looked_up(wanted, ids, labels, default=len(names)))


def looked_up(wanted: Array, ids: Array, values: Array, default: float) -> Array:
    return np.append(values, np.array(default, values.dtype))[ageing.RowFinder(ids).of(wanted)]


def by_cohort(
    job: Job, reading: Reading, grouping: Grouping, horizon: Fraction | None
) -> tuple[Labelling, list[Fraction]]:
    """With the bounds of the bins of age, since the default horizon depends on the cohorts."""
    cohorts = Cohorts(reading, ageing.birth_times(job.engine, reading), grouping)
    ages = age_bounds(reading, horizon, cohorts.latest_age)
    marked = cohorts.marked(as_stored(reading, ages)[-1])
    starts = np.array([cohort.start for cohort in marked])
    labelling = Labelling(
        [cohort.name for cohort in marked],
        lambda _, born: np.searchsorted(starts, born, "right") - 1,
        with_veterans=sum(cohort.may_hold_veterans for cohort in marked),
        margin=cohorts.veterans.later_share,
    )
    return labelling, ages


def age_bounds(reading: Reading, horizon: Fraction | None, longest: float = math.inf) -> list[Fraction]:
    """Round ages from 0 to the horizon, in the unit of ages. A default horizon is within `longest`, as stored."""
    unit, unit_length = timeline.age_unit(reading.edges.unit)
    tick, span = Fraction(reading.tick) / unit_length, Fraction(reading.span) / unit_length
    if horizon is None:
        year = durations.parse_horizon("1y", unit) if unit else span
        # Retention needs two steps.
        limit = min(span / 4, max(min(year, Fraction(min(longest, reading.span)) / unit_length), 2 * tick))
        horizon = max(
            durations.round_ages(reading, tick, limit), default=durations.on_a_step(reading, max(limit, tick))
        )
    elif (whole := durations.on_a_step(reading, horizon)) >= tick and abs(whole / horizon - 1) <= _MOST_ROUNDING:
        horizon = whole
    else:
        step = durations.in_words(float(tick), unit)
        raise PinfError(f"Times are recorded in steps of {step}, so --horizon cannot be finer.", options=("horizon",))
    inner = durations.round_ages(reading, max(tick, horizon * _SHORTEST_BIN), horizon)
    return [Fraction(0), *(age for age in inner if age < horizon), horizon]


def _next_age(reading: Reading, age: float) -> Fraction | None:
    """The next round one, within a quarter of the span."""
    longest = Fraction(reading.span) / timeline.age_unit(reading.edges.unit)[1] / 4
    return next((each for each in durations.round_ages(reading, Fraction(age), longest) if float(each) > age), None)


def as_stored(reading: Reading, ages: list[Fraction]) -> Array:
    _, unit_length = timeline.age_unit(reading.edges.unit)
    return np.array([float(age * unit_length) for age in ages])


def count_members(job: Job, reading: Reading, labelling: Labelling, bounds: Array) -> Members:
    """`bounds` cut the ages from 0 to the horizon into bins."""
    parts = [_count_part(job, reading, part, labelling, bounds) for part in ageing.parts(job.engine, reading)]
    by_name = np.argsort(np.concatenate([ranks for ranks, _ in parts]))

    def joined(field: str) -> Array:
        return np.concatenate([getattr(members, field) for _, members in parts])[by_name]

    fields = ("ids", "births", "labels", "is_compared", "gains", "is_retained")
    gains_by_age = np.sum([members.gains_by_age for _, members in parts], axis=0)
    return Members(**{field: joined(field) for field in fields}, gains_by_age=gains_by_age)


def _count_part(
    job: Job, reading: Reading, part: ageing.Part, labelling: Labelling, bounds: Array
) -> tuple[Array, Members]:
    """The rank of each one's name, and the members in the part's own order."""
    horizon, bins = bounds[-1], len(bounds) - 1
    labels = labelling.of(part.ids, part.births).astype(np.int32)
    is_compared = part.births + horizon <= reading.span
    cells = len(labelling.names) * bins

    def count(batch: tuple[int, int]) -> tuple[Array, Array, Array]:
        found = part.gains(batch)
        counts = (found.ages < horizon) & is_compared[found.rows]
        rows, ages = found.rows[counts], found.ages[counts]
        cell = labels[rows].astype(int) * bins + np.searchsorted(bounds[1:], ages, "right")
        return rows, rows[ages >= horizon / 2], np.bincount(cell, minlength=cells)

    gains, is_retained, by_age = np.zeros(len(part), int), np.zeros(len(part), bool), np.zeros(cells, int)
    for rows, late_rows, in_cells in job.workers.map(count, ageing.batches(reading.edges), "counting gains by age"):
        np.add.at(gains, rows, 1)
        is_retained[late_rows] = True
        by_age += in_cells
    members = Members(part.ids, part.births, labels, is_compared, gains, is_retained, by_age.reshape(-1, bins))
    return part.name_ranks, members


def compare(
    job: Job,
    reading: Reading,
    ages: list[Fraction],
    labelling: Labelling,
    gains: Gains | None,
    settings: Settings,
    grouping: Grouping,
) -> Groups:
    """With `gains`, which are for an attribute, H is tested too."""
    unit, _ = timeline.age_unit(reading.edges.unit)
    bounds = as_stored(reading, ages)
    members = count_members(job, reading, labelling, bounds)
    if not members.is_compared.any():
        raise _nobody_observed(members, reading, float(ages[-1]))
    job.engine.release_memory()
    job.session.progress("permuting labels", None)
    rng = np.random.default_rng(settings.seed)
    groups = _with_gains(members, labelling, ages, reading.opening, rng, is_attribute=gains is not None)
    gain_trend, retention_trend = (None, None) if gains else _trends(members, labelling)
    # With a horizon of one step, no time at all falls in its second half.
    if bounds[-1] <= reading.tick:
        groups, retention_trend = [replace(group, retained=None, p_retained=None) for group in groups], None
    if gains:
        groups = _with_curves(groups, gains, members, settings.influence, rng)
    return Groups(
        job.network.name,
        settings,
        grouping,
        unit,
        ages=list(map(float, ages)),
        noun=reading.noun,
        groups=[group for group in groups if (group.members if gains else group.participants)],
        gain_trend=gain_trend,
        retention_trend=retention_trend,
        margin=labelling.margin,
        too_young=[] if gains else [group.name for group in groups if group.members and not group.participants],
        scope=[reading.description, *(gains.snapshots.scope if gains else reading.edges.scope())],
    )


def _with_gains(
    members: Members,
    labelling: Labelling,
    ages: list[Fraction],
    opening: float,
    rng: np.random.Generator,
    *,
    is_attribute: bool,
) -> list[Group]:
    # Where most are there from the start, as in a school, the order in which those are first seen is not arrival.
    arrival = np.maximum(members.births, opening) if np.median(members.births) < opening else members.births
    # Ties come in random order.
    order = rng.permutation(np.flatnonzero(members.is_compared))
    order = order[np.argsort(arrival[order], kind="stable")]
    labels = members.labels[order]
    # Groups after the last that has anyone to compare take no part.
    compared = np.bincount(labels)
    has_veterans = np.arange(len(compared)) < labelling.with_veterans
    is_large = large_enough(np.where(has_veterans, 0, compared))
    is_apart = is_large & is_attribute & arrived_apart(labels[is_large[labels]], len(compared))
    is_tested = large_enough(np.where(is_large & ~is_apart, compared, 0))
    values = np.stack([members.gains[order], members.is_retained[order]], axis=1, dtype=np.int32)
    found = compare_gains(values, labels, is_tested, rng, by_arrival=is_attribute, margin=labelling.margin)

    sizes, widths = np.bincount(members.labels, minlength=len(labelling.names)), np.diff(np.array(ages, float))
    groups = [Group(name, int(size), 0) for name, size in zip(labelling.names, sizes, strict=True)]
    for label in np.flatnonzero(compared):
        groups[label] = replace(
            groups[label],
            participants=int(compared[label]),
            gain=float(found.mean[label, 0]),
            low=_known(found.low[label]),
            high=_known(found.high[label]),
            retained=float(found.mean[label, 1]),
            p=_known(found.p[label, 0]),
            p_retained=_known(found.p[label, 1]),
            gain_ratio=_known(found.ratio[label, 0]),
            retained_ratio=_known(found.ratio[label, 1]),
            rates=(members.gains_by_age[label] / compared[label] / widths).tolist(),
            may_hold_veterans=bool(has_veterans[label]),
            # A large group also has no test if all the others arrived apart from it.
            arrived_apart=bool(is_large[label] and not is_tested[label]),
        )
    return groups


def _trends(members: Members, labelling: Labelling) -> tuple[Trend | None, Trend | None]:
    """Of gain and of retention. Each member's score is its cohort's mean time of birth, and small cohorts count too."""
    rows = np.flatnonzero(members.is_compared & (members.labels >= labelling.with_veterans))
    labels = members.labels[rows]
    sizes = np.bincount(labels)
    if len(rows) - sizes.max(initial=0) < FEWEST_TESTED:
        return None, None
    scores = np.bincount(labels, members.births[rows])[labels] / sizes[labels]
    gains, is_retained = winsorised(members.gains[rows]), members.is_retained[rows].astype(float)
    return trend(gains, scores, labelling.margin), trend(is_retained, scores, labelling.margin)


def _with_curves(
    groups: list[Group], gains: Gains, members: Members, influence: str, rng: np.random.Generator
) -> list[Group]:
    matrix = gains.matrix
    born = looked_up(gains.ids, members.ids, members.births, default=0)
    order = np.empty(len(matrix), int)
    order[matrix.in_row_order(rng.permutation(len(matrix)))] = np.arange(len(matrix))
    for key in (born, matrix.arrival):
        order = order[np.argsort(key[order], kind="stable")]
    labels = looked_up(gains.ids, members.ids, members.labels, default=len(groups))
    is_apart = np.array([group.arrived_apart for group in groups])
    curves = compare_curves(matrix, labels, is_apart, order, rng, gain_by_arriving=1 if influence == "degree" else 0)
    return [
        replace(group, h=h.tolist(), cosine=_known(cosine), p_curve=_known(p), half_life=own, half_life_of_rest=rest)
        for group, h, cosine, p, (own, rest) in zip(
            groups, curves.h, curves.cosine, curves.p, curves.half_lives, strict=True
        )
    ]


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _nobody_observed(members: Members, reading: Reading, horizon: float) -> PinfError:
    unit, unit_length = timeline.age_unit(reading.edges.unit)
    longest = (reading.span - members.births.min()) / float(unit_length)
    return PinfError(
        f"Nobody has been observed for {durations.in_words(horizon, unit)}; the longest is "
        f"{durations.in_words(longest, unit)}. Choose a shorter --horizon.",
        options=("horizon",),
    )
