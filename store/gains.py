"""Each participant's gain in each snapshot, aggregated in SQL and handed over as sparse row blocks."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np

from store.engine import Engine
from store.quoting import parquet
from store.snapshots import Snapshots
from store.spool import Array, Spilled, Spool

# (participant ids, their arrivals, row starts, ages, gains), ordered by id and then age.
RowBlock = list[Array | Spilled]
DEGREE_ENDS = {"degree": ("source", "target"), "in-degree": ("target",), "out-degree": ("source",)}

# A cell travels as one integer, id << 32 | snapshot << 20 | count, because that is what sorts fastest.
_COUNT_BITS = 20
_COUNT_MASK = (1 << _COUNT_BITS) - 1
# Few enough edges that DuckDB's hash table stays in cache, and that no count can overflow.
_BATCH_EDGES = 150_000
_BLOCK_CELLS = 8_000_000
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def degree_blocks(engine: Engine, snapshots: Snapshots, influence: str) -> list[RowBlock]:
    ids, arrivals = _participants(engine)
    ends = DEGREE_ENDS[influence]
    rows = _row_bounds(len(ids), len(ends) * sum(snapshots.edges))
    keys = np.append(ids[rows[:-1]].astype(np.int64) << 32, np.iinfo(np.int64).max)
    batch_spool, block_spool = Spool(engine), Spool(engine)

    def count(span: tuple[int, int]) -> tuple[Array | Spilled, Array]:
        edges = f"from snapshotted where position >= {span[0]} and position < {span[1]}"
        mentions = " union all ".join(f"select {end}::bigint * 4096 + snapshot as cell {edges}" for end in ends)
        (packed,) = engine.arrays(f"select cell * {1 << _COUNT_BITS} + count(*) from ({mentions}) group by cell")
        packed.sort()
        return batch_spool.keep(packed), np.searchsorted(packed, keys)

    def assemble(block: int) -> RowBlock:
        packed = np.concatenate([batch[cuts[block] : cuts[block + 1]] for batch, cuts in batches])
        packed.sort()
        gains = packed.astype(np.uint32) & _COUNT_MASK
        packed >>= _COUNT_BITS
        if max(snapshots.edges) > _BATCH_EDGES and len(packed):
            firsts = np.flatnonzero(np.diff(packed, prepend=-1))
            packed, gains = packed[firsts], np.add.reduceat(gains, firsts, dtype=np.uint32)
        own = slice(rows[block], rows[block + 1])
        starts = np.append(np.searchsorted(packed, ids[own].astype(np.int64) << 12), len(packed))
        return block_spool.keep_all(_by_age(ids[own], arrivals[own], starts, packed.astype(np.int16) & 4095, gains))

    batches = _in_parallel(engine, "counting gains", count, list(_batches(snapshots.edges)))
    engine.release_memory()
    return _in_parallel(engine, "aligning by age", assemble, list(range(len(rows) - 1)))


def change_blocks(engine: Engine, changes: Path, sign: int) -> list[RowBlock]:
    """The rises (sign 1) or falls (-1) in a stored table of changes."""
    ids, arrivals = _participants(engine)
    rows = _row_bounds(len(ids), engine.value(f"select count(*) from {parquet(changes)}"))
    spool = Spool(engine)

    def assemble(span: tuple[int, int]) -> RowBlock:
        own = slice(*span)
        owners, snapshots, gains = engine.arrays(f"""
            select id, snapshot, abs(change) from {parquet(changes)}
            where id between {ids[own][0]} and {ids[own][-1]} and {sign} * change > 0 order by id, snapshot""")
        starts = np.append(np.searchsorted(owners, ids[own]), len(owners))
        return spool.keep_all(_by_age(ids[own], arrivals[own], starts, snapshots, gains))

    return _in_parallel(engine, "aligning by age", assemble, list(pairwise(rows)))


def _by_age(ids: Array, arrivals: Array, starts: Array, snapshots: Array, gains: Array) -> list[Array]:
    return [ids, arrivals, starts, snapshots - np.repeat(arrivals, np.diff(starts)), gains]


def _participants(engine: Engine) -> tuple[Array, Array]:
    (packed,) = engine.arrays("select id::bigint * 4096 + arrival from arrivals")
    packed.sort()
    return (packed >> 12).astype(np.int32), (packed & 4095).astype(np.int16)


def _row_bounds(participants: int, cells: int) -> list[int]:
    """These depend on the data alone, so sums are taken in one order on every machine."""
    blocks = min(participants, cells // _BLOCK_CELLS + 1)
    return [participants * block // blocks for block in range(blocks + 1)]


def _batches(edges: list[int]) -> Iterable[tuple[int, int]]:
    """Ranges of edges that end where a snapshot ends, unless one snapshot is larger than a batch."""

    def cuts() -> Iterator[int]:
        yield (last := 0)
        for start, end in pairwise([0, *accumulate(edges)]):
            if end - last > _BATCH_EDGES and start > last:
                yield (last := start)
            while end - last > _BATCH_EDGES:
                yield (last := last + _BATCH_EDGES)
        yield sum(edges)

    return pairwise(cuts())


def _in_parallel(engine: Engine, stage: str, work: Callable[[_Item], _Result], items: list[_Item]) -> list[_Result]:
    # Each thread holds a block while it works on it.
    pool = ThreadPoolExecutor(min(engine.resources.threads, engine.resources.memory // (400 << 20) + 1))
    try:
        results = []
        for result in pool.map(work, items):
            results.append(result)
            engine.progress(stage, len(results) / len(items))
        return results
    finally:
        pool.shutdown(cancel_futures=True)
