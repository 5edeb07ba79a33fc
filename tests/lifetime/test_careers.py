"""Why gains fall: worked by hand, against a literal version, and on planted careers."""

import numpy as np
import pytest
from helpers import exported
from scipy.stats import binomtest
from worlds import DAY, fading, measured, planted

from pinf_tui.core.settings import Settings
from pinf_tui.datasets.fetching import listed_networks
from pinf_tui.datasets.importing import import_network
from pinf_tui.lifetime import careers as counting
from pinf_tui.lifetime import figure, words
from pinf_tui.lifetime.maths import careers
from pinf_tui.lifetime.maths.careers import CareerSums, Cells
from pinf_tui.lifetime.stored import lifetimes


def sums_of(y):
    rows, periods = np.nonzero(y)
    return CareerSums.of(Cells(rows, periods, y[rows, periods]), np.arange(len(y)) % 20, y.shape[1])


def test_the_ratio_of_halves_by_hand():
    """Stays of 6 and of 5 periods: a = 3 and b = 1 with u = v = 2, and a = 5 and b = 4 with u = v = 1."""
    y = np.tile([[9, 2, 1, 1, 0, 9], [0, 9, 5, 7, 4, 9]], (20, 1))
    assert careers.pace(sums_of(y))[1][0] == pytest.approx((3 / 2 + 5 / 3) / (1 / 2 + 4 / 3))


@pytest.mark.parametrize("seed", range(3))
def test_silences_and_halves_equal_a_literal_count(seed):
    rng = np.random.default_rng(seed)
    y = rng.poisson(rng.lognormal(-3, 1.5, (400, 1)), (400, 100)) * (np.arange(100) >= rng.integers(90, size=(400, 1)))
    silent = returned = 0
    halves = np.zeros(2)
    for row in y[y.any(axis=1)]:
        active = np.flatnonzero(row)
        if before := [period for period in active if period < 50 and not row[period + 1 : period + 11].any()]:
            silent, returned = silent + 1, returned + row[before[0] + 1 : before[0] + 51].any()
        inner = row[active[0] + 1 : active[-1]]
        both = np.array([inner[: len(inner) // 2].sum(), inner[len(inner) - len(inner) // 2 :].sum()])
        halves += both / np.sqrt(max(both.sum(), 1))
    sums = sums_of(y)
    assert (sums.silent, sums.returned, sums.early_newcomers) == (silent, returned, y[:, :50].any(axis=1).sum())
    assert careers.pace(sums)[1][0] == pytest.approx(halves[0] / halves[1])


def test_the_band_is_wilsons():
    assert careers.wilson_interval(7, 40) == pytest.approx(binomtest(7, 40).proportion_ci(method="wilson"))


def world(ages_of, calendar=np.ones_like):
    """900 arrive over 1,000 days. `ages_of` gives the ages of one's events, from a generator and a level."""
    rng = np.random.default_rng(0)
    times = [born + ages_of(rng, rng.lognormal(0, 0.7)) for born in rng.uniform(0, 1000, 900)]
    who, when = np.repeat(np.arange(900), list(map(len, times))), np.concatenate(times)
    kept = (when < 1000) & (rng.random(len(when)) < calendar(when))
    return who[kept], np.full(kept.sum(), 900), (1.5e9 + when[kept] * DAY).astype(np.int64)


def steady(rng, level, days=1000):
    return np.r_[0, rng.uniform(0, days, rng.poisson(0.1 * level * days))]


def spells(rng, level):
    return np.concatenate([[], *(start + steady(rng, 3 * level, 40) for start in rng.uniform(0, 1000, rng.poisson(5)))])


def leaving(rng, level):
    return steady(rng, 2 * level, rng.exponential(150))


def thinned(career, chance):
    def ages_of(rng, level):
        ages = career(rng, 2 * level)
        return ages[rng.random(len(ages)) < chance(ages)]

    return ages_of


@pytest.mark.parametrize(
    ("career", "calendar", "expected", "said"),
    [
        (spells, np.ones_like, ("burst", None, "none"), "They come and go"),
        (steady, lambda day: np.exp(-day / 600), ("none", None, "none"), "no slowing is shown"),
        (leaving, np.ones_like, ("ages", "leaving", "none"), "Mostly they leave"),
        (thinned(steady, fading), np.ones_like, ("ages", "slowing", "slows"), "They slow down."),
        (thinned(leaving, fading), np.ones_like, ("ages", "both", "slows"), "slow down, and leave"),
        (
            thinned(leaving, lambda age: 1 - 0.9 * fading(age)),
            np.ones_like,
            ("ages", "leaving", "quickens"),
            "speed up",
        ),
    ],
)
def test_planted_careers(session, career, calendar, expected, said):
    found = measured(session, world(career, calendar))
    assert (found.ageing, found.cause, found.pace) == expected and said in words.of_lifetime(found)[1].text
    (row,) = exported(session, "summary", snapshots=20)
    assert (row["cause"] or None, row["pace"], float(row["returns"])) == (*expected[1:], found.returns)


def test_leaving_is_found_where_a_few_hubs_stay_and_grow(session):
    def career(rng, level):
        return 1000 * rng.random(4000) ** 0.6 if rng.random() < 0.02 else leaving(rng, level / 2)

    found = measured(session, world(career))
    assert found.fall < 1.5 and (found.ageing, found.cause) == ("ages", "leaving")


def test_retention_equals_a_literal_table_of_calendar_months(session, monkeypatch):
    monkeypatch.setattr(counting, "_EDGES_FOR_A_SLICE", 3000)
    monkeypatch.setattr("store.queries.ageing._BATCH_EDGES", 4000)
    who, _, times = data = planted(fading)
    found = measured(session, data, since="2000")
    month = times.astype("datetime64[s]").astype("datetime64[M]")
    newcomers = np.flatnonzero(times[:900] >= times.min() + 0.05 * np.ptp(times))
    expected = {}
    for each in newcomers:
        # The log ends on 9 April.
        for active in {*month[who == each]} - {np.datetime64("2020-04")}:
            cell = str(month[each]), int((active - month[each]).astype(int))
            expected[cell] = expected.get(cell, 0) + 1
    rows = exported(session, "retention", since="2000")
    cells = {(row["cohort"], int(row["age"])): int(row["active"]) for row in rows if row["active"] != "0"}
    assert {cell: count for cell, count in cells.items() if cell[0] != "all"} == expected
    assert cells["all", 3] == sum(count for (_, age), count in expected.items() if age == 3)
    curve, heat_map = figure.retention({"n": found.retention}, Settings()).axes[:2]
    assert curve.lines[0].get_ydata()[2] == float(next(row for row in rows if row["age"] == "3")["share"])
    first = found.retention.cohorts[0].active
    assert heat_map.images[0].get_array()[0, 0] == first[1] / first[0]


@pytest.mark.parametrize(
    ("name", "cause", "ratios", "returns"),
    [("soc-sign-bitcoin-alpha", "both", (2.7, 2.2), 0.17), ("list-r-devel", "leaving", (1.8, 0.9), 0.05)],
)
def test_real_networks_against_an_independent_implementation(session, shared, name, cause, ratios, returns):
    listed = [*listed_networks(shared / "data"), *listed_networks(shared / "data" / "more")]
    import_network(session, next(each for each, _ in listed if each.name == name))
    found = lifetimes(session, [name], Settings())[name]
    assert (found.cause, found.returns) == (cause, pytest.approx(returns, abs=0.01))
    assert found.careers.pace_ratios == pytest.approx(ratios, abs=0.1)
