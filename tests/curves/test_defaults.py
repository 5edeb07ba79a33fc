"""No order of rows, window or unfinished period may change a result silently."""

import random
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from helpers import add, exported, naive_cells, random_edges, read, some_of

from pinf_tui.core.errors import PinfError
from pinf_tui.core.settings import Settings
from pinf_tui.curves.maths import one_role
from pinf_tui.curves.stored import analyse, scan_roles
from pinf_tui.groups.stored import compare_groups

NAMINGS = {"numbers": lambda n: n * 7, "text": lambda n: f"{'éaZ'[n % 3]}{n}", "huge": lambda n: n * 7**20}


@pytest.mark.parametrize("naming", ["text", *some_of(["numbers", "huge"], every=2)])
@pytest.mark.parametrize("settings", [{}, {"since": "2", "exclude": ["0"]}])
def test_the_order_of_rows_changes_no_figure(session, naming, settings):
    name = NAMINGS[naming]
    edges = [(a and name(a), b and name(b), time) for a, b, time in random_edges(4, 900, 150, times=12)]
    add(session, "a", edges)
    add(session, "b", random.Random(0).sample(edges, len(edges)))
    a, b = (analyse(session, each, Settings(20, **settings)) for each in "ab")
    assert a.fit.tie_share > 0.5
    for estimator, stability in a.stability.items():
        np.testing.assert_allclose(a.curve(estimator).h, b.curve(estimator).h, atol=1e-12)
        np.testing.assert_allclose(stability.low, b.stability[estimator].low, atol=1e-9)
        assert stability.uniqueness[0].cosine == pytest.approx(b.stability[estimator].uniqueness[0].cosine)
    by_file = [analyse(session, each, Settings(20, ties="split", **settings)).h for each in "ab"]
    assert np.abs(np.subtract(*by_file)).sum() > 0.01


@pytest.mark.parametrize(
    ("names", "first"), [(["10", "9"], "9"), ([str(10**30), str(9 * 10**29)], str(9 * 10**29)), (["a10", "a9"], "a10")]
)
def test_ties_go_by_value_among_whole_numbers_and_else_by_code_point(session, names, first):
    add(session, "n", [(name, name, 1) for name in names])
    arrivals = {row["participant"]: row["arrival"] for row in exported(session, "weights", "n", snapshots=2)}
    assert [name for name, arrival in arrivals.items() if arrival == "0"] == [first]


@pytest.mark.parametrize("exclude", [[], ["1"]])
def test_veterans_of_a_window_count_in_n_but_are_not_fitted(session, exclude):
    edges = random_edges(5)
    add(session, "n", edges)
    edges = [edge for edge in edges if not {str(edge[0]), str(edge[1])} & set(exclude)]
    veterans = {str(end) for edge in edges if edge[2] < 60 for end in edge[:2]}
    gains, arrival, present = naive_cells([edge for edge in edges if 60 <= edge[2] <= 150], 15)
    settings = {"snapshots": 15, "since": "60", "until": "150", "exclude": exclude}
    cells = {
        (row["participant"], int(row["snapshot"])): float(row["value"])
        for row in exported(session, "matrix", **settings)
    }
    assert cells == {cell: gain / present[cell[0]] for cell, gain in gains.items() if cell[0] not in veterans}
    arrivals = sum(int(row["arrivals"]) for row in exported(session, "snapshots", **settings))
    fit = analyse(session, "n", Settings(**settings)).fit
    assert arrivals == fit.participants == len(arrival.keys() - veterans) < len(arrival)
    assert f"not fitted: {len(arrival.keys() & veterans)}." in fit.scope[-1]


def test_a_window_of_veterans_alone_is_refused(session):
    add(session, "n", [(1, 2, time) for time in range(20)])
    with pytest.raises(PinfError, match="no newcomer"):
        analyse(session, "n", Settings(3, since="5"))


def daily(first, last):
    return [(day, day + 1, first + timedelta(day)) for day in range((last - first).days + 1)]


@pytest.mark.parametrize(
    ("split", "last", "until", "expected"),
    [
        ("year", date(2022, 3, 31), None, [366, 365]),
        ("year", date(2022, 11, 24), None, [366, 365]),
        ("year", date(2022, 11, 25), None, [366, 365, 329]),
        ("year", date(2023, 3, 1), "2022-06", [366, 365]),
        ("year", date(2023, 3, 1), "2022", [366, 365, 365]),
        ("month", date(2020, 3, 10), None, [31, 29]),
        ("week", date(2020, 1, 18), None, [5, 7]),
        ("day", date(2020, 1, 3), None, [1, 1, 1]),
    ],
)
def test_an_unfinished_last_period_is_left_out_and_reported(session, split, last, until, expected):
    edges = daily(date(2020, 1, 1), last)
    add(session, "n", edges)
    heard = []
    rows = exported(replace(session, notify=heard.append), "snapshots", split=split, until=until)
    assert [int(row["edges"]) for row in rows] == expected
    is_whole = sum(expected) == len(edges) or until == "2022"
    assert any(f"The last {split}" in line for line in heard) != is_whole


