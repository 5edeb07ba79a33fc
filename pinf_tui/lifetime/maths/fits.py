"""Rank-1 Poisson fits with exposure, and their errors by the delete-a-group jackknife (Kott, JOS 17, 2001).

Curves have the shape (1 + GROUPS, bins): that of all newcomers, and then that without each group.
"""

from collections.abc import Callable

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.lifetime.result import Fall

GROUPS = 20
_TOLERANCE = 1e-7
_MOST_ROUNDS = 5000
_ERRORS_ALLOWED = 3
# Student's t for 95%, with one degree of freedom less than the groups.
_ERRORS_IN_BAND = 2.093
# Where one group has all of a bin's gains, the error has no bound. This stands for that.
_LARGEST_ERROR = 20


def rank_one(counts: Array, exposure: Array) -> tuple[Array, Array]:
    """Fits counts(row, bin) ~ level(row) · curve(bin) · exposure(row, bin). Both are (GROUPS, rows, bins)."""
    exposure, totals = with_each_left_out(exposure), with_each_left_out(counts.sum(axis=2))

    def levels(curve: Array) -> Array:
        return ratio(totals, (exposure @ curve[:, :, None])[:, :, 0])

    curve = _alternate(counts.sum(axis=1), lambda curve: (levels(curve)[:, None, :] @ exposure)[:, 0])
    return levels(curve), curve


def rank_one_of_margins(by_row: Array, by_bin: Array, exposure: Array) -> Array:
    """The same curve from the counts' sums, (GROUPS, rows) and (GROUPS, bins), where all groups share one exposure."""
    totals = with_each_left_out(by_row)
    return _alternate(by_bin, lambda curve: ratio(totals, curve @ exposure.T) @ exposure)


def _alternate(by_bin: Array, expected_for_each_unit: Callable[[Array], Array]) -> Array:
    """The curve at which each bin expects the counts that it has, once the levels are fitted to that curve."""
    counts = with_each_left_out(by_bin)
    curve = np.ones(counts.shape)
    for _ in range(_MOST_ROUNDS):
        before, curve = curve, ratio(counts, expected_for_each_unit(curve))
        curve = ratio(curve, curve.max(axis=1, keepdims=True))
        if (np.abs(curve - before) <= _TOLERANCE * curve).all():
            break
    return curve


def band(curves: Array) -> tuple[Array, Array]:
    margin = np.exp(_ERRORS_IN_BAND * _standard_error(_log(curves)))
    return curves[0] / margin, curves[0] * margin


def sure_falls(curves: Array) -> Array:
    """One bin's value over another's, less three standard errors on the log scale, as (bins, bins)."""
    logs = _log(curves)
    ratios = logs[:, :, None] - logs[:, None, :]
    return np.exp(np.minimum(ratios[0], _LARGEST_ERROR) - _ERRORS_ALLOWED * _standard_error(ratios))


def largest_fall(falls: Array, from_bin: int = 0) -> Fall | None:
    pairs = [(younger, older) for younger in range(from_bin, len(falls)) for older in range(younger + 1, len(falls))]
    if not pairs:
        return None
    younger, older = max(pairs, key=lambda pair: falls[pair])
    return Fall(float(falls[younger, older]), younger, older)


def random_groups(name_ranks: Array, seed: int) -> Array:
    """By a seeded hash of the name's rank, so that neither row order nor the division into parts has a say."""
    offset, *multipliers = np.random.default_rng(seed).integers(2**64, size=3, dtype=np.uint64) | np.uint64(1)
    mixed = name_ranks.astype(np.uint64) + offset
    for multiplier in multipliers:
        mixed *= multiplier
        mixed ^= mixed >> np.uint64(32)
    return (mixed.astype(np.uint32) % np.uint32(GROUPS)).astype(np.uint8)


def with_each_left_out(by_group: Array) -> Array:
    total = by_group.sum(axis=0, keepdims=True)
    return np.concatenate([total, total - by_group]).astype(float)


def ratio(above: Array, below: Array) -> Array:
    """Nothing over nothing is nothing."""
    return above / np.where(below > 0, below, np.inf)


def _standard_error(values: Array) -> Array:
    """√((G − 1) / G · Σ (θ₍g₎ − mean θ)²), where θ₍g₎ is the estimate without group g."""
    left_out = values[1:]
    return np.minimum(np.sqrt((len(left_out) - 1) * left_out.var(axis=0)), _LARGEST_ERROR)


def _log(curves: Array) -> Array:
    return np.log(np.maximum(curves, np.finfo(float).tiny))
