"""Closeness and harmonic centrality, from how many sources lie at each distance.

closeness(v) = r² / ((n - 1) Σ d), over the r others that v reaches (Wasserman and Faust).
harmonic(v) = Σ 1 / d.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pinf_tui.method.centrality.sources import Sources
from pinf_tui.method.matrix import Array

# Sources are searched 64 at a time, one to a bit, so those that share a word must share a weight.
WORD = 64
_WORDS_IN_CACHE = 1 << 18


def closeness(graph: Any, sources: Sources) -> Array:
    reached, total = np.zeros((2, graph.shape[0]))
    for distance, count in _rings(graph, sources):
        reached += count
        total += distance * count
    return np.divide(reached**2, total * (len(total) - 1), out=np.zeros(len(total)), where=total > 0)


def harmonic(graph: Any, sources: Sources) -> Array:
    total = np.zeros(graph.shape[0])
    for distance, count in _rings(graph, sources):
        total += count / distance
    return total


def _rings(graph: Any, sources: Sources) -> Iterator[tuple[int, Array]]:
    """A distance, and for each node the weight of some sources that are exactly that far away."""
    linked = np.flatnonzero(np.diff(graph.indptr))
    batch = WORD * max(1, _WORDS_IN_CACHE // max(graph.nnz, 1))
    for first in range(0, len(sources.nodes) if graph.nnz else 0, batch):
        nodes, weights = sources.nodes[first : first + batch], sources.weights[first : first + batch : WORD]
        word, bit = np.divmod(np.arange(len(nodes)), WORD)
        ring = np.zeros((len(weights), graph.shape[0]), np.uint64)
        ring[word, nodes] = np.uint64(1) << bit.astype(np.uint64)
        unseen = ~ring
        for distance in range(1, graph.shape[0]):
            ring[:, linked] = np.bitwise_or.reduceat(ring.take(graph.indices, axis=1), graph.indptr[linked], axis=1)
            ring &= unseen
            if not ring.any():
                break
            unseen ^= ring
            yield distance, weights @ np.bitwise_count(ring)
