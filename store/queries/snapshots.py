"""Cutting edges into snapshots, ordering the ties that a boundary runs through, and finding arrivals."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise

from store import timeline
from store.engine import Engine
from store.errors import Impossible
from store.queries import splits
from store.queries.selection import Edges, name_ranks, new_table
from store.quoting import literal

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


@dataclass(frozen=True)
class Slicing:
    snapshots: int
    split: str
    ties: str
    most_snapshots: int


@dataclass(frozen=True)
class Assignment:
    """Which snapshot each edge is in."""

    edges: Edges
    count: int
    # SQL for the snapshot of a `time`. Without it, each snapshot has equally many edges.
    by_time: str | None = None
    cut_ties: CutTies | None = None

    @property
    def relation(self) -> str:
        """(source, target, time, snapshot), in no order."""
        return self.between(0, self.edges.count)

    def between(self, start: int, end: int) -> str:
        """The same for a range of positions."""
        edges = self.edges.between(start, end)
        listed = f"select source, target, time, ({self.by_time or self.of_rank('position')})::integer as snapshot"
        if not self.cut_ties:
            return f"({listed} from {edges})"
        # An edge can be in a cut tie only at the two boundaries of its snapshot.
        first, last = (position * self.count // self.edges.count for position in (start, end - 1))
        return f"""({listed} from {self.cut_ties.others(edges, range(first, last + 2))} union all
            select source, target, time, {self.of_rank("rank")} from {self.cut_ties.table}
            where position >= {start} and position < {end})"""

    def first_position(self, snapshot: int) -> int:
        """Where each snapshot has equally many edges."""
        return math.ceil(Fraction(snapshot * self.edges.count, self.count))

    def of_rank(self, rank: str) -> str:
        return f"({rank}::bigint * {self.count} // {self.edges.count})::integer"


@dataclass(frozen=True)
class Snapshots:
    """The lists have one entry for each snapshot."""

    assignment: Assignment
    # A relation (id, arrival, is_veteran). A veteran had an edge before the window.
    participants: str
    starts: list[str]
    ends: list[str]
    edges: list[int]
    # Of newcomers only.
    arrivals: list[int]
    # n_i for those who arrive in the snapshot. It counts veterans too.
    present: list[int]
    # The share of boundaries that fall between two edges with one time.
    tie_share: float
    # Which edges and participants were used, where that is not all of them.
    scope: list[str]


@dataclass(frozen=True)
class _Content:
    first: float | None
    last: float | None
    edges: int


def take_snapshots(engine: Engine, edges: Edges, slicing: Slicing) -> Snapshots:
    intervals = _intervals(engine, edges, slicing)
    if intervals:
        assignment = Assignment(intervals.edges, len(intervals.bounds) - 1, intervals.snapshot)
    else:
        assignment = Assignment(edges, slicing.snapshots)
    _check_size(assignment)
    contents = _contents(engine, assignment)
    if (cut := _cut_times(contents)) and slicing.ties == "sorted":
        assignment = replace(assignment, cut_ties=sort_ties(engine, edges, cut))
    elif cut and slicing.ties == "together":
        assignment = replace(assignment, cut_ties=gather_ties(engine, edges, cut))
        contents = _contents(engine, assignment)

    participants = _participants(engine, assignment)
    everyone, newcomers = _count_arrivals(engine, participants, assignment.count)
    starts, ends = (intervals.bounds[:-1], intervals.bounds[1:]) if intervals else _shown_times(contents, edges.unit)
    scope = _scope(edges, intervals, sum(everyone) - sum(newcomers))
    return Snapshots(
        assignment,
        participants,
        starts,
        ends,
        edges=[each.edges for each in contents],
        arrivals=newcomers,
        present=list(accumulate(everyone)),
        tie_share=len(_cut_times(contents)) / (assignment.count - 1),
        scope=scope,
    )


def _intervals(engine: Engine, edges: Edges, slicing: Slicing) -> splits.Intervals | None:
    if slicing.split == "edges":
        return None
    if slicing.split == "time":
        return splits.equal_durations(edges, slicing.snapshots)
    return splits.calendar_periods(engine, edges, slicing.split, slicing.most_snapshots)


def _check_size(assignment: Assignment) -> None:
    edges, count = assignment.edges.count, assignment.count
    if edges < 2:
        raise Impossible("There is only one edge, and --snapshots needs at least 2.")
    if edges < count:
        split = ", with --split time" if assignment.by_time else ""
        raise Impossible(
            f"{edges:,} edges cannot fill {count:,} snapshots. The largest that works is --snapshots {edges}{split}.",
            options=("snapshots",),
        )


def _contents(engine: Engine, assignment: Assignment) -> list[_Content]:
    if not assignment.by_time and not assignment.cut_ties:
        # The positions are known, so only the times at their ends need to be read.
        bounds = [assignment.first_position(snapshot) for snapshot in range(assignment.count + 1)]
        time = assignment.edges.times_at(engine, [*bounds[:-1], *(end - 1 for end in bounds[1:])])
        return [_Content(time[start], time[end - 1], end - start) for start, end in pairwise(bounds)]
    rows = engine.rows(f"select snapshot, min(time), max(time), count(*) from {assignment.relation} group by snapshot")
    filled = {snapshot: _Content(first, last, edges) for snapshot, first, last, edges in rows}
    return [filled.get(snapshot, _Content(None, None, 0)) for snapshot in range(assignment.count)]


def _cut_times(contents: list[_Content]) -> dict[int, float]:
    """For each snapshot that starts inside a tie, the time of that tie."""
    return {
        snapshot: after.first
        for snapshot, (before, after) in enumerate(pairwise(contents), 1)
        if after.first is not None and after.first == before.last
    }


def _participants(engine: Engine, assignment: Assignment) -> str:
    edges = assignment.edges
    if edges.is_stored and edges.start == 0 and not assignment.by_time:
        first_edges = f"(select id, first_edge from network.participants where first_edge < {edges.count})"
        if assignment.cut_ties:
            first_edges = _after_moving(engine, first_edges, assignment.cut_ties)
        return f"(select id, {assignment.of_rank('first_edge')} as arrival, false as is_veteran from {first_edges})"
    ends = " union all ".join(
        f"select {end} as id, snapshot from {assignment.relation}" for end in ("source", "target")
    )
    query = f"select id, min(snapshot) as arrival, id in {edges.veterans} as is_veteran from ({ends}) group by id"
    return new_table(engine, query, "finding arrivals")


def _after_moving(engine: Engine, first_edges: str, cut_ties: CutTies) -> str:
    """Only those whose first edge is in one of the ties can arrive at another time."""
    ends = " union all ".join(f"select {end} as id, was, rank from {cut_ties.table}" for end in ("source", "target"))
    moved = new_table(engine, f"select id, min(was) as first_edge, min(rank) as rank from ({ends}) group by id")
    return f"""(select id, coalesce(rank, first_edge) as first_edge
        from {first_edges} left join {moved} using (id, first_edge))"""


def _count_arrivals(engine: Engine, participants: str, count: int) -> tuple[list[int], list[int]]:
    """Everyone who is first seen in each snapshot, and the newcomers among them."""
    everyone, newcomers = [0] * count, [0] * count
    query = f"select arrival, count(*), count(*) filter (not is_veteran) from {participants} group by arrival"
    for snapshot, seen, new in engine.rows(query):
        everyone[snapshot], newcomers[snapshot] = seen, new
    return everyone, newcomers


def _shown_times(contents: list[_Content], unit: str | None) -> tuple[list[str], list[str]]:
    def shown(time: float | None) -> str:
        return "" if time is None else timeline.show(time, unit)

    return [shown(each.first) for each in contents], [shown(each.last) for each in contents]


def _scope(edges: Edges, intervals: splits.Intervals | None, veterans: int) -> list[str]:
    lines = edges.scope()
    if intervals:
        lines += intervals.notes
    if veterans:
        lines.append(f"Participants with an edge before the window are not fitted: {veterans:,}.")
    return lines
