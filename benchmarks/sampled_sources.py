"""How close the default H of a path measure is to the exact one, for networks in the workspace.

python benchmarks/sampled_sources.py NAME... [--influence betweenness] [--snapshots T] [--seeds 5] [--exact-steps N]
"""

import argparse
import time

import numpy as np

from pinf_tui.core.session import Session
from pinf_tui.core.settings import PATH_MEASURES, Settings
from pinf_tui.curves.maths import centrality
from pinf_tui.curves.maths.resampling import cosines
from pinf_tui.curves.stored import analyse

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("names", nargs="+")
parser.add_argument("--influence", choices=PATH_MEASURES, default="betweenness")
parser.add_argument("--snapshots", type=int, default=Settings.snapshots)
parser.add_argument("--seeds", type=int, default=5)
parser.add_argument("--threads", type=int)
parser.add_argument(
    "--exact-steps",
    type=float,
    default=centrality.EXACT_STEPS,
    help="A lower limit makes small networks sample. Its results are stored, so use a workspace of its own.",
)
arguments = parser.parse_args()
centrality.EXACT_STEPS = arguments.exact_steps
session = Session(threads=arguments.threads)


def timed_fit(name, **settings):
    started = time.process_time()
    fit = analyse(session, name, Settings(arguments.snapshots, influence=arguments.influence, **settings)).fit
    return fit, time.process_time() - started


print("| Network | Seed | Sources | CPU s | Exact, CPU s | Cosines to exact |\n|---|---|---|---|---|---|")
for name in arguments.names:
    exact, exact_seconds = timed_fit(name, exact=True)
    for seed in range(arguments.seeds):
        fit, seconds = timed_fit(name, seed=seed)
        agreement = ", ".join(
            f"{estimator} {cosines(np.array(curve.h[0]), np.array(exact.curves[estimator].h[0])):.4f}"
            for estimator, curve in fit.curves.items()
        )
        sources = fit.sampled_sources or "all"
        print(f"| {name} | {seed} | {sources} | {seconds:.0f} | {exact_seconds:.0f} | {agreement} |", flush=True)
