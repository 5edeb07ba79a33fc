"""Tries the lifetime where the truth is known, and prints the figures of docs/lifetime.md.

    python benchmarks/lifetime_truths.py [--seeds N] [careers] [own] [closed] [worlds] [coarse] [real] [paper]

It needs the test data, which holds the generators of worlds, the real networks and the independent results.
"""

import argparse
import csv
import runpy
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from measure import SHARED

from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.maths.resampling import cosines
from pinf_tui.curves.stored import analyse
from pinf_tui.datasets.fetching import listed_networks
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.lifetime.stored import lifetimes

WORLDS, CAREERS = (runpy.run_path(str(SHARED / "tools" / f"make_{name}.py")) for name in ("ageing", "careers"))
PARTICIPANTS = 4000
DAY, DAYS_IN_A_YEAR = 86_400, 365.25
# The cause, and the pace. Any verdict but `ages` is right where there is no cause.
TRUTHS = {
    **dict.fromkeys(["constant", "spells", "gaps"], (None, "none")),
    **dict.fromkeys(["leaving", "passing"], ("leaving", "none")),
    "slowing": ("slowing", "slows"),
    "both": ("both", "slows"),
    "learning": ("leaving", "quickens"),
    "rising": (None, "quickens"),
}


def sessions(rng, level, left):
    """Nobody changes: four visits a year, each a flurry of events over some days."""
    visits = rng.uniform(-1, left, rng.poisson(4 * (left + 1)))
    ages = np.repeat(visits, rng.poisson(3 * level, len(visits)))
    ages = ages + rng.exponential(0.02, len(ages))
    return ages[(ages >= 0) & (ages < left)]


def contracts(rng, level, left):
    """One pace, for a term of six months that is renewed six times in ten."""
    length = min(0.5 * rng.geometric(0.4), left)
    return np.r_[0, rng.uniform(0, length, rng.poisson(40 * level * length))]


def settling(rng, level, left):
    """Nobody leaves, and after nine months the pace drops to a third."""
    ages = rng.uniform(0, left, rng.poisson(30 * level * left))
    return np.r_[0, ages[(ages < 0.75) | (rng.random(len(ages)) < 1 / 3)]]


OWN_TRUTHS = {sessions: (None, "none"), contracts: ("leaving", "none"), settling: ("slowing", "slows")}


def lifetime_of(session, request):
    name = import_network(session, replace(request, replace=True)).network.name
    return lifetimes(session, [name], Settings())[name]


def of_edges(session, edges, times=None):
    data = edges[:, 0], edges[:, 1], edges[:, 2] if times is None else times
    return lifetime_of(session, ImportRequest(name="world", data=data))


def try_careers(session, seeds, truths):
    for career, (cause, pace) in truths.items():
        found = [
            of_edges(session, CAREERS["edges"](CAREERS["CAREERS"].get(career, career), calendar, seed=seed))
            for calendar, seed in product(CAREERS["CALENDARS"], range(seeds))
        ]
        right = sum(each.cause == cause and (each.ageing == "ages") == bool(cause) for each in found)
        wrong_pace = sum(each.pace not in (pace, "none", "unknown") for each in found)
        shown = f"pace shown in {sum(each.pace == pace for each in found)}, wrong in {wrong_pace}"
        verdicts = dict(Counter(str(each.ageing) for each in found))
        print(
            f"{getattr(career, '__name__', career)}: right in {right} of {len(found)}; {shown}; {verdicts}", flush=True
        )


def try_closed(session, seeds):
    careers = [*CAREERS["CAREERS"].values(), *OWN_TRUTHS]
    worlds = (
        CAREERS["edges"](*each, "closed", 1500, seed)
        for *each, seed in product(careers, CAREERS["CALENDARS"], range(seeds))
    )
    print("closed arrivals:", dict(Counter(str(of_edges(session, edges).ageing) for edges in worlds)), flush=True)


def planted_rate(ageing, bin_):
    """Links a day: the generator's mean level times its ageing, over the ages that newcomers live in the bin."""
    years = np.linspace(bin_.age_from, bin_.age_to, 2001) / DAYS_IN_A_YEAR
    reaching = np.maximum(0.95 * WORLDS["YEARS"] - years, 0)
    level = np.exp(0.5) * (12 if ageing == "none" else 100)
    return level * np.average(WORLDS["AGEING"][ageing](years), weights=reaching) / DAYS_IN_A_YEAR


def try_worlds(session, seeds):
    for world, ageing in product(WORLDS["CALENDAR"], WORLDS["AGEING"]):
        found = [of_edges(session, WORLDS["edges"](world, ageing, PARTICIPANTS, seed)) for seed in range(seeds)]
        bins = [bin_ for each in found for bin_ in each.bins if bin_.age_from >= 7]
        covered = sum(each.low <= planted_rate(ageing, each) <= each.high for each in bins)
        band = f"; the band covers {covered} of {len(bins)}" if world == "steady" else ""
        print(f"{world}, {ageing}: {dict(Counter(f'{each.ageing} {each.cause}' for each in found))}{band}", flush=True)


