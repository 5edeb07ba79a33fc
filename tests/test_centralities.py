"""The centralities against networkx."""

import networkx as nx
import numpy as np
import pytest
from helpers import add, exported, random_edges

from pinf_tui.method.centrality import changes
from pinf_tui.method.centrality.betweenness import betweenness
from pinf_tui.method.centrality.sources import Sources
from pinf_tui.method.uniqueness import cosines
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.analysis import analyse
from pinf_tui.workflows.importing import ImportRequest, import_network

NETWORKX = {
    "betweenness": lambda graph: nx.betweenness_centrality(graph, normalized=False),
    "closeness": nx.closeness_centrality,
    "harmonic": nx.harmonic_centrality,
    "pagerank": lambda graph: nx.pagerank(graph, tol=1e-14, max_iter=1000),
}


@pytest.mark.parametrize("measure", NETWORKX)
@pytest.mark.parametrize("seed", range(2))
def test_centralities_equal_networkx(session, measure, seed):
    edges = sorted(random_edges(seed, 130, nodes=110 if seed else 25), key=lambda edge: edge[2])
    add(session, "n", [*edges, ("alone", "alone", 999)])
    edges.append(("alone", "alone", 999))
    moved = [{} for _ in range(8)]
    for direction, sign in (("gains", 1), ("losses", -1)):
        if (measure, direction) != ("harmonic", "losses"):
            for row in exported(
                session, "matrix", "n", snapshots=8, influence=measure, changes=direction, ties="split"
            ):
                moved[int(row["snapshot"])][row["participant"]] = sign * float(row["gain"])
    graph, ours = nx.Graph(), {}
    for snapshot in range(8):
        graph.add_edges_from(
            (str(a), str(b)) for rank, (a, b, _) in enumerate(edges) if rank * 8 // len(edges) == snapshot
        )
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        ours = {node: ours.get(node, 0) + moved[snapshot].get(node, 0) for node in graph}
        assert ours == pytest.approx(NETWORKX[measure](graph), abs=1e-8)


@pytest.mark.parametrize(("measure", "sampling"), [("betweenness", (50, 32, 4)), ("harmonic", (50, 2, 64))])
def test_sampled_sources_are_recorded_and_close(session, measure, sampling, monkeypatch):
    monkeypatch.setitem(changes._SAMPLING, measure, sampling)
    add(session, "n", random_edges(1, 1500, nodes=300))
    sampled, exact = (analyse(session, "n", Settings(20, influence=measure, exact=each)) for each in (False, True))
    assert (sampled.fit.sampled_sources, exact.fit.sampled_sources) == (128, None)
    assert 0 < np.abs(np.subtract(sampled.h, exact.h)).sum() < 0.25


@pytest.mark.parametrize("graph", [nx.gnm_random_graph(60, 75, seed=1), nx.lollipop_graph(5, 14)])
def test_sampled_betweenness_is_unbiased(graph):
    links, count = nx.to_scipy_sparse_array(graph, dtype=float), len(graph)
    samples = [Sources(nodes := np.arange(first, count, 3), np.full(len(nodes), 3.0)) for first in range(3)]
    mean = np.mean([betweenness(links, sample) for sample in samples], axis=0)
    assert mean.tolist() == pytest.approx(list(NETWORKX["betweenness"](graph).values()))


def test_sampled_betweenness_gives_nearly_the_exact_curve(session, shared):
    import_network(session, ImportRequest([str(shared / "data" / "networks" / "out.dnc-temporalGraph")], name="n"))
    sampled, exact = (
        analyse(session, "n", Settings(100, influence="betweenness", exact=each)) for each in (False, True)
    )
    assert sampled.fit.sampled_sources and cosines(np.array(sampled.h[0]), np.array(exact.h[0])) > 0.97
