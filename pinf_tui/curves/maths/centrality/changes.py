"""How a centrality changes from one snapshot of the cumulative graph to the next."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pinf_tui.core.workers import Array, Workers
from pinf_tui.curves.maths.centrality.graphs import GrowingGraph
from pinf_tui.curves.maths.centrality.measures import Measure
from pinf_tui.curves.maths.centrality.sources import Sources

_ROUNDING = 1e-10
# About a third of a second, so that progress moves and a cancel is prompt.
_STEPS_IN_PIECE = 10**8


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
