"""Each participant's gain in each snapshot, aggregated in SQL and handed over as sparse row blocks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from store.engine import Engine
from store.queries.selection import name_ranks, new_table
from store.queries.snapshots import Snapshots
from store.queries.spool import Array, Spilled, Spool
from store.quoting import parquet

# A cell travels as one integer that holds its id, its snapshot and its count, because that sorts fastest.
_SNAPSHOT_BITS = 12
_COUNT_BITS = 20
_SNAPSHOT_MASK = (1 << _SNAPSHOT_BITS) - 1
_COUNT_MASK = (1 << _COUNT_BITS) - 1
_ID_SHIFT = _SNAPSHOT_BITS + _COUNT_BITS
# Few enough edges that DuckDB's hash table stays in cache, and that no count can overflow.
_BATCH_EDGES = 150_000
_BLOCK_CELLS = 8_000_000
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class OrderedMap(Protocol):
    def __call__(self, work: Callable[[_Item], _Result], items: Iterable[_Item], stage: str) -> Iterator[_Result]: ...


@dataclass(frozen=True)
class Participants:
    """One entry for each, in the order of their ids."""

    ids: Array
    arrivals: Array
    is_veteran: Array


@dataclass(frozen=True)
class RowBlock:
    """The cells of some participants. Row r has the cells starts[r]:starts[r + 1], in rising age."""

    rows: slice
    starts: Array | Spilled
    ages: Array | Spilled
    gains: Array | Spilled
    totals: Array | Spilled


def participants_of(engine: Engine, snapshots: Snapshots) -> Participants:
    assert len(snapshots.edges) <= 1 << _SNAPSHOT_BITS
    packing = f"id::bigint * {1 << _ID_SHIFT} + is_veteran::integer * {1 << _SNAPSHOT_BITS} + arrival"
    (packed,) = engine.arrays(f"select {packing} from {snapshots.participants}")
    packed.sort()
    # A cast keeps the lowest bits, without the large temporary array of a mask.
    lowest_bits = packed.astype(np.int16)
    packed >>= _ID_SHIFT
    return Participants(packed.astype(np.int32), lowest_bits & _SNAPSHOT_MASK, lowest_bits > _SNAPSHOT_MASK)


def places_by_name(engine: Engine, snapshots: Snapshots, ids: Array) -> Array | None:
    """For rising ids, the place of each when they are sorted by name. None where that is their own order."""
    edges = snapshots.assignment.edges
    if edges.integer_ids:
        return None
    (packed,) = engine.arrays(f"select id::bigint * {1 << _ID_SHIFT} + rank from {name_ranks(engine, edges)}")
    packed.sort()
    ranks = packed.astype(np.int32)
    if len(ids) == len(packed):
        return ranks
    return ranks[np.searchsorted(packed >> _ID_SHIFT, ids)].argsort().argsort()


def degree_blocks(
    engine: Engine, snapshots: Snapshots, participants: Participants, influence: str, in_parallel: OrderedMap
) -> list[RowBlock]:
    ends = snapshots.assignment.edges.ends(influence)
    row_ranges = _row_ranges(len(participants.ids), len(ends) * sum(snapshots.edges))
    first_ids = participants.ids[[rows.start for rows in row_ranges]]
    block_keys = np.append(first_ids.astype(np.int64) << _ID_SHIFT, np.iinfo(np.int64).max)
    batch_spool, block_spool = Spool(engine), Spool(engine)

    def count(positions: tuple[int, int]) -> tuple[Array | Spilled, Array]:
        """A batch's cells, and where each block's begin among them."""
        cells = ", ".join(f"{end}::bigint * {1 << _SNAPSHOT_BITS} + snapshot" for end in ends)
        mentions = f"select unnest([{cells}]) as cell from {snapshots.assignment.between(*positions)}"
        (packed,) = engine.arrays(f"select cell * {1 << _COUNT_BITS} + count(*) from ({mentions}) group by cell")
        packed.sort()
        return batch_spool.keep(packed), np.searchsorted(packed, block_keys)

    def assemble(block: int) -> RowBlock:
        cells = np.concatenate([batch[cuts[block] : cuts[block + 1]] for batch, cuts in batches])
        cells.sort()
        gains = cells.astype(np.uint32) & _COUNT_MASK
        cells >>= _COUNT_BITS
        if max(snapshots.edges) > _BATCH_EDGES and len(cells):
            # A snapshot was counted in several batches.
            firsts = np.flatnonzero(np.diff(cells, prepend=cells[0] - 1))
            cells, gains = cells[firsts], np.add.reduceat(gains, firsts, dtype=np.uint32)
        rows = row_ranges[block]
        starts = np.searchsorted(cells, participants.ids[rows].astype(np.int64) << _SNAPSHOT_BITS)
        return _aligned(block_spool, participants, rows, starts, cells.astype(np.int16) & _SNAPSHOT_MASK, gains)

    with engine.one_thread_a_query():
        batches = list(in_parallel(count, pairwise(_batch_bounds(snapshots.edges)), "counting gains"))
    engine.release_memory()
    return list(in_parallel(assemble, range(len(row_ranges)), "aligning by age"))


def change_blocks(
    engine: Engine, participants: Participants, changes: Path, sign: int, in_parallel: OrderedMap
) -> list[RowBlock]:
    """The rises (sign 1) or falls (-1) in a table of (id, snapshot, change)."""
    row_ranges = _row_ranges(len(participants.ids), engine.value(f"select count(*) from {parquet(changes)}"))
    spool = Spool(engine)

    def assemble(rows: slice) -> RowBlock:
        ids = participants.ids[rows]
        owners, snapshots, gains = engine.arrays(f"""
            select id, snapshot, abs(change) from {parquet(changes)}
            where id between {ids[0]} and {ids[-1]} and {sign} * change > 0 order by id, snapshot""")
        return _aligned(spool, participants, rows, np.searchsorted(owners, ids), snapshots, gains)

    return list(in_parallel(assemble, row_ranges, "aligning by age"))


def _aligned(
    spool: Spool, participants: Participants, rows: slice, starts: Array, snapshots: Array, gains: Array
) -> RowBlock:
    starts = np.append(starts, len(gains))
    ages = snapshots - np.repeat(participants.arrivals[rows], np.diff(starts))
    totals = np.zeros(len(starts) - 1)
    filled = starts[:-1] < starts[1:]
    totals[filled] = np.add.reduceat(gains, starts[:-1][filled], dtype=gains.dtype)
    return RowBlock(rows, *map(spool.keep, (starts, ages, gains, totals)))


def _row_ranges(participants: int, cells: int) -> list[slice]:
    """These depend on the data alone, so sums are taken in one order on every machine."""
    blocks = min(participants, cells // _BLOCK_CELLS + 1)
    bounds = [participants * block // blocks for block in range(blocks + 1)]
    return [slice(start, end) for start, end in pairwise(bounds)]


def _batch_bounds(edges: list[int]) -> list[int]:
    """Batches end where a snapshot ends, unless one snapshot is larger than a batch."""
    bounds = [0]
    for start, end in pairwise([0, *accumulate(edges)]):
        if end - bounds[-1] > _BATCH_EDGES and start > bounds[-1]:
            bounds.append(start)
        while end - bounds[-1] > _BATCH_EDGES:
            bounds.append(bounds[-1] + _BATCH_EDGES)
    return [*bounds, sum(edges)]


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
