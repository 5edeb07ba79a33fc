"""Edges with one time, where a boundary between snapshots runs through them. No other tie matters."""

from collections.abc import Iterable
from dataclasses import dataclass

from store.engine import Engine
from store.name_order import name_ranks
from store.quoting import literal
from store.selection import Edges, new_table

_WORTH_A_JOIN = 8


@dataclass(frozen=True)
class CutTies:
    # For each snapshot that starts inside a tie, the time of that tie.
    times: dict[int, float]
    # Their edges, as (was, position, rank, source, target, time). `was` is the position in file order, and
    # `rank` decides the snapshot.
    table: str

    def others(self, relation: str, snapshots: range) -> str:
        """The edges of a relation that are not in the ties in which these snapshots start."""
        return f"(from {relation} where not {_is_among(self.times[each] for each in snapshots if each in self.times)})"


def sort_ties(engine: Engine, edges: Edges, times: dict[int, float]) -> CutTies:
    """By source, and then by target."""
    tied, order = _tied(edges, times), "source, target"
    if not edges.integer_ids:
        ranks = name_ranks(engine, edges)
        tied = f"""(select tied.*, sources.rank as source_rank, targets.rank as target_rank from {tied} as tied
            join {ranks} as sources on sources.id = source join {ranks} as targets on targets.id = target)"""
        order = "source_rank, target_rank"
    in_order = new_table(
        engine, f"select position, source, target, time from {tied} order by time, {order}", "sorting ties"
    )
    # A tie keeps its range of positions, so each row moves by as much as its tie's first row does.
    shifts = f"select time, min(position) - min(rowid) as shift from {in_order} group by time"
    placed = f"""select position as was, {in_order}.rowid + shift as position, source, target, time
        from {in_order} join ({shifts}) using (time)"""
    table = new_table(engine, f"select *, position as rank from ({placed})", "sorting ties")
    engine.run(f"drop table {in_order}")
    return CutTies(times, table)


def gather_ties(engine: Engine, edges: Edges, times: dict[int, float]) -> CutTies:
    """Each edge goes where the first of its tie does."""
    tied = _tied(edges, times)
    leaders = f"select time, min(position) as rank from {tied} group by time"
    query = f"select position as was, position, rank, source, target, time from {tied} join ({leaders}) using (time)"
    return CutTies(times, new_table(engine, query, "grouping ties"))


def _tied(edges: Edges, times: dict[int, float]) -> str:
    return f"(from {edges.relation} where {_is_among(times.values())})"


def _is_among(times: Iterable[float]) -> str:
    distinct = sorted(set(times))
    if len(distinct) > _WORTH_A_JOIN:
        return f"time in (select unnest({literal(distinct)}))"
    return f"time in ({', '.join(map(literal, distinct))})" if distinct else "false"
