"""Forecasts and rankings through the workflows, the export and the command."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from helpers import add, exported, random_edges, read

from pinf_tui.core.errors import InvalidSettings, PinfError
from pinf_tui.core.settings import Settings
from pinf_tui.datasets.attributes import set_attributes
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.maths.backtest import score
from pinf_tui.forecast.result import Backtest, applicable
from pinf_tui.forecast.stored import expected_gains, find_participant, forecast, ranking, trajectory

DAY = 86_400
START = 1_600_000_000


def two_speeds():
    """1,000 edges: 800 a day apart, and then 200 at two a day."""
    times = [START + DAY * day for day in range(800)] + [START + DAY * 799 + DAY // 2 * step for step in range(1, 201)]
    ends = sorted(random_edges(1, count=1000), key=lambda edge: edge[2])
    return [(source, target, time) for (source, target, _), time in zip(ends, times, strict=True)]


def citations(seed, papers=600, years=12):
    """Each paper cites 8 of an earlier year, in proportion to their fitness. Gives the edges, and the fitness."""
    rng = np.random.default_rng(seed)
    year, fitness = 2000 + np.arange(papers) * years // papers, rng.lognormal(0, 1, papers)
    edges = []
    for paper in np.flatnonzero(year > 2000):
        appeal = fitness * (year < year[paper])
        edges += [(paper, cited, year[paper]) for cited in rng.choice(papers, 8, p=appeal / appeal.sum())]
    return edges, fitness


def degrees(edges, ends=slice(0, 2)):
    return Counter(str(end) for edge in edges for end in edge[ends])


def rows_for(session, name, settings=None, horizon=None):
    rows, _ = expected_gains(session, name, settings or Settings(), horizon, count=1000)
    return {each.participant: each for each in rows}


@pytest.mark.parametrize(("influence", "ends"), [("degree", slice(0, 2)), ("in-degree", slice(1, 2))])
def test_the_backtest_is_the_forecast_of_the_network_as_it_stood(session, influence, ends):
    """So nothing after the cut reaches it, by any route from the file to the score."""
    drawn = sorted(random_edges(3, count=2000, nodes=150), key=lambda edge: edge[2])
    edges = [(source, target, 10_000 + place) for place, (source, target, _) in enumerate(drawn)]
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
    expected = sum(each.forecast for each in made)
    assert (tested.expected_gain, tested.actual_gain) == pytest.approx((expected, outcome.sum()))
    told = dict(forecast_words.summary(forecast(session, "whole", Settings(influence=influence))))["Backtest"]
    assert "before 11600" in told and f"gain {expected:,.0f} " in told and f"they gained {outcome.sum():,.0f}." in told


def test_on_a_yearly_log_renaming_ids_changes_nothing(session):
    edges = [(a, b, 2000 + time // 29) for a, b, time in random_edges(9, count=3000, nodes=300, times=203)]
    renamed = np.random.default_rng(0).permutation(300)
    add(session, "a", edges)
    add(session, "b", [(renamed[a], renamed[b], year) for a, b, year in edges])
    first, second = (forecast(session, name, Settings()) for name in "ab")
    assert first.backtest.score == pytest.approx(second.backtest.score, abs=1e-6)
    assert (
        first.backtest.past_share
        == sum(year < int(first.projection.tested_from) for *_, year in edges) / first.projection.edges
    )
    others = rows_for(session, "b")
    for name, each in rows_for(session, "a").items():
        other = others[str(renamed[int(name)])]
        assert (each.forecast, each.typical, each.percentile) == pytest.approx(
            (other.forecast, other.typical, other.percentile), abs=1e-5
        )


def test_which_end_comes_first_does_not_matter_in_an_undirected_network(session):
    edges = random_edges(3, count=1000, nodes=100)
    for name, rows in (("a", edges), ("b", [(*sorted(edge[:2]), edge[2]) for edge in edges])):
        path = session.home.parent / f"out.{name}"
        path.write_text("% sym unweighted\n" + "".join(f"{a} {b} 1 {time}\n" for a, b, time in rows))
        import_network(session, ImportRequest([str(path)], name=name))
    first, second = ({name: each.forecast for name, each in rows_for(session, name).items()} for name in "ab")
    assert first == pytest.approx(second, abs=1e-5)


def test_papers_count_citations_and_two_sides_count_one(session):
    edges, _ = citations(0)
    add(session, "papers", edges)
    for settings, ends in ((Settings(), slice(1, 2)), (Settings.of(influence="degree"), slice(0, 2))):
        assert Counter({name: each.gain for name, each in rows_for(session, "papers", settings).items()}) == degrees(
            edges, ends
        )
    assert "citations in all" in dict(forecast_words.summary(forecast(session, "papers", Settings())))["Forecast"]
    edits = [(f"author{a}", f"file{b}", time) for a, b, time in random_edges(1)]
    add(session, "edits", edits)
    for rows in (rows_for(session, "edits").values(), ranking(session, "edits", Settings())[0]):
        assert {each.participant: each.gain for each in rows} == degrees(edits, slice(0, 1))


def test_horizons_go_by_the_recent_pace(session):
    add(session, "n", two_speeds())
    default, short = (forecast(session, "n", Settings(), horizon) for horizon in (None, "2d"))
    assert "the next 4.1 months" in forecast_words.total(default.projection)
    assert default.projection.duration == pytest.approx(125)
    paced = "both of its ends. Last time, the pace pointed to 100 more edges, and 200 came."
    assert paced in forecast_words.pace(default.projection)
    assert (short.projection.edges_ahead, short.backtest.past_share) == (4, 0.996)
    assert 0 < short.projection.expected_gain <= 8.001
    for horizon in ("2y", "1h"):
        with pytest.raises(PinfError, match=r"from about 12 hours to about 1\.4 years"):
            forecast(session, "n", Settings(), horizon)
    assert forecast(session, "n", Settings.of(snapshots=400), "2d").backtest.past_share == 0.995


def test_coarse_times_give_the_right_pace_and_one_time_gives_none(session):
    ends = [edge[:2] for edge in random_edges(2, count=300)]
    add(session, "years", [(*pair, 2000 + index // 100) for index, pair in enumerate(ends)])
    add(session, "instant", [(*pair, 7) for pair in ends])
    add(session, "unfinished", [(*pair, 2000 + index // 96) for index, pair in enumerate(ends)])
    assert forecast(session, "years", Settings(), "2y").projection.edges_ahead == 200
    assert forecast(session, "unfinished", Settings(), "1y").projection.edges_ahead == 96
    assert "untested" in forecast_words.verdict(forecast(session, "years", Settings(until="2001")).backtest)
    with pytest.raises(PinfError, match="no past"):
        forecast(session, "instant", Settings())
    (first,), _ = ranking(session, "instant", Settings(), count=1)
    assert trajectory(session, "instant", Settings(), first).gain == [first.gain]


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
    assert list(first[0])[:7] == ["network", "participant", "gain", "typical", "forecast", "low", "high"]
    assert [row | {"network": "b"} for row in first] == second
    assert {row["participant"]: int(row["gain"]) for row in first} == degrees(edges)
    assert sum(float(row["typical"]) for row in first) == pytest.approx(2 * len(edges), rel=0.01)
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
    assert "cannot be tested" in dict(forecast_words.summary(forecast(session, "strangers", Settings())))["Backtest"]


@pytest.mark.parametrize(
    ("scores", "ending"),
    [
        ((0.6, 0.5, 0.4), ' 40% ("in proportion to the total so far").'),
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
    assert "60 more edges" in shown and "as in the last period" in shown and "to the total so far" in shown
    rows = cli("export", "forecast", "n", "--horizon", "30d").rows()
    listed = [line.split()[0] for line in shown.split("\n\n")[1].splitlines()[1:]]
    assert listed == [row["participant"] for row in rows[:3]] and "--horizon 30d" in rows[0]["settings"]
    again = [sys.executable, "-X", "importtime", "-m", "pinf_tui", "forecast", "n", "--horizon", "30d", "--top", "3"]
    done = subprocess.run(again, capture_output=True, text=True, check=True)
    assert done.stdout == shown and "numpy" not in done.stderr and "duckdb" not in done.stderr


def test_rankings_go_by_the_peers_who_arrived_at_the_same_time(session):
    edges, fitness = citations(1)
    add(session, "n", edges)
    ranked, _ = ranking(session, "n", Settings(), count=1000)
    cited, dated = degrees(edges, slice(1, 2)), [each for each in ranked if each.peers]
    year = {str(paper): int(time) for paper, _, time in edges}
    # The papers of the first year cite nothing, so they have no date.
    assert ranked[: len(dated)] == dated and {each.participant: int(each.arrived) for each in dated} == year
    assert all(int(each.peers_to) - int(each.peers_from) <= 1 for each in dated)
    # A year that fills a run lies at its middle, so nothing is interpolated.
    alone = [each for each in dated if each.peers_from == each.peers_to]
    assert len(alone) > 100
    for each in alone[::10]:
        gains = np.array([cited[paper] for paper in year if year[paper] == int(each.arrived)])
        assert each.peers == len(gains)
        percentile = 100 * ((gains < each.gain).mean() + (gains == each.gain).mean() / 2)
        assert (each.typical, each.percentile) == pytest.approx((gains.mean(), percentile))
    fittest = set(sorted(year, key=lambda paper: -fitness[int(paper)])[:40])
    by_count = sorted(year, key=lambda paper: -cited[paper])[:40]
    assert len(fittest & {each.participant for each in ranked[:40]}) > len(fittest & set(by_count)) + 3
    assert {each.id: each.typical for each in rows_for(session, "n").values()} == {
        each.id: each.typical for each in ranked
    }


@pytest.mark.parametrize(
    ("asked", "estimator"),
    [({}, None), ({"estimator": "paper"}, "paper"), ({"roles": 2}, "paper"), ({"influence": "pagerank"}, "pooled")],
)
def test_w_ranks_only_where_it_is_asked_for_or_needed(session, asked, estimator):
    add(session, "n", random_edges(6))
    settings = Settings.of(snapshots=20, **asked)
    ranked, _ = ranking(session, "n", settings)
    assert ranked[0].basis.estimator == estimator
    assert forecast_words.ranking_table(ranked)[0][-1].startswith("W") == bool(estimator)
    weights = [sum(each.weights) for each in ranked]
    assert weights == sorted(weights, reverse=True)
    assert len(forecast_words.trajectory_table(trajectory(session, "n", settings, ranked[0]))) > 2


def test_a_trajectory_is_in_calendar_time_and_continues_into_the_forecast(cli, session):
    edges = two_speeds()
    add(session, "n", edges)
    ranked, expected = find_participant(session, "n", Settings(), "20"), rows_for(session, "n")["20"]
    found = trajectory(session, "n", Settings(), ranked)
    days = [(time - START) / DAY for *ends, time in edges for end in ends if end == 20]
    start = (edges[-1][2] - START) / DAY - found.times[-1]
    assert found.gain == [sum(day <= start + time for day in days) for time in found.times]
    assert found.dates[-1] == "2023-03-01" and found.typical[-1] == pytest.approx(ranked.typical)
    assert found.outcome == (expected.forecast, expected.low, expected.high)
    assert not trajectory(session, "n", Settings(), ranked, with_forecast=False).outcome
    shown = cli("analyze", "n", "--participant", "20").stdout.partition("Ranked by")[2]
    assert "Forecast for the next 4.1 months" in shown and "snapshot" not in shown


def test_names_from_the_attributes_are_shown_and_found(session):
    read(session, "source,target,time\n" + "".join(f"{a},{b},{time}\n" for a, b, time in random_edges(7)))
    path = session.home.parent / "people.csv"
    path.write_text("id,title,Full name\n" + "".join(f"{id_},clerk,Person {id_}\n" for id_ in range(1, 40)))
    set_attributes(session, "n", str(path))
    assert forecast_words.who(find_participant(session, "n", Settings(), "Person 3")) == "Person 3 (3)"
    assert forecast_words.who(rows_for(session, "n")["0"]) == "0"
    assert [each.participant for each in expected_gains(session, "n", Settings(), search="son 17")[0]] == ["17"]
    assert {row["participant"]: row["name"] for row in exported(session, "forecast", "n")}["5"] == "Person 5"
