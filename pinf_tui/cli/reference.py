"""Commands about public networks: downloading them, and the atlas computed from them."""

import os
from pathlib import Path
from typing import Any

import click

from pinf_tui.cli import reports
from pinf_tui.cli.options import MACHINE_OPTIONS, chosen_session, with_options
from pinf_tui.cli.output import for_each, say, say_table, tell
from pinf_tui.model.errors import PinfError

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("names", nargs=-1)
@click.option("--paper", is_flag=True, help="All of the paper's networks.")
@click.option("--from", "folder", type=_FOLDER, help="Take the files from this folder instead of downloading.")
@click.option("--replace", is_flag=True, help="Overwrite networks of the same names.")
@with_options(MACHINE_OPTIONS)
def fetch(names: tuple[str, ...], paper: bool, folder: Path | None, replace: bool) -> None:
    """Download and import the paper's networks; bare, it lists them."""
    from pinf_tui.workflows import fetching

    entries = fetching.catalogue(() if paper else names)
    if not names and not paper and not folder:
        rows = [
            [
                each.name,
                each.domain,
                f"{each.nodes:,}",
                f"{each.edges:,}",
                each.url or "(no direct download)",
                each.credit,
            ]
            for each in entries
        ]
        say_table([["network", "domain", "nodes", "edges", "address", "credit"], *rows])
        return
    fetched = []

    def fetch_one(entry: Any) -> None:
        try:
            fetched.append(result := fetching.fetch(chosen_session(), entry, folder, replace=replace))
        except fetching.NotAvailable as reason:
            if entry.name in names:
                raise
            tell(f"Skipped {reason}")
        else:
            tell(
                *result.imported.summary(),
                f"  credit: {entry.credit}",
                *[f"  {result.difference}"] * bool(result.difference),
            )

    for_each(entries, fetch_one)
    if not fetched:
        raise PinfError(f"{folder} holds none of the catalogue's files. `pinf-tui fetch` lists them.")


@click.group()
@with_options(MACHINE_OPTIONS)
def atlas() -> None:
    """Evaluate prediction on the reference networks, or rebuild them."""


@atlas.command()
@with_options(MACHINE_OPTIONS)
def evaluate() -> None:
    """Score both ways of predicting, with each family held out."""
    from pinf_tui.workflows import prediction

    say("Each network is predicted without itself and its family.\n")
    for evaluation in sorted(prediction.evaluate(chosen_session()), key=lambda each: "," in each.way):
        reports.show_evaluation(evaluation, with_confusion="," not in evaluation.way)


@atlas.command()
@click.argument("folder", type=_FOLDER, default=lambda: Path(os.environ.get("PINF_TUI_TEST_DATA", "../shared"), "data"))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: into the package.")
@with_options(MACHINE_OPTIONS)
def build(folder: Path, output: Path | None) -> None:
    """Compute the atlas from FOLDER/networks.csv and FOLDER/networks/."""
    from pinf_tui.workflows.reference import build_atlas

    count, path = build_atlas(chosen_session(), folder, output)
    tell(f"Wrote {count} networks to {path}.")


COMMANDS = [fetch, atlas]
