"""The lifetime against a literal version of its definition, planted truths, and an independent implementation."""

import json
import random
from dataclasses import asdict, replace
from pathlib import Path

import duckdb
import numpy as np
import pytest
from helpers import add, exported, random_edges, read, rows_of, write_edges
from worlds import fading, lifetime_of, measured, planted

from pinf_tui.core.durations import rounded
from pinf_tui.core.errors import InvalidSettings
from pinf_tui.datasets.fetching import listed_networks
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.datasets.result import ReadOptions
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.lifetime.maths import fits, tally
from pinf_tui.lifetime.result import AgeBin, Ageing, Fall, Lack, Lifetime
from pinf_tui.lifetime.words import of_lifetime
from store.queries import ageing


def rank_one(gains, exposure):
    curve = np.ones(gains.shape[1])
    for _ in range(3000):
        levels = gains.sum(axis=1) / np.maximum(exposure @ curve, 1e-300)
        curve = gains.sum(axis=0) / np.maximum(levels @ exposure, 1e-300)
    return curve * levels.mean()


def literal_lifetime(edges, rungs, ends=(0, 1), veterans=()):
    """For undated participants with whole times and a tick of 1: each bin's gains, rate, same_time and active."""
    times = np.sort([edge[2] for edge in edges])
    end = times[-1] + 1
    span, births = end - times[0], {}
    for *pair, time in sorted(edges, key=lambda edge: edge[2]):
        births |= {each: time for each in pair if each not in births}
    births = {who: birth for who, birth in births.items() if birth >= times[0] + 0.05 * span and who not in veterans}
    bounds = np.array([1, *rungs, span])
    period_ends = np.unique([times[len(times) * k // 100 - 1] for k in range(1, 101)])
    gains, by_period = np.zeros((len(births), len(bounds) - 1)), np.zeros((2, len(period_ends), len(bounds) - 1))
    for row, (who, birth) in enumerate(births.items()):
        own = np.array([edge[2] for edge in edges for side in ends if edge[side] == who], int)
        for table, moments in zip(by_period, (own[own > birth], times[times > birth]), strict=True):
            np.add.at(table, (np.searchsorted(period_ends, moments), np.digitize(moments - birth, bounds) - 1), 1)
        gains[row] = np.histogram(own - birth, bounds)[0]
    oldest = end - np.array(list(births.values()))[:, None]
    exposure = np.clip(oldest, bounds[:-1], bounds[1:]) - bounds[:-1]
    observed = gains.sum(axis=0) / exposure.sum(axis=0)
    first = np.argmax(gains.sum(axis=0) >= 50)
    rate, same_time = (
        view * observed[first] / view[first] for view in (rank_one(gains, exposure), rank_one(*by_period))
    )
    lived = oldest >= bounds[1:]
    active = [(gains[lived[:, k], k] > 0).mean() if lived[:, k].sum() >= 40 else None for k in range(len(rate))]
    return {
        start: row
        for start, *row in zip([0, *rungs], gains.sum(axis=0), observed, rate, same_time, active, strict=True)
    }


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        (lambda n: n, {}),
        (lambda n: n * 9_000_001, {"influence": "in-degree"}),
        (lambda n: f"p{n}", {"influence": "out-degree", "since": "20", "until": "190"}),
        (lambda n: n, {"exclude": ["30"], "since": "20"}),
    ],
)
def test_it_equals_the_literal_definition(session, monkeypatch, name, settings):
    edges = [(name(a), name(b), time) for a, b, time in random_edges(3, 3000, 150)]
    add(session, "n", edges)
    # Small batches and several parts take the paths that large networks take.
    monkeypatch.setattr(ageing, "_BATCH_EDGES", 700)
    monkeypatch.setattr(ageing, "_BYTES_FOR_A_PARTICIPANT", session.resources.memory // 240)
    found = lifetime_of(session, **settings)

    edges = [edge for edge in edges if not {str(edge[0]), str(edge[1])} & set(settings.get("exclude", []))]
    since, until = int(settings.get("since", 0)), int(settings.get("until", 999))
    veterans = {end for edge in edges if edge[2] < since for end in edge[:2]}
    ends = {"in-degree": (1,), "out-degree": (0,)}.get(settings.get("influence"), (0, 1))
    expected = literal_lifetime(
        [edge for edge in edges if since <= edge[2] <= until], [2, 5, 10, 20, 50, 100], ends, veterans
    )
    assert len(found.bins) >= 4
    for bin_ in found.bins:
        gains, observed, rate, same_time, active = expected[bin_.age_from]
        assert (bin_.gains, bin_.active) == (gains, active)
        assert (bin_.observed, bin_.rate, bin_.same_time) == pytest.approx((observed, rate, same_time), rel=2e-5)


@pytest.mark.parametrize(
    ("world", "verdict", "words"),
    [
        ({"ageing_": np.ones_like}, Ageing.NONE, "do not clearly"),
        (
            {"ageing_": np.ones_like, "calendar": lambda day: np.where(day > 600, 0.2, 1)},
            Ageing.NONE,
            "so do the young",
        ),
        ({"ageing_": np.ones_like, "weaker": -1.5}, Ageing.NONE, "do not clearly"),
        ({"ageing_": lambda age: np.where(age < 7, 1, 0.2)}, Ageing.BURST, "first burst"),
        ({"ageing_": fading}, Ageing.AGES, "Yes"),
        ({"ageing_": fading, "weaker": 1}, Ageing.AGES, "Yes"),
        ({"ageing_": fading, "closed": True}, Ageing.UNKNOWN, "would answer it"),
    ],
)
def test_planted_truths(session, world, verdict, words):
    import_network(session, ImportRequest(name="n", data=planted(**world)))
    found = lifetime_of(session)
    assert found.ageing is verdict and words in lifetime_words.of_lifetime(found)[0].text
    assert all(len(answer.brief) <= 68 for answer in lifetime_words.of_lifetime(found))
    assert Lifetime.from_json(json.loads(json.dumps(asdict(found)))) == found


def test_a_planted_rate_comes_back_in_links_a_day(session):
    import_network(session, ImportRequest(name="n", data=planted(np.ones_like)))
    bins = lifetime_of(session).bins
    assert np.mean([each.low < 0.06 < each.high for each in bins]) > 0.8
    assert all(each.high < 1.3 * each.low for each in bins[-4:])


def test_sharing_births_in_large_networks_hardly_moves_the_curve(session, monkeypatch):
    for name in "ab":
        import_network(session, ImportRequest(name=name, data=planted(fading)))
    exact = [each.same_time for each in lifetime_of(session, "a").bins]
    monkeypatch.setattr(tally, "_MOST_SEPARATE_BIRTHS", 0)
    monkeypatch.setattr(tally, "_BIRTH_CELLS", 1000)
    shared = [each.same_time for each in lifetime_of(session, "b").bins]
    assert shared != exact and shared == pytest.approx(exact, rel=0.02)


def test_neither_row_order_nor_snapshots_have_a_say(session):
    edges = [(f"p{a}", f"p{b}", time) for a, b, time in random_edges(3, 3000, 150)]
    add(session, "a", edges)
    add(session, "b", random.Random(1).sample(edges, len(edges)))
    a, b = lifetime_of(session, "a"), lifetime_of(session, "b", snapshots=9)
    assert [each.high for each in a.bins] == pytest.approx([each.high for each in b.bins]) and a.fall == pytest.approx(
        b.fall
    )


def test_falls_worked_by_hand():
    """Leaving out each of two groups gives ratios of 2 and 8, so the error of their logarithm is log 2."""
    curves = np.array([[4.0, 1], [2, 1], [8, 1]])
    assert fits.sure_falls(curves)[0, 1] == pytest.approx(4 / 2**3)
    assert [each[0] for each in fits.band(curves)] == pytest.approx([4 / 2**2.093, 4 * 2**2.093])


def test_the_median_stay(session):
    stays = [(f"p{n}", "hub", 100 + n + age) for n in range(41) for age in (0, n)]
    add(session, "n", [("hub", "hub", 0), *stays, ("late", "hub", 600), ("late", "hub", 999)])
    found = lifetime_of(session)
    assert (found.median_stay, found.newcomers, found.gains, found.lack) == (20, 42, 41, Lack.GAINS)


@pytest.mark.parametrize("has_table", [True, False])
def test_papers_are_born_when_published_and_gain_citations_only(session, has_table):
    """Each of 10 papers a year cites those of the last two years. Paper 900 is only ever cited."""
    year = {paper: 2000 + paper // 10 for paper in range(100)} | {900: 2003}
    edges = [(a, b) for a in range(100) for b in year if 0 < year[a] - year[b] <= 2]
    if has_table:
        table = write_edges("dates.csv", [(paper, "", date) for paper, date in year.items()])
        read(session, "".join(f"{a},{b}\n" for a, b in edges), node_times=table, node_columns="1,3")
    else:
        add(session, "n", [(a, b, year[a]) for a, b in edges])
    found = lifetime_of(session)
    assert (found.is_dated, found.unit, found.influence) == (True, "years", "in-degree")
    assert found.newcomers == 90 + has_table
    assert [(each.age_from, each.gains) for each in found.bins] == [
        (1, 800 + 10 * has_table),
        (2, 700 + 10 * has_table),
    ]
    assert found.noun == "citation" and found.cause is found.pace is found.retention is None
    assert lifetime_of(session, influence="degree").gains == found.gains + len(edges)


def test_centralities_are_refused_but_their_summary_has_the_lifetime_of_degree(session):
    add(session, "n", random_edges(3, 3000, 150))
    with pytest.raises(InvalidSettings, match="--influence takes degree"):
        lifetime_of(session, influence="pagerank")
    (row,), found = exported(session, "summary", influence="pagerank", snapshots=3), lifetime_of(session)
    assert (row["ageing"], float(row["fall"]), row["unit"]) == (found.ageing, found.fall, "")


def test_the_command_and_the_export(quick_cli, session):
    import_network(session, ImportRequest(name="n", data=planted(fading)))
    add(session, "tiny", [(1, 2, 3)])
    shown = quick_cli("lifetime").stdout
    assert "Ageing     Yes." in shown and "1 y to 2 y" in shown and "Unknown. The log has 0 newcomers" in shown
    brief, detailed = (quick_cli("analyze", "n", *more).stdout for more in ([], ["--details"]))
    assert brief.splitlines()[1].startswith("  Ageing    Yes.") and "  Why  " in brief and "cosine" in brief
    assert all(detail in detailed and detail not in brief for detail in ("split-half", "Sure fall in gains"))
    done = quick_cli("export", "lifetime")
    assert "tiny has no lifetime" in done.stderr
    assert (
        ",".join(done.rows()[0])
        == "network,age_from,age_to,unit,reached,gains,rate,low,high,same_time,active,observed,settings"
    )


def test_repeating_an_import_adds_the_dates_that_a_stored_network_lacks(session):
    Path("cites.txt").write_text("1,2\n1,3\n2,3\n")
    dates = write_edges("dates.csv", [(1, "", 2003), (2, "", 2001), (3, "", 2002)])
    request = ImportRequest(["cites.txt"], ReadOptions(node_times=dates, node_columns="1,3"), "n")
    with duckdb.connect(session.workspace.edges_file(import_network(session, request).network)) as database:
        database.execute("drop table dates")
    assert lifetime_of(session).newcomers == 2
    assert [import_network(session, request).is_new for _ in range(2)] == [True, False]
    assert lifetime_of(session).newcomers == 3
    session.workspace.edges_file(session.workspace.find("n")).write_bytes(b"damaged")
    assert import_network(session, request).is_new


def test_gains_that_halve_every_180_days_are_said_to(session):
    """The first rush is over at 7 days, and the bin after it has its middle at 10."""
    found = measured(session, planted(lambda age: np.exp(-age / 260)))
    assert found.halving_age == pytest.approx(190, rel=0.25) and lifetime_words.halving_cell(found).endswith(" mo")


def test_the_answer_quotes_what_was_observed_and_says_when_a_curve_is_far_from_it(session):
    found = measured(session, planted(np.ones_like, lambda day: np.where(day > 700, 1, 0.1)))
    last, text = found.bins[-1], lifetime_words.of_lifetime(found)[0].text
    assert f"{rounded(last.observed * 30.4375)} a month at 2 years" in text and "ten times" not in text
    far = replace(found, bins=[*found.bins[:-1], replace(last, rate=11 * last.observed)])
    assert "ten times from what was observed" in lifetime_words.of_lifetime(far)[0].text


def test_a_bin_of_one_participant_is_not_shown(session):
    who, hub, times = planted(lambda age: age < 300)
    loner = np.argsort(times[:900])[100]
    late = times[loner] + np.linspace(750, 800, 500).astype(int) * 86_400
    found = measured(session, map(np.append, (who, hub, times), (np.full(500, loner), np.full(500, 900), late)))
    assert found.bins[-1].age_to == 365.25 and all(each.high < 3 * each.low for each in found.bins)


def test_newcomers_who_never_return_are_not_called_veterans(session):
    """In each of 40 years, 50 pairs meet for the first and last time."""
    pairs = np.arange(2000)
    once = measured(session, (pairs, 2000 + pairs, 1980 + pairs // 50))
    assert once.lack is Lack.RETURNS


def test_a_fall_is_no_finding_where_all_newcomers_arrive_together(session):
    who, hub, times = planted(fading, closed=True)
    testers = np.arange(1000), np.full(1000, 900), np.linspace(1.48e9, 1.5e9, 1000).astype(int)
    found = measured(session, map(np.append, (who, hub, times), (901 + testers[0] % 3, *testers[1:])))
    assert found.lack is Lack.SPREAD


@pytest.mark.parametrize("name", ["soc-sign-bitcoin-otc", "copenhagen-sms", "patent-sample"])
def test_against_an_independent_implementation(session, shared, name):
    """Up to the views' scale, where the log is read whole. benchmarks/lifetime_truths.py covers the other such."""
    import_network(session, next(each for each, _ in listed_networks(shared / "data") if each.name == name))
    found = lifetime_of(session, name)
    expected = [row for row in rows_of(shared / "expected" / "lifetime.csv") if row["network"] == name]
    scale = float(expected[0]["rate"]) / found.bins[0].rate
    for bin_, row in zip(found.bins, expected, strict=True):
        bin_ = replace(bin_, rate=bin_.rate * scale, same_time=bin_.same_time * scale)
        for column in ("age_from", "age_to", "reached", "gains", "rate", "same_time", "active"):
            assert getattr(bin_, column) == (pytest.approx(float(row[column]), rel=1e-4) if row[column] else None)
    (summary,) = (row for row in rows_of(shared / "expected" / "lifetime-summary.csv") if row["network"] == name)
    assert (found.ageing, found.newcomers) == (summary["ageing"], int(summary["newcomers"]))


@pytest.mark.parametrize(("old_on_one_date", "said"), [(3.9, "young and old alike"), (2, "not sure that age is why")])
def test_an_unsure_fall_is_not_said_to_be_the_calendar(old_on_one_date, said):
    bins = [AgeBin(0, 9, 99, 99, 4, 3.9, 4.1, 4, None, 4), AgeBin(9, 99, 99, 99, 1, 0.9, 1.1, old_on_one_date, None, 1)]
    found = Lifetime("days", 99, "", True, "degree", "link", "", 0, 99, 999, 0.5, bins=bins, rate_fall=Fall(3, 0, 1))
    assert said in of_lifetime(found)[0].brief
