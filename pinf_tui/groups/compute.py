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
from pinf_tui.groups.maths.curves import CurveComparison, compare_curves
from pinf_tui.groups.maths.gains import compare_gains
from pinf_tui.groups.result import MOST_GROUPS, NO_VALUE, Group, Grouping, Groups
from pinf_tui.lifetime.compute import on_a_step, round_ages
from store import timeline
from store.importing.attributes import group_labels, match
from store.queries import ageing
from store.queries.births import Births, find_births
from store.queries.cohorts import find_cohorts
from store.workspace.attributes import check
from store.workspace.records import Network

# The first bin of age ends no sooner than at this share of the horizon.
_SHORTEST_BIN = Fraction(1, 400)
# For each participant, from measured peaks. These arrays cannot spill.
_BYTES_FOR_COHORTS, _BYTES_WITH_CURVES = 100, 200


@dataclass(frozen=True)
class Labelling:
    names: list[str]
    # Takes ids and their births, and gives the place of each one's group among the names.
    of: Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Members:
    """One entry for each participant who was born during the edges, in the order of their names."""

    ids: Array
    births: Array
    labels: Array
    # Whether it was observed for as long as the horizon. The others have no gains here.
    is_compared: Array
    gains: Array
    is_retained: Array
    # (groups, bins)
    gains_by_age: Array


def by_cohort(job: Job, births: Births, period: str, horizon: float) -> Labelling:
    cohorts = find_cohorts(job.engine, births, period)
    starts = np.array([cohort.start for cohort in cohorts])
    if (compared := np.count_nonzero(starts + horizon <= births.span)) > MOST_GROUPS:
        longer = "" if period == "year" else "Choose a longer period. "
        raise PinfError(
            f"--cohorts {period} makes {compared:,} groups; the limit is {MOST_GROUPS}. "
            f"{longer}--since and --until narrow the range.",
            options=("cohorts", "since", "until"),
        )
    return Labelling([cohort.name for cohort in cohorts], lambda _, born: np.searchsorted(starts, born, "right") - 1)


def by_attribute(job: Job, attributes: Path, column: str) -> Labelling:
    check(attributes, job.network)
    values, ids, codes = group_labels(job.engine, match(job.engine, job.network, attributes), column)
    names = natsorted(values, alg=ns.IGNORECASE)
    labels = np.array([names.index(value) for value in values], np.int16)[codes]
    return Labelling([*names, NO_VALUE], lambda wanted, _: looked_up(wanted, ids, labels, default=len(names)))


def looked_up(wanted: Array, ids: Array, values: Array, default: float) -> Array:
    return np.append(values, np.array(default, values.dtype))[ageing.RowFinder(ids).of(wanted)]


def count_members(job: Job, births: Births, labelling: Labelling, bounds: Array) -> Members:
    """`bounds` cut the ages from 0 to the horizon into bins."""
    parts = [_count_part(job, births, part, labelling, bounds) for part in ageing.parts(job.engine, births)]
    by_name = np.argsort(np.concatenate([ranks for ranks, _ in parts]))

    def joined(field: str) -> Array:
        return np.concatenate([getattr(members, field) for _, members in parts])[by_name]

    fields = ("ids", "births", "labels", "is_compared", "gains", "is_retained")
    gains_by_age = np.sum([members.gains_by_age for _, members in parts], axis=0)
    return Members(**{field: joined(field) for field in fields}, gains_by_age=gains_by_age)


def _count_part(
    job: Job, births: Births, part: ageing.Part, labelling: Labelling, bounds: Array
) -> tuple[Array, Members]:
    """The members in the part's own order, and the rank of each one's name."""
    horizon, bins = bounds[-1], len(bounds) - 1
    labels = labelling.of(part.ids, part.births).astype(np.int16)
    is_compared = part.births + horizon <= births.span
    cells = len(labelling.names) * bins

    def count(batch: tuple[int, int]) -> tuple[Array, Array, Array]:
        found = part.gains(batch)
        counts = (found.ages < horizon) & is_compared[found.rows]
        rows, ages = found.rows[counts], found.ages[counts]
        cell = labels[rows].astype(int) * bins + np.searchsorted(bounds[1:], ages, "right")
        return rows, rows[ages >= horizon / 2], np.bincount(cell, minlength=cells)

    gains, is_retained, by_age = np.zeros(len(part), int), np.zeros(len(part), bool), np.zeros(cells, int)
    for rows, late_rows, in_cells in job.workers.map(count, ageing.batches(births.edges), "counting gains by age"):
        np.add.at(gains, rows, 1)
        is_retained[late_rows] = True
        by_age += in_cells
    members = Members(part.ids, part.births, labels, is_compared, gains, is_retained, by_age.reshape(-1, bins))
    return part.name_ranks, members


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
        births = find_births(job.engine, edges, settings.influence)
        ages = age_bounds(births, horizon)
        if attributes:
            labelling = by_attribute(job, attributes, str(grouping.group))
            gains = find_gains(job, edges, settings)
        else:
            labelling = by_cohort(job, births, str(grouping.cohorts), as_stored(births, ages)[-1])
            gains = None
        return compare(job, births, ages, labelling, gains, settings, grouping)


