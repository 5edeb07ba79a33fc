"""Sums by group under permuted labels, where labels move only within strata of neighbours."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from pinf_tui.core.workers import Array

_SMALLEST_STRATUM = 20
_STRATA = 100
# The earliest arrivals differ most from each other, so strata start small and grow by this factor.
_GROWTH = 0.25
_LARGEST_SHUFFLED = 50
_ROWS_SHUFFLED, _FEWEST_SHUFFLES = 5_000_000, 20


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


def permuted_sums(
    values: Array, labels: Array, groups: int, stratified: Iterable[Array], permutations: int, rng: np.random.Generator
) -> Array:
    """values: (rows, columns). labels: (rows,). The result is (groups, 1 + permutations, columns).

    The first sums are those of the labels as they are. Whole numbers give exact sums.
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
    """The same for values of shape (rows,), where labels move among everyone. The result is (groups, 1 + permutations).

    Where a shuffle for each permutation would take too long, each shuffle is also turned several ways.
    """
    bounds = np.concatenate([[0], np.cumsum(np.bincount(labels, minlength=groups))])
    shuffles = min(max(_ROWS_SHUFFLED // len(values), _FEWEST_SHUFFLES), permutations)
    sums = [np.bincount(labels, values, groups)[:, None]]
    for turns in map(len, np.array_split(range(permutations), shuffles)):
        sums.append(_rotated(rng.permutation(values)[:, None], bounds, turns - 1, rng)[..., 0])
    return np.concatenate(sums, axis=1)


def _shuffled(values: Array, bounds: Array, permutations: int, rng: np.random.Generator) -> Array:
    orders = np.tile(np.arange(len(values))[:, None], 1 + permutations)
    orders[:, 1:] = rng.permuted(orders[:, 1:], axis=0)
    return np.stack([values.take(orders[start:end], axis=0).sum(axis=0) for start, end in pairwise(bounds)])


def _rotated(values: Array, bounds: Array, permutations: int, rng: np.random.Generator) -> Array:
    """The rows stand in a ring, each group's together and in random order, and the labels turn around it.

    Rotations are a subgroup of the permutations, so the test stays exact. But a sum is now a difference of two
    running totals, whatever the number of rows.
    """
    running = np.zeros((2 * len(values) + 1, values.shape[1]))
    np.cumsum(np.concatenate([values, values]), axis=0, out=running[1:])
    turns = np.concatenate([[0], rng.integers(len(values), size=permutations)])
    return np.diff(running.take(bounds[:, None] + turns, axis=0), axis=0)


def movable(labels: Array, groups: int, stratified: Iterable[Array]) -> Array:
    """For each group, how many of its members could all trade places with members of other groups."""
    counts = np.array([np.bincount(labels[rows], minlength=groups) for rows in stratified])
    return np.minimum(counts, counts.sum(axis=1, keepdims=True) - counts).sum(axis=0)


def share_as_large(statistics: Array) -> Array:
    """The p-value of the first along the last axis. It counts itself, so it is never 0."""
    observed = statistics[..., :1]
    is_as_large = (statistics >= observed) | np.isclose(statistics, observed, rtol=1e-12, atol=1e-12)
    return is_as_large.mean(axis=-1)


def holm(p: Array) -> Array:
    """Holm's correction for making several tests. NaN stands for one that was not made."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = p.copy()
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected
