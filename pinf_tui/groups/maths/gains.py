"""Each group's mean gain and retention at the horizon, their tests against the other groups, and their trends."""

import math
from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.groups.maths import permutation
from pinf_tui.groups.result import FEWEST_TESTED, Trend

_TAIL, _NORMAL_95 = 0.025, 1.959964
_CAP = 0.95
# Hall's inverse divides by the skewness.
_LEAST_SKEWNESS = 1e-6
# Enough that a p-value can reach 0.02 after Holm's correction, with two tails.
_PERMUTATIONS_A_GROUP, _FEWEST_PERMUTATIONS = 100, 4_000


@dataclass(frozen=True)
class GainComparison:
    """One row for each group, NaN where it has too few members or no test. Two columns are gain and retention."""

    # (groups, 2)
    mean: Array
    p: Array
    # Its mean over that of the other tested groups, within strata.
    ratio: Array
    # (groups,): the 95% interval of the mean gain.
    low: Array
    high: Array


def compare_gains(
    values: Array, labels: Array, is_tested: Array, rng: np.random.Generator, *, by_arrival: bool, margin: float = 0
) -> GainComparison:
    """values: (members, 2), each one's gain and whether it was retained. labels: (members,). is_tested: (groups,).

    With `by_arrival`, members are in order of arrival, and labels are permuted only among neighbours.
    Cohorts may rise from the first tested to the last by `margin`, a share of the mean, without counting as different.
    """
    groups = len(is_tested)
    members = np.bincount(labels, minlength=groups)
    divisor = np.where(members > 0, members, np.nan)
    mean = permutation.group_sums(values, labels, groups) / divisor[:, None]
    low, high = _hall_interval(values[:, 0], labels, mean[:, 0], np.where(members >= FEWEST_TESTED, members, np.nan))
    if not is_tested.any():
        return GainComparison(mean, np.full_like(mean, np.nan), np.full_like(mean, np.nan), low, high)

    rows = np.flatnonzero(is_tested[labels])
    permutations = max(_PERMUTATIONS_A_GROUP * groups, _FEWEST_PERMUTATIONS) - 1
    stratified = permutation.strata(rows) if by_arrival else [rows]
    if by_arrival:
        sums = permutation.permuted_sums(values, labels, groups, stratified, permutations, rng)
    else:
        sums = permutation.freely_permuted_sums(values[rows], labels[rows], groups, permutations, rng)
    place = np.cumsum(is_tested) / (np.count_nonzero(is_tested) - 1)
    allowed = margin * (place - place[labels[rows]].mean())
    p = np.stack([_p_values(column, allowed, is_tested) for column in sums.transpose(2, 0, 1)], axis=1)
    high = np.maximum(high, _upper_limit_of_sum(sums[..., 0]) / divisor)
    return GainComparison(mean, p, _mantel_haenszel_ratio(values, labels, groups, stratified), low, high)


def trend(values: Array, scores: Array, margin: float = 0) -> Trend | None:
    """The linear-by-linear test: z = r √(n - 1) is about normal, where r is the correlation of values and scores.

    On values of 0 and 1 it is the Cochran-Armitage test. A rise from the lowest score to the highest counts only
    beyond `margin`, which is a share of the mean. None where nearly all values are equal, as z is then far from normal.
    """
    if min(np.count_nonzero(values > values.min()), np.count_nonzero(values < values.max())) < FEWEST_TESTED:
        return None
    r = float(np.corrcoef(values, scores)[0, 1])
    if r > 0:
        slope = margin * values.mean() / np.ptp(scores)
        r = max(r - float(slope * scores.std() / values.std()), 0)
    return Trend(p=math.erfc(abs(r) * math.sqrt((len(values) - 1) / 2)), rises=r > 0)


def winsorised(gains: Array) -> Array:
    """Capped so that hubs cannot sway a test. The cap is among those above the least, who may be few."""
    above = gains[gains > gains.min()]
    return np.minimum(gains, np.quantile(above, _CAP)) if len(above) else gains


def _p_values(sums: Array, allowed: Array, is_tested: Array) -> Array:
    """Twice the smaller tail, since gains are skewed, with Holm's correction. sums: (groups, 1 + permutations).

    Each group's sum may lie off its expectation by up to the signed share `allowed` of it.
    """
    shift = np.zeros_like(sums)
    shift[:, 0] = allowed * sums[:, 1:].mean(axis=1)
    above, below = permutation.upper_p(sums - np.maximum(shift, 0)), permutation.upper_p(np.minimum(shift, 0) - sums)
    return permutation.holm(np.where(is_tested, 2 * np.minimum(above, below), np.nan))


def _mantel_haenszel_ratio(values: Array, labels: Array, groups: int, stratified: list[Array]) -> Array:
    """Σ (own sum × others' size / size) / Σ (others' sum × own size / size) over strata, as (groups, columns)."""
    own, others = np.zeros((2, groups, values.shape[1]))
    for rows in stratified:
        sums = permutation.group_sums(values[rows], labels[rows], groups)
        share = np.bincount(labels[rows], minlength=groups)[:, None] / len(rows)
        own += sums * (1 - share)
        others += (sums.sum(axis=0) - sums) * share
    return own / np.where(others > 0, others, np.nan)


def _upper_limit_of_sum(sums: Array) -> Array:
    """A 97.5% limit for each group's expected sum, by inverting its permutation test. sums: (groups, 1 + permutations).

    A small group seldom holds a hub, so its own gains cannot show how heavy the tail is, but everyone's do. With s its
    sum, and m and q the mean and the 2.5% quantile of the permuted sums, the limit is s × m / q if groups differ by a
    factor, and s + m - q if by a shift. The first suits a weak group and the second a strong one: it is the smaller.
    """
    own, mean, quantile = sums[:, 0], sums[:, 1:].mean(axis=1), np.quantile(sums[:, 1:], _TAIL, axis=1)
    # One gain is added, since the sum of a small group can be 0.
    return np.minimum(mean * (own + 1) / (quantile + 1), own + mean - quantile)


def _hall_interval(gains: Array, labels: Array, mean: Array, members: Array) -> tuple[Array, Array]:
    """Student's 95% interval after Hall's (1992) transformation, without which it is far too low for skewed gains.

    With a = skewness / (6 √n), the statistic t + 2a t² + (4/3) a² t³ + a has no skewness to first order. Its inverse
    at a quantile x is t = (∛(1 + 6a (x - a)) - 1) / (2a), and the limit is the mean less t standard errors.
    """
    deviations = gains - mean[labels]
    squares = deviations**2
    variance = np.bincount(labels, squares, len(mean)) / (members - 1)
    third_moment = np.bincount(labels, squares * deviations, len(mean)) * members / (members - 1) / (members - 2)
    skewness = third_moment / np.where(variance > 0, variance, 1) ** 1.5
    a = np.where(np.abs(skewness) < _LEAST_SKEWNESS, _LEAST_SKEWNESS, skewness) / (6 * np.sqrt(members))
    # The first terms of Fisher's expansion of Student's quantile.
    quantile = _NORMAL_95 + (_NORMAL_95**3 + _NORMAL_95) / (4 * (members - 1))

    def limit(x: Array) -> Array:
        t = (np.cbrt(1 + 6 * a * (x - a)) - 1) / (2 * a)
        return mean - t * np.sqrt(variance / members)

    # Even without any spread, a further gain may have been missed: the exact Poisson limit for a count of 0.
    return np.maximum(limit(quantile), 0), np.maximum(limit(-quantile), mean - math.log(_TAIL) / members)
