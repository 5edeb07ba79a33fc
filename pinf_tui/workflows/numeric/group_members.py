"""Who is in which group, and what each gained up to the horizon. Times are as stored, from the first edge."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from natsort import natsorted, ns

from pinf_tui.method.matrix import Array
from pinf_tui.model.errors import PinfError
from pinf_tui.model.groups import MOST_GROUPS, NO_VALUE
from pinf_tui.workflows.numeric.job import Job
from store import ageing
from store.attributes import keeping, matching
from store.births import Births
from store.cohorts import find_cohorts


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
    keeping.check(attributes, job.network)
    values, ids, codes = matching.labels(job.engine, matching.match(job.engine, job.network, attributes), column)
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
