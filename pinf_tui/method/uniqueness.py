"""Turning refitted curves into the figures of trust: uniqueness, split-half agreement and the band."""

from collections.abc import Mapping, Sequence

import numpy as np

from pinf_tui.method.matrix import Array
from pinf_tui.model.results import Stability, Uniqueness


def cosines(a: Array, b: Array) -> Array:
    """Along the last axis. A curve of zeros agrees with nothing."""
    norms = np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1)
    return np.minimum((a * b).sum(axis=-1) / np.where(norms > 0, norms, 1), 1)


def matched(reference: Array, other: Array) -> Array:
    """The roles of `other`, (roles, ages), in the order that best fits `reference`."""
    if len(reference) == 1:
        return other
    from scipy.optimize import linear_sum_assignment

    return other[linear_sum_assignment(-cosines(reference[:, None], other[None]))[1]]


def agreement(a: Array, b: Array) -> float:
    return float(cosines(a, matched(a, b)).mean())


def split_half(halves: Sequence[Array]) -> float:
    """`halves` holds the two curves of each split, one after the other."""
    return float(np.mean([agreement(a, b) for a, b in zip(halves[::2], halves[1::2], strict=True)]))


def stability(h: Array, refits: Mapping[int, Sequence[Array]], halves: Sequence[Array]) -> Stability:
    """Every curve has the shape (roles, ages). `refits` has those of the subsets for each rho."""
    rows = []
    for rho, curves in refits.items():
        refitted = np.array([matched(h, each) for each in curves])
        l1, l2 = (float(np.linalg.norm(refitted - h, order, axis=-1).mean()) / h.shape[1] for order in (1, 2))
        rows.append(Uniqueness(rho, l1, l2, float(cosines(refitted, h).mean())))
    # A half drawn without replacement varies about the whole as a full bootstrap sample does.
    low, high = np.percentile([matched(h, half) for half in halves], [5, 95], axis=0)
    return Stability(rows, split_half(halves), low.tolist(), high.tolist())
