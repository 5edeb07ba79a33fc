"""The age of each gain, a batch of edges at a time. Times here count from the first edge.

SQL finds the births and hands over the batches. Looking births up by id in an array is several times faster than
a join, and lets memory go by the participants rather than by the edges.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from store.engine import Engine
from store.queries.gains import OrderedMap
from store.queries.reading import Reading
from store.queries.selection import Edges, name_ranks
from store.queries.spool import Array
from store.resources import LEAST_BYTES_FOR_A_PARTICIPANT

# Two of DuckDB's row groups.
_BATCH_EDGES = 2 * 122_880
_EDGE_BITS = 32
_EDGE_MASK = (1 << _EDGE_BITS) - 1
# What a part and its caller keep for each of its participants, beside the table of ids.
_BYTES_FOR_A_PARTICIPANT = 56
# Ids that are further apart than this, on average, are searched for instead of being looked up.
_SPARSEST_IDS = 16
_ALWAYS_LOOKED_UP = 2**22
_SHARE_FOR_TIMES = 1 / 16


@dataclass(frozen=True)
class GainBatch:
    """By participant, and then in time order. `rows` are places in a `Part`, and `edges` places in `edge_times`."""

    rows: Array
    edges: Array
    ages: Array
    edge_times: Array


def birth_times(engine: Engine, reading: Reading) -> Array:
    """Of all who were born during the edges, the earliest first."""
    return np.sort(engine.arrays(f"select {reading.edges.since_first('birth')} from {reading.relation}")[0])


class EdgeTimes:
    """The edges' times, a batch at a time. Births, gains and exposure all need them, so they are kept if they fit."""

    def __init__(self, engine: Engine, edges: Edges) -> None:
        self._engine, self._edges = engine, edges
        fits = edges.count * np.float64().itemsize < _SHARE_FOR_TIMES * engine.resources.memory
        self.of = cache(self._read) if fits else self._read

    def _read(self, batch: tuple[int, int]) -> Array:
        return self._engine.arrays(f"select {self._edges.since_first('time')} from {self._edges.between(*batch)}")[0]

    def at(self, positions: Array) -> Array:
        """For rising positions. With many of them, a join would spill."""
        times = np.empty(len(positions))
        for start, end in batches(self._edges):
            wanted = slice(*np.searchsorted(positions, np.array([start, end], positions.dtype)))
            times[wanted] = self.of((start, end))[positions[wanted] - start]
        return times

    def edges_before(self, moments: list[Array], in_parallel: OrderedMap) -> list[Array]:
        """For each of several rising arrays of times, how many edges are earlier."""

        def search(batch: tuple[int, int]) -> list[tuple[int, Array]]:
            times = self.of(batch)
            found = []
            for each in moments:
                start, stop = np.searchsorted(each, [times[0], times[-1]], "right")
                found.append((start, batch[0] + np.searchsorted(times, each[start:stop])))
            return found

        counts = [np.zeros(len(each), np.int64) for each in moments]
        all_batches = batches(self._edges)
        for (_, end), found in zip(all_batches, in_parallel(search, all_batches, "measuring exposure"), strict=True):
            for count, (start, inside) in zip(counts, found, strict=True):
                stop = start + len(inside)
                count[start:stop] = inside
                # Later moments have all of this batch before them. The running maximum carries that on.
                count[stop : stop + 1] = end
        return [np.maximum.accumulate(count) for count in counts]


