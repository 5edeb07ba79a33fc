"""The options that say how to read a file, and the requests made from them."""

from collections.abc import Callable, Sequence
from dataclasses import Field, fields
from typing import Any

import click

from pinf_tui.core.errors import option_name
from pinf_tui.datasets.importing import ImportRequest
from pinf_tui.datasets.result import ReadOptions


def _reading_options(option: Field[Any]) -> list[Callable[[Any], Any]]:
    name = option_name(option.name)
    help_, metavar, opposite = (option.metadata[key] for key in ("help", "metavar", "opposite"))
    if metavar is None:
        flags = f"{name}/{opposite}" if opposite else name
        return [click.option(flags, is_flag=True, default=option.default, help=help_)]
    taking_a_value = click.option(name, metavar=metavar, multiple=option.default == (), help=help_)
    return [taking_a_value, click.option(opposite, is_flag=True, help="It does not.")] if opposite else [taking_a_value]


IMPORT_OPTIONS = [
    click.option("--name", help="The network's name. Several files with one name become one network."),
    click.option("--domain", help="Its kind, such as citation or email."),
    click.option("--family", help="Shared by networks from one source, which then never predict each other."),
    click.option("--replace", is_flag=True, help="Overwrite a network of that name."),
    click.option(
        "--attributes",
        metavar="FILE",
        type=click.Path(exists=True),
        help="A table of participants, id first, for `groups`.",
    ),
    *(each for option in fields(ReadOptions) for each in _reading_options(option)),
]


def import_requests(files: Sequence[str], options: dict[str, Any]) -> list[ImportRequest]:
    declinable = [option.name for option in fields(ReadOptions) if option.metadata["opposite"]]
    declined = {name: False for name in declinable if options.get(f"no_{name}")}
    for name in filter(options.get, declined):
        both = f"{option_name(name)} and {option_name(f'no_{name}')}"
        raise click.UsageError(f"{both} contradict each other. Use one of them.")
    reading = ReadOptions.from_values(options | declined)
    labels = {name: options[name] for name in ("name", "domain", "family", "replace", "attributes") if name in options}
    groups = [list(files)] if options.get("name") is not None and files else [[file] for file in files]
    requests = [ImportRequest(paths, reading, **labels) for paths in groups]
    paths_of: dict[str, Sequence[str]] = {}
    for request in requests:
        if (other := paths_of.setdefault(request.network_name, request.paths)) != request.paths:
            raise click.UsageError(
                f"{other[0]} and {request.paths[0]} would both be named {request.network_name!r}. "
                "Import them one at a time with --name, or together as one network with one --name."
            )
    return requests
