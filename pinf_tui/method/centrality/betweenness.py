"""Unnormalised betweenness: for each pair of others, the share of their shortest paths through v.

This is Brandes's algorithm as sparse matrix products, which search from many sources at once. Each path
is found from both of its ends, and the two searches share the credit for each node on it. With every
source, any shares give the exact answer. With a sample, the end further from the node takes all (Geisberger,
Sanders and Schultes's bisection): otherwise a sampled source's neighbours would jump with its every link.
"""

from typing import Any

import numpy as np

from pinf_tui.method.centrality.sources import Sources
from pinf_tui.method.matrix import Array

_BATCH = 32
# Each length up to this one needs its own backward pass. Longer paths are shared equally.
_LONGEST_BISECTED = 8


def betweenness(graph: Any, sources: Sources) -> Array:
    """A leaf is on no path, and its own paths are its neighbour's, so leaves are folded into those."""
    count = graph.shape[0]
    degree = np.diff(graph.indptr)
    inner, leaves = np.flatnonzero(degree > 1), np.flatnonzero(degree == 1)
    anchors = graph.indices[graph.indptr[leaves]]
    weight = np.bincount(sources.nodes, sources.weights, count)
    weight = (weight + np.bincount(anchors, weight[leaves], count))[inner]
    core, own_leaves = graph[inner][:, inner], np.bincount(anchors, minlength=count)[inner].astype(float)
    bisected = 0 if len(sources.nodes) == count else _LONGEST_BISECTED

    through = own_leaves * (own_leaves - 1) / 2
    starts = np.flatnonzero(weight)
    for first in range(0, len(starts), _BATCH):
        batch = starts[first : first + _BATCH]
        through += _credits(core, own_leaves, batch, bisected) @ weight[batch]
    result = np.zeros(count)
    result[inner] = through
    return result


def _credits(graph: Any, own_leaves: Array, sources: Array, bisected: int) -> Array:
    """Each node's credit from each source, of shape (nodes, sources)."""
    width = len(sources)
    levels = _levels(graph, sources)
    credits = np.zeros(graph.shape[0] * width)
    # For the cells of the level in hand: the targets beyond each, by the length of their paths.
    beyond: dict[int, Array] = {}
    for depth in range(len(levels), 0, -1):
        cells, paths = levels[depth - 1]
        leaves = own_leaves[cells // width]
        shares = (np.sign(2 * depth - length) / 2 + 0.5 if length <= bisected else 0.5 for length in beyond)
        credits[cells] = leaves + sum(share * targets for share, targets in zip(shares, beyond.values(), strict=True))
        if depth > 1:
            length = min(depth, bisected + 1)
            beyond[length] = beyond.get(length, 0) + 1 + leaves
            nearer, nearer_paths = levels[depth - 2]
            beyond = {
                length: nearer_paths * _spread(graph, cells, targets / paths, width)[nearer]
                for length, targets in beyond.items()
                if length > bisected or length <= 2 * (depth - 1)
            }
    return credits.reshape(-1, width)


def _levels(graph: Any, sources: Array) -> list[tuple[Array, Array]]:
    """For each distance from 1: the (node, source) cells that far apart, and their numbers of shortest paths."""
    width = len(sources)
    cells, paths = sources * width + np.arange(width), np.ones(width)
    unseen = np.ones(graph.shape[0] * width, bool)
    levels = []
    while len(cells):
        unseen[cells] = False
        levels.append((cells, paths))
        arriving = _spread(graph, cells, paths, width)
        cells = np.flatnonzero((arriving > 0) & unseen)
        paths = arriving[cells]
    return levels[1:]


def _spread(graph: Any, cells: Array, values: Array, width: int) -> Array:
    """Adds each value to the same source's cell at every neighbour."""
    dense = np.zeros(graph.shape[0] * width)
    dense[cells] = values
    return (graph @ dense.reshape(-1, width)).ravel()
