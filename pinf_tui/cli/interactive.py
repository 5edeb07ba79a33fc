"""Commands that open the app."""

import sys
from typing import Any

import click

from pinf_tui.cli import analysing
from pinf_tui.cli.import_options import IMPORT_OPTIONS, import_requests
from pinf_tui.cli.options import (
    MACHINE_OPTIONS,
    check_import_options,
    chosen_session,
    settings_options,
    take_settings,
    with_options,
)
from pinf_tui.cli.output import tell
from pinf_tui.comparison.stored import compare
from pinf_tui.core.errors import PinfError
from pinf_tui.core.settings import Settings
from pinf_tui.core.wording import listed
from pinf_tui.curves.stored import analyse
from pinf_tui.datasets.demo import NETWORKS, demo_session, generate


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()


@click.command("")
@click.argument("files", nargs=-1, type=click.Path(exists=True))
@with_options(settings_options(), IMPORT_OPTIONS, MACHINE_OPTIONS)
def open_app(files: tuple[str, ...], **options: Any) -> None:
    """Open the app, and import and analyse FILES."""
    settings = take_settings(options)
    check_import_options(files, options)
    if not _has_terminal():
        raise PinfError(
            "The app needs a terminal (over SSH, use `ssh -t`). In scripts, use `pinf-tui analyze FILE` "
            "and `pinf-tui export`; `pinf-tui --help` lists the commands."
        )
    from pinf_tui.ui.launch import launch

    if unfinished := launch(chosen_session(), settings, import_requests(files or (), options)):
        tell(f"Not imported: {listed(unfinished)}.")


@click.command()
@with_options(MACHINE_OPTIONS)
def demo() -> None:
    """Open the app on synthetic networks, in a workspace of its own."""
    session = demo_session(chosen_session())
    if _has_terminal():
        from pinf_tui.ui.launch import launch

        launch(session, Settings(), [], is_demo=True)
        return

    tell(f"These networks are synthetic, and are kept in {session.home}.", "Without a terminal, here are the results.")
    for kind, seed in NETWORKS:
        name = generate(session, kind, seed).network.name
        analysing.show_analysis(analyse(session, name, Settings()))
    analysing.show_comparison(compare(session, [], Settings()))


COMMANDS = [demo]
