"""Putting the kept rows in time order, and writing them to a network's DuckDB file, attached as `network`.

Participants are found with arrays, a slice of the edges at a time: that is several times quicker than grouping.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from store.engine import Engine
from store.errors import ReadError
from store.importing.parts import Status
from store.importing.staging import IN_PLACE, Staged, check_edges
from store.quoting import literal

Array = NDArray[Any]
# Whole row groups of DuckDB, which it writes straight to the file.
_SLICE_ROWS = 2 * 122_880
_Result = TypeVar("_Result")
_NEVER = np.iinfo(np.int32).max
# An array with a place for every id may be this sparse, and take this share of the memory.
_SLOTS_PER_EDGE, _MEMORY_SHARE = 16, 0.25
_SLOTS_AT_ONCE = 1 << 22
_BYTES_PER_SLOT, _BYTES_PER_SPELLING = 4, 28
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
    rows = staged.statuses[Status.KEPT]
    check_edges(engine.value(f"select sum(copies) {staged.kept}") if staged.has_copies else rows)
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


def write_integer_ids(engine: Engine, staged: Staged, ordered: Ordered) -> None:
    if staged.name == IN_PLACE and ordered.is_unchanged:
        engine.run(f"alter table {IN_PLACE} drop column status; alter table {IN_PLACE} rename to edges")
    else:
        query = ordered.query
        if staged.name == IN_PLACE:
            staged.rewrite(engine, f"select *, 0 as status from ({query})", "sorting")
            query = f"select source, target, time from {staged.name}"
        # The checkpoint frees the blocks of whatever was staged in the file.
        engine.run(f"checkpoint network; create table network.edges as {query}", "storing edges")
        engine.run(f"drop table {staged.name}")
    edges, largest = engine.row("select count(*), greatest(max(source), max(target)) from network.edges")
    engine.run("create table network.participants (id integer, name varchar, first_edge integer)")
    if largest < _SLOTS_PER_EDGE * edges:
        slots = int(_MEMORY_SHARE * engine.resources.memory) // _BYTES_PER_SLOT
        for lowest in range(0, largest + 1, slots):
            _add_participants(engine, range(lowest, min(lowest + slots, largest + 1)), are_all=largest < slots)
    else:
        engine.run(
            """insert into network.participants select id, null, min(position) from (
                select source as id, rowid::integer as position from network.edges union all
                select target, rowid::integer from network.edges) group by id""",
            "finding participants",
        )


def _add_participants(engine: Engine, ids: range, *, are_all: bool) -> None:
    """Those with an id in a range, which has a place for each in one array."""
    first = np.full(len(ids), _NEVER, np.int32)
    for positions, ends in _slices(engine, "network.edges", "source, target", "finding participants"):
        for end in ends.values():
            inside = slice(None) if are_all else (end >= ids.start) & (end < ids.stop)
            np.minimum.at(first, end[inside] - ids.start, positions[inside])
    for start in range(0, len(first), _SLOTS_AT_ONCE):
        engine.progress("storing participants", start / len(first))
        used = start + np.flatnonzero(first[start : start + _SLOTS_AT_ONCE] < _NEVER)
        engine.connection.register("found", {"id": ids.start + used, "first_edge": first[used]})
        engine.run("insert into network.participants select id, null, first_edge from found")


def write_text_ids(engine: Engine, staged: Staged, ordered: Ordered, *, two_sides: bool) -> None:
    """The spellings have an `owner`: the code of the participant that each stands for.

    An id is the place of the participant's first mention, counting both ends of each edge.
    """
    if not ordered.is_unchanged:
        staged.rewrite(engine, f"select *, 0::utinyint as status from ({ordered.query})", "sorting")
    spellings = _Spellings(engine, staged)
    first_of_sources = np.full(len(spellings.codes), _NEVER, np.int32)
    first = {"source": first_of_sources, "target": first_of_sources.copy() if two_sides else first_of_sources}
    engine.run(f"create table network.edges as select 0 as source, 0 as target, time from {staged.name} limit 0")

    def numbered(positions: Array, edges: dict[str, Array]) -> dict[str, Array]:
        owners = {end: spellings.owners_of(edges[end]) for end in first}
        for side, end in enumerate(first):
            np.minimum.at(first[end], owners[end], 2 * positions + side)
        return edges | {end: first[end].take(owners[end]) for end in first}

    for edges in _one_ahead(numbered, _slices(engine, staged.name, "source, target, time", "storing edges")):
        engine.connection.register("slice", edges)
        engine.run("insert into network.edges from slice")
    engine.run(f"drop table {staged.name}")

    engine.run("create table network.participants (id integer, name varchar, first_edge integer)")
    for prefix, places in ({f"{end}:": first[end] for end in first} if two_sides else {"": first_of_sources}).items():
        engine.connection.register("found", {"code": spellings.codes, "id": places})
        engine.run(
            f"""insert into network.participants select id, '{prefix}' || name, id // 2
            from {staged.spellings} join found using (code) where id < {_NEVER}""",
            "storing participants",
        )


class _Spellings:
    """Finds codes among the sorted ones. They are hashes, so their leading bits say where to start looking."""

    def __init__(self, engine: Engine, staged: Staged) -> None:
        count = engine.value(f"select count(*) from {staged.spellings}")
        if count * _BYTES_PER_SPELLING > engine.resources.memory // 2:
            raise MemoryError
        self.codes = np.sort(_fetch(engine, f"select code from {staged.spellings}")["code"])
        if (self.codes[1:] == self.codes[:-1]).any():
            raise ReadError("Two names have the same 64-bit code, by a rare chance. Change the form of the ids.")
        buckets = 2 ** count.bit_length()
        self._shift = np.uint64(64 - count.bit_length())
        self._starts = np.empty(buckets, np.int32)
        for start in range(0, buckets, _SLICE_ROWS):
            lowest = np.arange(start, min(start + _SLICE_ROWS, buckets), dtype=np.uint64) << self._shift
            self._starts[start : start + _SLICE_ROWS] = np.searchsorted(self.codes, lowest)
        twins = _fetch(engine, f"select code, owner from {staged.spellings} where owner <> code")
        self._owners = None
        if len(twins["code"]):
            self._owners = np.arange(count, dtype=np.int32)
            self._owners[self._find(twins["code"])] = self._find(twins["owner"])

    def owners_of(self, codes: Array) -> Array:
        return self._find(codes) if self._owners is None else self._owners[self._find(codes)]

    def _find(self, codes: Array) -> Array:
        places = self._starts.take((codes >> self._shift).view(np.int64)).astype(np.int64)
        unmatched = np.flatnonzero(self.codes.take(places) != codes)
        while len(unmatched):
            places[unmatched] += 1
            unmatched = unmatched[self.codes[places[unmatched]] != codes[unmatched]]
        return places


def _one_ahead(work: Callable[..., _Result], items: Iterator[tuple[Any, ...]]) -> Iterator[_Result]:
    """In order, on another thread: each item is worked on while the result of the one before is used."""
    with ThreadPoolExecutor(1) as pool:
        running = None
        for item in items:
            earlier, running = running, pool.submit(work, *item)
            if earlier:
                yield earlier.result()
        if running:
            yield running.result()


def _slices(engine: Engine, table: str, columns: str, stage: str) -> Iterator[tuple[Array, dict[str, Array]]]:
    """The positions of some rows, and their columns."""
    rows = engine.value(f"select count(*) from {table}")
    # Until a checkpoint, a table's rowids need not start at 0.
    first = engine.value(f"select rowid from {table} limit 1")
    for start in range(0, rows, _SLICE_ROWS):
        engine.progress(stage, start / rows)
        end = min(start + _SLICE_ROWS, rows)
        query = f"select {columns} from {table} where rowid >= {first + start} and rowid < {first + end}"
        yield np.arange(start, end, dtype=np.int32), _fetch(engine, query)


def _fetch(engine: Engine, query: str) -> dict[str, Any]:
    return engine.connection.sql(query).fetchnumpy()
