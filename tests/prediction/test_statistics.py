"""The statistics behind prediction, against literal versions and under other ways of writing a file."""

from collections import Counter, defaultdict
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from helpers import add, random_edges

from pinf_tui.prediction.maths.statistics import BUSIEST
from pinf_tui.prediction.profiles import DIRECTION, SELF_LOOPS, TIME_UNIT, TRAITS, profiling, query_row
from store.queries import statistics

UNIX = 1_600_000_000
EDGES = [(a, b, UNIX + 60 * time) for a, b, time in random_edges(3, 500, 90, 150)]


def measured(session, *edge_lists):
    networks = [add(session, f"n{len(session.workspace.networks())}", edges) for edges in edge_lists]
    with profiling(session) as profile:
        return [profile(network).statistics for network in networks]


def literal_statistics(edges):
    arcs = {edge for edge in edges if edge[0] != edge[1]}
    events = sorted({(time, min(a, b), max(a, b)) for a, b, time in arcs})
    times = [time for time, _, _ in events]
    moment = {time: (times.index(time) + times.count(time) / 2) / len(times) for time in times}
    graph = nx.Graph(event[1:] for event in events)
    load = Counter((end, time) for time, *ends in events for end in ends)
    seen = {node: sorted(time for end, time in load if end == node) for node in graph}
    met = defaultdict(list)
    for time, *ends in events:
        met[tuple(ends)].append(time)
    repeats = [(a, b, *pair) for (a, b), at in met.items() for pair in pairwise(at)]
    way = {(a, b, time): ((a, b, time) in arcs) - ((b, a, time) in arcs) for time, a, b in events}
    sent, received = (np.array([sum(arc[end] == node for arc in arcs) for node in graph]) for end in (0, 1))
    degree, activity = dict(graph.degree), Counter(end for _, *ends in events for end in ends)
    nx.set_node_attributes(graph, {node: np.log(value) for node, value in degree.items()}, "log")
    common = {(a, b): len(list(nx.common_neighbors(graph, a, b))) for a, b in met}
    born = {node: moment[at[0]] for node, at in seen.items()}
    stay = {node: moment[at[-1]] - born[node] for node, at in seen.items() if len(at) > 1}
    pauses = [np.diff([moment[time] for time in at]) for at in seen.values() if len(at) > 2]
    chance = sum(d * (d - 1) for d in degree.values()) / sum(degree.values()) ** 2

    def gini(values):
        values = np.array(list(values))
        return np.abs(values[:, None] - values).mean() / values.mean() / 2

    def share(combine, holds):
        return np.mean([combine(holds(end, time) for end in ends) for time, *ends in events])

    return {
        **dict(zip(BUSIEST, sorted(activity.values(), reverse=True), strict=False)),
        "edges": len(edges),
        "self_loops": np.mean([a == b for a, b, _ in edges]),
        "participants": len(graph),
        "links": len(met),
        "events": len(events),
        "partners": np.mean(list(degree.values())),
        "leaves": np.mean([value == 1 for value in degree.values()]),
        "twice": np.mean([value == 2 for value in activity.values()]),
        "hub": max(degree.values()) / len(graph),
        "partner_gini": gini(degree.values()),
        "activity_gini": gini(activity.values()),
        "assortativity": nx.numeric_assortativity_coefficient(graph, "log"),
        "triangles": np.mean([count > 0 for count in common.values()]),
        "overlap": np.mean([n / most for link, n in common.items() if (most := min(map(degree.get, link)) - 1)]),
        "closure": (1 + sum(common.values())) / (1 + chance * sum(degree[a] * degree[b] for a, b in met)),
        "repeats": len(events) / len(met),
        "repeated": np.mean([len(at) > 1 for at in met.values()]),
        "brief_links": np.mean([moment[at[-1]] - moment[at[0]] < 0.01 for at in met.values() if len(at) > 1]),
        "same_partner": sum(
            any(seen[end].index(now) == seen[end].index(last) + 1 for end in (a, b)) for a, b, last, now in repeats
        )
        / len(events),
        "distinct_times": len(moment) / len(events),
        "batches": share(any, lambda end, time: load[end, time] > 1),
        "gatherings": share(all, lambda end, time: load[end, time] > 1),
        "one_new": share(any, lambda end, time: seen[end][0] == time),
        "both_new": share(all, lambda end, time: seen[end][0] == time),
        "first_batches": share(any, lambda end, time: seen[end][0] == time and load[end, time] > 1),
        "growth": (min(time for time in times if moment[time] >= 0.5) - times[0]) / (times[-1] - times[0]),
        "arrival": np.mean(list(born.values())),
        "once": 1 - len(stay) / len(graph),
        "stay": np.mean([length / (1 - born[node]) for node, length in stay.items()]),
        "brief_stays": np.mean([length < 0.01 for length in stay.values()]),
        "bursts": np.concatenate([np.log(each.mean() / each) for each in pauses]).mean(),
        "younger_age": share(min, lambda end, time: 1 - born[end] / moment[time]),
        "older_age": share(max, lambda end, time: 1 - born[end] / moment[time]),
        "turnover": sum(
            abs(sum(load[node, time] * (1 if moment[time] <= 0.5 else -1) for time in seen[node])) for node in graph
        )
        / (2 * len(events)),
        "mirrored": np.mean([value == 0 for value in way.values()]),
        "mutual": np.mean([{(a, b), (b, a)} <= {arc[:2] for arc in arcs} for a, b in met]),
        "replies": np.mean([way[a, b, last] * way[a, b, now] < 0 for a, b, last, now in repeats]),
        "both_ends": np.mean(sent * received > 0),
        "one_sided": np.abs(sent - received).sum() / (2 * len(arcs)),
        "give_and_take": np.corrcoef(np.log1p(sent), np.log1p(received))[0, 1],
        "span": max(edge[2] for edge in edges) - min(edge[2] for edge in edges),
        "wait": np.median([now - last for _, _, last, now in repeats]),
    }


