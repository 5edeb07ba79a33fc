"""Unnormalised betweenness: for each pair of others, the share of their shortest paths through v.

This is Brandes's algorithm. Each path is found from both of its ends, and the two searches share the credit
for each node on it. With every source, any shares give the exact answer. With a sample, the end further from
the node takes all (Geisberger, Sanders and Schultes's bisection): otherwise a sampled source's neighbours
would jump with its every link.
"""

import numpy as np

from pinf_tui.core.errors import PinfError
from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.centrality.compiling import compiled
from pinf_tui.curves.maths.centrality.graphs import Graph
from pinf_tui.curves.maths.centrality.sources import Sources
from pinf_tui.curves.maths.centrality.trees import fold_trees

# Each length up to this one needs a sum of its own. Longer paths are shared equally.
_LONGEST_BISECTED = 8
_SHORTEST = 2
_LENGTHS = _LONGEST_BISECTED - _SHORTEST + 2
_COST_OF_BISECTING = 1.75
_UNSEEN = -1


def credits(graph: Graph, sources: Sources, part: slice) -> Array:
    """What a part of the sources adds to each node's betweenness."""
    folded = fold_trees(graph, sources)
    core, sizes, weights = graph.among(folded.in_core), folded.sizes[folded.in_core], folded.weights[folded.in_core]
    origins = np.flatnonzero(weights)[part].astype(np.uint32)
    bisect = len(sources.nodes) < len(graph)
    through = _search(core.starts, core.neighbours, sizes, origins, weights, bisect)
    if not np.isfinite(through).all():
        raise PinfError("Two participants have too many shortest paths to count. Choose another --influence.")
    # The paths into trees need no search, so the first part counts them all.
    result = folded.pairs if part.start == 0 else np.zeros(len(graph))
    result[folded.in_core] += through
    return result


def work(graph: Graph, sources: Sources) -> float:
    folded = fold_trees(graph, sources)
    steps = float(np.count_nonzero(folded.weights[folded.in_core]) * graph.among(folded.in_core).size)
    return steps * _COST_OF_BISECTING if len(sources.nodes) < len(graph) else steps


@compiled
def _search(starts: Array, neighbours: Array, sizes: Array, origins: Array, weights: Array, bisect: bool) -> Array:
    through = np.zeros(len(sizes))
    steps = np.empty((len(neighbours) + 1, 2), np.uint32)
    for origin in origins:
        distance, paths, count = _shortest_paths(starts, neighbours, origin, steps)
        # A path that ends at a node stands for those into its trees too.
        ends = sizes / paths
        shares = _bisected(steps[:count], ends, distance) if bisect else _halved(steps[:count], ends)
        for node in range(len(through)):
            if distance[node] > 0:
                through[node] += weights[origin] * paths[node] * shares[node]
    return through


@compiled
def _shortest_paths(starts: Array, neighbours: Array, origin: int, steps: Array) -> tuple[Array, Array, int]:
    """Each node's distance and number of shortest paths, and how many arcs lie on such paths.

    Those arcs go into `steps`, nearest first. Both loops write a slot and then keep it or not, which is
    twice as fast as a branch that the processor cannot predict.
    """
    nodes = len(starts) - 1
    distance, paths, queue = np.full(nodes, _UNSEEN, np.int32), np.zeros(nodes), np.empty(nodes + 1, np.uint32)
    distance[origin], paths[origin], queue[0] = 0, 1, origin
    searched, queued, count = 0, 1, 0
    while searched < queued:
        first_step = count
        for place in range(searched, queued):
            near = queue[place]
            for arc in range(starts[near], starts[near + 1]):
                far = neighbours[arc]
                steps[count, 0], steps[count, 1] = near, far
                count += distance[far] == _UNSEEN
        searched = queued
        for step in range(first_step, count):
            near, far = steps[step, 0], steps[step, 1]
            queue[queued] = far
            queued += distance[far] == _UNSEEN
            distance[far] = distance[near] + 1
            paths[far] += paths[near]
    return distance, paths, count


@compiled
def _halved(steps: Array, ends: Array) -> Array:
    """For one shortest path to each node, half of the credit for all the ways in which it goes on."""
    beyond = np.zeros(len(ends))
    for step in range(len(steps) - 1, -1, -1):
        near, far = steps[step, 0], steps[step, 1]
        beyond[near] += beyond[far] + ends[far]
    return beyond / 2


@compiled
def _bisected(steps: Array, ends: Array, distance: Array) -> Array:
    """As `_halved`, but all of the credit in the far half of a path, and none in the near half."""
    beyond = np.zeros((len(ends), _LENGTHS))
    for step in range(len(steps) - 1, -1, -1):
        near, far = steps[step, 0], steps[step, 1]
        if distance[near] > 0:
            for slot in range(_LENGTHS):
                beyond[near, slot] += beyond[far, slot]
            beyond[near, min(distance[far] - _SHORTEST, _LENGTHS - 1)] += ends[far]
    shares = beyond[:, -1] / 2
    for node in range(len(ends)):
        for length in range(_SHORTEST, _LONGEST_BISECTED + 1):
            share = (1 + np.sign(2 * distance[node] - length)) / 2
            shares[node] += share * beyond[node, length - _SHORTEST]
    return shares
