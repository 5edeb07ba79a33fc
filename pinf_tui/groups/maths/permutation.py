"""Permutation tests of sums by group, and Holm's correction."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.groups.result import FEWEST_TESTED

_SMALLEST_STRATUM = 20
_STRATA = 100
# The earliest arrivals differ most from each other, so strata start small and grow by this factor.
_GROWTH = 0.25
_LARGEST_SHUFFLED = 50
_ROWS_SHUFFLED, _FEWEST_SHUFFLES, _MOST_SHUFFLES = 5_000_000, 20, 400


def large_enough(members: Array) -> Array:
    """Which groups can be tested. Each is tested against the other such groups, so one alone cannot be."""
    is_large = members >= FEWEST_TESTED
    return is_large & (np.count_nonzero(is_large) > 1)


def strata(order: Array) -> list[Array]:
    """Cuts `order` into runs of neighbours."""
    count = len(order)
    largest = max(count // _STRATA, _SMALLEST_STRATUM)
    bounds = [0]
    while True:
        size = min(max(int(bounds[-1] * _GROWTH), _SMALLEST_STRATUM), largest)
        if bounds[-1] + size + _SMALLEST_STRATUM > count:
            return [order[start:end] for start, end in pairwise([*bounds, count])]
        bounds.append(bounds[-1] + size)


def group_sums(values: Array, labels: Array, groups: int) -> Array:
    return np.stack([np.bincount(labels, column, groups) for column in values.T], axis=1)


def permuted_sums(
    values: Array, labels: Array, groups: int, stratified: Iterable[Array], permutations: int, rng: np.random.Generator
) -> Array:
    """Each group's sums when labels are permuted within strata, as (groups, 1 + permutations, columns).

    values: (rows, columns). labels: (rows,). The first sums are those of the labels as they are.
    """
    sums = np.zeros((groups, 1 + permutations, values.shape[1]))
    for rows in stratified:
        rows = rng.permutation(rows)
        rows = rows[np.argsort(labels[rows], kind="stable")]
        sizes = np.bincount(labels[rows], minlength=groups)
        present = np.flatnonzero(sizes)
        bounds = np.concatenate([[0], np.cumsum(sizes[present])])
        permute = _shuffled if len(rows) <= _LARGEST_SHUFFLED else _rotated
        sums[present] += permute(values[rows].astype(float), bounds, permutations, rng)
    return sums


def freely_permuted_sums(
    values: Array, labels: Array, groups: int, permutations: int, rng: np.random.Generator
) -> Array:
    """The same without strata. A shuffle for each permutation would be slow, so each is also rotated several times."""
    bounds = np.concatenate([[0], np.cumsum(np.bincount(labels, minlength=groups))])
    shuffles = np.clip(_ROWS_SHUFFLED // len(values), _FEWEST_SHUFFLES, _MOST_SHUFFLES)
    sums = [group_sums(values, labels, groups)[:, None]]
    for turns in map(len, np.array_split(range(permutations), shuffles)):
        sums.append(_rotated(values.take(rng.permutation(len(values)), axis=0), bounds, turns - 1, rng))
    return np.concatenate(sums, axis=1)


def _shuffled(values: Array, bounds: Array, permutations: int, rng: np.random.Generator) -> Array:
    orders = np.tile(np.arange(len(values))[:, None], 1 + permutations)
    orders[:, 1:] = rng.permuted(orders[:, 1:], axis=0)
    return np.stack([values.take(orders[start:end], axis=0).sum(axis=0) for start, end in pairwise(bounds)])


def _rotated(values: Array, bounds: Array, permutations: int, rng: np.random.Generator) -> Array:
    """Sums under random cyclic shifts of the labels. Each group's rows are together, in random order.

    Cyclic shifts are a subgroup of the permutations, so the test stays exact. But a sum is now a difference of two
    running totals, whatever the number of rows.
    """
    running = np.concatenate([np.zeros((1, values.shape[1])), values, values])
    np.cumsum(running, axis=0, out=running)
    turns = np.concatenate([[0], rng.integers(len(values), size=permutations)])
    return np.diff(running.take(bounds[:, None] + turns, axis=0), axis=0)


def upper_p(statistics: Array) -> Array:
    """The one-sided p-value of the first along the last axis: (1 + permutations as large) / (1 + permutations)."""
    observed = statistics[..., :1]
    is_as_large = (statistics >= observed) | np.isclose(statistics, observed, rtol=1e-12, atol=1e-12)
    return is_as_large.mean(axis=-1)


def holm(p: Array) -> Array:
    """Holm's (1979) step-down correction, for each group's test against the others. NaN is a group without a test.

    The i-th smallest of m p-values is multiplied by m - i + 1, and their order is kept. With two groups, each one's
    test is also the other's, so there is nothing to correct.
    """
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    factors = np.arange(len(order), 0, -1) if len(order) > 2 else 1
    corrected = p.copy()
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * factors), 1)
    return corrected
