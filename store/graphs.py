"""The network as a graph: its growing simple form, and statistics of its edges."""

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


def edge_statistics(engine: Engine) -> dict[str, float]:
    edges, loops, moments = engine.row("""
        select sum(edges), sum(loops), count(*) from (
            select count(*) as edges, count(*) filter (source = target) as loops
            from network.edges group by source, time)""")
    directed, linking, reciprocated = engine.row("""
        select sum(ways), coalesce(sum(ways) filter (low <> high), 0), 2 * count(*) filter (ways = 2) from (
            select least(source, target) as low, greatest(source, target) as high,
                1 + (min(source) <> max(source))::integer as ways
            from network.edges group by 1, 2)""")
    return {
        "edges_per_node": edges / engine.value("select count(*) from network.participants"),
        "repeated_pairs": 1 - directed / edges,
        "reciprocated_pairs": reciprocated / max(linking, 1),
        "self_loops": loops / edges,
        "same_source_and_time": 1 - moments / edges,
    }
