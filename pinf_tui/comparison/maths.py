"""Distances between curves, their clusters, and the permutation test of whether curves of one domain are alike."""

from collections.abc import Sequence

import numpy as np
from dtaidistance import dtw
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from pinf_tui.comparison.result import DomainTest
from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.resampling import cosines

_PERMUTATIONS = 999
_ROUNDING = 1e-9


def scaled(curves: ArrayLike) -> Array:
    """Each row to [0, 1]; a constant curve becomes zeros."""
    h = np.asarray(curves)
    low = h.min(axis=-1, keepdims=True)
    span = h.max(axis=-1, keepdims=True) - low
    return np.divide(h - low, span, out=np.zeros(h.shape), where=span > 1e-12 * np.abs(low))


def warping_path(a: Array, b: Array) -> list[tuple[int, int]]:
    return [(int(left), int(right)) for left, right in dtw.warping_path_fast(a, b)]


def distance(a: Array, b: Array, measure: str) -> float:
    """Between two scaled sets of roles, (roles, ages): the mean over the best matching of roles."""
    if len(a) == 1:
        return _between_curves(a[0], b[0], measure)
    from scipy.optimize import linear_sum_assignment

    costs = np.array([[_between_curves(left, right, measure) for right in b] for left in a])
    return float(costs[linear_sum_assignment(costs)].mean())


def clustered(between: ArrayLike, clusters: int | None) -> tuple[list[int], list[int]]:
    """An order by average linkage, and a cluster from 1 for each place in it.

    Without a number of clusters, the tree is cut where its merges jump most.
    """
    matrix = np.asarray(between)
    if len(matrix) < 3:
        return list(range(len(matrix))), [1, 2] if clusters == 2 else [1] * len(matrix)
    from scipy.cluster import hierarchy

    tree = hierarchy.linkage(matrix[np.triu_indices(len(matrix), 1)], "average", optimal_ordering=True)
    count = clusters or len(matrix) - 1 - int(np.argmax(np.diff(tree[:, 2])))
    order = hierarchy.leaves_list(tree).tolist()
    # By the order of the merges and not their height, so that equal distances cannot give fewer clusters.
    merges = np.arange(len(tree), dtype=float)
    labels = hierarchy.fcluster(tree, len(matrix) - count - 0.5, "monocrit", monocrit=merges)[order].tolist()
    in_order = list(dict.fromkeys(labels))
    return order, [in_order.index(label) + 1 for label in labels]


def _between_curves(a: Array, b: Array, measure: str) -> float:
    if np.array_equal(a, b):
        return 0.0
    if measure == "cosine":
        return 1 - float(cosines(a, b))
    if measure == "euclidean":
        return float(np.linalg.norm(a - b))
    if measure == "dtw-avg":
        left, right = np.array(warping_path(a, b)).T
        return float(np.linalg.norm(a[left] - b[right])) / len(left)
    # Pruning, the default, gives infinity for some close curves.
    return float(dtw.distance_fast(a, b, use_pruning=False))


def permute_families(
    distances: ArrayLike, domains: Sequence[str], families: Sequence[str], seed: int
) -> DomainTest | None:
    """A block permutation test of the mean distance between domains minus that within them (Winkler et al. 2015).

    Members of a family are no independent draws, so they change their domain together, and their distances to each
    other do not count. A family that spans several domains moves as one block for each.
    """
    blocks, block_of = np.unique(np.column_stack([families, domains]), axis=0, return_inverse=True)
    members = np.eye(len(blocks))[block_of.reshape(-1)]
    in_different_families = blocks[:, :1] != blocks[:, 0]
    sizes = members.sum(axis=0)
    labels = np.unique(blocks[:, 1], return_inverse=True)[1]
    rng = np.random.default_rng(seed)
    labellings = [labels, *(rng.permutation(labels) for _ in range(_PERMUTATIONS))]
    with threadpool_limits(1):
        # For each pair of blocks, the sum of the distances between them, and their number.
        totals = np.array([members.T @ np.asarray(distances) @ members, np.outer(sizes, sizes)])
        totals = (totals * in_different_families).reshape(2, -1)
        inside = np.array([totals @ np.equal.outer(each, each).reshape(-1) for each in labellings])
    across = totals.sum(axis=1) - inside
    has_both = (inside[:, 1] > 0) & (across[:, 1] > 0)
    if not has_both[0]:
        return None
    within, between = (side[has_both, 0] / side[has_both, 1] for side in (inside, across))
    gaps, slack = between - within, _ROUNDING * between.max()
    p, least_p = (float(np.mean(gaps >= gap - slack)) for gap in (gaps[0], gaps.max()))
    return DomainTest(float(within[0]), float(between[0]), p, least_p, len(set(families)))
