"""Fetches the paper's networks, and prints its tables beside ours and draws its figures.

python benchmarks/reproduce_paper.py OUTPUT_FOLDER [--from FOLDER_OF_DOWNLOADS]
"""

import argparse
import sys
from pathlib import Path
from statistics import fmean, median

from pinf_tui.comparison.stored import compare
from pinf_tui.core.errors import PinfError
from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse
from pinf_tui.datasets import fetching
from pinf_tui.exports import export

# The mean over rho of the cosines in the paper's Table 2, for the networks that we have checked.
PAPER_COSINES = {
    "sx-mathoverflow": 0.973,
    "sx-mathoverflow-a2q": 0.957,
    "sx-mathoverflow-c2q": 0.967,
    "sx-mathoverflow-c2a": 0.95,
    "sx-askubuntu-a2q": 0.93,
    "CollegeMsg": 0.843,
    "soc-sign-bitcoin-alpha": 0.77,
    "soc-sign-bitcoin-otc": 0.827,
    "cit-HepPh": 1.0,
    "cit-HepTh": 1.0,
    "cit-Patents-DK": 1.0,
    "cit-Patents-ES": 1.0,
    "cit-Patents-IL": 1.0,
    "cit-Patents-SU": 1.0,
    "email-Eu-core-temporal": 0.99,
    "email-Eu-Dept1": 0.903,
    "email-Eu-Dept2": 0.963,
    "email-Eu-Dept3": 0.897,
    "email-Eu-Dept4": 0.967,
}
FIGURES = [
    ("curves", {}),
    ("curves", {"by_domain": True}),
    ("similarity", {}),
    ("similarity", {"measure": "dtw-avg"}),
]


def mean_cosine(name, resample):
    runs = [analyse(session, name, Settings(resample=resample, seed=seed)) for seed in range(5)]
    return fmean(row.cosine for run in runs for row in run.stability["paper"].uniqueness)


def nearest_has_own_domain(comparison, *, other_families):
    def is_right(own, distances):
        others = [
            (distance, other.domain)
            for distance, other in zip(distances, comparison.analyses, strict=True)
            if other is not own and not (other_families and other.family == own.family)
        ]
        return bool(others) and min(others)[1] == own.domain

    return sum(map(is_right, comparison.analyses, comparison.distances))


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("output", type=Path)
parser.add_argument("--from", dest="downloads", type=Path)
arguments = parser.parse_args()
session = Session(arguments.output / "workspace")

print("| Network | Nodes | Edges | Table 1 | Table 2 cosine | Bootstrap | Folds |\n|---|---|---|---|---|---|---|")
for entry in fetching.catalogue():
    try:
        fetched = fetching.fetch(session, entry, arguments.downloads)
    except PinfError as error:
        print(f"Skipped: {error}", file=sys.stderr)
        continue
    report = fetched.imported.network.report
    table_1 = f"{entry.nodes:,} and {entry.edges:,}" if fetched.difference else "the same"
    ours = " | ".join(f"{mean_cosine(entry.name, resample):.3f}" for resample in ("bootstrap", "folds"))
    theirs = f"{PAPER_COSINES[entry.name]:.3f}" if entry.name in PAPER_COSINES else ""
    print(f"| {entry.name} | {report.nodes:,} | {report.edges:,} | {table_1} | {theirs} | {ours} |")

comparison = compare(session, [], Settings())
for other_families, label in ((False, "any network"), (True, "another family")):
    right = nearest_has_own_domain(comparison, other_families=other_families)
    print(f"\nThe nearest curve of {label} has the right domain for {right} of {len(comparison.names)}.")
if comparison.domain_test:
    print(f"\n{comparison.domain_test.sentence()}")
curves = [analysis.curve("paper") for analysis in comparison.analyses]
explained = [curve.explained for curve in curves]
print(f"\nOne role explains {min(explained):.0%} to {max(explained):.0%} of M*.")
print(f"A median of {median(curve.effective_participants for curve in curves):.0f} participants set the curve.")
for number, (kind, options) in enumerate(FIGURES, 1):
    for suffix in ("pdf", "png"):
        export(
            session,
            ExportRequest(kind, output=str(arguments.output / f"figure-{number}.{suffix}"), force=True, **options),
        )
