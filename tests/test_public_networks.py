"""Real files against the counts of their publishers and the results of an independent implementation."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from helpers import rows_of, some_of, stored_edges

from pinf_tui.comparison import maths as comparison_maths
from pinf_tui.core import atlas
from pinf_tui.core.errors import PinfError, Question
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse, analyse_network, shipped_analysis
from pinf_tui.datasets import fetching
from pinf_tui.datasets.fetching import listed_networks
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.datasets.result import ReadOptions
from pinf_tui.prediction.profiles import profiling
from pinf_tui.prediction.stored import predict

# The atlas begins with those that have independent results.
NAMES = [name.removeprefix(atlas.PREFIX) for name in atlas.entries()][:31]


@pytest.fixture(scope="session")
def expected_curves(shared):
    curves = defaultdict(list)
    for row in rows_of(shared / "expected" / "curves.csv"):
        for estimator in ("paper", "pooled"):
            curves[row["network"], estimator].append(float(row[estimator]))
    return curves


def row_for(path, name):
    return next((row for row in rows_of(path) if name in (row.get("name"), row.get("network"))), None)


@pytest.mark.parametrize("name", some_of(NAMES, every=4))
def test_a_network_as_published(session, shared, expected_curves, name):
    request = next(request for request, _ in listed_networks(shared / "data") if request.name == name)
    bare = ReadOptions(node_times=request.options.node_times, time="3" if name == "cora" else None)
    network = import_network(session, replace(request, options=bare)).network
    counts, summary = (
        row_for(shared / "data" / "networks.csv", name),
        row_for(shared / "expected" / "summary.csv", name),
    )
    assert (network.report.nodes, network.report.edges) == (int(counts["nodes"]), int(counts["edges"]))

    analysis = analyse_network(session, network, Settings(ties="split"), resample=True)
    for estimator, curve in analysis.fit.curves.items():
        assert np.abs(np.subtract(curve.h[0], expected_curves[name, estimator])).sum() < 1e-6
    paper = analysis.curve("paper")
    assert paper.explained == pytest.approx(float(summary["explained"]), abs=1e-4)
    assert paper.effective_participants == pytest.approx(float(summary["effective_participants"]), abs=1e-3)

    shipped = atlas.entries()[atlas.PREFIX + name]
    by_default = analyse_network(session, network, Settings(), resample=False)
    for estimator, stability in analysis.stability.items():
        assert stability.split_half == pytest.approx(float(summary[f"split_half_{estimator}"]), abs=0.1)
        np.testing.assert_allclose(
            shipped_analysis(shipped.name).curve(estimator).h, by_default.curve(estimator).h, atol=1e-10
        )
    with profiling(session) as profile:
        assert profile(network).statistics == pytest.approx(shipped.statistics)


def test_bootstrap_gives_the_papers_cosines(session, shared):
    """benchmarks/reproduce_paper.py covers the other networks."""
    name = "CollegeMsg"
    fetching.fetch(session, fetching.catalogue([name])[0], shared / "data" / "networks")
    network = session.workspace.find(name)
    runs = [
        analyse_network(session, network, Settings(resample="bootstrap", seed=seed), resample=True) for seed in range(5)
    ]
    ours = np.mean([row.cosine for run in runs for row in run.stability["paper"].uniqueness])
    theirs = [float(value) for value in list(row_for(shared / "expected" / "table2.csv", name).values())[1:]]
    assert ours == pytest.approx(np.mean(theirs), abs=0.08)


@pytest.mark.parametrize("measure", ["dtw", "dtw-avg"])
def test_distances(shared, expected_curves, measure):
    for row in rows_of(shared / "expected" / "dtw.csv"):
        a, b = (comparison_maths.scaled(np.array([expected_curves[row[end], "paper"]])) for end in "ab")
        steps = int(row["steps"]) if measure == "dtw-avg" else 1
        assert comparison_maths.distance(a, b, measure) == pytest.approx(float(row["dtw"]) / steps, abs=1e-5)


def imported(session, shared, name):
    return import_network(
        session, next(each for each, _ in listed_networks(shared / "data") if each.name == name)
    ).network


def test_an_unfinished_year_does_not_count_as_a_quiet_one(session, shared):
    imported(session, shared, "cit-HepPh")
    h = analyse(session, "cit-HepPh", Settings(split="year", influence="in-degree", estimator="pooled")).h[0]
    assert h[9] == pytest.approx(0.052, abs=0.001)


def test_a_window_fits_its_newcomers_only(session, shared):
    imported(session, shared, "sx-mathoverflow")
    assert analyse(session, "sx-mathoverflow", Settings(since="2014", until="2014")).fit.participants == 3678


def test_small_awkward_files(session, shared):
    for case in rows_of(shared / "cases" / "expected.csv"):
        request = ImportRequest([str(shared / "cases" / case["file"])])
        if case["refusal_mentions"]:
            with pytest.raises(PinfError, match=case["refusal_mentions"]):
                import_network(session, request)
            continue
        network = import_network(session, request).network
        report = network.report
        found = (report.nodes, report.edges, sum(report.dropped.values()))
        assert found == tuple(int(case[name]) for name in ("nodes", "edges", "dropped")), case["file"]
        arrivals = dict.fromkeys(end for edge in stored_edges(session, network) for end in edge[:2])
        assert list(arrivals)[-1] == case["last_to_arrive"], case["file"]


def test_other_formats_are_read_as_listed_or_asked_about(session, shared):
    asked = []
    for row in rows_of(shared / "data" / "formats.csv"):
        request = ImportRequest([str(shared / "data" / "formats" / row["file"])])
        columns = {role: row[role] for role in ("source", "target", "time") if row[role]}
        try:
            report = import_network(session, request).network.report
        except Question:
            asked.append(row["file"])
            options = ReadOptions(**columns, bipartite="--bipartite" in row["options"])
            report = import_network(session, replace(request, options=options)).network.report
        assert (report.nodes, report.edges) == (int(row["nodes"]), int(row["edges"])), row["file"]
        assert columns.items() <= report.columns.items()
    assert asked == ["taxis.csv", "example.csv"]


@pytest.mark.parametrize("filename", ["out.opsahl-ucsocial", "collegemsg.csv.gz"])
def test_another_publishers_copy_does_not_vote_on_itself(session, shared, filename):
    import_network(session, ImportRequest([str(shared / "data" / "formats" / filename)], name="mine"))
    assert predict(session, ["mine"])[0].held_out == ["atlas:CollegeMsg", "atlas:fb-forum"]
