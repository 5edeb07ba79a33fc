"""The groups of options that several commands share, and the values made from them."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pinf_tui.cli.output import show_progress, show_skipped
from pinf_tui.model.settings import MEASURES, Settings

if TYPE_CHECKING:
    from pinf_tui.workflows.importing import ImportRequest
    from pinf_tui.workflows.session import Session

Decorator = Callable[[Any], Any]
# Filled as options are parsed, before or after the command's name. The error handler needs them too.
_machine: dict[str, Any] = {}


def with_options(*groups: Sequence[Decorator]) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed([option for group in groups for option in group]):
            command = option(command)
        return command

    return decorate


def _machine_option(name: str, **details: Any) -> Decorator:
    def remember(_context: click.Context, option: click.Parameter, value: object) -> None:
        if value is not None:
            _machine[option.name or ""] = value

    return click.option(name, expose_value=False, callback=remember, is_eager=True, **details)


MACHINE_OPTIONS = [
    _machine_option("--home", type=click.Path(file_okay=False, path_type=Path), help="The workspace folder."),
    _machine_option("--threads", type=click.IntRange(1, 1024), metavar="N", help="Default: all that are allowed."),
    _machine_option("--memory-limit", metavar="SIZE", help="Such as 2GB. Default: 60% of what is allowed."),
    _machine_option(
        "--temp-dir",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="For temporary files.",
    ),
]
IMPORT_OPTIONS = [
    click.option("--name", help="The network's name. Several files with one name become one network."),
    click.option("--domain", help="Its kind, such as citation or email."),
    click.option("--family", help="Shared by networks from one source, which then never predict each other."),
    click.option("--replace", is_flag=True, help="Overwrite a network of that name."),
    click.option("--source", metavar="COL", help="A header name, or a position from 1."),
    click.option("--target", metavar="COL", help="The same, for the other end."),
    click.option("--time", metavar="COL", help="The same, for the time."),
    click.option(
        "--time-format",
        metavar="F",
        help="day-first, month-first, a strptime pattern, or s, ms, us, ns, minutes, hours, days, year, "
        "number, thousands.",
    ),
    click.option("--node-times", metavar="FILE", help="Date each edge by its source, from this table."),
    click.option("--node-columns", metavar="ID,TIME", help="The columns of that table."),
    click.option("--bipartite/--no-bipartite", default=None, help="Keep the two columns' ids apart."),
    click.option("--delimiter", metavar="C", help="One character, or tab or space."),
    click.option("--encoding", metavar="E", help="Such as cp1251."),
    click.option("--skip-bad-rows", is_flag=True, help="Drop and count unreadable rows."),
    click.option("--split-targets", metavar="SEP", help="A target cell holds several names."),
    click.option("--no-split-targets", is_flag=True, help="A target cell is one name."),
    click.option("--fold-case/--no-fold-case", default=None, help="Ignore letter case in names."),
    click.option("--count", metavar="COL", help="Each row stands for this many edges."),
]
COMPARING_OPTIONS = [
    click.option("--measure", type=click.Choice(MEASURES), default="dtw", help="Default: dtw."),
    click.option("--atlas", is_flag=True, help="Add the reference networks."),
    click.option("--order", type=click.Choice(["domain", "cluster"]), default="domain", help="Of the matrix."),
    click.option("--clusters", type=click.IntRange(1), metavar="K", help="Order by cluster, and cut into K."),
]
BY_OPTION = click.option(
    "--by",
    type=click.Choice(["model", "dtw"]),
    default="model",
    help="How to predict; dtw is the paper's way.",
)


def _setting_option(setting: Any) -> Decorator:
    default, choices = setting.default, setting.metadata["choices"]
    name, help_ = "--" + setting.name.replace("_", "-"), setting.metadata["help"]
    if isinstance(default, bool):
        return click.option(name, is_flag=True, help=help_)
    if isinstance(default, tuple):
        shown = f" Default: {','.join(map(str, default))}." if default else " May be repeated."
        return click.option(name, multiple=True, metavar="N,..." if default else "NAME", help=help_ + shown)
    type_ = click.Choice(choices) if choices else int if isinstance(default, int) else str
    return click.option(name, type=type_, help=help_ + f" Default: {default}." * (default is not None))


SETTINGS_OPTIONS = [_setting_option(setting) for setting in fields(Settings)]


def chosen_session() -> "Session":
    from pinf_tui.workflows.session import Session

    return Session(**_machine, progress=show_progress, on_skipped=show_skipped)


def take_settings(options: dict[str, Any]) -> Settings:
    """Removes its options from `options`."""
    given = {each.name: value for each in fields(Settings) if (value := options.pop(each.name, None)) not in (None, ())}
    if "rho" in given:
        given["rho"] = " ".join(given["rho"]).replace(",", " ").split()
    return Settings(**given)


def import_requests(files: Sequence[str], options: dict[str, Any]) -> list["ImportRequest"]:
    from pinf_tui.workflows.importing import ImportRequest
    from pinf_tui.workflows.values import ReadOptions

    reading = {each.name: options[each.name] for each in fields(ReadOptions) if each.name in options}
    if options.get("no_split_targets"):
        reading["split_targets"] = ""
    labels = {name: options[name] for name in ("name", "domain", "family", "replace") if name in options}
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


def complete_names(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    from pinf_tui.workflows.networks import list_networks

    return [network.name for network in list_networks(chosen_session()) if network.name.startswith(typed)]


def names_argument(*, required: bool = False) -> Decorator:
    return click.argument("names", nargs=-1, required=required, shell_complete=complete_names)
