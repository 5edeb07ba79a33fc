"""Statistics of a network's edges, for predicting its domain."""

from store.engine import Engine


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
