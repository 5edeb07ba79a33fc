"""Runs pinf-tui and its rivals in turn, checks that they agree, and prints a Markdown table.

python benchmarks/run.py FOLDER [GROUP...] [--repeats N]

FOLDER keeps the generated inputs, about 5 GB, between runs.
"""

import argparse
import gzip
import random
import shutil
import statistics
import sys
from functools import partial
from pathlib import Path

import app_latency
import duckdb
import inputs
import numpy as np
from measure import SHARED, in_turn, ours, report, rival, run

import pinf_tui
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse
from pinf_tui.datasets import synthetic

SMALL, MEDIUM, BILLION = 1_440_000, 14_400_000, 10**9


def generated(edges, suffix="txt"):
    path = folder / f"{edges}.{suffix}"
    if not path.exists():
        style = ["--text"] if suffix == "csv" else []
        run(sys.executable, SHARED / "tools" / "make_network.py", edges, path, "--seed", 7, *style)
    return path


def published(name):
    path = folder / f"{name}.txt"
    path.write_bytes(gzip.decompress((SHARED / "data" / "networks" / f"{name}.txt.gz").read_bytes()))
    return path


def shuffled(path):
    lines = path.read_bytes().splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    (copy := path.with_stem(path.stem + "-shuffled")).write_bytes(b"".join(lines))
    return copy


def our_curve(name, **settings):
    return analyse(Session(home), name, Settings(**settings)).curve("paper")


def cosine_with_rival(name, **settings):
    a, b = np.array(our_curve(name, **settings).h[0]), np.load(answer)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def main_job():
    real = [published("sx-mathoverflow"), published("CollegeMsg")]
    large = [generated(edges, suffix) for suffix in ("txt", "csv") for edges in (SMALL, MEDIUM)]
    for path in [*large, shuffled(large[0]), *real]:
        our_cost, their_cost = in_turn(
            repeats,
            partial(ours, home, "analyze", path, fresh=True),
            partial(rival, "script", SHARED / "tools" / "baseline.py", path, answer),
        )
        assert cosine_with_rival(path.stem) > 0.9999
        report(f"`analyze {path.name}`", our_cost, their_cost)


def billion():
    """Only on request: it takes a quarter of an hour, and 50 GB of disk."""
    costs = []
    for edges in (MEDIUM, BILLION):
        if not (path := folder / f"{edges}.parquet").exists():
            inputs.growing_parquet(path, edges)
        costs.append(ours(home, "analyze", path, "--memory-limit", "8GB", fresh=True))
    ratio = costs[1].seconds / BILLION / (costs[0].seconds / MEDIUM)
    report("A billion edges, `--memory-limit 8GB`", costs[1], note=f"{ratio:.2f}x the time per edge of {costs[0]}")


def analyses():
    """Each against a first `analyze` of the file, which imports it too."""

    def unstored(*arguments):
        ours(home, "prune")
        return ours(home, *arguments)

    for edges in (SMALL, MEDIUM):
        path = generated(edges)
        first, without, *others = in_turn(
            repeats,
            partial(ours, home, "analyze", path, fresh=True),
            partial(rival, "without_lifetime", folder / "other", path),
            partial(unstored, "groups", path.stem, "--cohorts", "year"),
            partial(unstored, "forecast", path.stem),
        )
        report(f"`analyze`, {edges:,} edges, against the same without the lifetime", first, without)
        for name, cost in zip(("groups", "forecast"), others, strict=True):
            report(f"`{name}`, {edges:,} edges, against a first `analyze`", cost, first)


def own_algebra():
    path = generated(SMALL)
    own, *with_scipy = in_turn(
        repeats,
        partial(ours, home, "analyze", path, fresh=True),
        *(partial(rival, "with_scipy", part, folder / "other", path) for part in ("lanczos", "sparse")),
    )
    for part, cost in zip(("Lanczos", "sparse products"), with_scipy, strict=True):
        report(f"`analyze`, 1.44M edges, against the same with scipy's {part}", own, cost)


