"""Try the tests of groups on known truths, and print how often each finds a difference.

    python benchmarks/validate_groups.py [NAME...] [--labellings 200] [--home DIR]

Each NAME is one of your networks, which is given random labels and labels that only follow the time of arrival.
It also shows how often a random group's interval covers the truth.
Without names, worlds with planted groups are generated and tried instead.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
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
from pinf_tui.groups.compute import Labelling, age_bounds, as_stored, compare, count_members, looked_up
from pinf_tui.groups.maths.gains import compare_gains
from pinf_tui.groups.result import Grouping, Groups
from pinf_tui.groups.stored import compare_groups
from store.queries.births import find_births

# Each takes the participants' places in the order of arrival, from 0 to 1, and gives labels that mean nothing else.
NULL_LABELS: dict[str, Callable[[Array, np.random.Generator], Array]] = {
    "random halves": lambda place, rng: rng.integers(2, size=len(place)),
    "a random tenth": lambda place, rng: rng.random(len(place)) < 0.1,
    "five random groups": lambda place, rng: rng.integers(5, size=len(place)),
    "the earliest": lambda place, rng: place < rng.uniform(0.02, 0.6),
    "mostly early": lambda place, rng: place < rng.random(len(place)),
}
# The second group's level, and the years in which its rate falls by a factor of e. The first has 1 and 1.
PLANTED = {"alike": (1, 1), "1.3 times as active": (1.3, 1), "fading in 0.7 years": (1, 0.7), "in 0.3 years": (1, 0.3)}
YEARS, SECONDS_IN_A_YEAR, START = 5, 31_557_600, 1_400_000_000


def relabelled(session: Session, name: str, kind: str, labellings: int) -> Iterator[Groups]:
    with start_job(session, session.workspace.find(name)) as job:
        edges = job.select(Settings())
        births, gains = find_births(job.engine, edges, "degree"), find_gains(job, edges, Settings())
        (ids,) = job.engine.arrays("select id from network.participants order by first_edge, id")
        for seed in range(labellings):
            labels = NULL_LABELS[kind](np.linspace(0, 1, len(ids)), np.random.default_rng([1, seed])).astype(int)
            names = [str(label) for label in range(labels.max() + 1)]
            labelling = Labelling(names, lambda wanted, _, labels=labels: looked_up(wanted, ids, labels, 0))
            ages = age_bounds(births, None)
            yield compare(job, births, ages, labelling, gains, Settings(seed=seed), Grouping(group=kind))


def show_coverage(session: Session, name: str, trials: int) -> None:
    """A random group's true mean is everyone's. Its gains are also halved by chance, and tripled."""
    with start_job(session, session.workspace.find(name)) as job:
        births = find_births(job.engine, job.select(Settings()), "degree")
        everyone = Labelling(["all"], lambda ids, _: np.zeros(len(ids), int))
        members = count_members(job, births, everyone, as_stored(births, age_bounds(births, None)))
    by_birth = np.argsort(members.births, kind="stable")
    gains, rng = members.gains[by_birth[members.is_compared[by_birth]]], np.random.default_rng(0)
    for size, level in product([size for size in (10, 100, 1000) if 2 * size < len(gains)], (1, 0.5, 3)):
        covered, widths = [], []
        for _ in range(trials):
            labels = (rng.permutation(len(gains)) < size).astype(int)
            changed = np.where(labels, rng.binomial(gains, level) if level < 1 else gains * level, gains)
            found = compare_gains(changed, labels, 2, np.arange(len(gains)), rng)
            covered.append(found.low[1] <= level * gains.mean() <= found.high[1])
            widths.append((found.high[1] - found.low[1]) / (level * gains.mean()))
        title = f"{name}, {size} members at {level} times the level"
        print(f"{title:<54} covered: {np.mean(covered):6.1%}   width: {np.median(widths):.2f} of the mean")


def planted(session: Session, level: float, years: float, seed: int, participants: int = 2_000) -> Groups:
    rng = np.random.default_rng(seed)
    born, team = rng.uniform(0, YEARS, participants), rng.integers(2, size=participants)
    who = np.repeat(np.arange(participants), rng.poisson(rng.lognormal(3, 1, participants) * np.where(team, level, 1)))
    when = born[who] + rng.exponential(np.where(team, years, 1)[who])
    who, when = np.append(who, np.arange(participants)), np.append(when, born)
    # Two events that follow each other make one edge.
    order = np.argsort(when)[: np.count_nonzero(when < YEARS) // 2 * 2]
    edges = (who[order[::2]], who[order[1::2]], START + (when[order[::2]] * SECONDS_IN_A_YEAR).astype(int))
    import_network(session, ImportRequest(data=edges, name="planted", replace=True))
    set_attributes(session, "planted", {"id": np.arange(participants), "team": team})
    return compare_groups(session, "planted", Settings(seed=seed), group="team")


def show(title: str, trials: list[Groups]) -> None:
    """A trial counts if any of its groups is said to differ."""
    gain = np.mean([any(group.gain_differs for group in trial.groups) for trial in trials])
    curve = np.mean([any(group.curve_differs for group in trial.groups) for trial in trials])
    print(f"{title:<50} p: {gain:6.1%}   p_curve: {curve:6.1%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--labellings", type=int, default=200)
    parser.add_argument("--worlds", type=int, default=20)
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    own = Session(arguments.home) if arguments.home else Session()
    for network in arguments.names:
        show_coverage(own, network, arguments.labellings)
        for labelled in NULL_LABELS:
            show(f"{network}, {labelled}", list(relabelled(own, network, labelled, arguments.labellings)))
    if not arguments.names:
        with tempfile.TemporaryDirectory() as home:
            for truth, parameters in PLANTED.items():
                show(truth, [planted(Session(Path(home)), *parameters, seed) for seed in range(arguments.worlds)])
