"""The command that downloads the paper's networks."""

from pathlib import Path
from typing import Any

import click

from pinf_tui.cli.options import EXISTING_FOLDER, MACHINE_OPTIONS, chosen_session, with_options
from pinf_tui.cli.output import for_each, say_table, tell
from pinf_tui.core.errors import PinfError
from pinf_tui.datasets import fetching


@click.command()
@click.argument("names", nargs=-1)
@click.option("--paper", is_flag=True, help="All of the paper's networks.")
@click.option("--from", "folder", type=EXISTING_FOLDER, help="Take the files from this folder instead of downloading.")
@click.option("--replace", is_flag=True, help="Overwrite networks of the same names.")
@with_options(MACHINE_OPTIONS)
def fetch(names: tuple[str, ...], paper: bool, folder: Path | None, replace: bool) -> None:
    """Download and import the paper's networks; bare, it lists them."""
    if paper and names:
        raise click.UsageError("--paper fetches all of the networks. Give it or their names, not both.")
    entries = fetching.catalogue(names)
    if not names and not paper and not folder:
        if replace:
            raise click.UsageError("--replace needs something to fetch: names, --paper or --from.")
        rows = [
            [each.name, each.domain, f"{each.nodes:,}", f"{each.edges:,}", each.url, each.credit] for each in entries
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
            tell(*result.imported.summary(), f"  credit: {entry.credit}")
            if result.difference:
                tell(f"  {result.difference}")

    for_each(entries, fetch_one)
    if not fetched:
        raise PinfError(f"{folder} holds none of the catalogue's files. `pinf-tui fetch` lists them.")


COMMANDS = [fetch]
