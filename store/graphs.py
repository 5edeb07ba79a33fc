"""The network as a growing simple graph."""

from store.engine import Engine
from store.name_order import name_ranks
from store.selection import new_table
from store.snapshots import Snapshots
from store.spool import Array


def growing_graph(engine: Engine, snapshots: Snapshots) -> tuple[Array, Array, Array, Array]:
    """Participant ids in order of arrival, then each distinct link (two places in that order, and the
    snapshot in which it first appears). Self-loops are left out."""
    ranks = name_ranks(engine, snapshots.assignment.edges)
    places = new_table(
        engine,
        f"""select id, (row_number() over (order by arrival, rank) - 1)::integer as place
        from {snapshots.participants} join {ranks} using (id)""",
    )
    (ids,) = engine.arrays(f"select id from {places} order by place")
    low, high, snapshot = engine.arrays(f"""
        select least(a.place, b.place) as low, greatest(a.place, b.place) as high, min(snapshot)
        from {snapshots.assignment.relation} join {places} as a on a.id = source join {places} as b on b.id = target
        where source <> target group by 1, 2""")
    return ids, low, high, snapshot
