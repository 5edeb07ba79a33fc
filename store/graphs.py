"""The network as a growing simple graph."""

from store.engine import Engine
from store.spool import Array


def growing_graph(engine: Engine) -> tuple[Array, Array, Array, Array]:
    """Participant ids in order of arrival, then each distinct link (two places in that order, and the
    snapshot in which it first appears), oldest first. Self-loops are left out."""
    engine.run("""create table places as
        select id, (row_number() over (order by arrival, id) - 1)::integer as place from arrivals""")
    (ids,) = engine.arrays("select id from places order by place")
    low, high, snapshot = engine.arrays("""
        select least(a.place, b.place) as low, greatest(a.place, b.place) as high, min(snapshot) as first
        from snapshotted join places as a on a.id = source join places as b on b.id = target
        where source <> target group by 1, 2 order by first, low, high""")
    return ids, low, high, snapshot
