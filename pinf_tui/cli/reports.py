"""How each kind of result is laid out as text."""

import sys

from pinf_tui.cli.output import say, say_section, say_table
from pinf_tui.model import tables, wording
from pinf_tui.model.comparison import Comparison
from pinf_tui.model.results import Analysis
from pinf_tui.workflows.participants import Trajectory
from pinf_tui.workflows.store_types import Ranked

_SPARKLINE_WIDTH = 32


def show_analysis(analysis: Analysis) -> None:
    fit, options = analysis.fit, analysis.settings.options()
    analysis.curve(analysis.settings.estimator)
    heading = f"{analysis.network}: {fit.participants:,} participants, {fit.edges:,} edges, {len(fit.observed):,} ages"
    say(f"{heading} ({options})" if options else heading)
    lines = [
        [f"role {role + 1}" if len(curve.h) > 1 else name, _sparkline(h)]
        for name, curve in fit.curves.items()
        for role, h in enumerate(curve.h)
    ]
    say_section([["H", "(ages on a log scale)"], *lines], right_from=None)
    if analysis.settings.roles > 1:
        say_section(tables.roles(analysis))
    say_section(tables.figures(analysis))
    say_section(tables.uniqueness(analysis))
    say_section([[f"Verdict, {name}:", analysis.verdict(name)] for name in fit.curves], right_from=None)
    for remark in wording.remarks(analysis):
        say(f"  {remark}")
    say()


def show_ranking(ranked: list[Ranked]) -> None:
    roles = len(ranked[0].weights)
    header = [
        "participant",
        "rank",
        "arrival",
        *([f"W{role + 1}" for role in range(roles)] if roles > 1 else ["W"]),
    ]
    rows = [[each.participant, each.rank, each.arrival, *(f"{w:.4g}" for w in each.weights)] for each in ranked]
    say_table([header, *rows], right_from=1, indent="  ")
    say()


def show_trajectory(trajectory: Trajectory) -> None:
    rows = [
        [f"{start}" if end == start + 1 else f"{start}-{end - 1}"]
        + [f"{sum(values[start:end]):.4g}" for values in (trajectory.actual, trajectory.fitted)]
        for start, end in wording.log_bins(len(trajectory.actual), 12)
    ]
    say_table([["ages", "actual", "W times H"], *rows], right_from=1, indent="  ")


def show_comparison(comparison: Comparison) -> None:
    header = [
        "",
        comparison.measure,
        "group" if comparison.clusters else "domain",
        *range(1, len(comparison.names) + 1),
    ]
    format_ = ".5f" if comparison.measure == "dtw-avg" else ".3f"
    rows = [
        [
            index + 1,
            name,
            comparison.groups[index],
            *(format(value, format_) for value in comparison.distances[index]),
        ]
        for index, name in enumerate(comparison.names)
    ]
    say_table([header, *rows], right_from=3)
    if means := comparison.within_and_between():
        say(f"\nMean distance, without pairs from one family: {means[0]:.3g} within domains, {means[1]:.3g} between.")


def _sparkline(h: list[float]) -> str:
    blocks = wording.BLOCKS if sys.stdout.encoding.lower().startswith("utf") else wording.ASCII_BLOCKS
    return wording.sparkline(h, _SPARKLINE_WIDTH, blocks)
