"""Putting the kept rows in time order, as one row for each edge."""

from dataclasses import dataclass

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.importing.judging import Staged
from store.importing.parts import Status
from store.quoting import literal

# Doubles hold every whole number up to here.
_EXACT_DOUBLES = 2**53
_COPIES_AT_ONCE = 2048


@dataclass(frozen=True)
class Ordered:
    # A query of (source, target, time) whose rows come in time order.
    query: str
    # Whether that is the staged table, row for row.
    is_unchanged: bool
    newest_first: bool
    repeated_across_files: int


def order_edges(engine: Engine, staged: Staged) -> Ordered:
    total = engine.value(f"select sum(copies) {staged.kept}") if staged.has_copies else staged.statuses[Status.KEPT]
    if total > limits.EDGES:
        raise ReadError(f"That is {total:,} edges; the limit is {limits.EDGES:,}.")
    ever_falls, backwards = _trends(engine, staged)
    order = f"order by {_sort_keys(staged, backwards)}" if ever_falls else ""
    time = "time::bigint as time" if _are_whole_doubles(engine, staged) else "time"
    query = f"select source, target, {time} {staged.kept} {order}"
    if staged.has_copies:
        # Two steps, so that one huge count never becomes one huge list.
        query = f"""select source, target, time from (
            select *, unnest(range(least(copies - done, {_COPIES_AT_ONCE}))) from (
                select *, unnest(range(0, copies, {_COPIES_AT_ONCE})) as done from (
                    select source, target, {time}, copies {staged.kept} {order})))"""
    is_unchanged = not ever_falls and time == "time" and not staged.has_copies and set(staged.statuses) == {Status.KEPT}
    return Ordered(query, is_unchanged, bool(backwards), _repeated_across_files(engine, staged))


def _trends(engine: Engine, staged: Staged) -> tuple[bool, set[int]]:
    """Whether the time ever falls from one row to the next, and the files in which it only falls."""
    time = "(time, coalesce(finer, 0))" if staged.time.finer else "time"
    file, is_inside = ("file", "file = lag(file) over ()") if staged.files > 1 else ("0", "true")
    steps = f"""select file, {is_inside} as is_inside, now, lag(now) over () as before
        from (select {time} as now, {file} as file {staged.kept})"""
    group = "group by file" if staged.files > 1 else ""
    trends = engine.rows(f"""select any_value(file), bool_or(now < before),
            bool_or(now < before and is_inside) and not bool_or(now > before and is_inside)
        from ({steps}) where before is not null {group}""")
    return any(falls for _, falls, _ in trends), {file for file, _, only_falls in trends if only_falls}


def _sort_keys(staged: Staged, backwards: set[int]) -> str:
    """Ties keep the order of the files. One that runs from newest to oldest is read from the bottom up."""
    keys = ["time", "finer"] if staged.time.finer else ["time"]
    if backwards and staged.files > 1:
        directions = [-1 if file in backwards else 1 for file in range(staged.files)]
        keys += ["file", f"{staged.position} * {literal(directions)}[file + 1]"]
    elif backwards:
        keys.append(f"{staged.position} desc")
    return ", ".join([*keys, "rowid"])


def _are_whole_doubles(engine: Engine, staged: Staged) -> bool:
    are_whole = f"select bool_and(time = floor(time) and abs(time) < {_EXACT_DOUBLES}) {staged.kept}"
    return staged.time.type == "double" and engine.value(are_whole)


def _repeated_across_files(engine: Engine, staged: Staged) -> int:
    """Edges that an earlier file also has: the sign of exports that overlap."""
    if staged.files == 1:
        return 0
    shared_times = f"select time {staged.kept} group by time having min(file) <> max(file)"
    return engine.value(f"""
        select coalesce(sum(total - in_first_file), 0) from (
            select sum(edges) as total, arg_min(edges, file) as in_first_file from (
                select source, target, time, file, count(*) as edges
                {staged.kept} and time in ({shared_times}) group by all)
            group by source, target, time)""")
