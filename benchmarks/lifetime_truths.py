"""Tries the lifetime where the truth is known, and prints the figures of docs/lifetime.md.

    python benchmarks/lifetime_truths.py [SEEDS]

It needs the test data, which holds the generator of worlds, the real networks and the independent results.
"""

import csv
import os
import runpy
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np

from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.maths.resampling import cosines
from pinf_tui.curves.stored import analyse
from pinf_tui.datasets.fetching import listed_networks
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.lifetime.stored import lifetimes

SHARED = Path(os.environ.get("PINF_TUI_TEST_DATA") or Path(__file__).parents[2] / "shared")
WORLDS = runpy.run_path(str(SHARED / "tools" / "make_ageing.py"))
PARTICIPANTS = 4000
DAYS_IN_A_YEAR = 365.25


def lifetime_of(session, request):
    name = import_network(session, replace(request, replace=True)).network.name
    return lifetimes(session, [name], Settings())[name]


def planted_rate(ageing, bin_):
    """Links a day: the generator's mean level times its ageing, over the ages that newcomers live in the bin."""
    years = np.linspace(bin_.age_from, bin_.age_to, 2001) / DAYS_IN_A_YEAR
    reaching = np.maximum(0.95 * WORLDS["YEARS"] - years, 0)
    level = np.exp(0.5) * (12 if ageing == "none" else 100)
    return level * np.average(WORLDS["AGEING"][ageing](years), weights=reaching) / DAYS_IN_A_YEAR


def try_worlds(session, seeds):
    for world in WORLDS["CALENDAR"]:
        for ageing in WORLDS["AGEING"]:
            verdicts, covered = Counter(), []
            for seed in range(seeds):
                edges = WORLDS["edges"](world, ageing, PARTICIPANTS, seed)
                found = lifetime_of(session, ImportRequest(name="world", data=tuple(edges.T)))
                verdicts[found.ageing.value] += 1
                covered += [
                    each.low <= planted_rate(ageing, each) <= each.high for each in found.bins if each.age_from >= 7
                ]
            band = f"; the band covers {sum(covered)} of {len(covered)}" if world == "steady" else ""
            print(f"{world}, {ageing}: {dict(verdicts)}{band}", flush=True)


def show_growth_alone(session):
    import_network(
        session, ImportRequest(name="growing", data=tuple(WORLDS["edges"]("steady", "none", PARTICIPANTS, 0).T))
    )
    for name in ("growing", "sx-mathoverflow"):
        found = analyse(session, name, Settings())
        half_life = found.fit.main_curve.half_life()
        print(f"{name}: {found.lifetime.ageing}; H is {found.grade('paper')}, with a half-life of {half_life}")


def compare_with_expected(session):
    with (SHARED / "expected" / "lifetime.csv").open() as file:
        expected = list(csv.DictReader(file))
    worst = 0
    for request, _ in listed_networks(SHARED / "data"):
        rows = [row for row in expected if row["network"] == request.name]
        for bin_, row in zip(lifetime_of(session, request).bins, rows, strict=True):
            columns = [column for column in ("gains", "rate", "same_time", "active") if row[column]]
            worst = max(worst, *(abs(getattr(bin_, column) / float(row[column]) - 1) for column in columns))
    print(f"largest relative difference from the independent implementation: {worst:.1e}")


def rewire(session, name):
    """Each citation goes to a random paper that was published earlier."""
    with duckdb.connect(session.workspace.edges_file(session.workspace.find(name)), read_only=True) as database:
        source, time = database.sql("select source, time from edges").fetchnumpy().values()
    papers, first_rows = np.unique(source, return_index=True)
    papers, published = papers[np.argsort(first_rows)], time[np.sort(first_rows)]
    earlier = np.searchsorted(published, time)
    source, time, earlier = (column[earlier > 0] for column in (source, time, earlier))
    target = papers[np.random.default_rng(0).integers(earlier)]
    import_network(session, ImportRequest(name="rewired", data=(source, target, time.astype("datetime64[us]"))))
    real, rewired = (analyse(session, each, Settings()) for each in (name, "rewired"))
    for each in (real, rewired):
        print(f"{each.network}: {each.lifetime.ageing}, fall {each.lifetime.fall:.2f}; H is {each.grade('paper')}")
    for estimator, curve in real.fit.curves.items():
        agreement = cosines(np.array(curve.h[0]), np.array(rewired.curve(estimator).h[0]))
        print(f"  cosine of the {estimator} curves: {agreement:.3f}")


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        session = Session(Path(home))
        compare_with_expected(session)
        rewire(session, "cit-HepPh")
        show_growth_alone(session)
        try_worlds(session, int(sys.argv[1]) if len(sys.argv) > 1 else 10)
