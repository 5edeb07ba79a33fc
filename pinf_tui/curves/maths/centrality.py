"""How a centrality changes between snapshots of the cumulative graph, exactly or from a sample of sources.

Each measure takes the simple undirected graph of the participants present, and agrees with networkx.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pinf_tui.core.workers import Array, Workers
from pinf_tui.curves.maths.graphs import Graph, GrowingGraph, Sources, everyone, sample
from pinf_tui.curves.maths.resampling import cosines
from pinf_tui.curves.result import Curve

_DAMPING = 0.85
_RESIDUAL = 1e-13
_ROUNDING = 1e-10
# About a third of a second, so that progress moves and a cancel is prompt.
_STEPS_IN_PIECE = 10**8
# About two minutes on two cores.
EXACT_STEPS = 10**11
AGREEMENT = 0.98
# Smaller samples could agree by chance, and would save little.
_LEAST_SHARE_OF_EXACT_STEPS = 1 / 16
_STRATA = 32
_LEAST_IN_STRATUM = 8


@dataclass(frozen=True)
class Measure:
    name: str
    # What one slice of the searches from the sources adds for each node.
    sums: Callable[[Graph, Sources, slice], Array]
    # The estimated steps of all those searches.
    work: Callable[[Graph, Sources], float]
    # From the sums of all slices to the centralities.
    finish: Callable[[Array], Array] = lambda sums: sums
    # How many sources are searched at once. None where there are no sources to sample.
    together: int | None = 1


def measure(name: str) -> Measure:
    if name == "pagerank":
        return Measure(name, lambda graph, *_: pagerank(graph), lambda graph, _: graph.size, together=None)
    # numba is slow to import.
    from pinf_tui.curves.maths import shortest_paths as paths

    found = {
        "betweenness": Measure(name, paths.betweenness, paths.betweenness_work),
        "closeness": Measure(name, paths.distance_sums, paths.distance_work, paths.closeness, paths.WORD),
        "harmonic": Measure(name, paths.distance_sums, paths.distance_work, paths.harmonic, paths.WORD),
    }[name]
    paths.load(found.sums)
    return found


def pagerank(graph: Graph) -> Array:
    """With damping 0.85. A participant without links spreads its rank over everyone.

    On an undirected graph, rank is proportional to D x where (D - 0.85 A) x = 1, for degrees D and adjacency A.
    That system is symmetric, so conjugate gradients solve it.
    """
    from scipy.sparse import csr_array, diags_array
    from scipy.sparse.linalg import cg

    links = csr_array((np.ones(len(graph.neighbours)), graph.neighbours, graph.starts), (len(graph), len(graph)))
    degree = np.maximum(graph.degrees, 1).astype(float)
    system = diags_array(degree, format="csr") - _DAMPING * links
    solution, _ = cg(system, np.ones(len(degree)), rtol=_RESIDUAL, M=diags_array(1 / degree))
    rank = degree * solution
    return rank / rank.sum()


class Run:
    """One measure from one set of sources, in every snapshot."""

    def __init__(self, measure: Measure, graph: GrowingGraph, sources: Sources) -> None:
        self.measure, self.graph, self.sources = measure, graph, sources

    @property
    def is_exact(self) -> bool:
        return len(self.sources.nodes) == self.graph.nodes[-1]

    @property
    def work(self) -> float:
        """In estimated steps, which depend on the data alone."""
        return sum(self._work_by_snapshot.values())

    def changes(self, workers: Workers) -> Iterator[tuple[int, Array, Array]]:
        """A snapshot, the nodes that changed in it, and by how much."""
        stage = self.measure.name if self.is_exact else f"{self.measure.name} from {len(self.sources.nodes):,} sources"
        parts = {snapshot: self._parts(snapshot) for snapshot in self._work_by_snapshot}
        sums = workers.map(self._sums, [(snapshot, part) for snapshot, own in parts.items() for part in own])
        before, done, work = np.zeros(0), 0.0, self.work
        for snapshot, own in parts.items():
            total = np.zeros(1)
            for _ in own:
                total = total + next(sums)
                done += self._work_by_snapshot[snapshot] / len(own)
                workers.progress(stage, min(done / work, 1))
            now = self.measure.finish(total)
            change = now - np.pad(before, (0, len(now) - len(before)))
            moved = np.flatnonzero(np.abs(change) > _ROUNDING * now)
            yield snapshot, moved, change[moved]
            before = now

    @cached_property
    def _work_by_snapshot(self) -> dict[int, float]:
        """That of the last snapshot, in proportion to each one's size and searches."""
        graph = self.graph
        scale = graph.sizes * np.maximum(self._searches, 1.0)
        last = max(self.measure.work(graph.at(len(graph.sizes) - 1), self.sources), 1)
        return {int(snapshot): last * scale[snapshot] / scale[-1] for snapshot in graph.snapshots_with_growth()}

    @cached_property
    def _searches(self) -> Array:
        if self.measure.together is None:
            return np.ones(len(self.graph.nodes))
        return np.ceil(np.searchsorted(self.sources.nodes, self.graph.nodes) / self.measure.together)

    def _parts(self, snapshot: int) -> list[slice]:
        count = min(math.ceil(self._work_by_snapshot[snapshot] / _STEPS_IN_PIECE), int(self._searches[snapshot]))
        count = max(count, 1)
        return [slice(first, None, count) for first in range(count)]

    def _sums(self, piece: tuple[int, slice]) -> Array:
        snapshot, part = piece
        graph = self.graph.at(snapshot)
        return self.measure.sums(graph, self.sources.present(len(graph)), part)


def runs(measure: Measure, graph: GrowingGraph, seed: int, *, exact: bool) -> Iterator[Run]:
    """Independent samples, each twice the last, while they cost less in all than the exact run. Then that one.

    Estimated work decides, never the clock, so results repeat.
    """
    participants = int(graph.nodes[-1])
    exact_run = Run(measure, graph, everyone(participants))
    if measure.together and not exact and exact_run.work > EXACT_STEPS:
        per_stratum, spent = max(measure.together, _LEAST_IN_STRATUM), 0.0
        while _STRATA * per_stratum < participants:
            run = Run(measure, graph, sample(participants, _STRATA, per_stratum, seed))
            per_stratum *= 2
            if run.work < _LEAST_SHARE_OF_EXACT_STEPS * EXACT_STEPS:
                continue
            # The first sample is of no use without a second, of twice its size.
            needed = run.work if spent else 3 * run.work
            if spent + needed >= exact_run.work:
                break
            spent += run.work
            yield run
    yield exact_run


def agree(first: Mapping[str, Curve], second: Mapping[str, Curve]) -> bool:
    """Whether every estimator finds the same H in two samples."""
    return first.keys() == second.keys() and all(
        cosines(np.array(first[name].h[0]), np.array(second[name].h[0])) >= AGREEMENT for name in first
    )
