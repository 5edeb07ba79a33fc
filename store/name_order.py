"""The order of participants by name, which no order of rows can change."""

from store.engine import Engine
from store.selection import Edges

_RANKS = "name_ranks"


def name_ranks(engine: Engine, edges: Edges) -> str:
    """A relation (id, rank): by value where all names are whole numbers, else by code point.

    Ranks rise with the name, but need not be consecutive.
    """
    if edges.integer_ids:
        return "(select id, id as rank from network.participants)"
    if not engine.has_table(_RANKS, "memory"):
        has_text = engine.rows("from network.participants where not regexp_full_match(name, '-?[0-9]+') limit 1")
        order = "name" if has_text else "name::bignum, name"
        in_order = f"select id from network.participants order by {order}"
        engine.run(f"create table {_RANKS} as {in_order}", "sorting names")
    return f"(select id, rowid::integer as rank from {_RANKS})"