def test_a_window_that_ends_with_a_quiet_stretch_still_covers_it(session):
    add(session, "n", [*daily(date(2020, 1, 1), date(2021, 2, 1)), (1, 2, date(2022, 5, 5))])
    assert [row["edges"] for row in exported(session, "snapshots", split="year", until="2021")] == ["366", "32"]


def kept(session, **window):
    return sum(int(row["edges"]) for row in exported(session, "snapshots", "n", snapshots=2, **window))


def test_a_count_of_days_is_not_taken_for_a_year(session):
    read(session, "".join(f"{day},{day + 1},{day}\n" for day in range(3000)), time_format="days")
    assert (kept(session, since="1500"), kept(session, since="1975.0"), kept(session, until="1970-12")) == (
        1500,
        1025,
        365,
    )
    with pytest.raises(PinfError, match=r"could be a date or a count of days.*1975\.0"):
        kept(session, since="1975")


@pytest.mark.parametrize("spell", [lambda moment: moment.isoformat(), lambda moment: int(moment.timestamp())])
def test_dates_mean_the_same_for_iso_and_unix_times(session, spell):
    start = datetime(2011, 12, 22, 12, tzinfo=UTC)
    add(session, "n", [(day, day + 1, spell(start + timedelta(day))) for day in range(50)])
    assert {
        kept(session, since=text) for text in ("20120101", "2012", "2012-01", "2012-01-01", "2012-01-01T12:00")
    } == {40}
    assert {kept(session, until=text) for text in ("20111231", "2011", "2011-12", "2011-12-31T12:00")} == {10}
    assert kept(session, since="2005", until="2030") == 50
    with pytest.raises(PinfError, match="a date such as"):
        kept(session, since="2012-13")


def test_years_take_whole_years_only(session):
    add(session, "n", [(index, index + 1, 2000 + index // 4) for index in range(40)])
    assert kept(session, since="2003", until="2004") == kept(session, since="2003-01-01", until="2004-12") == 8
    for text in ("2003-06", "20030601"):
        with pytest.raises(PinfError, match="takes a year"):
            kept(session, since=text)


def test_the_window_is_always_shown(quick_cli, session):
    add(session, "n", daily(date(2020, 1, 1), date(2020, 3, 31)))
    scan_roles(session, "n", Settings(5, since="2020-02", until="20200310"), 1)
    for command in ("analyze", "lifetime", "compare", "roles n --up-to 1", "export curves", "export matrix"):
        done = quick_cli(*command.split(), "--snapshots", 5, "--since", "2020-02", "--until", "20200310")
        assert "the 39 edges from 2020-02-01 and before 2020-03-11" in done.stdout + done.stderr, command


def test_data_within_one_unfinished_period_is_refused(session):
    add(session, "n", daily(date(2020, 1, 1), date(2020, 3, 1)))
    with pytest.raises(PinfError, match="whole years, and the data has 0"):
        analyse(session, "n", Settings(split="year"))


def test_times_may_span_the_whole_range_of_integers(session):
    add(session, "n", [(a, b, (time - 100) * 9 * 10**16) for a, b, time in random_edges(1)])
    add(session, "small", random_edges(1))
    wide, small = (analyse(session, name, Settings(20)) for name in ("n", "small"))
    assert wide.h == small.h and wide.lifetime.gains == small.lifetime.gains > 0


def test_fewer_threads_fit_where_all_would_need_too_much_memory(session, monkeypatch):
    monkeypatch.setattr(one_role, "memory_needed", lambda _ages, pieces: pieces * session.resources.memory)
    add(session, "n", random_edges(1))
    assert sum(analyse(session, "n", Settings(20)).h[0]) == pytest.approx(1)


def test_a_horizon_finer_than_the_times_is_refused(session):
    add(session, "years", [(a, b, 2000 + time // 20) for a, b, time in random_edges(1)])
    for horizon in ("1d", "1.5y"):
        with pytest.raises(PinfError, match="steps of 1 year"):
            compare_groups(session, "years", Settings(), cohorts="year", horizon=horizon)


def test_the_first_cohort_of_a_late_window_holds_no_veterans(session):
    add(session, "n", [(a, b, 2000 + time // 20) for a, b, time in random_edges(1)])
    first = [compare_groups(session, "n", Settings(since=since), cohorts="year").groups[0] for since in (None, "2003")]
    assert [each.may_hold_veterans for each in first] == [True, False]


def test_a_month_without_a_dash_is_a_month_and_a_short_first_year_is_reported(session):
    add(session, "n", [(a, b, 1_420_070_400 + time * 6 * 86_400) for a, b, time in random_edges(1)])
    scope = analyse(session, "n", Settings(since="201512", until="2017", split="year")).fit.scope
    assert "from 2015-12-01" in scope[0] and any("% of the first year" in line for line in scope)
