"""The trees that hang off a graph. A path into one has no choice, so no search need visit them."""

from dataclasses import dataclass

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.centrality.compiling import compiled
from pinf_tui.curves.maths.centrality.graphs import Graph
from pinf_tui.curves.maths.centrality.sources import Sources


@dataclass(frozen=True)
class Folded:
    """A graph whose trees are folded into their roots. Each array has an entry for every node."""

    # Whether it is on a cycle, or between two.
    in_core: Array
    # Itself and all that hangs off it: how many they are, and their weight as sources.
    sizes: Array
    weights: Array
    # The pairs of others whose paths pass through it, and of which at least one hangs off it.
    pairs: Array


def fold_trees(graph: Graph, sources: Sources) -> Folded:
    weights = np.zeros(len(graph))
    weights[sources.nodes] = sources.weights
    in_core, sizes, among_branches = _peel(graph.starts, graph.neighbours, graph.degrees, weights)
    outside = _component_sizes(graph.starts, graph.neighbours) - sizes
    return Folded(in_core, sizes, weights, among_branches + (sizes - 1) * outside)


@compiled
def _peel(starts: Array, neighbours: Array, degrees: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Folds each leaf into its neighbour, until there is none. Changes `degrees` and `weights`."""
    sizes, among_branches = np.ones(len(degrees)), np.zeros(len(degrees))
    for first in range(len(degrees)):
        leaf = np.int64(first)
        while degrees[leaf] == 1:
            arc = np.int64(starts[leaf])
            while degrees[neighbours[arc]] == 0:
                arc += 1
            parent = np.int64(neighbours[arc])
            among_branches[parent] += (sizes[parent] - 1) * sizes[leaf]
            sizes[parent] += sizes[leaf]
            weights[parent] += weights[leaf]
            degrees[leaf] = 0
            degrees[parent] -= 1
            leaf = parent
    return degrees > 0, sizes, among_branches


@compiled
def _component_sizes(starts: Array, neighbours: Array) -> Array:
    sizes = np.zeros(len(starts) - 1)
    for first in range(len(sizes)):
        if sizes[first]:
            continue
        members = [np.int64(first)]
        sizes[first] = 1
        # The list grows as it is read.
        for member in members:
            for arc in range(starts[member], starts[member + 1]):
                if not sizes[neighbours[arc]]:
                    sizes[neighbours[arc]] = 1
                    members.append(np.int64(neighbours[arc]))
        for member in members:
            sizes[member] = len(members)
    return sizes