class Part:
    """Some of the participants. Only the largest networks have more than one part."""

    def __init__(self, engine: Engine, reading: Reading, times: EdgeTimes, ids: range, born_from: float) -> None:
        self._engine, self._reading, self._times = engine, reading, times
        self.ids, self.births, self.name_ranks = _born(engine, reading, times, ids, born_from)
        self._rows = RowFinder(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def gains(self, batch: tuple[int, int]) -> GainBatch:
        """Those of this part's participants in a range of positions."""
        edges, ends = self._reading.edges, self._reading.ends
        columns = self._engine.arrays(f"select {', '.join(ends)} from {edges.between(*batch)}")
        times = self._times.of(batch)
        # Sorted as one integer each. Births are then read in their own order, which is far quicker.
        packed = np.stack([self._rows.of(ids) for ids in columns], dtype=np.int64)
        packed <<= _EDGE_BITS
        packed |= np.arange(len(times))
        packed = packed.ravel()
        packed.sort()
        # Those of other participants have the row after the last.
        packed = packed[: np.searchsorted(packed, len(self) << _EDGE_BITS)]
        rows, places = packed >> _EDGE_BITS, packed & _EDGE_MASK
        ages = times.take(places)
        ages -= self.births.take(rows)
        if self._reading.is_dated:
            # A table of dates can put a birth after some of its gains.
            rows, places, ages = (each[ages >= 0] for each in (rows, places, ages))
        return GainBatch(rows, places, ages, times)


class RowFinder:
    """The place of each id in an array of distinct ones, or its length for an id that is not there."""

    def __init__(self, ids: Array) -> None:
        self._missing = len(ids)
        # One spare entry at each end takes the ids that are out of range.
        self._below = int(ids.min(initial=np.iinfo(ids.dtype).max)) - 1
        size = max(int(ids.max(initial=0)) - self._below + 2, 1)
        self._table = None
        if size <= max(_SPARSEST_IDS * len(ids), _ALWAYS_LOOKED_UP):
            self._table = np.full(size, self._missing, np.int32)
            self._table[np.subtract(ids, self._below, dtype=np.intp)] = np.arange(len(ids), dtype=np.int32)
        else:
            self._order = np.argsort(ids)
            self._sorted = ids[self._order]

    def of(self, ids: Array) -> Array:
        if self._table is not None:
            return self._table.take(np.subtract(ids, self._below, dtype=np.intp), mode="clip")
        # Searching for ids in rising order stays in the cache.
        rising = np.argsort(ids)
        places = np.empty(len(ids), np.intp)
        places[rising] = np.searchsorted(self._sorted[:-1], ids[rising])
        return np.where(self._sorted[places] == ids, self._order[places], self._missing)


def parts(engine: Engine, reading: Reading, born_from: float = 0, times: EdgeTimes | None = None) -> Iterator[Part]:
    times = times or EdgeTimes(engine, reading.edges)
    participants, lowest, highest = engine.row("select count(*), min(id), max(id) from network.participants")
    table_bytes = np.int32().itemsize * min(highest - lowest, _SPARSEST_IDS * participants)
    room = participants * LEAST_BYTES_FOR_A_PARTICIPANT + engine.resources.memory // 4
    count = (participants * _BYTES_FOR_A_PARTICIPANT + table_bytes) // room + 1
    cuts = []
    if count > 1:
        shares = [index / count for index in range(1, count)]
        cuts = engine.value(f"select approx_quantile(id, {shares}) from network.participants")
    for start, stop in pairwise([lowest, *cuts, highest + 1]):
        engine.progress("finding births", None)
        yield Part(engine, reading, times, range(start, stop), born_from)


def batches(edges: Edges) -> list[tuple[int, int]]:
    return list(pairwise([*range(0, edges.count, _BATCH_EDGES), edges.count]))


def _born(
    engine: Engine, reading: Reading, times: EdgeTimes, ids: range, born_from: float
) -> tuple[Array, Array, Array]:
    """The ids, the births and the ranks of the names, the earliest birth first."""
    edges = reading.edges
    own = f"(from {reading.dates or reading.first_edges} where id >= {ids.start} and id < {ids.stop})"
    when = edges.since_first("birth") if reading.dates else "position::integer"
    if edges.integer_ids:
        found, born = engine.arrays(f"select id, {when} from {own}")
        ranks = None
    else:
        found, born, ranks = engine.arrays(
            f"select id, {when}, rank from {own} join {name_ranks(engine, edges)} using (id)"
        )
    order = np.argsort(born)
    born = born[order] if reading.dates else times.at(born[order])
    first = np.searchsorted(born, born_from)
    found = found[order[first:]]
    return found, born[first:], found if ranks is None else ranks[order[first:]]
