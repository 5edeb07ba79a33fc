"""The command that writes a report."""

import sys
from typing import Any

import click

from pinf_tui.cli.options import (
    MACHINE_OPTIONS,
    chosen_session,
    names_argument,
    settings_options,
    take_settings,
    with_options,
)
from pinf_tui.cli.output import tell
from pinf_tui.groups.result import COHORTS_METAVAR
from pinf_tui.reports.result import ReportRequest
from pinf_tui.reports.writing import write_report


@click.command()
@names_argument()
@click.option("-o", "--output", required=True, type=click.Path(readable=False), metavar="FILE.html", help="The report.")
@click.option("--force", is_flag=True, help="Overwrite the file.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Name the N leading participants. Default: nobody.")
@click.option("--cohorts", metavar=COHORTS_METAVAR, help="Compare these periods of arrival.")
@click.option("--group", metavar="COLUMN", help="Compare the groups of this attribute, and show its values.")
@click.option("--horizon", metavar="DURATION", help="Such as 90d: compare groups at this age, and forecast this far.")
@with_options(settings_options(), MACHINE_OPTIONS)
def report(names: tuple[str, ...], output: str, force: bool, top: int | None, **options: Any) -> None:
    """Write the answers, figures and tables as one HTML file."""
    settings = take_settings(options)
    request = ReportRequest(names, settings, output, force, top or 0, **options)
    if force and output == "-":
        tell("--force has no effect on standard output.")
    write_report(chosen_session(), request, sys.stdout.buffer)
    if output != "-":
        tell(request.outcome())


COMMANDS = [report]