def age_bounds(births: Births, horizon: Fraction | None) -> list[Fraction]:
    """The ladder from 0 to the horizon, in the unit of ages."""
    unit, unit_length = timeline.age_unit(births.edges.unit)
    tick, span = Fraction(births.tick) / unit_length, Fraction(births.span) / unit_length
    if horizon is None:
        horizon = max(round_ages(births, tick, span / 4), default=on_a_step(births, max(span / 4, tick)))
    elif (horizon := on_a_step(births, horizon)) < tick or (unit == durations.YEARS and tick == 1 and horizon % 1):
        step = durations.in_words(float(tick), unit)
        raise PinfError(f"Times are recorded in steps of {step}, so --horizon cannot be finer.", options=("horizon",))
    inner = round_ages(births, max(tick, horizon * _SHORTEST_BIN), horizon)
    return [Fraction(0), *(rung for rung in inner if rung < horizon), horizon]


def compare(
    job: Job,
    births: Births,
    ages: list[Fraction],
    labelling: Labelling,
    gains: Gains | None,
    settings: Settings,
    grouping: Grouping,
) -> Groups:
    """With `gains`, H is tested too."""
    unit, _ = timeline.age_unit(births.edges.unit)
    members = count_members(job, births, labelling, as_stored(births, ages))
    if not members.is_compared.any():
        raise _nobody_observed(members, births, float(ages[-1]))
    job.engine.release_memory()
    job.session.progress("permuting labels", None)
    rng = np.random.default_rng(settings.seed)
    groups = _with_gains(members, births, labelling.names, ages, grouping, rng)
    if gains:
        curves = _compare_curves(gains, members, labelling, settings.influence, rng)
        groups = [_with_curve(group, curves, label) for label, group in enumerate(groups)]
    too_young = [group for group in groups if grouping.cohorts and not group.participants]
    return Groups(
        job.network.name,
        settings,
        grouping,
        unit,
        ages=list(map(float, ages)),
        influence=births.influence,
        groups=[group for group in groups if (group.members or group.h) and group not in too_young],
        too_young=[group.name for group in too_young],
        unborn=job.network.report.nodes - len(members.ids) if births.edges.is_whole else 0,
        scope=[*gains.snapshots.scope, *births.edges.notes] if gains else births.edges.scope(),
    )


def as_stored(births: Births, ages: list[Fraction]) -> Array:
    _, unit_length = timeline.age_unit(births.edges.unit)
    return np.array([float(age * unit_length) for age in ages])


def _with_gains(
    members: Members,
    births: Births,
    names: list[str],
    ages: list[Fraction],
    grouping: Grouping,
    rng: np.random.Generator,
) -> list[Group]:
    order = rng.permutation(np.flatnonzero(members.is_compared))
    if not grouping.cohorts:
        order = order[np.argsort(members.births[order], kind="stable")]
    # Cohorts that are too young come last, and take no part.
    tested = int(members.labels[order].max()) + 1 if grouping.cohorts else len(names)
    found = compare_gains(members.gains, members.labels, tested, order, rng, freely=bool(grouping.cohorts))

    def count(rows: Array | slice) -> Array:
        return np.bincount(members.labels[rows], minlength=len(names))

    sizes, retained, opening = (
        count(slice(None)),
        count(members.is_retained),
        count(members.births + births.edges.history < births.opening),
    )
    # With a horizon of one tick, no time at all falls in its second half.
    can_retain = as_stored(births, ages)[-1] > births.tick
    widths = np.diff(np.array(ages, float))
    groups = []
    for label, name in enumerate(names):
        compared = int(found.members[label]) if label < tested else 0
        group = Group(name, int(sizes[label]), compared)
        if compared:
            group = replace(
                group,
                gain=float(found.mean[label]),
                low=_known(found.low[label]),
                high=_known(found.high[label]),
                retained=float(retained[label] / compared) if can_retain else None,
                p=_known(found.p[label]),
                expected=float(found.expected[label]),
                rates=(members.gains_by_age[label] / compared / widths).tolist(),
                may_hold_veterans=bool(grouping.cohorts and opening[label]),
                arrived_apart=not grouping.cohorts and bool(found.are_apart[label]),
            )
        groups.append(group)
    return groups


def _compare_curves(
    gains: Gains, members: Members, labelling: Labelling, influence: str, rng: np.random.Generator
) -> CurveComparison:
    matrix = gains.matrix
    born = looked_up(gains.ids, members.ids, members.births, default=0)
    order = np.empty(len(matrix), int)
    order[matrix.in_row_order(rng.permutation(len(matrix)))] = np.arange(len(matrix))
    for key in (born, matrix.arrival):
        order = order[np.argsort(key[order], kind="stable")]
    labels = labelling.of(gains.ids, born).astype(np.int16)
    gain_by_arriving = 1 if influence == "degree" else 0
    return compare_curves(matrix, labels, len(labelling.names), order, rng, gain_by_arriving)


def _with_curve(group: Group, curves: CurveComparison, label: int) -> Group:
    half_life, half_life_of_rest = curves.half_lives[label]
    return replace(
        group,
        h=curves.h[label].tolist(),
        cosine=_known(curves.cosine[label]),
        p_curve=_known(curves.p[label]),
        half_life=half_life,
        half_life_of_rest=half_life_of_rest,
    )


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _nobody_observed(members: Members, births: Births, horizon: float) -> PinfError:
    if not len(members.ids):
        return PinfError("Nobody is born during these edges. Use an earlier --since.", options=("since",))
    unit, unit_length = timeline.age_unit(births.edges.unit)
    longest = (births.span - members.births.min()) / float(unit_length)
    return PinfError(
        f"Nobody has been observed for {durations.in_words(horizon, unit)}; the longest is "
        f"{durations.in_words(longest, unit)}. Choose a shorter --horizon.",
        options=("horizon",),
    )
