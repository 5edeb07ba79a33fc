"""Forecasts and rankings through the workflows, the export and the command."""

import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from helpers import add, exported, random_edges

from pinf_tui.core.errors import InvalidSettings, PinfError
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.maths.backtest import score
from pinf_tui.forecast.result import Backtest, applicable, ranking_settings
from pinf_tui.forecast.stored import expected_gains, find_participant, forecast, ranking, trajectory

DAY = 86_400
START = 1_600_000_000


def two_speeds():
    """1,000 edges: 800 a day apart, and then 200 at two a day."""
    times = [START + DAY * day for day in range(800)] + [START + DAY * 799 + DAY // 2 * step for step in range(1, 201)]
    ends = sorted(random_edges(1, count=1000), key=lambda edge: edge[2])
    return [(source, target, time) for (source, target, _), time in zip(ends, times, strict=True)]


def degrees(edges, ends=slice(0, 2)):
    return Counter(str(end) for edge in edges for end in edge[ends])


def rows_for(session, name, settings=None, horizon=None):
    rows, _ = expected_gains(session, name, settings or Settings(), horizon, count=1000)
    return {each.participant: each for each in rows}


@pytest.mark.parametrize(("influence", "ends"), [("degree", slice(0, 2)), ("in-degree", slice(1, 2))])
def test_the_backtest_is_the_forecast_of_the_network_as_it_stood(session, influence, ends):
    """So nothing after the cut reaches it, by any route from the file to the score."""
    edges = sorted(random_edges(3, count=2000, nodes=150), key=lambda edge: (edge[2], *edge[:2]))
    add(session, "whole", edges[::-1])
    add(session, "past", edges[:1600])
    tested = forecast(session, "whole", Settings(influence=influence)).backtest
    made = list(rows_for(session, "past", Settings(320, influence=influence)).values())

    def gained(part):
        counted = degrees(part, ends)
        return np.array([counted[each.participant] for each in made], float)

    outcome = gained(edges[1600:])
    assert [each.gain for each in made] == list(gained(edges[:1600]))
    assert tested.score == pytest.approx(score(np.array([each.forecast for each in made]), outcome))
    assert tested.last_period == pytest.approx(score(gained(edges[1200:1600]), outcome))
    assert tested.total_so_far == pytest.approx(score(gained(edges[:1600]), outcome))
    held = [each.low <= actual <= each.high for each, actual in zip(made, outcome, strict=True) if each.forecast >= 5]
    assert (tested.covered, tested.sizeable) == (sum(held), len(held))


def test_horizons_go_by_the_recent_pace(session):
    add(session, "n", two_speeds())
    default, short = (forecast(session, "n", Settings(), horizon) for horizon in (None, "2d"))
    assert forecast_words.horizon(default) == "the next 250 edges (about 4.1 months at the recent pace)"
    assert default.projection.duration == pytest.approx(125)
    assert (short.projection.edges_ahead, short.backtest.past_share) == (4, 0.996)
    assert 0 < short.projection.expected_gain <= 8.001
    for horizon in ("2y", "1h"):
        with pytest.raises(PinfError, match=r"from about 12 hours to about 1\.4 years"):
            forecast(session, "n", Settings(), horizon)


def test_coarse_times_give_the_right_pace_and_one_time_gives_none(session):
    ends = [edge[:2] for edge in random_edges(2, count=300)]
    add(session, "years", [(*pair, 2000 + index // 100) for index, pair in enumerate(ends)])
    add(session, "instant", [(*pair, 7) for pair in ends])
    assert forecast(session, "years", Settings(), "2y").projection.edges_ahead == 200
    with pytest.raises(PinfError, match="no past"):
        forecast(session, "instant", Settings())


def test_a_window_keeps_those_who_were_there_before_it(session):
    edges = random_edges(4)
    add(session, "n", edges)
    found = rows_for(session, "n", Settings(since="100"))
    assert {name: each.gain for name, each in found.items()} == degrees([edge for edge in edges if edge[2] >= 100])


def test_the_export_has_everyone_in_an_order_that_rows_cannot_change(session):
    # More participants than the sample holds, and many of them alike.
    edges = [(f"p{a}", f"p{b}", time) for a, b, time in random_edges(5, count=12_000, nodes=20_000)]
    add(session, "a", edges)
    add(session, "b", edges[::-1])
    first, second = (exported(session, "forecast", name) for name in "ab")
    assert list(first[0]) == ["network", "participant", "gain", "typical", "forecast", "low", "high", "settings"]
    assert [row | {"network": "b"} for row in first] == second
    assert {row["participant"]: int(row["gain"]) for row in first} == degrees(edges)
    assert sum(float(row["typical"]) for row in first) == pytest.approx(2 * len(edges))
    forecasts = [float(row["forecast"]) for row in first]
    assert forecasts == sorted(forecasts, reverse=True)
    for start in (0, 98):
        page, found = expected_gains(session, "a", Settings(), start=start, count=5)
        assert [each.participant for each in page] == [row["participant"] for row in first[start : start + 5]]
        assert (page[0].rank, found) == (start + 1, len(first))
    assert expected_gains(session, "a", Settings(), search=page[4].participant)[0][0] == page[4]


@pytest.mark.parametrize(
    "option",
    [
        {"split": "time"},
        {"ties": "together"},
        {"burn_in": 5},
        {"roles": 2},
        {"snapshots": 5},
        {"influence": "pagerank"},
    ],
    ids=lambda option: next(iter(option)),
)
def test_settings_that_cannot_apply_are_refused(session, option):
    add(session, "n", random_edges(1, count=30))
    with pytest.raises(InvalidSettings, match=next(iter(option)).replace("_", "-")):
        forecast(session, "n", Settings(**option))
    assert applicable(Settings(**option, until="9")) == (None if "influence" in option else Settings(until="9"))


def test_tiny_networks_and_the_atlas(session):
    add(session, "few", random_edges(1, count=19))
    add(session, "strangers", [(2 * time, 2 * time + 1, time) for time in range(20)])
    with pytest.raises(PinfError, match="at least 20 edges"):
        forecast(session, "few", Settings())
    with pytest.raises(PinfError, match="atlas has no edges"):
        forecast(session, "atlas:CollegeMsg", Settings())
    assert {(each.forecast, each.high) for each in rows_for(session, "strangers").values()} == {(0, 0)}
    assert "cannot be scored" in dict(forecast_words.summary(forecast(session, "strangers", Settings())))["Backtest"]


@pytest.mark.parametrize(
    ("scores", "ending"),
    [
        ((0.6, 0.5, 0.4), "It beat both."),
        ((0.6, 0.7, 0.4), '"As in the last period" did better on this network.'),
        ((0.6, 0.5, 0.7), '"In proportion to the total so far" did better on this network.'),
        ((0.6, 0.7, 0.8), "Both did better on this network."),
        ((0.01, -0.9, -0.2), "next to nothing here about who gains next."),
    ],
)
def test_the_verdict_names_a_rival_that_wins(scores, ending):
    assert forecast_words.verdict(Backtest(0.8, 100, *scores, 10, 8, 50, 50)).endswith(ending)


def test_the_command_shows_its_backtest_and_repeats_without_computing(cli, session):
    add(session, "n", two_speeds())
    shown = cli("forecast", "n", "--horizon", "30d", "--top", 3).stdout
    assert "the next 60 edges" in shown and "as in the last period" in shown and "to the total so far" in shown
    rows = cli("export", "forecast", "n", "--horizon", "30d").rows()
    listed = [line.split()[0] for line in shown.split("\n\n")[1].splitlines()[1:]]
    assert listed == [row["participant"] for row in rows[:3]] and "--horizon 30d" in rows[0]["settings"]
    again = [sys.executable, "-X", "importtime", "-m", "pinf_tui", "forecast", "n", "--horizon", "30d", "--top", "3"]
    done = subprocess.run(again, capture_output=True, text=True, check=True)
    assert done.stdout == shown and "numpy" not in done.stderr and "duckdb" not in done.stderr


def test_rankings_allow_for_age_unless_told_otherwise(session):
    edges = random_edges(6)
    add(session, "n", edges)
    analysis = analyse(session, "n", Settings(40, burn_in=2))
    assert ranking_settings(analysis, estimator_given=True).estimator == "paper"
    settings = ranking_settings(analysis, estimator_given=False)
    ranked, _ = ranking(session, "n", settings)
    assert all(each.gain == degrees(edges)[each.participant] for each in ranked)
    assert sum(each.typical for each in ranked) == pytest.approx(sum(each.gain for each in ranked))
    ahead_for_age = [each.gain / each.typical for each in ranked]
    assert ahead_for_age == pytest.approx(sorted(ahead_for_age, reverse=True))
    by_paper, _ = ranking(session, "n", analysis.settings)
    assert {each.id: each.typical for each in by_paper} == {each.id: each.typical for each in ranked}
    assert forecast_words.ranking_table(ranked, 1)[0] == ["participant", "rank", "arrival", "gain", "typical", "W"]


def test_a_trajectory_continues_into_the_forecast(session):
    edges = random_edges(7)
    add(session, "n", edges)
    expected = rows_for(session, "n", Settings(40))["20"]
    for estimator in ("pooled", "paper"):
        settings = Settings(40, estimator=estimator)
        ranked = find_participant(session, "n", settings, "20")
        found = trajectory(session, "n", settings, ranked)
        assert found.outcome == (expected.forecast, expected.low, expected.high) and len(found.ahead) == 10
        assert sum(found.ahead) / sum(found.actual) == pytest.approx(expected.forecast / expected.gain)
    assert forecast_words.outlook(found).startswith("Forecast for the next 10 snapshots")
    by_time = replace(settings, split="time")
    found = trajectory(session, "n", by_time, find_participant(session, "n", by_time, "20"))
    assert 8 <= len(found.ahead) <= 12
    assert not trajectory(session, "n", settings, ranked, with_forecast=False).ahead
