"""Goes as soon as groups and the forecast use `Job.read`."""

from store.engine import Engine
from store.queries.reading import Reading as Births
from store.queries.reading import read_log
from store.queries.selection import Edges

__all__ = ["Births", "find_births", "without_late_strays"]


def find_births(engine: Engine, edges: Edges, influence: str) -> Births:
    return read_log(engine, edges, None if influence == "degree" else influence, {})


def without_late_strays(engine: Engine, edges: Edges) -> Edges:
    return read_log(engine, edges, None, {}).edges
