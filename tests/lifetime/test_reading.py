"""Who counts, when the log was observed, and how fine its times are."""

import networkx as nx
import numpy as np
import pytest
from helpers import add, exported, random_edges, read
from worlds import DAY, fading, lifetime_of, measured, planted

import pinf_tui
from pinf_tui.core.errors import PinfError
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.lifetime.result import Ageing


def log_of(rows, header="author,file,day"):
    return "".join(f"{row}\n" for row in [header, *(",".join(map(str, each)) for each in rows)])


def test_a_log_with_two_sides_answers_for_the_sources_and_names_their_column(session):
    rows = [(f"a{user}", f"f{user // 2}", 100 + user + wait) for user in range(100) for wait in (0, 9)]
    read(session, log_of([("root", "first", 0), *rows]), source="author", target="file", time="day")
    found = [lifetime_of(session, until="999", since="0", influence=each) for each in (None, "in-degree", "degree")]
    assert [each.newcomers for each in found] == [100, 50, 150]
    assert "each 'author'" in found[0].reading and "each 'file'" in found[1].reading


def test_sources_that_each_act_once_leave_the_targets(session):
    rows = [(f"order{n}", f"product{(n + item) // 4}", n) for n in range(400) for item in (0, 5)]
    read(session, log_of(rows, "order,product,day"), source="order", target="product", time="day")
    found = lifetime_of(session)
    assert (found.is_dated, found.influence) == (False, "in-degree") and "each 'product'" in found.reading


def test_each_row_of_an_activity_log_is_one_gain(session):
    who, _, times = planted(np.ones_like)
    read(session, log_of(zip(who, times, strict=True), "person,time"), source="person", time="time", no_target=True)
    found = lifetime_of(session)
    assert (found.noun, found.bins[-2].observed) == ("event", pytest.approx(0.06, rel=0.1))
    assert sum(float(row["gain"]) for row in exported(session, "matrix")) == len(who)
    with pytest.raises(PinfError, match="activity log, and pagerank needs edges"):
        exported(session, "curves", influence="pagerank")


def test_an_undirected_network_has_no_in_degree_in_a_later_session_either(session):
    graph = nx.MultiGraph([(a, b, {"time": time}) for a, b, time in random_edges(1)])
    pinf_tui.analyze(graph, name="n", home=session.home)
    with pytest.raises(PinfError, match="undirected, so it has no in-degree"):
        lifetime_of(session, influence="in-degree")


@pytest.mark.parametrize("strays", [[1_400_000_000], [1_600_000_000, 1_600_086_400], [1_700_000_000] * 50])
def test_strays_change_nothing(session, strays):
    data = planted(fading)
    clean = measured(session, data)
    found = measured(session, map(np.append, data, ([1000] * len(strays), [900] * len(strays), strays)))
    assert [each.gains for each in found.bins] == pytest.approx([each.gains for each in clean.bins], rel=0.02)
    assert found.halving_age == pytest.approx(clean.halving_age, rel=0.03) and "Left out" in found.reading
    assert lifetime_of(session, since="2000", until="2030").span > 1.1 * clean.span


def test_one_early_edge_makes_no_newcomers_of_a_closed_world(session):
    data = map(np.append, planted(fading, closed=True), (901, 900, 1_480_000_000))
    assert measured(session, data).ageing is Ageing.UNKNOWN


def test_late_edges_are_no_strays_where_all_others_have_one_time(session):
    add(session, "n", [(n % 50, n % 7, 0) for n in range(2000)] + [(1, 2, 500), (1, 2, 501)])
    assert lifetime_of(session).span > 500


def months(steps):
    return (np.datetime64("2001-01") + steps).astype("datetime64[s]").astype(np.int64)


