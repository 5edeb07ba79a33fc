"""The options that say how to read a file, and the requests made from them."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import click

from pinf_tui.datasets.importing import ImportRequest
from pinf_tui.datasets.result import ReadOptions

IMPORT_OPTIONS = [
    click.option("--name", help="The network's name. Several files with one name become one network."),
    click.option("--domain", help="Its kind, such as citation or email."),
    click.option("--family", help="Shared by networks from one source, which then never predict each other."),
    click.option("--replace", is_flag=True, help="Overwrite a network of that name."),
    click.option("--source", metavar="COL", help="A header name, or a position from 1."),
    click.option("--target", metavar="COL", help="The same, for the other end."),
    click.option("--time", metavar="COL", help="The same, for the time; or several, as in day,clock."),
    click.option(
        "--time-format",
        metavar="F",
        help="day-first, month-first, a strptime pattern, or s, ms, us, ns, minutes, hours, days, year, "
        "number, thousands, excel.",
    ),
    click.option("--node-times", metavar="FILE", help="Date each edge by its source, from this table."),
    click.option("--node-columns", metavar="ID,TIME", help="The columns of that table."),
    click.option(
        "--attributes",
        metavar="FILE",
        type=click.Path(exists=True),
        help="A table of participants, id first, for `groups`.",
    ),
    click.option("--bipartite/--no-bipartite", default=None, help="Keep the two columns' ids apart."),
    click.option("--delimiter", metavar="C", help="One character, or tab or space."),
    click.option("--encoding", metavar="E", help="Such as cp1251."),
    click.option("--skip-bad-rows", is_flag=True, help="Drop and count unreadable rows."),
    click.option("--split-sources", metavar="SEP", help="A source cell holds several names."),
    click.option("--no-split-sources", is_flag=True, help="A source cell is one name."),
    click.option("--split-targets", metavar="SEP", help="A target cell holds several names."),
    click.option("--no-split-targets", is_flag=True, help="A target cell is one name."),
    click.option("--fold-case/--no-fold-case", default=None, help="Ignore letter case in names."),
    click.option("--count", metavar="COL", help="Each row stands for this many edges."),
    click.option("--replies", metavar="ID,PARENT", help="The rows are posts: link each author to the parent's author."),
    click.option("--where", metavar="COL=VALUE", multiple=True, help="Keep only such rows; also with !=. Repeatable."),
    click.option("--missing-ids", metavar="ID", multiple=True, help="An id that stands for nobody. Repeatable."),
    click.option("--keep-ids", is_flag=True, help="Take placeholders, rounded ids and records for participants."),
    click.option("--merge-files", is_flag=True, help="Join files although their layouts or time units differ."),
]


def import_requests(files: Sequence[str], options: dict[str, Any]) -> list[ImportRequest]:
    reading = {each.name: options[each.name] for each in fields(ReadOptions) if each.name in options}
    for ends in ("sources", "targets"):
        if options.get(f"no_split_{ends}"):
            if options[f"split_{ends}"]:
                raise click.UsageError(f"--split-{ends} and --no-split-{ends} contradict each other. Use one of them.")
            reading[f"split_{ends}"] = ""
    labels = {name: options[name] for name in ("name", "domain", "family", "replace", "attributes") if name in options}
    groups = [list(files)] if options.get("name") is not None and files else [[file] for file in files]
    requests = [ImportRequest(paths, ReadOptions(**reading), **labels) for paths in groups]
    paths_of: dict[str, Sequence[str]] = {}
    for request in requests:
        if (other := paths_of.setdefault(request.network_name, request.paths)) != request.paths:
            raise click.UsageError(
                f"{other[0]} and {request.paths[0]} would both be named {request.network_name!r}. "
                "Import them one at a time with --name, or together as one network with one --name."
            )
    return requests
