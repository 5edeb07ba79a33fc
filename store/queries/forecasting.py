"""What forecasts and rankings read from the edges: the recent pace, arrivals and gains, and one participant's past."""

import math
from dataclasses import replace
from pathlib import Path

from store import timeline
from store.engine import Engine
from store.queries.reading import Reading
from store.queries.selection import Edges, new_table
from store.queries.spool import Array
from store.quoting import literal, parquet

_PERIODS = 120


def in_whole_steps(engine: Engine, edges: Edges) -> Edges:
    """Where times go by steps, a copy in which all edges of a step have one time. Positions stay the same."""
    if not edges.step:
        return edges
    query = f"select source, target, {edges.since_first('time')} as time from {edges.relation} order by position"
    return replace(edges, table=new_table(engine, query), start=0, first=0.0, last=edges.elapsed(edges.last), step=None)


def time_to_double(engine: Engine, edges: Edges, share: float) -> float:
    """How long as many edges again take, in the unit of age, at the pace of that last share of them.

    The pace runs from one distinct time to another, so that times as coarse as years give the right one too.
    There must be two.
    """
    earlier = edges.between(0, math.ceil(edges.count * (1 - share)))
    start = engine.value(f"select max(time) from {earlier} where time < {literal(edges.last)}")
    since_then = engine.value(f"select count(*) from {edges.relation} where time > {literal(start)}")
    _, unit_length = timeline.age_unit(edges.unit)
    return float((edges.last - start) / unit_length) * edges.count / since_then


def gains_so_far(engine: Engine, reading: Reading) -> list[Array]:
    """For all who count and have an edge, in order of id: id, gain, arrival, and whether that arrival is known.

    Veterans arrive with the first edge. Among dated participants, they and those without a date have no known age.
    """
    edges = reading.edges
    mentions = " union all ".join(
        f"select {end} as id, {int(end in reading.ends)} as gain from {edges.relation}" for end in ("source", "target")
    )
    return engine.arrays(f"""
        select id, gain, coalesce(birth, {literal(edges.first)}), birth is not null or {not reading.is_dated}
        from (select id, sum(gain)::bigint as gain from ({mentions}) group by id)
        left join {reading.relation} using (id) where id in {reading.counted} order by id""")


def gains_over_time(
    engine: Engine, edges: Edges, span: tuple[float, float], ends: list[str], ranking: Path, id_: int
) -> list[tuple[float, int, float]]:
    """For each part of the span with a gain among its peers: the last time, a participant's gain, and their mean.

    `ranking` is a table of (id, peers, peers_from).
    """
    peers, start = engine.row(f"select peers, peers_from from {parquet(ranking)} where id = {id_}")
    among = f"peers > 0 and peers_from = {literal(start)}" if peers else f"id = {id_}"
    first, last = span
    period = f"floor(({edges.widened('time')} - {literal(start)})::double / {(last - start) / _PERIODS or 1})"
    return engine.rows(f"""
        select max(time), count(*) filter (id = {id_}), count(*) / {max(peers, 1)}
        from (select unnest([{", ".join(ends)}]) as id, time from {edges.relation})
        where id in (select id from {parquet(ranking)} where {among})
            and time between {literal(first)} and {literal(last)}
        group by greatest({period}, 0) order by 1""")