def stored():
    path = generated(SMALL)
    first, again = in_turn(
        repeats, partial(ours, home, "analyze", path, fresh=True), partial(ours, home, "analyze", "--snapshots", 300)
    )
    report("New `--snapshots`, against the first run", again, first)
    for command in ("--help", "list", "export curves"):
        report(f"`{command}`", *in_turn(3 * repeats, partial(ours, home, *command.split())))


def exports():
    ours(home, "analyze", generated(MEDIUM), fresh=True)
    output, database = folder / "export.csv", folder / "export.duckdb"
    for kind in ("weights", "matrix"):
        first = ours(home, "export", kind, "-o", output, "--force")
        database.unlink(missing_ok=True)
        with duckdb.connect(str(database)) as connection:
            connection.execute(f"create table rows as from read_csv('{output}', types = {{'participant': 'varchar'}})")
        costs = in_turn(
            repeats,
            partial(ours, home, "export", kind, "-o", output, "--force"),
            partial(rival, "copy", database, "rows", folder / "copy.csv"),
        )
        assert abs(output.stat().st_size / (folder / "copy.csv").stat().st_size - 1) < 0.01
        report(f"`export {kind}`, 14.4M edges, against COPY", *costs, f"the first time: {first.seconds:.2f} s")


def roles():
    path = published("sx-mathoverflow")
    costs = in_turn(
        repeats, partial(ours, home, "analyze", path, "--roles", 3, fresh=True), partial(rival, "roles", path, answer)
    )
    explained, theirs = our_curve(path.stem, roles=3).explained, np.load(answer)
    assert explained >= theirs - 1e-7
    report("Three roles, sx-mathoverflow", *costs, f"explained {explained:.6f} against {theirs:.6f}")


def centralities():
    path = published("CollegeMsg")
    for measure in ("closeness", "betweenness"):
        analyze = partial(ours, home, "analyze", path, "--influence", measure, fresh=True)
        exact, loop = in_turn(1, analyze, partial(rival, "centrality", measure, path, answer))
        assert cosine_with_rival(path.stem, influence=measure) > 0.999999
        report(f"`--influence {measure}`, CollegeMsg", exact, loop)


def add_networks(numbers):
    for number in numbers:
        pinf_tui.analyze(
            synthetic.generate(synthetic.KINDS[number % len(synthetic.KINDS)], number),
            name=f"net-{number:03}",
            home=home,
        )


def many():
    shutil.rmtree(home, ignore_errors=True)
    add_networks(range(300))
    for command in ("compare", "predict"):
        first, again = ours(home, command), ours(home, command)
        report(f"`{command}`, 300 networks", first, note=f"a repeat: {again.seconds:.2f} s")


def app():
    shutil.rmtree(home, ignore_errors=True)
    add_networks(range(100))
    runs = [app_latency.first_paint(home, "net-000") for _ in range(2 * repeats + 1)]
    panes, rows = map(statistics.median, zip(*runs, strict=True))
    print(f"| First paint, 100 networks | {panes:.2f} s | | | list filled at {rows:.2f} s |")
    for job, (milliseconds, keys) in app_latency.key_to_paint(home, generated(MEDIUM)).items():
        print(f"| Key to paint during {job} | {milliseconds:.0f} ms | | | 95th percentile of {keys} keys |")


usual = (main_job, analyses, own_algebra, stored, exports, roles, centralities, many, app)
groups = {each.__name__: each for each in (*usual, billion)}
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("folder", type=Path)
parser.add_argument("groups", nargs="*", help=", ".join(groups))
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()
folder, repeats = arguments.folder.absolute(), arguments.repeats
home, answer = folder / "workspace", folder / "answer.npy"
folder.mkdir(exist_ok=True)
print("| Work | pinf-tui | Rival | Ratio | Note |\n|---|---|---|---|---|")
for group in arguments.groups or [each.__name__ for each in usual]:
    groups[group]()
