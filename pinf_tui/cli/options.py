"""The groups of options that several commands share, and the values made from them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from pinf_tui.cli.output import show_progress, show_skipped, tell
from pinf_tui.core.errors import option_name
from pinf_tui.core.session import Session, check_memory_limit
from pinf_tui.core.settings import DEGREES, MEASURES, SETTING_FIELDS, Settings, Stage
from pinf_tui.datasets.managing import list_networks
from pinf_tui.datasets.result import MOST_THREADS
from pinf_tui.prediction.result import WAYS

Decorator = Callable[[Any], Any]
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
# Filled as options are parsed, before or after the command's name. The error handler needs them too.
_machine: dict[str, Any] = {}


def with_options(*groups: Sequence[Decorator]) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed([option for group in groups for option in group]):
            command = option(command)
        return command

    return decorate


def _machine_option(name: str, **details: Any) -> Decorator:
    def remember(_context: click.Context, option: click.Parameter, value: Any) -> None:
        if option.name == "memory_limit" and value is not None:
            # Refused even where nothing needs computing.
            check_memory_limit(value)
        if value is not None:
            _machine[option.name or ""] = value

    return click.option(name, expose_value=False, callback=remember, is_eager=True, **details)


MACHINE_OPTIONS = [
    _machine_option("--home", type=click.Path(file_okay=False, path_type=Path), help="The workspace folder."),
    _machine_option(
        "--threads", type=click.IntRange(1, MOST_THREADS), metavar="N", help="Default: all that are allowed."
    ),
    _machine_option("--memory-limit", metavar="SIZE", help="Such as 2GB. Default: 60% of what is allowed."),
    _machine_option("--temp-dir", type=EXISTING_FOLDER, help="For temporary files."),
]
COMPARING_OPTIONS = [
    click.option("--measure", type=click.Choice(MEASURES), default="dtw", help="Default: dtw."),
    click.option("--atlas", is_flag=True, help="Add the reference networks."),
    click.option("--order", type=click.Choice(["domain", "cluster"]), default="domain", help="Of the matrix."),
    click.option("--clusters", type=click.IntRange(1), metavar="K", help="Order by cluster, and cut into K."),
]
BY_OPTION = click.option(
    "--by",
    type=click.Choice(WAYS),
    default="model",
    help="How to predict; dtw is the paper's way.",
)


def settings_options(stages: Stage = Stage.ALL) -> list[Decorator]:
    """Those without effect on these stages are accepted, but left out of the help."""
    return [_setting_option(setting, stages) for setting in SETTING_FIELDS]


def _setting_option(setting: Any, stages: Stage) -> Decorator:
    default, choices, help_ = setting.default, setting.metadata["choices"], setting.metadata["help"]
    # The questions that read the log and fit no H count links, and say so to whoever names a centrality.
    counts_links = Stage.READING in stages and Stage.FIT not in stages
    hidden = setting.metadata["stage"] not in stages or (counts_links and setting.name in ("exact", "changes"))
    option = partial(click.option, option_name(setting.name), hidden=hidden)
    if setting.name == "influence" and Stage.READING in stages:
        offered, for_h = (DEGREES, "") if counts_links else (choices, ", and degree for H")
        help_ = f"What counts as a gain. By default the degree that suits the log{for_h}."
        return option(type=click.Choice(choices), metavar=f"[{'|'.join(offered)}]", help=help_)
    if isinstance(default, bool):
        return option(is_flag=True, help=help_)
    if isinstance(default, tuple):
        shown = f" Default: {','.join(map(str, default))}." if default else " May be repeated."
        return option(multiple=True, metavar="N,..." if default else "NAME", help=help_ + shown)
    type_ = click.Choice(choices) if choices else int if isinstance(default, int) else str
    return option(type=type_, help=help_ if default is None else f"{help_} Default: {default}.")


def chosen_session() -> Session:
    return Session(**_machine, progress=show_progress, on_skipped=show_skipped, notify=tell)


def take_settings(options: dict[str, Any], stages: Stage = Stage.ALL) -> Settings:
    """Removes its options from `options`, and names those that have no effect on these stages."""
    given = {each.name: value for each in SETTING_FIELDS if _is_given(value := options.pop(each.name, None))}
    if "rho" in given:
        given["rho"] = " ".join(given["rho"]).replace(",", " ").split()
    settings = Settings.of(**given)
    for name in given:
        if needs := settings.lacks_for(name):
            tell(f"{option_name(name)} has no effect without {needs}.")
        elif name not in settings.affecting(stages):
            tell(f"{option_name(name)} has no effect on this command.")
    return settings.only(stages)


def check_import_options(files: Sequence[str], options: dict[str, Any]) -> None:
    context = click.get_current_context()
    if not files and any(context.get_parameter_source(name) is ParameterSource.COMMANDLINE for name in options):
        raise click.UsageError("Import options apply to files, and no argument is an existing file.")


def _is_given(value: object) -> bool:
    return value is not None and value is not False and value != ()


def complete_names(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [network.name for network in list_networks(chosen_session()) if network.name.startswith(typed)]


def names_argument(*, required: bool = False) -> Decorator:
    return click.argument("names", nargs=-1, required=required, shell_complete=complete_names)
