"""Backtests the forecast on every network that some folders list, and prints the scores beside both rivals.

python benchmarks/forecast_score.py WORKSPACE FOLDER... [--influence degree]
"""

import argparse
from pathlib import Path
from statistics import fmean, median

from pinf_tui.core.session import Session
from pinf_tui.core.settings import DEGREES, Settings
from pinf_tui.datasets.fetching import listed_networks
from pinf_tui.datasets.importing import import_network
from pinf_tui.forecast.stored import forecast

# Coverage says little about a network with fewer sizeable forecasts.
ENOUGH_FOR_COVERAGE = 30

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("workspace", type=Path)
parser.add_argument("folders", type=Path, nargs="+", help="each holds networks.csv and networks/")
parser.add_argument("--influence", choices=DEGREES, help="without it, each network is read by default")
arguments = parser.parse_args()
session, settings = Session(arguments.workspace), Settings.of(influence=arguments.influence)

everything = []
print("| Network | Score | Last period | Total so far | Covered |\n|---|---|---|---|---|")
for folder in arguments.folders:
    for request, _ in listed_networks(folder):
        network = import_network(session, request).network
        tested = forecast(session, network.name, settings).backtest
        if tested.score is None:
            print(f"| {network.name} | cannot be scored | | | |")
            continue
        everything.append(tested)
        scores = f"{tested.score:.3f} | {tested.last_period:.3f} | {tested.total_so_far:.3f}"
        print(f"| {network.name} | {scores} | {tested.covered:,} of {tested.sizeable:,} |", flush=True)

means = [fmean(getattr(each, name) for each in everything) for name in ("score", "last_period", "total_so_far")]
coverage = sum(each.covered for each in everything) / sum(each.sizeable for each in everything)
print(f"| Mean | {' | '.join(f'{mean:.3f}' for mean in means)} | {coverage:.1%} |")
wins = sum(each.score > max(each.last_period, each.total_so_far) for each in everything)
print(f"\nIt beats both rivals on {wins} of {len(everything)} networks.")
coverages = sorted(each.covered / each.sizeable for each in everything if each.sizeable >= ENOUGH_FOR_COVERAGE)
if coverages:
    near = sum(0.75 <= each <= 0.9 for each in coverages)
    print(f"Coverage is 75% to 90% on {near} of {len(coverages)} networks.")
    print(f"It runs from {coverages[0]:.0%} to {coverages[-1]:.0%}.")
totals = sorted(each.expected_gain / each.actual_gain for each in everything)
near = sum(1 / 1.25 <= each <= 1.25 for each in totals)
print(f"The total is within a factor of 1.25 on {near} of {len(totals)} networks, and off by a median of", end=" ")
print(f"{median(abs(each - 1) for each in totals):.1%}. It is {totals[0]:.2f} to {totals[-1]:.2f} times the truth.")
