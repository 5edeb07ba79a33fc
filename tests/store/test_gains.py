"""The SQL against naive loops."""

import random
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from helpers import add, exported, naive_cells, random_edges, read

from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse
from pinf_tui.forecast import stored as forecast_stored
from pinf_tui.forecast.stored import find_participant, ranking
from store.queries import gains, spool


def assert_cells(session, edges, **settings):
    gains, arrival, present = naive_cells(edges, **settings)
    rows = exported(session, "matrix", "n", **settings)
    assert {(row["participant"], int(row["snapshot"])): int(row["gain"]) for row in rows} == gains
    for row in rows:
        assert int(row["age"]) == int(row["snapshot"]) - arrival[row["participant"]]
        assert float(row["value"]) == int(row["gain"]) / present[row["participant"]]
    assert {row["participant"]: int(row["arrival"]) for row in exported(session, "weights", "n", **settings)} == arrival


@pytest.mark.parametrize("seed", range(6))
def test_sql_equals_a_naive_loop(session, seed, monkeypatch):
    rng = random.Random(seed)
    edges = random_edges(seed, rng.randint(40, 300), times=rng.choice([9, 500]))
    if seed % 2:
        edges = [(f"p{a}", f"p{b}", time - 5) for a, b, time in edges]
    # Small batches and blocks take the paths that large networks take.
    monkeypatch.setattr(gains, "_BATCH_EDGES", rng.choice([7, 50]))
    monkeypatch.setattr(gains, "_BLOCK_CELLS", rng.choice([60, 10**6]))
    add(session, "n", edges)
    influence = rng.choice(["degree", "in-degree", "out-degree"])
    assert_cells(session, edges, snapshots=rng.randint(2, 30), influence=influence)
    other = [{"ties": "together"}, {"split": "time"}, {"ties": "split"}][seed % 3]
    assert_cells(session, edges, snapshots=rng.randint(2, 30), **other)


def test_with_ties_together_row_order_has_no_effect(session):
    edges = [(f"p{a}", f"p{b}", time) for a, b, time in random_edges(4, times=25)]
    add(session, "a", edges)
    add(session, "b", random.Random(0).sample(edges, len(edges)))
    a, b = (analyse(session, name, Settings(20, ties="together")) for name in "ab")
    np.testing.assert_allclose(a.h, b.h, atol=1e-14)
    assert a.fit.tie_share == 0 < analyse(session, "a", Settings(20)).fit.tie_share


def test_filters_equal_a_filtered_file(session):
    edges = random_edges(5)
    add(session, "all", edges)
    add(session, "some", [edge for edge in edges if edge[2] <= 150 and 1 not in edge[:2]])
    filtered = analyse(session, "all", Settings(15, until="150", exclude=("1",)))
    assert replace(filtered.fit, scope=[]) == analyse(session, "some", Settings(15)).fit


def test_burn_in_drops_early_rows_but_keeps_them_in_n(session):
    edges = random_edges(6)
    add(session, "n", edges)
    gains, arrival, present = naive_cells(edges, 20)
    rows = exported(session, "matrix", "n", snapshots=20, burn_in=3)
    expected = {cell: gain / present[cell[0]] for cell, gain in gains.items() if arrival[cell[0]] >= 3}
    assert {(row["participant"], int(row["snapshot"])): float(row["value"]) for row in rows} == expected
    assert len(analyse(session, "n", Settings(20, burn_in=3)).h[0]) == 17


@pytest.mark.parametrize(
    ("period", "count", "first"),
    [("day", 373, "2019-12-25"), ("week", 53, "2019-12-23"), ("month", 13, "2019-12-01"), ("year", 2, "2019-01-01")],
)
@pytest.mark.parametrize("unix", [False, True])
def test_calendar_splits(session, period, count, first, unix):
    days = [date.fromordinal(date(2019, 12, 25).toordinal() + day) for day in (0, 1, 372)] * 130
    times = [(day - date(1970, 1, 1)).days * 86_400_000 + 5 if unix else day for day in days]
    add(session, "n", [(index, index + 1, time) for index, time in enumerate(times)])
    rows = exported(session, "snapshots", "n", split=period)
    assert (len(rows), rows[0]["start"], rows[-1]["edges"]) == (count, first, "0" if period == "week" else "130")
    assert sum(int(row["edges"]) for row in exported(session, "snapshots", "n", snapshots=2, until="2019-12")) == 260


