"""Try the tests of groups on known truths, and print how often each finds a difference.

    python benchmarks/validate_groups.py cohorts [--runs 100] [--worlds NAME...]
    python benchmarks/validate_groups.py attributes [--runs 20]
    python benchmarks/validate_groups.py networks NAME... [--runs 200] [--home DIR]

`cohorts` generates logs with identical cohorts, from their beginning and from mid-life, and logs in which those who
arrive after a date are 40% less active. `attributes` plants two groups. `networks` gives each of your networks random
labels and labels that only follow arrival, and shows how often a random group's interval covers the truth.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import numpy as np

from pinf_tui.core.job import start_job
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.core.workers import Array
from pinf_tui.curves.compute import find_gains
from pinf_tui.datasets.attributes import set_attributes
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.groups.compute import Labelling, age_bounds, as_stored, by_cohort, compare, count_members, looked_up
from pinf_tui.groups.maths.gains import compare_gains
from pinf_tui.groups.result import Grouping, Groups
from pinf_tui.groups.stored import compare_groups

Random = np.random.Generator
YEARS, SECONDS_IN_A_YEAR, START = 5, 31_557_600, 1_400_000_000
MIDDLE = datetime.fromtimestamp(START + YEARS / 2 * SECONDS_IN_A_YEAR, UTC).date().isoformat()
PARTICIPANTS, YEARS_BEFORE_THE_LOG, DROP = 3_000, 5, 0.4
# Each takes the participants' places in the order of arrival, from 0 to 1, and gives labels that mean nothing else.
NULL_LABELS: dict[str, Callable[[Array, Random], Array]] = {
    "random halves": lambda place, rng: rng.integers(2, size=len(place)),
    "five random groups": lambda place, rng: rng.integers(5, size=len(place)),
    "the earliest": lambda place, rng: place < rng.uniform(0.02, 0.6),
    "mostly early": lambda place, rng: place < rng.random(len(place)),
}
# The second group's level, and the years in which its rate falls by a factor of e. The first has 1 and 1.
PLANTED = {"alike": (1, 1), "1.3 times as active": (1.3, 1), "fading in 0.7 years": (1, 0.7), "in 0.3 years": (1, 0.3)}


def fading(level: Array, rng: Random, years: Array | float = 1) -> tuple[Array, Array]:
    """Like each world, whose event it is and at what age in years. Here a rate falls by a factor of e in `years`."""
    who = np.repeat(np.arange(len(level)), rng.poisson(level * rng.lognormal(3, 1, len(level))))
    return who, rng.exponential(np.broadcast_to(years, len(level))[who])


def lasting(level: Array, rng: Random) -> tuple[Array, Array]:
    """One low rate for life, so that veterans are slow to show."""
    life = YEARS + YEARS_BEFORE_THE_LOG
    who = np.repeat(np.arange(len(level)), rng.poisson(level * life * rng.lognormal(1.5, 1, len(level))))
    return who, rng.uniform(0, life, len(who))


def forum(level: Array, rng: Random) -> tuple[Array, Array]:
    """Half never return. The others come for bursts of events until they leave, at rates with no finite variance."""
    count = len(level)
    stay = rng.lognormal(-0.5, 1.2, count) * (rng.random(count) < 0.5)
    rate = 6 * (1 + rng.pareto(1.5, count))
    visitor = np.repeat(np.arange(count), rng.poisson(np.minimum(level * rate * stay, 5_000)))
    visit = np.repeat(np.arange(len(visitor)), rng.geometric(0.4, len(visitor)))
    return visitor[visit], rng.uniform(0, stay[visitor])[visit] + rng.exponential(1e-4, len(visit))


WORLDS: dict[str, Callable[[Array, Random], tuple[Array, Array]]] = {
    "fading": fading,
    "lasting": lasting,
    "forum": forum,
}


def import_log(session: Session, born: Array, who: Array, ages: Array) -> None:
    """Arriving is an event too. Two events of the logged years that follow each other make one edge."""
    who, when = np.append(who, np.arange(len(born))), np.append(born[who] + ages, born)
    logged = np.flatnonzero((when >= 0) & (when < YEARS))
    order = logged[np.argsort(when[logged])][: len(logged) // 2 * 2]
    edges = (who[order[::2]], who[order[1::2]], START + (when[order[::2]] * SECONDS_IN_A_YEAR).astype(int))
    import_network(session, ImportRequest(data=edges, name="planted", replace=True))


def cohorts(session: Session, world: str, seed: int, *, mid_life: bool, drop: float) -> dict[str, Groups]:
    rng = np.random.default_rng(seed)
    born = rng.uniform(-YEARS_BEFORE_THE_LOG if mid_life else 0, YEARS, PARTICIPANTS)
    import_log(session, born, *WORLDS[world](np.where(born < YEARS / 2, 1, 1 - drop), rng))
    settings, found = Settings(seed=seed), {}
    with start_job(session, session.workspace.find("planted")) as job:
        reading = job.read(settings)
        for period in [MIDDLE] if drop else [MIDDLE, "year", "quarter"]:
            labelling, ages = by_cohort(job, reading, Grouping(period), None)
            found[period] = compare(job, reading, ages, labelling, None, settings, Grouping(period))
    return found


def attributes(session: Session, level: float, years: float, seed: int, participants: int = 2_000) -> Groups:
    rng = np.random.default_rng(seed)
    born, team = rng.uniform(0, YEARS, participants), rng.integers(2, size=participants)
    import_log(session, born, *fading(np.where(team, level, 1), rng, np.where(team, years, 1)))
    set_attributes(session, "planted", {"id": np.arange(participants), "team": team})
    return compare_groups(session, "planted", Settings(seed=seed), group="team")


def relabelled(session: Session, name: str, kind: str, runs: int) -> Iterator[Groups]:
    with start_job(session, session.workspace.find(name)) as job:
        reading, gains = job.read(Settings()), find_gains(job, job.select(Settings()), Settings())
        (ids,) = job.engine.arrays("select id from network.participants order by first_edge, id")
        for seed in range(runs):
            labels = NULL_LABELS[kind](np.linspace(0, 1, len(ids)), np.random.default_rng([1, seed])).astype(int)
            names = [str(label) for label in range(labels.max() + 1)]
            labelling = Labelling(names, lambda wanted, _, labels=labels: looked_up(wanted, ids, labels, 0))
            ages = age_bounds(reading, None)
            yield compare(job, reading, ages, labelling, gains, Settings(seed=seed), Grouping(group=kind))


def show_coverage(session: Session, name: str, runs: int) -> None:
    """A random group's true mean is everyone's. Its gains are also halved by chance, and tripled."""
    with start_job(session, session.workspace.find(name)) as job:
        reading = job.read(Settings())
        everyone = Labelling(["all"], lambda ids, _: np.zeros(len(ids), int))
        members = count_members(job, reading, everyone, as_stored(reading, age_bounds(reading, None)))
    by_birth = np.argsort(members.births, kind="stable")
    gains, rng = members.gains[by_birth[members.is_compared[by_birth]]], np.random.default_rng(0)
    for size, level in product([size for size in (10, 100, 1000) if 2 * size < len(gains)], (1, 0.5, 3)):
        covered = []
        for _ in range(runs):
            labels = (rng.permutation(len(gains)) < size).astype(int)
            changed = np.where(labels, rng.binomial(gains, level) if level < 1 else gains * level, gains)
            found = compare_gains(changed[:, None], labels, np.ones(2, bool), rng, by_arrival=True)
            covered.append(found.low[1] <= level * gains.mean() <= found.high[1])
        print(f"{f'{name}, {size} members at {level} times the level':<54} covered: {np.mean(covered):6.1%}")


def show(title: str, runs: list[Groups]) -> None:
    """A run counts if any of its groups is said to differ."""
    found = {
        "p": [any(group.gain_differs for group in run.groups) for run in runs],
        "p_retained": [any(group.retention_differs for group in run.groups) for run in runs],
    }
    if runs[0].grouping.cohorts:
        found["p_trend"] = [bool(run.gain_trend and run.gain_trend.is_shown) for run in runs]
        found["p_trend_retained"] = [bool(run.retention_trend and run.retention_trend.is_shown) for run in runs]
    else:
        found["p_curve"] = [any(group.curve_differs for group in run.groups) for run in runs]
    found["untested"] = [all(group.p is None for group in run.groups) for run in runs]
    print(f"{title:<46}", *(f"{name}: {np.mean(each):4.0%}" for name, each in found.items()), sep="  ", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["cohorts", "attributes", "networks"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--runs", type=int)
    parser.add_argument("--worlds", nargs="+", choices=WORLDS, default=list(WORLDS))
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    seeds = range(arguments.runs or {"cohorts": 100, "attributes": 20, "networks": 200}[arguments.what])
    with tempfile.TemporaryDirectory() as home:
        scratch = Session(Path(home), threads=1)
        if arguments.what == "cohorts":
            for name, lost, is_late in product(arguments.worlds, (0, DROP), (False, True)):
                results = [cohorts(scratch, name, seed, mid_life=is_late, drop=lost) for seed in seeds]
                case = f"{name}, {'mid-life' if is_late else 'beginning'}, {'drop' if lost else 'alike'}"
                for by in results[0]:
                    show(f"{case}, {by}", [result[by] for result in results])
        elif arguments.what == "attributes":
            for truth, parameters in PLANTED.items():
                show(truth, [attributes(scratch, *parameters, seed) for seed in seeds])
        else:
            own = Session(arguments.home) if arguments.home else Session()
            for network in arguments.names:
                show_coverage(own, network, len(seeds))
                for labelled in NULL_LABELS:
                    show(f"{network}, {labelled}", list(relabelled(own, network, labelled, len(seeds))))
