"""A simple undirected graph, one that grows from snapshot to snapshot, and the sources of its shortest paths.

Nodes are numbered in order of arrival.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pinf_tui.core.workers import Array

_STRATUM_GROWTH = 3


@dataclass(frozen=True)
class Graph:
    """The neighbours of node v are neighbours[starts[v]:starts[v + 1]].

    Both are unsigned, which spares compiled code a test for negative indices at every step.
    """

    starts: Array
    neighbours: Array

    @classmethod
    def of_arcs(cls, nodes: int, tails: Array, heads: Array) -> "Graph":
        """Each link is an arc in both directions, and `tails` rise."""
        return cls(np.searchsorted(tails, np.arange(nodes + 1)).astype(np.uint32), heads.astype(np.uint32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def degrees(self) -> Array:
        return np.diff(self.starts).astype(np.int64)

    @property
    def size(self) -> int:
        """The steps of one search through all of it."""
        return len(self) + len(self.neighbours)

    def among(self, kept: Array) -> "Graph":
        """The nodes for which `kept` is true, in the same order, and the links between them."""
        tails = np.repeat(np.arange(len(self)), self.degrees)
        arcs = kept[tails] & kept[self.neighbours]
        places = np.cumsum(kept) - 1
        return Graph.of_arcs(int(kept.sum()), places[tails[arcs]], places[self.neighbours[arcs]])


class GrowingGraph:
    def __init__(self, low: Array, high: Array, first_snapshot: Array, present: list[int]) -> None:
        """The two ends and the first snapshot of each link, and the number of nodes in each snapshot."""
        tails, heads = np.concatenate([low, high]), np.concatenate([high, low])
        order = np.lexsort((heads, tails))
        self._tails, self._heads, self._since = tails[order], heads[order], np.tile(first_snapshot, 2)[order]
        self.nodes = np.array(present)
        self.sizes = self.nodes + np.cumsum(np.bincount(self._since, minlength=len(present)))

    def at(self, snapshot: int) -> Graph:
        arcs = self._since <= snapshot
        return Graph.of_arcs(self.nodes[snapshot], self._tails[arcs], self._heads[arcs])

    def snapshots_with_growth(self) -> Array:
        return np.flatnonzero(np.diff(self.sizes, prepend=0))


@dataclass(frozen=True)
class Sources:
    """`nodes` rise. Each represents `weights` participants, a number that never changes, because a
    weight that moved between snapshots would look like a change in everyone's centrality."""

    nodes: Array
    weights: Array

    def present(self, count: int) -> "Sources":
        kept = int(np.searchsorted(self.nodes, count))
        return Sources(self.nodes[:kept], self.weights[:kept])


def everyone(count: int) -> Sources:
    return Sources(np.arange(count), np.ones(count))


def sample(count: int, strata: int, per_stratum: int, seed: int) -> Sources:
    """Equally many from each stratum of arrivals. Early strata are small, since H rests on early arrivals."""
    spare = count - strata * per_stratum
    spare_before = np.round(spare * np.linspace(0, 1, strata + 1) ** _STRATUM_GROWTH).astype(int)
    bounds = np.arange(strata + 1) * per_stratum + spare_before
    # Samples of different sizes are independent.
    rng = np.random.default_rng([seed, per_stratum])
    drawn = [start + np.sort(rng.choice(end - start, per_stratum, replace=False)) for start, end in pairwise(bounds)]
    return Sources(np.concatenate(drawn), np.repeat(np.diff(bounds) / per_stratum, per_stratum))
