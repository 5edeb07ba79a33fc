"""Runs pinf-tui and its rivals in turn, checks that they agree, and prints a Markdown table.

python benchmarks/run.py FOLDER [GROUP...] [--repeats N]

FOLDER keeps the generated inputs, about 7 GB, between runs.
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
import numpy as np
from measure import COMMAND, SHARED, in_turn, ours, report, rival, run

import pinf_tui
from pinf_tui.method import synthetic
from pinf_tui.model.settings import Settings
from pinf_tui.workflows.analysis import analyse
from pinf_tui.workflows.session import Session

SMALL, MEDIUM, LARGE = 1_440_000, 14_400_000, 100_000_000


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
    for path in [*large, shuffled(large[0]), *real, shuffled(real[0])]:
        our_cost, their_cost, reading = in_turn(
            repeats,
            partial(ours, home, "analyze", path, fresh=True),
            partial(rival, "script", SHARED / "tools" / "baseline.py", path, answer),
            partial(rival, "read_only", path),
        )
        assert cosine_with_rival(path.stem) > 0.9999
        report(
            f"`analyze {path.name}`", our_cost, their_cost, f"DuckDB reading: {reading.seconds / our_cost.seconds:.0%}"
        )


def memory():
    runs = [partial(ours, home, "analyze", generated(n), "--memory-limit", "2GB", fresh=True) for n in (MEDIUM, LARGE)]
    medium, large = in_turn(1, *runs)
    ratio = large.seconds / LARGE / (medium.seconds / MEDIUM)
    report("100M edges, `--memory-limit 2GB`", large, note=f"{ratio:.2f}x the time per edge at 14.4M")


def stored():
    path = generated(SMALL)
    first, again = in_turn(
        repeats, partial(ours, home, "analyze", path, fresh=True), partial(ours, home, "analyze", "--snapshots", 300)
    )
    report("New `--snapshots`, against the first run", again, first)
    for arguments in (["--help"], ["list"], ["export", "curves"]):
        report(
            f"`{' '.join(arguments)}`",
            *in_turn(3 * repeats, partial(run, COMMAND, *arguments, *["--home", home] * (arguments != ["--help"]))),
        )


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
        exact, loop = in_turn(1, partial(analyze, "--exact"), partial(rival, "centrality", measure, path, answer))
        assert cosine_with_rival(path.stem, influence=measure, exact=True) > 0.999999
        report(f"Exact {measure}, CollegeMsg", exact, loop)
    (sampled,) = in_turn(repeats, analyze)
    cosines = [cosine_with_rival(path.stem, influence="betweenness", seed=seed) for seed in range(5)]
    report(
        "Sampled betweenness",
        sampled,
        loop,
        "cosine to exact H, five seeds: " + ", ".join(f"{c:.3f}" for c in cosines),
    )


def add_networks(numbers):
    for number in numbers:
        pinf_tui.analyze(synthetic.generate(synthetic.KINDS[number % 3], number), name=f"net-{number:03}", home=home)


def similarity():
    def compare(*options):
        shutil.rmtree(home / "cache")
        return ours(home, "compare", *options)

    shutil.rmtree(home, ignore_errors=True)
    add_networks(range(200))
    both, one = in_turn(repeats, partial(compare, "--threads", 2), partial(compare, "--threads", 1))
    report("DTW of 200 networks, against one thread", both, one)
    add_networks([200])
    report("One more network, against all", ours(home, "compare"), both)


def app():
    shutil.rmtree(home, ignore_errors=True)
    add_networks(range(100))
    runs = [app_latency.first_paint(home, "net-000") for _ in range(2 * repeats + 1)]
    panes, rows = map(statistics.median, zip(*runs, strict=True))
    print(f"| First paint, 100 networks | {panes:.2f} s | | | list filled at {rows:.2f} s |")
    for job, (milliseconds, keys) in app_latency.key_to_paint(home, generated(MEDIUM)).items():
        print(f"| Key to paint during {job} | {milliseconds:.0f} ms | | | 95th percentile of {keys} keys |")


groups = {each.__name__: each for each in (main_job, memory, stored, exports, roles, centralities, similarity, app)}
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("folder", type=Path)
parser.add_argument("groups", nargs="*", help=", ".join(groups))
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()
folder, repeats = arguments.folder.absolute(), arguments.repeats
home, answer = folder / "workspace", folder / "answer.npy"
folder.mkdir(exist_ok=True)
print("| Work | pinf-tui | Rival | Ratio | Note |\n|---|---|---|---|---|")
for group in arguments.groups or groups:
    groups[group]()