def test_every_statistic_equals_its_literal_version(session, monkeypatch):
    monkeypatch.setattr("pinf_tui.prediction.maths.statistics._WEDGES_AT_ONCE", 100)
    assert measured(session, EDGES) == [pytest.approx(literal_statistics(EDGES))]


@pytest.mark.parametrize("most_edges", [200, len(EDGES)])
def test_row_order_changes_nothing_even_in_samples(session, monkeypatch, most_edges):
    monkeypatch.setattr("pinf_tui.prediction.maths.statistics._SAMPLED_LINKS", 50)
    monkeypatch.setattr(statistics, "MOST_EDGES", most_edges)
    named = [(f"p{a}", f"p{b}", time // 900) for a, b, time in EDGES]
    shuffled = [named[index] for index in np.random.default_rng(0).permutation(len(named))]
    first, second = measured(session, named, shuffled)
    assert first == second and first["edges"] == most_edges


def test_a_rewriting_only_takes_away_the_traits_that_it_spoils(session):
    forms_of = [
        (DIRECTION, EDGES + [(b, a, time) for a, b, time in EDGES]),
        (DIRECTION, [(min(a, b), max(a, b), time) for a, b, time in EDGES]),
        (SELF_LOOPS, [edge for edge in EDGES if edge[0] != edge[1]]),
        (TIME_UNIT, [(a, b, (time - UNIX) // 60) for a, b, time in EDGES]),
        ("nothing", [(b, a, time) for a, b, time in EDGES]),
    ]
    original, *others = map(query_row, measured(session, EDGES, *(edges for _, edges in forms_of)))
    assert not np.isnan(original).any()
    for (lost, _), found in zip(forms_of, others, strict=True):
        expected = np.where([trait.needs == lost for trait in TRAITS], np.nan, original)
        np.testing.assert_allclose(found, expected, rtol=0.01)
