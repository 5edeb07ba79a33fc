"""Putting the kept rows in time order, as one row for each edge."""

from dataclasses import dataclass

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.importing.rows import Staged, Status
from store.options import ReadOptions
from store.quoting import literal


@dataclass(frozen=True)
class Ordered:
    # A query of (source, target, time) whose rows come in time order.
    query: str
    # Whether that is the staged table, row for row.
    is_unchanged: bool
    newest_first: bool
    repeated_across_files: int


def order_edges(engine: Engine, staged: Staged, options: ReadOptions) -> Ordered:
    kept = f"from {staged.name} where status = {Status.KEPT}"
    if staged.has_copies or staged.statuses[Status.KEPT] > limits.EDGES:
        total = engine.value(f"select {'sum(copies)' if staged.has_copies else 'count(*)'} {kept}")
        if total > limits.EDGES:
            raise ReadError(f"That is {total:,} edges; the limit is {limits.EDGES:,}.")

    spans = list(zip([0, *staged.ends], staged.ends, strict=False))
    trends = [_trend(engine, staged, f"{kept} and rowid >= {start} and rowid < {end}") for start, end in spans]
    backwards = [span for span, (rises, falls) in zip(spans, trends, strict=True) if falls and not rises]
    in_order = not (trends[0] if len(spans) == 1 else _trend(engine, staged, kept))[1]
    position = "".join(f"when rowid >= {a} and rowid < {b} then {a + b - 1} - rowid " for a, b in backwards)
    position = f"case {position} else rowid end" if backwards else "rowid"
    order = "" if in_order else f"order by time, {'finer, ' * bool(staged.time.finer)}{position}"

    time = "time"
    if staged.time.type == "double" and engine.value(
        f"select bool_and(time = floor(time) and abs(time) < 9e15) {kept}"
    ):
        time = "time::bigint as time"
    query = f"select source, target, {time}{', copies' * staged.has_copies} {kept} {order}"
    if staged.has_copies:
        # Two steps, so that one huge count never becomes one huge list.
        query = f"""select source, target, time from (
            select *, unnest(range(least(copies - done, 2048))) from (
                select *, unnest(range(0, copies, 2048)) as done from ({query})))"""
    if not staged.integer_ids:
        query = _with_final_names(query, options)
    unchanged = in_order and time == "time" and not staged.has_copies
    return Ordered(query, unchanged, bool(backwards), _repeated_across_files(engine, staged, kept))


def _trend(engine: Engine, staged: Staged, rows: str) -> tuple[bool, bool]:
    """Whether the time ever rises, and whether it ever falls, from one row to the next."""
    time = "(time, coalesce(finer, 0))" if staged.time.finer else "time"
    rises, falls = engine.row(f"""select bool_or(now > before), bool_or(now < before) from (
        select now, lag(now) over () as before from (select {time} as now {rows})) where before is not null""")
    return bool(rises), bool(falls)


def _with_final_names(query: str, options: ReadOptions) -> str:
    if options.split_targets:
        query = f"""select source, trim(target) as target, time from (
            select source, unnest(string_split(target, {literal(options.split_targets)})) as target, time
            from ({query})) where trim(target) <> ''"""
    ends = {end: f"lower({end})" if options.fold_case else end for end in ("source", "target")}
    if options.bipartite:
        ends = {end: f"'{end}:' || {name}" for end, name in ends.items()}
    return f"select {ends['source']} as source, {ends['target']} as target, time from ({query})"


def _repeated_across_files(engine: Engine, staged: Staged, kept: str) -> int:
    """Edges that an earlier file also has: the sign of exports that overlap."""
    if len(staged.ends) == 1:
        return 0
    return engine.value(f"""
        select coalesce(sum(total - in_first_file), 0) from (
            select sum(edges) as total, arg_min(edges, file_end) as in_first_file from (
                select source, target, time, file_end, count(*) as edges
                from (select *, rowid as position {kept})
                asof join (select unnest({literal(staged.ends)}) as file_end) on position < file_end
                group by all)
            group by source, target, time)""")
