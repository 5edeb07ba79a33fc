"""The commands about H and the lifetime, and how their results are laid out as text."""

import os
import sys
from typing import Any

import click

from pinf_tui.cli.import_options import IMPORT_OPTIONS, import_requests
from pinf_tui.cli.options import (
    COMPARING_OPTIONS,
    MACHINE_OPTIONS,
    SETTINGS_OPTIONS,
    check_import_options,
    chosen_session,
    complete_names,
    names_argument,
    take_settings,
    with_options,
)
from pinf_tui.cli.output import for_each, say, say_section, say_table, say_topics, say_wrapped, tell
from pinf_tui.comparison import stored as comparison_stored
from pinf_tui.comparison.result import Comparison
from pinf_tui.core import wording
from pinf_tui.core.errors import NoNetworks
from pinf_tui.core.keys import Kind
from pinf_tui.core.settings import MOST_ROLES, Settings, Stage
from pinf_tui.curves import words as curve_words
from pinf_tui.curves.result import Analysis
from pinf_tui.curves.stored import analyse, scan_roles
from pinf_tui.datasets import importing, managing
from pinf_tui.datasets.importing import ImportRequest
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.result import Ranked, Trajectory, ranking_settings
from pinf_tui.forecast.stored import find_participant, ranking, trajectory
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.lifetime.stored import lifetimes

_SPARKLINE_WIDTH = 32


@click.command()
@click.argument("given", metavar="[NAME|FILE]...", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--top", type=click.IntRange(1), metavar="N", help="Also rank the N participants who gain most for their age."
)
@click.option("--participant", metavar="NAME", help="Also show this participant's trajectory against W times H.")
@with_options(SETTINGS_OPTIONS, IMPORT_OPTIONS, MACHINE_OPTIONS)
def analyze(given: tuple[str, ...], top: int | None, participant: str | None, **options: Any) -> None:
    """Say whether gains age, and fit and test H. Files are imported first."""
    is_estimator_given = options["estimator"] is not None
    session, settings = chosen_session(), take_settings(options)
    own = [network.name for network in managing.list_networks(session)]
    files = [each for each in given if os.path.exists(each) or (each not in own and (each == "-" or "/" in each))]
    names = [each for each in given or own if each not in files]
    if not files and not names:
        raise NoNetworks()
    check_import_options(files, options)

    def analyze_one(item: str | ImportRequest) -> None:
        if not isinstance(item, str):
            imported = importing.import_network(session, item)
            tell(*imported.summary())
            item = imported.network.name
        analysed = analyse(session, item, settings)
        show_analysis(analysed)
        ranked_by = ranking_settings(analysed, is_estimator_given)
        if top:
            show_ranking(ranking(session, item, ranked_by, count=top)[0], ranked_by, analysed.lifetime)
        if participant is not None:
            found = find_participant(session, item, ranked_by, participant)
            show_ranking([found], ranked_by, analysed.lifetime)
            show_trajectory(trajectory(session, item, ranked_by, found))

    items: list[str | ImportRequest] = [*import_requests(files, options), *names]
    for_each(items, analyze_one)


@click.command()
@names_argument()
@with_options(SETTINGS_OPTIONS, MACHINE_OPTIONS)
def lifetime(names: tuple[str, ...], **options: Any) -> None:
    """Show gains by age in real time, and whether they fall."""
    settings = take_settings(options, Kind.LIFETIME.stages)
    for name, measured in lifetimes(chosen_session(), names, settings).items():
        show_lifetime(name, measured)


@click.command()
@click.argument("name", shell_complete=complete_names)
@click.option("--up-to", type=click.IntRange(1, MOST_ROLES), default=5, metavar="K", help="Default: 5.")
@with_options(SETTINGS_OPTIONS, MACHINE_OPTIONS)
def roles(name: str, up_to: int, **options: Any) -> None:
    """Fit 1 to K roles, to help choose --roles."""
    scan = scan_roles(chosen_session(), name, take_settings(options, Kind.ROLE_SCORE.stages), up_to)
    say_table(curve_words.role_scan(scan))
    if len(scan) < up_to:
        tell(f"{name} supports 1 to {len(scan)} roles.")


@click.command()
@names_argument()
@with_options(COMPARING_OPTIONS, SETTINGS_OPTIONS, MACHINE_OPTIONS)
def compare(names: tuple[str, ...], measure: str, atlas: bool, **options: Any) -> None:
    """Show the distances between networks' curves."""
    settings = take_settings(options, Stage.UP_TO_FIT | Stage.DRAWS | Stage.DISPLAY)
    show_comparison(comparison_stored.compare(chosen_session(), names, settings, measure, with_atlas=atlas, **options))


COMMANDS = [analyze, lifetime, roles, compare]


def show_analysis(analysis: Analysis) -> None:
    fit, options = analysis.fit, analysis.settings.options()
    analysis.curve(analysis.settings.estimator)
    say(f"{curve_words.heading(analysis)} ({options})" if options else curve_words.heading(analysis))
    for line in analysis.scope:
        say(f"  {line}")
    _show_answers(curve_words.of_analysis(analysis))
    lines = [
        [f"role {role + 1}" if len(curve.h) > 1 else name, _sparkline(h)]
        for name, curve in fit.curves.items()
        for role, h in enumerate(curve.h)
    ]
    say_section([["H", f"({len(fit.observed):,} ages, on a log scale)"], *lines], right_from=None)
    if analysis.settings.roles > 1:
        say_section(curve_words.roles(analysis))
    say_section(curve_words.diagnostics(analysis))
    say_section(curve_words.uniqueness(analysis))
    say_section([[f"Verdict, {name}:", analysis.verdict(name)] for name in fit.curves], right_from=None)
    for remark in curve_words.remarks_on_method(analysis):
        say(f"  {remark}")
    say()


def show_lifetime(name: str, lifetime: Lifetime) -> None:
    say(f"{name}: {lifetime.period}")
    _show_answers([*lifetime_words.of_lifetime(lifetime), lifetime_words.basis(lifetime)])
    if lifetime.bins:
        say_section(lifetime_words.bin_table(lifetime))
        say()
        for line in lifetime_words.bin_legend(lifetime):
            say_wrapped(line, "  ")
    say()


def show_ranking(ranked: list[Ranked], settings: Settings, lifetime: Lifetime | None) -> None:
    say_wrapped(forecast_words.ranking_caption(settings, lifetime), "  ")
    say_table(forecast_words.ranking_table(ranked, settings.roles), right_from=1, indent="  ")
    say()


def show_trajectory(trajectory: Trajectory) -> None:
    say_table(forecast_words.trajectory_table(trajectory), right_from=1, indent="  ")
    if outlook := forecast_words.outlook(trajectory):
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


def _show_answers(found: list[wording.Answer]) -> None:
    say_topics([(answer.topic, answer.text) for answer in found])


def _sparkline(h: list[float]) -> str:
    blocks = wording.BLOCKS if sys.stdout.encoding.lower().startswith("utf") else wording.ASCII_BLOCKS
    return wording.sparkline(h, _SPARKLINE_WIDTH, blocks)
