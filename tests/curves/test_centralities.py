"""The centralities against networkx."""

import os
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from helpers import add, exported, random_edges

from pinf_tui.core.errors import PinfError
from pinf_tui.core.settings import PATH_MEASURES, Settings
from pinf_tui.curves.maths import centrality
from pinf_tui.curves.maths.centrality import Run, measure
from pinf_tui.curves.maths.graphs import GrowingGraph, Sources, everyone
from pinf_tui.curves.maths.resampling import cosines
from pinf_tui.curves.result import Curve
from pinf_tui.curves.stored import analyse
from pinf_tui.datasets import managing

NETWORKX = {
    "betweenness": lambda graph: nx.betweenness_centrality(graph, normalized=False),
    "closeness": nx.closeness_centrality,
    "harmonic": nx.harmonic_centrality,
    "pagerank": lambda graph: nx.pagerank(graph, tol=1e-14, max_iter=1000),
}


@pytest.mark.parametrize("name", NETWORKX)
@pytest.mark.parametrize("seed", range(2))
def test_centralities_equal_networkx(session, name, seed):
    edges = sorted(random_edges(seed, 130, nodes=110 if seed else 25), key=lambda edge: edge[2])
    add(session, "n", [*edges, ("alone", "alone", 999)])
    edges.append(("alone", "alone", 999))
    moved = [{} for _ in range(8)]
    for direction, sign in (("gains", 1), ("losses", -1)):
        if (name, direction) != ("harmonic", "losses"):
            for row in exported(session, "matrix", "n", snapshots=8, influence=name, changes=direction, ties="split"):
                moved[int(row["snapshot"])][row["participant"]] = sign * float(row["gain"])
    graph, ours = nx.Graph(), {}
    for snapshot in range(8):
        graph.add_edges_from(
            (str(a), str(b)) for rank, (a, b, _) in enumerate(edges) if rank * 8 // len(edges) == snapshot
        )
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        ours = {node: ours.get(node, 0) + moved[snapshot].get(node, 0) for node in graph}
        assert ours == pytest.approx(NETWORKX[name](graph), abs=1e-8)


def growing(graph, snapshots=1):
    """Nodes arrive evenly, each with its links to earlier ones."""
    graph = nx.convert_node_labels_to_integers(graph)
    low, high = np.sort(np.array(graph.edges)).T
    arrival = np.arange(len(graph)) * snapshots // len(graph)
    return GrowingGraph(low, high, arrival[high], np.cumsum(np.bincount(arrival)).tolist())


def measured(name, graph, chosen, parts=1):
    each, whole = measure(name), growing(graph).at(0)
    return each.finish(sum(each.sums(whole, chosen, slice(part, None, parts)) for part in range(parts)))


@pytest.mark.parametrize("name", PATH_MEASURES)
@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(140),
        nx.cycle_graph(130),
        nx.grid_2d_graph(4, 35),
        nx.star_graph(70),
        nx.path_graph(2),
        nx.gnm_random_graph(150, 120, seed=2),
    ],
    ids=["chain", "ring", "grid", "star", "pair", "forest and cycles"],
)
def test_long_and_thin_graphs_equal_networkx_in_any_number_of_parts(name, graph):
    expected = NETWORKX[name](graph)
    for parts in (1, 3):
        found = measured(name, graph, everyone(len(graph)), parts)
        assert found.tolist() == pytest.approx([expected[node] for node in graph])


@pytest.mark.parametrize("name", ["betweenness", "harmonic"])
@pytest.mark.parametrize(
    "graph", [nx.gnm_random_graph(60, 75, seed=1), nx.lollipop_graph(5, 14)], ids=["random", "long"]
)
def test_samples_are_unbiased(name, graph):
    samples = [Sources(nodes := np.arange(first, len(graph), 3), np.full(len(nodes), 3.0)) for first in range(3)]
    mean = np.mean([measured(name, graph, sample) for sample in samples], axis=0)
    expected = NETWORKX[name](graph)
    assert mean.tolist() == pytest.approx([expected[node] for node in graph])


def test_a_sampled_source_credits_the_far_half_of_its_paths():
    """From node 0 of a ring of 9, the paths through 1, 2, 3 end at 2, 3 and 4. A midpoint gets half."""
    found = measured("betweenness", nx.cycle_graph(9), Sources(np.array([0]), np.ones(1)))
    assert found[:5].tolist() == [0, 0.5, 1.5, 1, 0]