def test_stray_early_times_give_no_pooled_curve(session):
    add(
        session,
        "n",
        [(0, 1, 0), *((a + 2, b + 2, 10_000 + t) for a, b, t in random_edges(1, 3000, 900)), *[(0, 1, 10_100)] * 9],
    )
    assert "no pooled curve" in analyse(session, "n", Settings(split="time")).fit.obstacles["pooled"]
    with pytest.raises(PinfError, match="--since"):
        exported(session, "curves", "n", split="time", estimator="pooled")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "--snapshots 6"),
        ({"snapshots": 3, "rho": [5]}, "--rho may be 2 to 4"),
        ({"snapshots": 3, "burn_in": 2}, "0 to 1"),
        ({"snapshots": 3, "influence": "harmonic", "changes": "losses"}, "no curve to fit"),
        ({"snapshots": 3, "since": "99"}, "No edges are left"),
        ({"snapshots": 3, "exclude": ["z"]}, "no participant is named 'z'"),
        ({"split": "day"}, "--time-format"),
        ({"snapshots": 4001}, "2 to 4,000"),
        ({"roles": 2, "estimator": "pooled"}, "one role only"),
    ],
)
def test_impossible_requests_name_the_range(session, settings, message):
    read(session, "a,b,1\nb,c,2\nc,d,3\na,c,4\na,d,5\nb,d,6\n")
    with pytest.raises(PinfError, match=message):
        analyse(session, "n", Settings(**settings))


@pytest.mark.parametrize("settings", [Settings(30), Settings(30, roles=2), Settings(30, influence="betweenness")])
def test_numbers_do_not_depend_on_threads_or_spilling(tmp_path, settings, monkeypatch):
    edges = [(f"p{a}", f"p{b}", time) for a, b, time in random_edges(7, 2000, 200)]
    results = []
    for threads in (1, 3):
        session = Session(tmp_path / str(threads), threads)
        add(session, "n", edges)
        results.append(analyse(session, "n", settings))
        monkeypatch.setattr(spool, "_SPOOLS_THAT_FIT", 2**60)
    assert results[0] == results[1]


def test_ranking_search_and_trajectory(session):
    edges = [(f"P{a}", f"P{b}", time) for a, b, time in random_edges(8)]
    add(session, "n", edges)
    settings = Settings(20, estimator="pooled")
    weights = sorted(
        exported(session, "weights", "n", snapshots=20, estimator="pooled"), key=lambda row: -float(row["w"])
    )
    page, total = ranking(session, "n", settings, start=5, count=5)
    assert total == len(weights) and [each.weights[0] for each in page] == [float(row["w"]) for row in weights[5:10]]
    found = find_participant(session, "n", settings, page[0].participant)
    assert found == page[0]
    assert ranking(session, "n", settings, "p1")[1] == sum("P1" in row["participant"] for row in weights)
    trajectory = forecast_stored.trajectory(session, "n", settings, found)
    degree = sum(edge[:2].count(found.participant) for edge in edges)
    assert sum(trajectory.actual) == degree == pytest.approx(sum(trajectory.fitted))


@pytest.mark.parametrize(("nodes", "rhos"), [(3, []), (12, ["5", "10"])])
def test_default_rhos_that_a_small_network_cannot_have_are_left_out(session, nodes, rhos):
    add(session, "n", random_edges(1, nodes=nodes))
    assert [row["rho"] for row in exported(session, "uniqueness")] == rhos
    assert len(exported(session, "curves")) == 400
