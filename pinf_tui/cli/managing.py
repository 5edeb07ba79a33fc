"""Commands that bring networks into the workspace, change it or describe it."""

from pathlib import Path
from typing import Any

import click

from pinf_tui.cli.import_options import IMPORT_OPTIONS, import_requests
from pinf_tui.cli.options import (
    EXISTING_FOLDER,
    MACHINE_OPTIONS,
    chosen_session,
    complete_names,
    names_argument,
    with_options,
)
from pinf_tui.cli.output import for_each, say, say_table, tell
from pinf_tui.core.errors import NoNetworks, PinfError
from pinf_tui.curves.stored import stored_options
from pinf_tui.datasets import fetching, managing
from pinf_tui.datasets.attributes import describe_attributes, set_attributes
from pinf_tui.datasets.importing import ImportRequest, describe_import, import_network
from pinf_tui.datasets.managing import damage_warnings, describe_workspace, list_networks
from pinf_tui.datasets.result import Network, ReadOptions


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False))
@with_options(IMPORT_OPTIONS, MACHINE_OPTIONS)
def import_(files: tuple[str, ...], **options: Any) -> None:
    """Import edge lists, folders or archives; - is standard input."""

    def import_one(request: ImportRequest) -> None:
        tell(*import_network(chosen_session(), request).summary())

    for_each(import_requests(files, options), import_one)


@click.command("list")
@click.option("--analyses", is_flag=True, help="List the stored analyses instead.")
@with_options(MACHINE_OPTIONS)
def list_(analyses: bool) -> None:
    """List the networks."""
    session = chosen_session()
    networks = list_networks(session)
    if not networks:
        tell(str(NoNetworks()))
    elif analyses:
        rows = [[each.name, options or "(defaults)"] for each in networks for options in stored_options(session, each)]
        say_table([["network", "settings"], *rows])
    else:
        rows = [
            [each.name, each.domain, each.family, f"{each.report.nodes:,}", f"{each.report.edges:,}"]
            for each in networks
        ]
        say_table([["network", "domain", "family", "nodes", "edges"], *rows], right_from=3)
    for warning in damage_warnings(session):
        tell(warning)


@click.command()
@click.argument("name", shell_complete=complete_names)
@click.argument("new_name")
@with_options(MACHINE_OPTIONS)
def rename(name: str, new_name: str) -> None:
    """Rename a network. Its results stay."""
    managing.rename(chosen_session(), name, new_name)
    tell(f"Renamed {name} to {new_name}.")


@click.command()
@names_argument()
@click.option("--domain", help="Such as citation or email; '' clears it.")
@click.option("--family", help="Shared by networks from one source; '' clears it.")
@click.option("--attributes", metavar="FILE", help="A table of participants, id first, for `groups`; '' clears it.")
@click.option("--delimiter", metavar="C", help="Of that table: one character, or tab or space.")
@click.option("--encoding", metavar="E", help="Of that table, such as cp1251.")
@with_options(MACHINE_OPTIONS)
def label(
    names: tuple[str, ...], domain: str | None, family: str | None, attributes: str | None, **reading: Any
) -> None:
    """Set the domain or family of networks, or their participants' attributes."""
    if domain is None and family is None and attributes is None:
        raise click.UsageError(
            "Give the label as an option: pinf-tui label NAME --domain D, --family F or --attributes FILE."
        )
    if any(reading.values()) and not attributes:
        raise click.UsageError("--delimiter and --encoding say how to read --attributes FILE.")
    if attributes is not None and not names:
        raise click.UsageError("--attributes replaces those that a network has, so it needs the network's NAME.")
    session = chosen_session()

    def give_attributes(network: Network) -> None:
        summary = set_attributes(session, network.name, attributes, ReadOptions(**reading))
        tell(network.name, *(f"  {line}" for line in (summary.describe() if summary else ["attributes: none"])))

    if attributes is not None:
        for_each(list_networks(session, names), give_attributes)
    if domain is not None or family is not None:
        for network in managing.label(session, names, domain, family):
            tell(f"{network.name}: domain {network.domain or '(none)'}, family {network.family or '(none)'}")


@click.command()
@names_argument(required=True)
@with_options(MACHINE_OPTIONS)
def remove(names: tuple[str, ...]) -> None:
    """Remove networks and their results."""
    managing.remove(chosen_session(), names)
    tell(f"Removed {', '.join(names)}.")


@click.command()
@names_argument()
@with_options(MACHINE_OPTIONS)
def prune(names: tuple[str, ...]) -> None:
    """Delete stored results. The networks stay."""
    tell(f"Freed {managing.prune(chosen_session(), names) / 1e6:,.1f} MB.")


@click.command()
@names_argument()
@with_options(MACHINE_OPTIONS)
def info(names: tuple[str, ...]) -> None:
    """Locate the workspace and the log, or show how networks were read."""
    session = chosen_session()
    if not names:
        say_table(describe_workspace(session).items())
    for network in list_networks(session, names) if names else []:
        say(network.name)
        lines = [*describe_import(network), *describe_attributes(session, network.name)]
        for line in [*lines, f"file: {session.workspace.edges_file(network)}"]:
            say(f"  {line}")
    for warning in damage_warnings(session):
        tell(warning)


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

    def fetch_one(entry: fetching.Download) -> None:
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


COMMANDS = [import_, fetch, list_, rename, label, remove, prune, info]
