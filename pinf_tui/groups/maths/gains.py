"""Each group's mean gain up to the horizon, and whether it differs from that of the rest."""

from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.groups.maths import permutation
from pinf_tui.groups.result import FEWEST_TESTED

_TAIL, _NORMAL_95 = 0.025, 1.959964
# Hall's formula divides by the skew.
_LEAST_LEAN = 1e-6
# A group arrived apart if under this share of its labels can move.
_APART = 0.25
# Enough that a p-value can reach 0.02 after Holm's correction, with two tails.
_PERMUTATIONS_A_GROUP, _FEWEST_PERMUTATIONS = 100, 4_000


@dataclass(frozen=True)
class GainComparison:
    """One entry for each group, NaN where it has too few members."""

    members: Array
    mean: Array
    low: Array
    high: Array
    # The mean under permuted labels.
    expected: Array
    p: Array
    # Whether so few labels can move that a test has little chance.
    are_apart: Array


def compare_gains(
    gains: Array, labels: Array, groups: int, order: Array, rng: np.random.Generator, *, freely: bool = False
) -> GainComparison:
    """gains, labels: (participants,). `order` lists those to compare; labels move among its neighbours, or `freely`."""
    members = np.bincount(labels[order], minlength=groups)
    stratified = [order] if freely else permutation.strata(order)
    permutations = max(_PERMUTATIONS_A_GROUP * groups, _FEWEST_PERMUTATIONS) - 1
    if freely:
        sums = permutation.freely_permuted_sums(gains[order], labels[order], groups, permutations, rng)
    else:
        sums = permutation.permuted_sums(gains[:, None], labels, groups, stratified, permutations, rng)[..., 0]
    # Gains are skewed, so each tail is counted on its own.
    p = 2 * np.minimum(permutation.share_as_large(sums), permutation.share_as_large(-sums))
    p[~are_testable(members)] = np.nan

    divisor = np.where(members > 0, members, np.nan)
    mean = sums[:, 0] / divisor
    low, high = _interval(gains[order], labels[order], mean, np.where(members >= FEWEST_TESTED, members, np.nan))
    expected = sums[:, 1:].mean(axis=1) / divisor
    high = np.maximum(high, _sum_if_unlucky(sums) / divisor)
    smaller_side = np.minimum(members, members.sum() - members)
    are_apart = are_testable(members) & (permutation.movable(labels, groups, stratified) < _APART * smaller_side)
    return GainComparison(members, mean, low, high, expected, permutation.holm(p), are_apart)


def are_testable(members: Array) -> Array:
    return np.minimum(members, members.sum() - members) >= FEWEST_TESTED


def _sum_if_unlucky(sums: Array) -> Array:
    """What a group would have gained with its share of hubs, had it missed them as only 1 in 40 permuted groups does.

    A small group's own gains cannot show how heavy the tail is, but everyone's do. The shortfall is made up in
    proportion, which suits a weak group, or as it is, which suits a strong one: whichever gives less.
    """
    own, usual, unlucky = sums[:, 0], sums[:, 1:].mean(axis=1), np.quantile(sums[:, 1:], _TAIL, axis=1)
    # One gain is added, since the sum of a small group can be 0.
    return np.minimum(usual * (own + 1) / (unlucky + 1), own + usual - unlucky)


def _interval(gains: Array, labels: Array, mean: Array, members: Array) -> tuple[Array, Array]:
    """Student's 95% interval with Hall's correction for skew, without which it is far too low for gains."""
    deviations = gains - mean[labels]
    squares = deviations**2
    variance = np.bincount(labels, squares, len(mean)) / (members - 1)
    third_moment = np.bincount(labels, squares * deviations, len(mean)) * members / (members - 1) / (members - 2)
    lean = third_moment / np.where(variance > 0, variance, 1) ** 1.5 / (6 * np.sqrt(members))
    lean[np.abs(lean) < _LEAST_LEAN] = _LEAST_LEAN
    # The first terms of Fisher's expansion of Student's quantile.
    quantile = _NORMAL_95 + (_NORMAL_95**3 + _NORMAL_95) / (4 * (members - 1))

    def limit(errors: Array) -> Array:
        corrected = (np.cbrt(1 + 6 * lean * (errors - lean)) - 1) / (2 * lean)
        return mean - corrected * np.sqrt(variance / members)

    return np.maximum(limit(quantile), 0), limit(-quantile)