STEPS = {
    "week": (7, lambda steps: 10**9 + steps * 7 * DAY),
    "step of 5 days": (5, lambda steps: 10**9 + steps * 5 * DAY),
    "half month": (30.4375 / 2, lambda steps: months(steps // 2) + steps % 2 * 15 * DAY),
    "month": (30.4375, months),
    "month, by its last day": (30.4375, lambda steps: months(steps + 1) - DAY),
    "month, of 30.4 days": (30.4, lambda steps: 10**9 + steps * round(30.4 * DAY)),
    "quarter": (91.3125, lambda steps: months(3 * steps)),
    "year": (365.25, lambda steps: months(12 * steps)),
}


@pytest.mark.parametrize("step", STEPS)
def test_coarse_times_give_the_exact_rate(session, step):
    """Ten arrive at each step, and each then makes two links at every step. The last step is unfinished."""
    rows = [(10 * born + n, 999, now) for born in range(47) for n in range(10) for now in range(born, 48)] * 2
    who, hub, steps = np.array([*rows, *((n, 999, 48) for n in range(300))]).T
    days, times = STEPS[step]
    found = measured(session, (who, hub, times(steps)))
    rates = [rate for each in found.bins for rate in (each.observed, each.rate)]
    assert len(found.bins) >= 3 and rates == pytest.approx([2 / days] * len(rates), rel=2e-3)
    assert f"the last {step.partition(',')[0]}, which looks unfinished with 300 edges" in found.reading


@pytest.mark.parametrize(
    ("by_year", "has_exact_days", "last"),
    [
        ([100, 200, 300, 400, 500], False, "2005"),
        ([100, 200, 300, 400, 420], False, "2004"),
        ([100, 200, 300, 400, 420], True, "2005"),
        # One leap is no steady growth.
        ([200, 200, 200, 400, 380], False, "2005"),
        ([500, 400, 300, 200, 170], False, "2004"),
    ],
)
def test_growth_does_not_hide_an_unfinished_year(session, by_year, has_exact_days, last):
    times = months(12 * np.repeat(np.arange(5), by_year))
    times[-30:] += 12 * DAY * np.arange(1, 31) * has_exact_days
    found = measured(session, (*np.random.default_rng(0).integers(150, size=(2, len(times))), times))
    assert f"2001 to {last}, by the year" in found.reading


def test_the_period_of_a_log_by_steps_of_days_names_its_real_dates(session):
    """Matches are on Saturdays, but the first are on a Sunday and the last on a Friday."""
    rounds = np.repeat(np.arange(60), [19, *[20] * 58, 19])
    days = np.datetime64("2001-01-06") + 7 * rounds + (rounds == 0) - (rounds == 59)
    found = measured(session, (*np.random.default_rng(0).integers(50, size=(2, len(days))), days))
    assert found.step and "2001-01-07 to 2002-02-22" in found.reading


def test_a_few_exact_days_among_months_move_to_their_month(session):
    who, hub, times = planted(np.ones_like)
    monthly = times.astype("datetime64[s]").astype("datetime64[M]").astype("datetime64[s]").astype(np.int64)
    found = measured(session, (who, hub, np.where(np.arange(len(who)) % 50, monthly, times)))
    assert [each.rate for each in found.bins] == pytest.approx([0.06] * len(found.bins), rel=0.12)


@pytest.mark.parametrize("padded", [0.4, 1])
def test_a_paper_lives_half_of_its_first_year(session, padded):
    """Every paper is cited 3 times a year from the day that it appears. Some are dated 1 January."""
    rng = np.random.default_rng(0)
    born = np.sort(rng.uniform(0, 10, 3000))
    citing = np.repeat(np.arange(3000), rng.poisson(3 * born))
    exact = (np.datetime64("2001-01-01") + (born * 365.2).astype(int)).astype("datetime64[D]")
    dates = np.where(rng.random(3000) < padded, exact.astype("datetime64[Y]").astype("datetime64[D]"), exact)
    found = measured(session, (citing, rng.integers(np.maximum(citing, 1)), dates[citing]))
    rates = [365.25 * rate for each in found.bins for rate in (each.rate, each.same_time)]
    assert found.step == 365.25 and rates == pytest.approx([3] * len(rates), rel=0.12)


def test_months_that_start_at_local_midnight_keep_their_names(session):
    who, hub, steps = np.array(
        [(10 * born + n, 999, now) for born in range(12) for n in range(9) for now in range(born, 12)]
    ).T
    found = measured(session, (who, hub, months(steps) - 9 * 3600))
    assert found.period == "2001-01 to 2001-12" and found.retention.cohorts[0].name == "2001-02"


def test_dated_ids_without_an_edge_are_counted(session, tmp_path):
    (tmp_path / "dates.csv").write_text(log_of([(n, 2000 + n) for n in range(9)], "id,year"))
    read(session, "1,0\n2,1\n3,1\n3,2\n", node_times="dates.csv")
    assert "the 5 of 9 dated ids that have no edge" in lifetime_of(session).reading


def test_papers_padded_to_january_have_a_flat_rate(session, shared):
    import_network(session, ImportRequest([str(shared / "exports" / "january-first.csv.gz")], name="n"))
    rates = [each.rate for each in lifetime_of(session).bins if each.gains > 300]
    assert len(rates) > 3 and max(rates) < 1.25 * min(rates)
