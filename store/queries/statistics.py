"""The edges that a network's statistics are taken from: bounded in number, and free of row order."""

from dataclasses import dataclass
from typing import Any

from store import timeline
from store.engine import Engine
from store.workspace.records import Network

# A larger network is judged by its beginning. Unlike a sample of edges, that keeps triangles and repeats whole.
# No network of the atlas is larger, and the arrays of so many fit in the least memory that a job may have.
MOST_EDGES = 600_000
_STAGE = "edge statistics"
_SECONDS_IN_A_YEAR = float(timeline.DAYS_IN_A_YEAR * 86_400)


@dataclass(frozen=True)
class Beginning:
    # Arrays of source, target and time, in time order.
    edges: list[Any]
    # The ids of at least their participants, in the order of their names. The ids themselves can follow row order.
    ids: Any
    # Of the whole network.
    span: float


def beginning(engine: Engine, network: Network) -> Beginning:
    """Of the attached network."""
    if network.report.edges <= MOST_EDGES:
        edges = engine.arrays("select source, target, time from network.edges")
        [ids] = engine.arrays("select id from network.participants order by name, id")
        return Beginning(edges, ids, float(edges[2][-1]) - float(edges[2][0]))
    cut = f"(select time from network.edges where rowid = {MOST_EDGES - 1})"
    engine.run(f"create or replace table beginning as from network.edges where time < {cut}", _STAGE)
    room = MOST_EDGES - engine.value("select count(*) from beginning")
    # Of the edges at the last time, names decide which are in.
    engine.run(
        f"""insert into beginning
        select source, target, time from (from network.edges where time = {cut})
        join network.participants as a on a.id = source join network.participants as b on b.id = target
        order by a.name, source, b.name, target limit {room}""",
        _STAGE,
    )
    [ids] = engine.arrays("""select id from network.participants
        where id in (select unnest([source, target]) from beginning) order by name, id""")
    span = engine.value("select max(time)::double - min(time)::double from network.edges")
    edges = engine.arrays("select source, target, time from beginning order by time")
    engine.run("drop table beginning")
    engine.release_memory()
    return Beginning(edges, ids, span)


def seconds_in(unit: str | None) -> float | None:
    if unit in timeline.MICROSECONDS:
        return float(timeline.MICROSECONDS[unit] / 10**6)
    return _SECONDS_IN_A_YEAR if unit == timeline.YEAR else None
