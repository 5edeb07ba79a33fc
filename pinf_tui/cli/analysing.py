"""The commands about H and the lifetime, and how their results are laid out as text."""

import os
from typing import Any

import click

from pinf_tui.cli.forecast import show_participants
from pinf_tui.cli.import_options import IMPORT_OPTIONS, import_requests
from pinf_tui.cli.options import (
    COMPARING_OPTIONS,
    MACHINE_OPTIONS,
    check_import_options,
    chosen_session,
    complete_names,
    names_argument,
    settings_options,
    take_settings,
    with_options,
)
from pinf_tui.cli.output import for_each, say, say_section, say_table, say_topics, say_wrapped, tell
from pinf_tui.comparison import stored as comparison_stored
from pinf_tui.comparison.result import Comparison, comparison_notes, distance_rows
from pinf_tui.core import wording
from pinf_tui.core.errors import NoNetworks
from pinf_tui.core.keys import Kind
from pinf_tui.core.settings import DEGREES, MOST_ROLES, Stage
from pinf_tui.curves import words as curve_words
from pinf_tui.curves.result import Analysis
from pinf_tui.curves.stored import analyse, scan_roles
from pinf_tui.datasets import importing, managing
from pinf_tui.datasets.importing import ImportRequest
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.lifetime.stored import lifetimes

_SPARKLINE_WIDTH = 32
_COMPARED = Stage.UP_TO_FIT | Stage.DRAWS | Stage.DISPLAY
_DETAILS_OPTION = click.option("--details", is_flag=True, help="Also show the test statistics and their cut-offs.")


@click.command()
@click.argument("given", metavar="[NAME|FILE]...", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="Also rank the N participants furthest ahead of those who arrived with them.",
)
@click.option("--participant", metavar="NAME", help="Also show this participant's gains over time, beside its peers'.")
@with_options([_DETAILS_OPTION], settings_options(), IMPORT_OPTIONS, MACHINE_OPTIONS)
def analyze(given: tuple[str, ...], top: int | None, participant: str | None, details: bool, **options: Any) -> None:
    """Say whether gains age and why, and fit and test H. Files are imported first."""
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
        show_analysis(analysed, details=details)
        show_participants(session, item, settings, top, participant)

    items: list[str | ImportRequest] = [*import_requests(files, options), *names]
    for_each(items, analyze_one)


@click.command()
@names_argument()
@with_options([_DETAILS_OPTION], settings_options(Kind.LIFETIME.stages), MACHINE_OPTIONS)
def lifetime(names: tuple[str, ...], details: bool, **options: Any) -> None:
    """Show gains by age in real time, whether they fall, and why."""
    settings = take_settings(options, Kind.LIFETIME.stages)
    for name, measured in lifetimes(chosen_session(), names, settings).items():
        show_lifetime(name, measured, details=details)


@click.command()
@click.argument("name", shell_complete=complete_names)
@click.option("--up-to", type=click.IntRange(1, MOST_ROLES), default=5, metavar="K", help="Default: 5.")
@with_options(settings_options(Kind.ROLE_SCORE.stages), MACHINE_OPTIONS)
def roles(name: str, up_to: int, **options: Any) -> None:
    """Fit 1 to K roles, to help choose --roles."""
    scan = scan_roles(chosen_session(), name, take_settings(options, Kind.ROLE_SCORE.stages), up_to)
    say_table(curve_words.role_scan(scan))
    if len(scan) < up_to:
        tell(f"{name} supports 1 to {len(scan)} roles.")


@click.command()
@names_argument()
@with_options(COMPARING_OPTIONS, settings_options(_COMPARED), MACHINE_OPTIONS)
def compare(names: tuple[str, ...], measure: str, atlas: bool, **options: Any) -> None:
    """Show the distances between networks' curves."""
    settings = take_settings(options, _COMPARED)
    show_comparison(comparison_stored.compare(chosen_session(), names, settings, measure, with_atlas=atlas, **options))


COMMANDS = [analyze, lifetime, roles, compare]


def _show_answers(found: list[wording.Answer]) -> None:
    say_topics([(answer.topic, answer.text) for answer in found])


def show_analysis(analysis: Analysis, *, details: bool = False) -> None:
    fit, options = analysis.fit, analysis.settings.options()
    analysis.curve(analysis.settings.estimator)
    say(f"{curve_words.heading(analysis)} ({options})" if options else curve_words.heading(analysis))
    for line in analysis.scope:
        say_wrapped(line, "  ")
    _show_answers(curve_words.of_analysis(analysis))
    lines = [
        [f"role {role + 1}" if len(curve.h) > 1 else name, wording.sparkline(h, _SPARKLINE_WIDTH)]
        for name, curve in fit.curves.items()
        for role, h in enumerate(curve.h)
    ]
    say_section([["H", f"({len(fit.observed):,} ages, on a log scale)"], *lines], right_from=None)
    if analysis.settings.roles > 1:
        say_section(curve_words.roles(analysis))
    say_section(curve_words.uniqueness(analysis))
    if details:
        say_section(curve_words.diagnostics(analysis))
    # What a centrality's curve leaves out is no detail.
    if details or analysis.settings.influence not in DEGREES:
        of_lifetime = lifetime_words.details(analysis.lifetime) if details and analysis.lifetime else []
        _say_notes([*curve_words.remarks_on_method(analysis), *of_lifetime])
    say()


def show_lifetime(name: str, lifetime: Lifetime, *, details: bool) -> None:
    say(f"{name}: {lifetime.period}")
    topics = lifetime_words.topics(lifetime)
    if lifetime.retention and not lifetime.lack:
        topics.insert(-1, ("Retention", lifetime_words.retention_summary(lifetime.retention, lifetime.unit)))
    say_topics(topics)
    if lifetime.bins:
        say_section(lifetime_words.bin_table(lifetime))
        _say_notes(lifetime_words.bin_legend(lifetime))
    if details:
        _say_notes(lifetime_words.details(lifetime))
    if details and lifetime.retention:
        say_section(lifetime_words.retention_table(lifetime.retention))
    say()


def show_comparison(comparison: Comparison) -> None:
    say_table(distance_rows(comparison), right_from=2)
    for sentence in comparison_notes(comparison):
        say()
        say_wrapped(sentence)


def _say_notes(lines: list[str]) -> None:
    if lines:
        say()
    for line in lines:
        say_wrapped(line, "  ")
