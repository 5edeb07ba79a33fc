"""Each group's pooled H, and whether it differs from that of the rest."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.estimators import pooled
from pinf_tui.curves.maths.matrix import Matrix
from pinf_tui.curves.maths.resampling import cosines
from pinf_tui.curves.result import half_life
from pinf_tui.groups.maths import permutation
from pinf_tui.groups.result import FEWEST_TESTED

# Enough that a p-value can reach 0.03 after Holm's correction.
_PERMUTATIONS_A_GROUP, _FEWEST_PERMUTATIONS = 34, 1_000
_WIDEST_BINS = 8
_FEWEST_AT_AN_AGE = 5


@dataclass(frozen=True)
class CurveComparison:
    """One entry for each group. The figures are NaN where it has too few members, or no gains."""

    # Up to the oldest age that the group reaches.
    h: list[Array]
    cosine: Array
    p: Array
    # The age by which the group, and the rest, have half of their gains, among the ages that both reach.
    half_lives: list[tuple[int, int]]


def compare_curves(
    matrix: Matrix, labels: Array, is_apart: Array, order: Array, rng: np.random.Generator, gain_by_arriving: int
) -> CurveComparison:
    """labels: (rows,), where the label after the last group's means none. is_apart: (groups,), those not to test.

    `order` lists all rows by arrival, and labels are permuted among its neighbours. The test leaves out what everyone
    gains by arriving: that is a smaller share of a more active group's gains, whose H would differ for that alone.
    """
    groups, bounds = len(is_apart), _age_bins(matrix.ages)
    totals, binned = _count(matrix, labels, groups + 1, bounds)
    arrivals = np.bincount(labels.astype(int) * matrix.ages + matrix.arrival, minlength=(groups + 1) * matrix.ages)
    totals, arrivals = totals[:groups], arrivals.reshape(-1, matrix.ages)[:groups]
    curves, cosine, half_lives = [], np.full(groups, np.nan), []
    for group in range(groups):
        own = _curve(totals[group], arrivals[group])
        rest = _curve(totals.sum(axis=0) - totals[group], arrivals.sum(axis=0) - arrivals[group])
        curves.append(own)
        own, rest = own[: len(rest)], rest[: len(own)]
        half_lives.append((half_life(own.tolist()), half_life(rest.tolist())))
        if own.any() and rest.any():
            cosine[group] = cosines(own, rest)

    members = arrivals.sum(axis=1)
    cosine[np.minimum(members, members.sum() - members) < FEWEST_TESTED] = np.nan
    is_tested = permutation.large_enough(np.where(is_apart | np.isnan(cosine), 0, members))
    p = np.full(groups, np.nan)
    if is_tested.any():
        binned[:, 0] -= gain_by_arriving
        order = order[np.append(is_tested, False)[labels[order]]]
        distances = _permuted_distances(binned, bounds, matrix.ages - matrix.arrival, labels, groups, order, rng)
        p[is_tested] = permutation.upper_p(distances)[is_tested]
    return CurveComparison(curves, cosine, permutation.holm(p), half_lives)


def _age_bins(ages: int) -> Array:
    """The bounds of bins that double in width, up to an eighth of all ages."""
    even = np.linspace(0, ages, _WIDEST_BINS + 1).round().astype(int)
    doubling = 2 ** np.arange(int(even[1]).bit_length())
    return np.union1d(even, doubling)


def _count(matrix: Matrix, labels: Array, groups: int, bounds: Array) -> tuple[Array, Array]:
    """What `pooled.sums` gives for each group, (groups, 2, ages), and each row's gain in each bin, (rows, bins)."""
    ages, bins = matrix.ages, len(bounds) - 1
    bin_of_age = np.repeat(np.arange(bins), np.diff(bounds))
    totals, binned = np.zeros((groups, 2, ages)), np.zeros((len(matrix), bins), np.uint32)
    for block_rows, whole in matrix.blocks():
        block_labels, block_binned = labels[block_rows], binned[block_rows]
        for rows, block in whole.pieces():
            offsets = block_labels[rows].astype(int) * ages
            by_age = np.bincount(block.spread(offsets) + block.age, block.gain, groups * ages)
            by_arrival = np.bincount(offsets + block.arrival, block.totals, groups * ages)
            totals[:, 0] += by_age.reshape(groups, ages)
            totals[:, 1] += by_arrival.reshape(groups, ages)
            cells = block.spread(np.arange(len(block)) * bins) + bin_of_age[block.age]
            block_binned[rows] = np.bincount(cells, block.gain, len(block) * bins).reshape(len(block), bins)
    return totals, binned


def _curve(totals: Array, arrivals: Array) -> Array:
    if not totals.any():
        return np.zeros(0)
    reached = len(arrivals) - np.flatnonzero(arrivals)[0]
    return pooled.curve(totals)[:reached]


def _permuted_distances(
    binned: Array, bounds: Array, lived: Array, labels: Array, groups: int, order: Array, rng: np.random.Generator
) -> Array:
    """1 - cosine between each group's binned H and the rest's, (groups, 1 + permutations).

    A stratum counts in the bins that all of its members live through, so no permutation changes what is observed.
    """
    permutations = max(_PERMUTATIONS_A_GROUP * groups, _FEWEST_PERMUTATIONS) - 1
    in_bin, through_bin = np.zeros((2, groups, 1 + permutations, binned.shape[1]))
    observed = np.zeros((groups, 1, binned.shape[1]))

    def whole_bins(rows: Array) -> int:
        return int(np.searchsorted(bounds[1:], lived[rows].min(), "right"))

    for bins, alike in groupby(permutation.strata(order), whole_bins):
        stratified = list(alike)
        sums = permutation.permuted_sums(binned[:, :bins], labels, groups, stratified, permutations, rng)
        in_bin[..., :bins] += sums
        through_bin[..., :bins] += np.cumsum(sums, axis=-1)
        observed[..., :bins] += np.bincount(labels[np.concatenate(stratified)], minlength=groups)[:, None, None]

    is_shared = np.minimum(observed, observed.sum(axis=0) - observed) >= _FEWEST_AT_AN_AGE
    own = chain_ladder(in_bin * is_shared, through_bin)
    rest = chain_ladder((in_bin.sum(axis=0) - in_bin) * is_shared, through_bin.sum(axis=0) - through_bin)
    # As if each bin's share were spread evenly over its ages.
    scale = np.sqrt(np.diff(bounds))
    return 1 - cosines(own / scale, rest / scale)


def chain_ladder(in_bin: Array, through_bin: Array) -> Array:
    """The share of H in each bin, along the last axis, by the chain-ladder method.

    Among those who live through a bin, its gains over their gains so far give its development factor.
    """
    return pooled.shares_of_whole(in_bin / np.maximum(through_bin, 1))
