"""Generated inputs for the benchmarks."""

import duckdb

_PRIME = 1_000_003


def growing_parquet(path, edges):
    """In SQL, so that a billion edges need no memory. Someone arrives every 7 edges, and the young gain most."""
    labels = 3 * (edges // 7 + 1)

    def end(salt):
        chance = f"(hash(i, {salt}) >> 11) / {2**53}"
        return f"(floor(i // 7 * (1 - pow({chance}, 4)))::bigint * {_PRIME} % {labels})::integer"

    query = f"""select {end(1)} as source, {end(2)} as target, 1200000000 + i * 250000000 // {edges} as time
        from range({edges}) as edges(i)"""
    duckdb.sql(f"copy ({query}) to '{path}' (format parquet)")
