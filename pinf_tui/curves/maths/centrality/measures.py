"""The centralities, each as a sum over sources that can be taken in parts."""

from collections.abc import Callable
from dataclasses import dataclass

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.centrality.graphs import Graph
from pinf_tui.curves.maths.centrality.sources import Sources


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
    """Imports just the one, since numba and scipy are both slow to load."""
    from pinf_tui.curves.maths.centrality import betweenness, distances

    if name == "pagerank":
        from pinf_tui.curves.maths.centrality.pagerank import pagerank

        return Measure(name, lambda graph, *_: pagerank(graph), lambda graph, _: graph.size, together=None)

    if name == "betweenness":
        return Measure(name, betweenness.credits, betweenness.work)
    finish = {"closeness": distances.closeness, "harmonic": distances.harmonic}[name]
    return Measure(name, distances.sums, distances.work, finish, distances.WORD)
