"""How each kind of result is laid out as text."""

import sys

from pinf_tui.cli.output import say, say_section, say_table
from pinf_tui.cli.prose import say_topics, say_wrapped
from pinf_tui.model import answers, ranking_text, remarks, tables, wording
from pinf_tui.model.comparison import Comparison
from pinf_tui.model.lifetime import Lifetime
from pinf_tui.model.ranking import Ranked, Trajectory
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings

_SPARKLINE_WIDTH = 32


def show_analysis(analysis: Analysis) -> None:
    fit, options = analysis.fit, analysis.settings.options()
    analysis.curve(analysis.settings.estimator)
    say(f"{answers.heading(analysis)} ({options})" if options else answers.heading(analysis))
    for line in analysis.scope:
        say(f"  {line}")
    _show_answers(answers.of_analysis(analysis))
    lines = [
        [f"role {role + 1}" if len(curve.h) > 1 else name, _sparkline(h)]
        for name, curve in fit.curves.items()
        for role, h in enumerate(curve.h)
    ]
    say_section([["H", f"({len(fit.observed):,} ages, on a log scale)"], *lines], right_from=None)
    if analysis.settings.roles > 1:
        say_section(tables.roles(analysis))
    say_section(tables.figures(analysis))
    say_section(tables.uniqueness(analysis))
    say_section([[f"Verdict, {name}:", analysis.verdict(name)] for name in fit.curves], right_from=None)
    for remark in remarks.on_method(analysis):
        say(f"  {remark}")
    say()


def show_lifetime(name: str, lifetime: Lifetime) -> None:
    say(f"{name}: {lifetime.period}")
    _show_answers([*answers.of_lifetime(lifetime), answers.basis(lifetime)])
    if lifetime.bins:
        say_section(tables.lifetime(lifetime))
        say()
        for line in tables.lifetime_legend(lifetime):
            say_wrapped(line, "  ")
    say()


def show_ranking(ranked: list[Ranked], settings: Settings, lifetime: Lifetime | None) -> None:
    say_wrapped(ranking_text.caption(settings, lifetime), "  ")
    say_table(ranking_text.ranking(ranked, settings.roles), right_from=1, indent="  ")
    say()


def show_trajectory(trajectory: Trajectory) -> None:
    say_table(ranking_text.trajectory(trajectory), right_from=1, indent="  ")
    if outlook := ranking_text.outlook(trajectory):
        say_wrapped(outlook, "  ")


def show_comparison(comparison: Comparison) -> None:
    header = [
        "",
        comparison.measure,
        "group" if comparison.clusters else "domain",
        *range(1, len(comparison.names) + 1),
    ]
    rows = [
        [
            index + 1,
            name,
            comparison.groups[index],
            *(f"{value:.{comparison.digits}f}" for value in comparison.distances[index]),
        ]
        for index, name in enumerate(comparison.names)
    ]
    say_table([header, *rows], right_from=3)
    if comparison.domain_test:
        say()
        say_wrapped(comparison.domain_test.sentence())


def _show_answers(found: list[answers.Answer]) -> None:
    say_topics([(answer.topic, answer.text) for answer in found])


def _sparkline(h: list[float]) -> str:
    blocks = wording.BLOCKS if sys.stdout.encoding.lower().startswith("utf") else wording.ASCII_BLOCKS
    return wording.sparkline(h, _SPARKLINE_WIDTH, blocks)