def test_too_many_shortest_paths_are_refused():
    diamonds = nx.empty_graph(3 * 1100 + 1)
    for start in range(0, 3 * 1100, 3):
        nx.add_cycle(diamonds, [start, start + 1, start + 3, start + 2])
    with pytest.raises(PinfError, match="too many shortest paths"):
        measured("betweenness", diamonds, Sources(np.array([0]), np.ones(1)))


def test_work_knows_that_searches_share_nothing_along_a_chain():
    chain, bush = (growing(graph) for graph in (nx.path_graph(1500), nx.full_rary_tree(6, 1500)))
    work = [Run(measure("closeness"), graph, everyone(1500)).work for graph in (chain, bush)]
    assert work[0] == pytest.approx(1500 * 1500 * 3, rel=0.1) and work[1] < work[0] / 10


def test_betweenness_needs_no_search_along_a_chain():
    assert measure("betweenness").work(growing(nx.path_graph(1500)).at(0), everyone(1500)) == 0


def test_samples_double_until_the_exact_run_is_cheaper(monkeypatch):
    graph, betweenness = growing(nx.barabasi_albert_graph(20_000, 2, seed=1), 10), measure("betweenness")
    assert [run.is_exact for run in centrality.runs(betweenness, graph, 0, exact=False)] == [True]
    monkeypatch.setattr(centrality, "EXACT_STEPS", 1000)
    assert [run.is_exact for run in centrality.runs(betweenness, graph, 0, exact=True)] == [True]
    *samples, last = centrality.runs(betweenness, graph, 0, exact=False)
    assert [len(run.sources.nodes) for run in samples] == [256, 512, 1024, 2048, 4096] and last.is_exact
    spent = sum(run.work for run in samples)
    assert spent < last.work < spent + 2 * samples[-1].work
    assert all(run.sources.weights.sum() == pytest.approx(20_000) for run in samples)


def test_every_estimator_must_agree():
    def curves(paper, pooled):
        return {"paper": Curve([paper], [1.0], None), "pooled": Curve([pooled], [1.0], None)}

    # The cosines to (1, 0) are 0.9806 and 0.9787.
    straight, near, far = [1, 0], [1, 0.2], [1, 0.21]
    assert centrality.agree(curves(straight, straight), curves(near, near))
    assert not centrality.agree(curves(straight, straight), curves(near, far))
    assert not centrality.agree(curves(straight, straight), curves(far, near))
    assert not centrality.agree({}, curves(near, near))


@pytest.fixture
def sampling(session, monkeypatch):
    """A network that counts as too large for an exact run."""
    monkeypatch.setattr(centrality, "EXACT_STEPS", 1000)
    monkeypatch.setattr(centrality, "_LEAST_IN_STRATUM", 1)
    add(session, "n", random_edges(1, 5000, nodes=1500))
    return Settings(12, influence="betweenness")


def test_agreeing_samples_are_recorded_and_close(session, sampling):
    sampled, exact = (analyse(session, "n", replace(sampling, exact=each)) for each in (False, True))
    assert sampled.fit.sampled_sources >= 64 and exact.fit.sampled_sources is None
    assert 0.98 < cosines(np.array(sampled.h[0]), np.array(exact.h[0])) < 1


def test_samples_that_never_agree_end_in_the_exact_run(session, sampling, monkeypatch):
    monkeypatch.setattr(centrality, "AGREEMENT", 1.1)
    assert analyse(session, "n", sampling).fit == analyse(session, "n", replace(sampling, exact=True)).fit


def test_progress_rises_within_a_snapshot_and_can_cancel(session, monkeypatch):
    monkeypatch.setattr(centrality, "_STEPS_IN_PIECE", 500)
    add(session, "n", random_edges(1))
    fractions = []

    def cancel_near_the_end(stage, fraction):
        if stage == "betweenness":
            fractions.append(fraction)
            if fraction > 0.9:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        analyse(replace(session, progress=cancel_near_the_end), "n", Settings(2, influence="betweenness"))
    assert all(0 < later - earlier < 0.1 for earlier, later in pairwise([0, *fractions]))


def test_a_damaged_cache_of_machine_code_is_compiled_again(session, cli, tmp_path):
    add(session, "n", random_edges(1))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    command = ("export", "curves", "--influence", "harmonic", "--snapshots", 5)
    before = cli(*command, env=environment).stdout
    cached = list((tmp_path / "numba").rglob("*.nb[ic]"))
    for path in cached:
        path.write_bytes(b"")
    managing.prune(session)
    assert cli(*command, env=environment).stdout == before
    assert cached and all(path.stat().st_size for path in cached)
