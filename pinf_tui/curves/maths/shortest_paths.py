"""Closeness, harmonic centrality and betweenness, as sums over breadth-first searches from sources.

A search goes one step at a time, which array operations cannot do quickly along long paths, so numba compiles it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from pinf_tui.core.errors import PinfError
from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.graphs import Graph, Sources, everyone

# Sources are searched 64 at a time, one to a bit, so those that share a word must share a weight.
WORD = 64
_REACHED, _DISTANCES, _INVERSES = range(3)
_PROBED_WORDS = 8
# Each length up to this one needs a sum of its own. Longer paths are shared equally.
_LONGEST_BISECTED = 8
_SHORTEST = 2
_LENGTHS = _LONGEST_BISECTED - _SHORTEST + 2
_COST_OF_BISECTING = 1.75
_UNSEEN = -1
_Function = TypeVar("_Function", bound=Callable[..., Any])
_kernels: list[Any] = []


def _compiled(function: _Function) -> _Function:
    """Machine code that releases the GIL, cached on disk wherever numba finds a folder to write in."""
    try:
        kernel = njit(nogil=True, cache=True, error_model="numpy")(function)
    except RuntimeError:
        kernel = njit(nogil=True, error_model="numpy")(function)
    _kernels.append(kernel)
    return cast(_Function, kernel)


def load(sums: Callable[[Graph, Sources, slice], Array]) -> None:
    """Load a measure's machine code by using it on one link. If numba's cache is damaged, empty that."""
    try:
        sums(Graph.of_arcs(2, np.array([0, 1]), np.array([1, 0])), everyone(2), slice(0, None))
    except Exception:
        # Unpickling a damaged file can raise anything. A fault of our own will come again in the real run.
        # Callees are defined after their callers, and must be emptied first.
        for kernel in reversed(_kernels):
            kernel.recompile()


def distance_sums(graph: Graph, sources: Sources, part: slice) -> Array:
    """Over a part of the sources: Σ 1, Σ d and Σ 1 / d for each node, of shape (nodes, 3)."""
    totals = np.zeros((len(graph), 3))
    for first in range(0, len(sources.nodes), WORD)[part]:
        _search_word(
            graph.starts, graph.neighbours, sources.nodes[first : first + WORD], sources.weights[first], totals
        )
    return totals


def closeness(totals: Array) -> Array:
    """C(v) = r² / ((n - 1) Σ d), over the r others that v reaches (Wasserman and Faust 1994)."""
    reached, distances = totals[:, _REACHED], totals[:, _DISTANCES]
    return np.divide(reached**2, distances * (len(totals) - 1), out=np.zeros(len(totals)), where=distances > 0)


def harmonic(totals: Array) -> Array:
    """C(v) = Σ 1 / d (Marchiori and Latora 2000)."""
    return totals[:, _INVERSES]


def distance_work(graph: Graph, sources: Sources) -> float:
    """Counted on a few words, since searches share most steps in a small world and none along a chain."""
    words = range(0, len(sources.nodes), WORD)
    totals = np.zeros((len(graph), 3))
    steps = [
        _search_word(graph.starts, graph.neighbours, sources.nodes[first : first + WORD], 1.0, totals)
        for first in words[:: len(words) // _PROBED_WORDS + 1]
    ]
    return len(words) * float(np.mean(steps))


@_compiled
def _search_word(starts: Array, neighbours: Array, origins: Array, weight: float, totals: Array) -> int:
    """Multi-source breadth-first search (Then et al. 2014). Adds to `totals`, and gives the number of steps taken."""
    nodes = len(totals)
    # For each node, a bit for each source that has reached it: ever, in the last round, and in this one.
    seen, latest, arriving = np.zeros(nodes, np.uint64), np.zeros(nodes, np.uint64), np.zeros(nodes, np.uint64)
    frontier, touched = np.empty(nodes, np.uint32), np.empty(nodes + 1, np.uint32)
    for bit, origin in enumerate(origins):
        seen[origin] = latest[origin] = np.uint64(1) << np.uint64(bit)
        frontier[bit] = origin
    width, distance, steps = len(origins), 0, nodes
    while width:
        distance += 1
        count = 0
        for near in frontier[:width]:
            bits = latest[near]
            for arc in range(starts[near], starts[near + 1]):
                far = neighbours[arc]
                # The slot is kept only on the first touch, without a branch.
                touched[count] = far
                count += arriving[far] == 0
                arriving[far] |= bits
            steps += int(starts[near + 1]) - int(starts[near])
        steps += count
        width = 0
        for far in touched[:count]:
            new, arriving[far] = arriving[far] & ~seen[far], 0
            if new:
                seen[far] |= new
                latest[far], frontier[width] = new, far
                width += 1
                sources = weight * _count_bits(new)
                totals[far, _REACHED] += sources
                totals[far, _DISTANCES] += sources * distance
                totals[far, _INVERSES] += sources / distance
    return steps


@_compiled
def _count_bits(bits: np.uint64) -> int:
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count


def betweenness(graph: Graph, sources: Sources, part: slice) -> Array:
    """What a part of the sources adds to B(v) = Σ σ(s, t | v) / σ(s, t), over pairs s, t of others (Brandes 2001).

    Each path is found from both of its ends, and the two searches share the credit for each node on it. With
    every source, any shares give the exact answer. With a sample, the end further from the node takes all
    (the bisection of Geisberger, Sanders and Schultes 2008): otherwise a sampled source's neighbours would
    jump with its every link.
    """
    trees = _contract_trees(graph, sources)
    core, sizes, weights = graph.among(trees.in_core), trees.sizes[trees.in_core], trees.weights[trees.in_core]
    origins = np.flatnonzero(weights)[part].astype(np.uint32)
    bisect = len(sources.nodes) < len(graph)
    through = _brandes(core.starts, core.neighbours, sizes, origins, weights, bisect)
    if not np.isfinite(through).all():
        raise PinfError("Two participants have too many shortest paths to count. Choose another --influence.")
    # The paths into trees need no search, so the first part counts them all.
    result = trees.pairs if part.start == 0 else np.zeros(len(graph))
    result[trees.in_core] += through
    return result


def betweenness_work(graph: Graph, sources: Sources) -> float:
    trees = _contract_trees(graph, sources)
    steps = float(np.count_nonzero(trees.weights[trees.in_core]) * graph.among(trees.in_core).size)
    return steps * _COST_OF_BISECTING if len(sources.nodes) < len(graph) else steps


@_compiled
def _brandes(starts: Array, neighbours: Array, sizes: Array, origins: Array, weights: Array, bisect: bool) -> Array:
    through = np.zeros(len(sizes))
    steps = np.empty((len(neighbours) + 1, 2), np.uint32)
    for origin in origins:
        distance, paths, count = _shortest_paths(starts, neighbours, origin, steps)
        # A path that ends at a node also counts for the paths that go on into its trees.
        ends = sizes / paths
        shares = _bisected(steps[:count], ends, distance) if bisect else _halved(steps[:count], ends)
        for node in range(len(through)):
            if distance[node] > 0:
                through[node] += weights[origin] * paths[node] * shares[node]
    return through


@_compiled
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


@_compiled
def _halved(steps: Array, ends: Array) -> Array:
    """For one shortest path to each node, half of the credit for all the ways in which it goes on."""
    beyond = np.zeros(len(ends))
    for step in range(len(steps) - 1, -1, -1):
        near, far = steps[step, 0], steps[step, 1]
        beyond[near] += beyond[far] + ends[far]
    return beyond / 2


@_compiled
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


@dataclass(frozen=True)
class _Contracted:
    """A graph whose hanging trees are merged into their roots, since a path into a tree needs no search.

    Each array has an entry for every node.
    """

    # Whether it is in the 2-core: on a cycle, or between two.
    in_core: Array
    # Itself and all that hangs off it: how many they are, and their weight as sources.
    sizes: Array
    weights: Array
    # The pairs of others whose paths pass through it, and of which at least one hangs off it.
    pairs: Array


def _contract_trees(graph: Graph, sources: Sources) -> _Contracted:
    weights = np.zeros(len(graph))
    weights[sources.nodes] = sources.weights
    in_core, sizes, among_branches = _peel(graph.starts, graph.neighbours, graph.degrees, weights)
    outside = _component_sizes(graph.starts, graph.neighbours) - sizes
    return _Contracted(in_core, sizes, weights, among_branches + (sizes - 1) * outside)


@_compiled
def _peel(starts: Array, neighbours: Array, degrees: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Merges each leaf into its neighbour, until there is none. Changes `degrees` and `weights`."""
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


@_compiled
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
