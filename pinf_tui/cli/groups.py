"""The command that compares cohorts, or the groups of an attribute."""

from dataclasses import replace
from typing import Any

import click

from pinf_tui.cli.options import (
    MACHINE_OPTIONS,
    chosen_session,
    complete_names,
    settings_options,
    take_settings,
    with_options,
)
from pinf_tui.cli.output import say, say_section, say_wrapped, tell
from pinf_tui.core.exports import ExportRequest
from pinf_tui.exports import export
from pinf_tui.groups import words as group_words
from pinf_tui.groups.result import COHORTS_METAVAR, stages
from pinf_tui.groups.stored import compare_groups


@click.command()
@click.argument("name", shell_complete=complete_names)
@click.option("--cohorts", metavar=COHORTS_METAVAR, help="Group by the period of arrival, or before and after dates.")
@click.option("--group", metavar="COLUMN", help="Group by this attribute.")
@click.option(
    "--horizon",
    metavar="DURATION",
    help="The age to compare at, such as 90d or 1y. By default, one that recent cohorts reach.",
)
@click.option(
    "-o", "--output", type=click.Path(readable=False), help="Also write the figure (.svg, .png, .pdf) or table."
)
@click.option("--force", is_flag=True, help="Overwrite that file.")
@with_options(settings_options(stages(None)), MACHINE_OPTIONS)
def groups(
    name: str,
    cohorts: str | None,
    group: str | None,
    horizon: str | None,
    output: str | None,
    force: bool,
    **options: Any,
) -> None:
    """Compare cohorts, or groups by an attribute, at one age."""
    if output == "-":
        raise click.UsageError("-o takes a file. `pinf-tui export groups` writes CSV to standard output.")
    if force and not output:
        tell("--force has no effect without -o.")
    session, settings = chosen_session(), take_settings(options, stages(cohorts))
    # The file comes first, so that a refusal of it costs no work.
    if output:
        request = ExportRequest(
            "groups", (name,), settings, output, force=force, horizon=horizon, cohorts=cohorts, group=group
        )
        tell(request.outcome(export(replace(session, notify=lambda _line: None), request)))
    found = compare_groups(session, name, settings, cohorts=cohorts, group=group, horizon=horizon)
    say(group_words.headline(found))
    _say_paragraphs(group_words.findings(found))
    say_section(group_words.table(found))
    say()
    _say_paragraphs(group_words.notes(found))


def _say_paragraphs(paragraphs: list[str]) -> None:
    for paragraph in paragraphs:
        say_wrapped(paragraph, "  ")


COMMANDS = [groups]
