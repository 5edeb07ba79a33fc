"""How a network was imported. It is a table in the network's file, which 1.0 did not write."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from store.options import ReadOptions
from store.quoting import literal

if TYPE_CHECKING:
    from store.engine import Engine

SIDE_PREFIX = "'^(source|target):'"
_WHOLE_NUMBER = "0|-?[1-9][0-9]*"


@dataclass(frozen=True)
class Origin:
    # The import options that were given. A table of participants is named by its file, without the folder.
    options: dict[str, Any] = field(default_factory=dict)
    # For "source" and "target": "text", "float" or "uuid" where the input declared that type.
    id_types: dict[str, str] = field(default_factory=dict)
    # The files, folders or archives that were given, without their folders. Empty for data in memory.
    inputs: list[str] = field(default_factory=list)
    # Whether the input said that edges have no direction.
    undirected: bool = False


def write_origin(
    engine: "Engine",
    options: ReadOptions,
    id_types: dict[str, str],
    paths: Sequence[str] = (),
    *,
    undirected: bool = False,
) -> None:
    """The engine must be writing the network."""
    changed = options.changed()
    if (table := options.node_times) is not None:
        changed["node_times"] = Path(table).name if isinstance(table, str | Path) else "NODE_TIMES.csv"
    origin = Origin(changed, id_types, [os.path.basename(os.path.abspath(path)) for path in paths], undirected)
    engine.run(f"create table network.origin as select {literal(json.dumps(asdict(origin)))} as json")


def read_origin(engine: "Engine") -> Origin | None:
    """The engine must be reading the network."""
    if not engine.has_table("origin"):
        return None
    return Origin(**json.loads(engine.value("select json from network.origin")))


def has_two_sides(engine: "Engine") -> bool:
    """By the names, since 1.0 kept no record of --bipartite."""
    has_side = f"coalesce(regexp_matches(name, {SIDE_PREFIX}), false)"
    return not engine.rows(f"from network.participants where not {has_side} limit 1")


def are_whole_numbers(engine: "Engine", prefix: str = "") -> bool:
    """Whether every name that starts with the prefix goes on as a number would be printed. "007" does not."""
    pattern = literal(f"{prefix}({_WHOLE_NUMBER})")
    return engine.value(f"""select count(*) = 0 from network.participants
        where prefix(name, {literal(prefix)}) and not regexp_full_match(name, {pattern})""")
