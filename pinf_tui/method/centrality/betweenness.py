"""Unnormalised betweenness: for each pair of others, the share of their shortest paths through v.

This is Brandes's algorithm as sparse matrix products, which search from many sources at once.
"""

from typing import Any

import numpy as np

from pinf_tui.method.centrality.sources import Sources
from pinf_tui.method.matrix import Array

_BATCH = 32


def betweenness(graph: Any, sources: Sources) -> Array:
    """A leaf is on no path, and its own paths are its neighbour's, so leaves are folded into those."""
    count = graph.shape[0]
    degree = np.diff(graph.indptr)
    inner, leaves = np.flatnonzero(degree > 1), np.flatnonzero(degree == 1)
    anchors = graph.indices[graph.indptr[leaves]]
    weight = np.bincount(sources.nodes, sources.weights, count)
    own_leaves, leaf_weight = (
        np.bincount(anchors, minlength=count),
        np.bincount(anchors, weight[leaves], count),
    )
    core, size = graph[inner][:, inner], 1.0 + own_leaves[inner]
    weight, leaf_weight = (weight + leaf_weight)[inner], leaf_weight[inner]

    through = np.zeros(len(inner))
    starts = np.flatnonzero(weight)
    for first in range(0, len(starts), _BATCH):
        batch = starts[first : first + _BATCH]
        beyond, reached = _dependencies(core, size, batch)
        through += beyond @ weight[batch]
        # Paths that end in a node's leaves, and paths that start in them.
        through += (size - 1) * (reached @ weight[batch])
        through[batch] += leaf_weight[batch] * (size @ reached + size[batch] - 2)
    result = np.zeros(count)
    result[inner] = through / 2
    return result


def _dependencies(graph: Any, size: Array, sources: Array) -> tuple[Array, Array]:
    """Both of shape (nodes, sources): the targets whose paths cross a node, and whether the source
    reaches it. A node counts as `size` targets. Both are zero at the source itself."""
    count, width = graph.shape[0], len(sources)
    cells = sources * width + np.arange(width)
    paths = np.ones(width)
    unseen = np.ones(count * width, bool)
    unseen[cells] = False
    origins, levels = cells, []
    while True:
        arriving = _spread(graph, cells, paths, width)
        cells = np.flatnonzero((arriving > 0) & unseen)
        if not len(cells):
            break
        paths = arriving[cells]
        unseen[cells] = False
        levels.append((cells, paths))

    beyond = np.zeros(count * width)
    for (cells, paths), (nearer, nearer_paths) in zip(levels[:0:-1], levels[-2::-1], strict=False):
        shares = (size[cells // width] + beyond[cells]) / paths
        beyond[nearer] = nearer_paths * _spread(graph, cells, shares, width)[nearer]
    unseen[origins] = True
    return beyond.reshape(count, width), ~unseen.reshape(count, width)


def _spread(graph: Any, cells: Array, values: Array, width: int) -> Array:
    """Adds each value to the same source's cell at every neighbour."""
    dense = np.zeros(graph.shape[0] * width)
    dense[cells] = values
    return (graph @ dense.reshape(-1, width)).ravel()
