"""The command that writes results to a file or to standard output."""

import sys
from typing import Any

import click

from pinf_tui import exports
from pinf_tui.cli.options import (
    BY_OPTION,
    COMPARING_OPTIONS,
    MACHINE_OPTIONS,
    chosen_session,
    names_argument,
    settings_options,
    take_settings,
    with_options,
)
from pinf_tui.cli.output import tell
from pinf_tui.core.exports import FIGURE_SUFFIXES, SCALES, TABLE_SUFFIXES, ExportRequest
from pinf_tui.exports import KINDS
from pinf_tui.groups.result import COHORTS_METAVAR

_KINDS_HELP = "\b\nKIND is one of:\n" + "\n".join(f"  {name:<12} {kind.help}" for name, kind in KINDS.items())


@click.command(epilog=_KINDS_HELP)
@click.argument("kind", type=click.Choice(list(KINDS)), metavar="KIND")
@names_argument()
@click.option("-o", "--output", type=click.Path(readable=False), help=", ".join(TABLE_SUFFIXES + FIGURE_SUFFIXES))
@click.option("--force", is_flag=True, help="Overwrite the file.")
@click.option("--raw", is_flag=True, help="Leave text that a spreadsheet would run as a formula exact.")
@click.option("--by-domain", is_flag=True, help="In a figure of curves, draw one panel for each domain.")
@click.option("--age-scale", type=click.Choice(SCALES), default="auto", help="Of a figure's age axis.")
@click.option("--y-scale", type=click.Choice(SCALES), default="auto", help="Of a figure's vertical axis.")
@click.option("--horizon", metavar="AGE", help="For groups and forecast: such as 90d, 1y or a number.")
@click.option("--cohorts", metavar=COHORTS_METAVAR, help="For groups: by the time of arrival.")
@click.option("--group", metavar="COLUMN", help="For groups: by this attribute.")
@with_options(COMPARING_OPTIONS, [BY_OPTION], settings_options(), MACHINE_OPTIONS)
def export(**options: Any) -> None:
    """Write results as CSV to standard output, or to a file."""
    settings = take_settings(options)
    request = ExportRequest(settings=settings, **options)
    is_to_file = request.output not in (None, "-")
    if request.force and not is_to_file:
        tell("--force has no effect without -o.")
    rows = exports.export(chosen_session(), request, sys.stdout.buffer)
    if is_to_file:
        tell(request.outcome(rows))


COMMANDS = [export]
