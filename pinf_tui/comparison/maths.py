"""Distances between curves, their clusters, and the permutation test of whether curves of one domain are alike."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pinf_tui.comparison.result import DomainTest
from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.resampling import cosines

# Below this many DTW cells, starting other processes costs more than it saves.
_WORTH_PROCESSES = 4 * 10**9
# Tracing the warping path costs about as much as so many distances.
_COST_OF_A_PATH = 10
_BATCH_CELLS = 4 * 10**7
# So many points of one side's curves, taken together, stay in the processor's cache.
_POINTS_AT_ONCE = 32_000
# With fewer pairs than this, dtaidistance is quicker one pair at a time.
_FEWEST_AT_ONCE = 8
_PERMUTATIONS = 999
_ROUNDING = 1e-9


def scaled(curves: ArrayLike) -> Array:
    """Each row to [0, 1]; a constant curve becomes zeros."""
    h = np.asarray(curves)
    low = h.min(axis=-1, keepdims=True)
    span = h.max(axis=-1, keepdims=True) - low
    return np.divide(h - low, span, out=np.zeros(h.shape), where=span > 1e-12 * np.abs(low))


def warping_path(a: Array, b: Array) -> list[tuple[int, int]]:
    from dtaidistance import dtw

    return [(int(left), int(right)) for left, right in dtw.warping_path_fast(a, b)]


def distance(a: Array, b: Array, measure: str) -> float:
    """Between two scaled sets of roles, (roles, ages): the mean over the best matching of roles."""
    if len(a) == 1:
        return _between_curves(a[0], b[0], measure)
    from scipy.optimize import linear_sum_assignment

    costs = np.array([[_between_curves(left, right, measure) for right in b] for left in a])
    return float(costs[linear_sum_assignment(costs)].mean())


def distances(pairs: Sequence[tuple[Array, Array]], measure: str, processes: int) -> Iterator[list[float]]:
    """In batches. dtaidistance holds the GIL, so threads would not help."""
    cells = pairs[0][0].size * pairs[0][1].size if pairs and measure.startswith("dtw") else 10**4
    size = max(_FEWEST_AT_ONCE, _BATCH_CELLS // cells)
    batches = [pairs[first : first + size] for first in range(0, len(pairs), size)]
    work = cells * len(pairs) * (_COST_OF_A_PATH if measure == "dtw-avg" else 1)
    if processes == 1 or work < _WORTH_PROCESSES:
        return (_batch(batch, measure) for batch in batches)
    from joblib import Parallel, delayed

    return Parallel(processes, return_as="generator")(delayed(_batch)(batch, measure) for batch in batches)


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


def _batch(pairs: Sequence[tuple[Array, Array]], measure: str) -> list[float]:
    shapes = {(a.shape, b.shape) for a, b in pairs}
    roles, ages = pairs[0][0].shape
    if measure != "dtw" or roles > 1 or len(shapes) > 1 or len(pairs) < _FEWEST_AT_ONCE:
        return [distance(np.array(a), np.array(b), measure) for a, b in pairs]
    left, right = (np.concatenate(side) for side in zip(*pairs, strict=True))
    parts = np.array_split(np.arange(len(pairs)), 1 + len(pairs) * ages // _POINTS_AT_ONCE)
    return np.concatenate([_dtw_of_many(left[part], right[part]) for part in parts]).tolist()


def _dtw_of_many(left: Array, right: Array) -> Array:
    """Row against row, equal to dtaidistance's to the last bit and several times quicker.

    The cells of one anti-diagonal do not depend on each other, so each step fills one for all pairs.
    """
    a, reversed_b = left.T.copy(), right.T[::-1].copy()
    rows, columns = len(a), len(reversed_b)
    # Cell i of a diagonal is at place i + 1, behind a border.
    before_last, last, current = np.full((3, rows + 1, len(left)), np.inf)
    before_last[0] = 0
    for diagonal in range(rows + columns - 1):
        start, end = max(0, diagonal - columns + 1), min(rows, diagonal + 1)
        shift = columns - 1 - diagonal
        costs, cells = a[start:end] - reversed_b[start + shift : end + shift], current[start + 1 : end + 1]
        costs *= costs
        np.minimum(last[start:end], last[start + 1 : end + 1], out=cells)
        np.minimum(cells, before_last[start:end], out=cells)
        cells += costs
        before_last[0] = np.inf
        before_last, last, current = last, current, before_last
    return np.sqrt(last[rows])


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
    from dtaidistance import dtw

    # Pruning, the default, gives infinity for some close curves.
    return float(dtw.distance_fast(a, b, use_pruning=False))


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
