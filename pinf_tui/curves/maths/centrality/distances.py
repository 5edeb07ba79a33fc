"""Closeness and harmonic centrality, from how many sources lie at each distance.

closeness(v) = r² / ((n - 1) Σ d), over the r others that v reaches (Wasserman and Faust).
harmonic(v) = Σ 1 / d.
"""

import numpy as np

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.centrality.compiling import compiled
from pinf_tui.curves.maths.centrality.graphs import Graph
from pinf_tui.curves.maths.centrality.sources import Sources

# Sources are searched 64 at a time, one to a bit, so those that share a word must share a weight.
WORD = 64
_REACHED, _DISTANCES, _INVERSES = range(3)
_PROBED_WORDS = 8


def sums(graph: Graph, sources: Sources, part: slice) -> Array:
    """Over a part of the sources: Σ 1, Σ d and Σ 1 / d for each node, of shape (nodes, 3)."""
    totals = np.zeros((len(graph), 3))
    for first in range(0, len(sources.nodes), WORD)[part]:
        _search(graph.starts, graph.neighbours, sources.nodes[first : first + WORD], sources.weights[first], totals)
    return totals


def closeness(totals: Array) -> Array:
    reached, distances = totals[:, _REACHED], totals[:, _DISTANCES]
    return np.divide(reached**2, distances * (len(totals) - 1), out=np.zeros(len(totals)), where=distances > 0)


def harmonic(totals: Array) -> Array:
    return totals[:, _INVERSES]


def work(graph: Graph, sources: Sources) -> float:
    """Counted on a few words, since searches share most steps in a small world and none along a chain."""
    words = range(0, len(sources.nodes), WORD)
    totals = np.zeros((len(graph), 3))
    steps = [
        _search(graph.starts, graph.neighbours, sources.nodes[first : first + WORD], 1.0, totals)
        for first in words[:: len(words) // _PROBED_WORDS + 1]
    ]
    return len(words) * float(np.mean(steps))


@compiled
def _search(starts: Array, neighbours: Array, origins: Array, weight: float, totals: Array) -> int:
    """Adds one word of sources to `totals`, and gives the number of steps that it took."""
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


@compiled
def _count_bits(bits: np.uint64) -> int:
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count
