"""Commands that compute and show results."""

import os
from typing import Any

import click

from pinf_tui.cli import showing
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
from pinf_tui.cli.output import for_each, say_table, tell
from pinf_tui.model import tables
from pinf_tui.model.errors import NoNetworks
from pinf_tui.model.ranking import ranking_settings
from pinf_tui.model.settings import MOST_ROLES, Stage
from pinf_tui.workflows import analysis, comparison, importing, networks, participants
from pinf_tui.workflows.analysis import scan_roles
from pinf_tui.workflows.importing import ImportRequest
from pinf_tui.workflows.keys import Kind
from pinf_tui.workflows.lifetime import lifetimes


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
    own = [network.name for network in networks.list_networks(session)]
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
        analysed = analysis.analyse(session, item, settings)
        showing.show_analysis(analysed)
        ranked_by = ranking_settings(analysed, is_estimator_given)
        if top:
            showing.show_ranking(
                participants.ranking(session, item, ranked_by, count=top)[0], ranked_by, analysed.lifetime
            )
        if participant is not None:
            found = participants.find(session, item, ranked_by, participant)
            showing.show_ranking([found], ranked_by, analysed.lifetime)
            showing.show_trajectory(participants.trajectory(session, item, ranked_by, found))

    items: list[str | ImportRequest] = [*import_requests(files, options), *names]
    for_each(items, analyze_one)


@click.command()
@names_argument()
@with_options(SETTINGS_OPTIONS, MACHINE_OPTIONS)
def lifetime(names: tuple[str, ...], **options: Any) -> None:
    """Show gains by age in real time, and whether they fall."""
    settings = take_settings(options, Kind.LIFETIME.stages)
    for name, measured in lifetimes(chosen_session(), names, settings).items():
        showing.show_lifetime(name, measured)


@click.command()
@click.argument("name", shell_complete=complete_names)
@click.option("--up-to", type=click.IntRange(1, MOST_ROLES), default=5, metavar="K", help="Default: 5.")
@with_options(SETTINGS_OPTIONS, MACHINE_OPTIONS)
def roles(name: str, up_to: int, **options: Any) -> None:
    """Fit 1 to K roles, to help choose --roles."""
    scan = scan_roles(chosen_session(), name, take_settings(options, Kind.ROLE_SCORE.stages), up_to)
    say_table(tables.role_scan(scan))
    if len(scan) < up_to:
        tell(f"{name} supports 1 to {len(scan)} roles.")


@click.command()
@names_argument()
@with_options(COMPARING_OPTIONS, SETTINGS_OPTIONS, MACHINE_OPTIONS)
def compare(names: tuple[str, ...], measure: str, atlas: bool, **options: Any) -> None:
    """Show the distances between networks' curves."""
    settings = take_settings(options, Stage.UP_TO_FIT | Stage.DRAWS | Stage.DISPLAY)
    showing.show_comparison(comparison.compare(chosen_session(), names, settings, measure, with_atlas=atlas, **options))


COMMANDS = [analyze, lifetime, roles, compare]
