"""How a centrality changes from one snapshot of the cumulative graph to the next."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from pinf_tui.method.centrality import distances, sources
from pinf_tui.method.centrality.betweenness import betweenness
from pinf_tui.method.centrality.pagerank import pagerank
from pinf_tui.method.centrality.sources import Sources
from pinf_tui.method.matrix import Array, Workers

MEASURES = {
    "betweenness": betweenness,
    "closeness": distances.closeness,
    "harmonic": distances.harmonic,
    "pagerank": pagerank,
}
# Exact up to this many participants; above it, (strata, sources in each).
_SAMPLING = {
    "betweenness": (1000, 64, 4),
    "closeness": (2048, 32, distances.WORD),
    "harmonic": (2048, 32, distances.WORD),
}
_ROUNDING = 1e-10


def choose_sources(measure: str, participants: int, seed: int, *, exact: bool) -> Sources:
    largest, strata, per_stratum = _SAMPLING.get(measure, (participants, 0, 0))
    if exact or participants <= largest:
        return sources.everyone(participants)
    return sources.sample(participants, strata, per_stratum, seed)


def changes(
    measure: str, links: tuple[Array, Array, Array], present: list[int], chosen: Sources, workers: Workers
) -> Iterator[tuple[int, Array, Array]]:
    """A snapshot, the nodes that changed in it, and by how much.

    `links` has the two ends and the first snapshot of each link, oldest first.
    """
    low, high, first_snapshot = links
    sizes = list(zip(present, np.searchsorted(first_snapshot, np.arange(len(present)), "right"), strict=True))
    grown = [snapshot for snapshot, size in enumerate(sizes) if size != (sizes[snapshot - 1] if snapshot else (0, 0))]

    def measured(snapshot: int) -> Array:
        nodes, count = sizes[snapshot]
        ends = np.concatenate([low[:count], high[:count]]), np.concatenate([high[:count], low[:count]])
        return MEASURES[measure](csr_array((np.ones(2 * count), ends), (nodes, nodes)), chosen.present(nodes))

    # Later snapshots cost more, so progress goes by estimated work and the time left is honest.
    searches = [1 if measure == "pagerank" else len(chosen.present(sizes[each][0]).nodes) + 1 for each in grown]
    work = np.cumsum([sum(sizes[each]) * float(count) for each, count in zip(grown, searches, strict=True)])
    before = np.zeros(0)
    for snapshot, now, done in zip(grown, workers.map(measured, grown), work, strict=True):
        workers.progress(measure, done / work[-1])
        change = now - np.pad(before, (0, len(now) - len(before)))
        moved = np.flatnonzero(np.abs(change) > _ROUNDING * now)
        yield snapshot, moved, change[moved]
        before = now
