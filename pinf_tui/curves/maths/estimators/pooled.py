"""The pooled estimator: rank-1 Poisson factorisation over observed cells, which is the chain ladder (Mack 1991)."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.matrix import Block

_FEW_OBSERVED = 0.01


def sums(block: Block, row_weights: Array | None = None) -> Array:
    """Total gain by age and by arrival, of shape (2, ages). The chain ladder needs nothing else."""
    gain, totals = block.gain, block.totals
    if row_weights is not None:
        gain, totals = gain * block.spread(row_weights), totals * row_weights
    return np.stack(
        [np.bincount(block.age, gain, block.ages), np.bincount(block.arrival, totals, block.ages)], dtype=float
    )


def curve(totals: Array) -> Array:
    """H, summing to 1; zeros for a matrix with no gains.

    H(j) = q(j) Π (1 - q(k)) over k > j, where q(j) is the gain at age j over the gain through age j, both among
    those who can reach it. The chain ladder's development factor is 1 / (1 - q).
    """
    by_age, by_arrival = totals
    if not by_age.any():
        return np.zeros(len(by_age))
    # Those who cannot reach age j have all their gains before it, so they leave the sum whole.
    too_late = np.concatenate([[0], np.cumsum(by_arrival[:0:-1])])
    through_age = np.maximum(np.cumsum(by_age) - too_late, by_age)
    share_at_age = np.divide(by_age, through_age, out=np.zeros(len(by_age)), where=by_age > 0)
    share_at_age[share_at_age > 1 - 1e-12] = 1
    share_at_age[0] = 1
    return shares_of_whole(share_at_age)


def shares_of_whole(share_so_far: Array) -> Array:
    """Each age's share of all gains, from its share of the gains up to that age. Ages run along the last axis."""
    shares = share_so_far.copy()
    left_by_later_ages = np.cumprod(1 - share_so_far[..., :0:-1], axis=-1)[..., ::-1]
    shares[..., :-1] *= left_by_later_ages
    return shares


def weights(block: Block, h: Array) -> Array:
    """W, of shape (rows,): the gain that each participant would have had by the last age."""
    totals = block.totals
    return np.divide(totals, np.cumsum(h)[::-1][block.arrival], out=np.zeros(len(block)), where=totals > 0)


def obstacle(totals: Array, h: Array, observed: Array) -> str | None:
    """Why there is no pooled curve, with the cure."""
    if (totals[1][np.cumsum(h)[::-1] < 1e-200] > 0).any():
        return (
            "There is no pooled curve: the earliest participants gain nothing at first, so late arrivals "
            "would get infinite weight. Leave the earliest out with --burn-in, or use fewer --snapshots."
        )
    if h[observed < _FEW_OBSERVED * observed[0]].sum() > 0.5:
        return (
            "There is no pooled curve: most of it would lie at ages that under 1% of participants reach. "
            "Leave out the stray early times with --since or --burn-in, or use --split edges."
        )
    return None


def figures(_totals: Array, _h: Array, _w: Iterable[Array]) -> dict[str, Any]:
    return {}
