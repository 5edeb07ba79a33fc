"""What a network came from: the command that imports it again, and the type of its ids."""

from dataclasses import dataclass
from uuid import UUID

from pinf_tui.core.errors import as_options
from pinf_tui.core.exports import command_line
from pinf_tui.core.failures import workflow
from pinf_tui.core.session import Session
from store.origin import Origin, are_whole_numbers, has_two_sides, read_origin
from store.workspace import attributes
from store.workspace.records import Network

WITHHELD = "NAME"
# Stand for tables whose file is not known.
_IN_MEMORY, _ATTRIBUTES = "EDGES.csv", "ATTRIBUTES.csv"
# Import options whose values can be participants' names.
_NAMING_OPTIONS = ("missing_ids", "where")
_SIDES = ("source", "target")


@dataclass(frozen=True)
class IdTypes:
    # str, int, float or UUID. They are the same unless the network has sides.
    by_side: dict[str, type]
    has_sides: bool


@workflow
def id_types(session: Session, network: Network) -> IdTypes:
    """Text that the input declared stays text. Otherwise ids are numbers if all of them are written as such."""
    with session.reading(network) as engine:
        recorded = read_origin(engine)
        origin = recorded or Origin()
        has_sides = bool(recorded.options.get("bipartite")) if recorded else has_two_sides(engine)

        def type_of(sides: tuple[str, ...], prefix: str) -> type:
            declared = {origin.id_types.get(side) for side in sides}
            if "text" in declared:
                return str
            if declared == {"uuid"}:
                return UUID
            if network.report.integer_ids or are_whole_numbers(engine, prefix):
                return int
            return float if declared == {"float"} else str

        if has_sides:
            return IdTypes({side: type_of((side,), f"{side}:") for side in _SIDES}, has_sides)
        return IdTypes(dict.fromkeys(_SIDES, type_of(_SIDES, "")), has_sides)


def import_command(session: Session, network: Network, *, with_names: bool) -> str:
    """Without names, it also leaves out the attributes, which such a report does not use."""
    with session.reading(network) as engine:
        origin = read_origin(engine)
    if origin is None:
        return f"# Import {network.name!r} first. Version 1.0 imported it, and kept no record of the options."
    labels = {"name": network.name, "domain": network.domain or None, "family": network.family or None}
    options = {name: tuple(value) if isinstance(value, list) else value for name, value in origin.options.items()}
    if not with_names:
        options |= {name: WITHHELD for name in _NAMING_OPTIONS if options.get(name)}
    elif attributes.find(session.workspace, network):
        options["attributes"] = _ATTRIBUTES
    return command_line(["import"], origin.inputs or [_IN_MEMORY], as_options(labels | options))