def coarsened(times, rng):
    def floored(unit):
        return times.astype("datetime64[s]").astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(np.int64)

    months, years = floored("M"), floored("Y")
    yield "5 days", times // (5 * DAY) * (5 * DAY)
    yield "half months", months + 15 * DAY * (times - months >= 15 * DAY)
    yield "months", months
    yield "30.4 days", np.round(times / (30.4 * DAY)).astype(np.int64) * round(30.4 * DAY)
    yield "years as dates", years
    yield "years", 1970 + np.round(years / DAY / DAYS_IN_A_YEAR).astype(int)
    yield "nearest years", 1970 + np.round(times / DAY / DAYS_IN_A_YEAR).astype(int)
    yield "months, 1% exact", np.where(rng.random(len(times)) < 0.01, times, months)
    yield "0.5% years later", times + (rng.random(len(times)) < 0.005) * 6 * 365 * DAY


def try_coarse_times(session, seeds):
    worst = {}
    for seed in range(seeds):
        edges = CAREERS["edges"](CAREERS["CAREERS"]["constant"], seed=seed)
        for name, times in coarsened(edges[:, 2], np.random.default_rng(seed)):
            found = of_edges(session, edges, times)
            planted = 12 * np.exp(0.5) / (DAYS_IN_A_YEAR if found.unit == "days" else 1)
            rates = [rate for each in found.bins if each.gains >= 1500 for rate in (each.rate, each.same_time)]
            worst[name] = max(worst.get(name, 0), *(abs(rate / planted - 1) for rate in rates))
    print("furthest from the planted rate:", {name: f"{gap:.0%}" for name, gap in worst.items()}, flush=True)


def compare_with_expected(session):
    """Where the reading leaves the log as it is, up to the scale of the two views."""
    with (SHARED / "expected" / "lifetime.csv").open() as file:
        expected = list(csv.DictReader(file))
    worst, compared = 0, 0
    for request, _ in listed_networks(SHARED / "data"):
        found, rows = lifetime_of(session, request), [row for row in expected if row["network"] == request.name]
        if found.step or "Left out" in found.reading or not rows:
            continue
        compared += 1
        scale = float(rows[0]["rate"]) / found.bins[0].rate
        for bin_, row in zip(found.bins, rows, strict=True):
            for column, factor in {"gains": 1, "rate": scale, "same_time": scale, "active": 1}.items():
                worst = max(worst, abs(factor * getattr(bin_, column) / float(row[column]) - 1) if row[column] else 0)
    print(f"largest relative difference from the independent implementation, on {compared} networks: {worst:.1e}")


def show_what_h_misses(session):
    """H falls in a growing network without ageing, and stays when citations go to random earlier papers."""
    for request, _ in listed_networks(SHARED / "data"):
        if request.name in ("cit-HepPh", "sx-mathoverflow"):
            import_network(session, replace(request, replace=True))
    import_network(
        session, ImportRequest(name="growing", data=tuple(WORLDS["edges"]("steady", "none", PARTICIPANTS, 0).T))
    )
    with duckdb.connect(session.workspace.edges_file(session.workspace.find("cit-HepPh")), read_only=True) as database:
        source, time = database.sql("select source, time from edges").fetchnumpy().values()
    papers, first_rows = np.unique(source, return_index=True)
    papers, published = papers[np.argsort(first_rows)], time[np.sort(first_rows)]
    earlier = np.searchsorted(published, time)
    source, time, earlier = (column[earlier > 0] for column in (source, time, earlier))
    target = papers[np.random.default_rng(0).integers(earlier)]
    import_network(session, ImportRequest(name="rewired", data=(source, target, time.astype("datetime64[us]"))))
    found = [analyse(session, name, Settings()) for name in ("growing", "sx-mathoverflow", "cit-HepPh", "rewired")]
    for each in found:
        curve = f"H is {each.grade('paper')}, with a half-life of {each.fit.main_curve.half_life()}"
        print(f"{each.network}: {each.lifetime.ageing}, fall {each.lifetime.fall:.2f}; {curve}")
    for estimator in found[-1].fit.curves:
        agreement = cosines(*(np.array(each.curve(estimator).h[0]) for each in found[2:]))
        print(f"  cosine of the {estimator} curves, real and rewired: {agreement:.3f}")


PARTS = {
    "careers": lambda session, seeds: try_careers(session, seeds, TRUTHS),
    "own": lambda session, seeds: try_careers(session, seeds, OWN_TRUTHS),
    "closed": try_closed,
    "worlds": try_worlds,
    "coarse": try_coarse_times,
    "real": lambda session, _: compare_with_expected(session),
    "paper": lambda session, _: show_what_h_misses(session),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    with TemporaryDirectory() as home:
        for part in given.parts:
            PARTS[part](Session(Path(home)), given.seeds)
