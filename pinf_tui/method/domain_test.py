"""The permutation test of the paper's claim that curves of one domain are alike."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pinf_tui.model.comparison import DomainTest

_PERMUTATIONS = 999
_ROUNDING = 1e-9


def permute_families(
    distances: ArrayLike, domains: Sequence[str], families: Sequence[str], seed: int
) -> DomainTest | None:
    """Members of a family are no independent draws, so they change their domain together.

    A family that spans several domains moves as one block for each.
    """
    blocks, block_of = np.unique(np.column_stack([families, domains]), axis=0, return_inverse=True)
    members = np.eye(len(blocks))[block_of.reshape(-1)]
    are_strangers = blocks[:, :1] != blocks[:, 0]
    # (2, blocks, blocks): the sum of the distances between two blocks, and their number.
    totals = np.array([members.T @ np.asarray(distances) @ members, np.outer(members.sum(axis=0), members.sum(axis=0))])
    totals = (totals * are_strangers).reshape(2, -1)
    labels = np.unique(blocks[:, 1], return_inverse=True)[1]
    rng = np.random.default_rng(seed)
    dealt = [labels, *(rng.permutation(labels) for _ in range(_PERMUTATIONS))]
    inside = np.array([totals @ np.equal.outer(each, each).reshape(-1) for each in dealt])
    across = totals.sum(axis=1) - inside
    has_both = (inside[:, 1] > 0) & (across[:, 1] > 0)
    if not has_both[0]:
        return None
    within, between = (side[has_both, 0] / side[has_both, 1] for side in (inside, across))
    gaps, slack = between - within, _ROUNDING * between.max()
    p, least_p = (float(np.mean(gaps >= gap - slack)) for gap in (gaps[0], gaps.max()))
    return DomainTest(float(within[0]), float(between[0]), p, least_p, len(set(families)))
