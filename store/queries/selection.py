"""Choosing the edges to analyse. The choice is a relation, so one engine can make several."""

import math
from dataclasses import dataclass, replace
from itertools import count

from store import timeline
from store.engine import Engine
from store.errors import Impossible
from store.origin import Origin, read_origin
from store.queries.window import Window, read_window
from store.quoting import literal
from store.workspace.records import Network

_STORED = "network.edges"
_DEGREE_ENDS = {"degree": ("source", "target"), "in-degree": ("target",), "out-degree": ("source",)}
_ENDS_EDGES = 20_000
_table_numbers = count(1)
_RANKS = "name_ranks"


@dataclass(frozen=True)
class Step:
    """Equal steps of time, as stored. The first edge comes `lead` after the start of its step."""

    length: float
    lead: float
    # The time that the first step stands for.
    calendar_start: float


@dataclass(frozen=True)
class Edges:
    """`count` rows of a table that is in time order, from the row `start` on."""

    table: str
    start: int
    count: int
    first: float
    last: float
    unit: str | None
    integer_ids: bool
    window: Window
    # Whether they are all of the network's.
    is_whole: bool
    # For how long the network had been logged before the first of them.
    history: float
    origin: Origin
    # Where set, times since the first are whole steps.
    step: Step | None = None

    @property
    def is_activity(self) -> bool:
        """Whether they are the rows of an activity log, each stored with its source as its target."""
        return bool(self.origin.options.get("no_target"))

    @property
    def has_direction(self) -> bool:
        return not self.is_activity and (not self.origin.undirected or bool(self.origin.options.get("bipartite")))

    def ends(self, degree: str) -> tuple[str, ...]:
        """The columns of an edge that gain by it."""
        return ("source",) if self.is_activity else _DEGREE_ENDS[degree]

    @property
    def relation(self) -> str:
        """(position, source, target, time), in time order. Positions count from 0."""
        return self.between(0, self.count)

    @property
    def is_stored(self) -> bool:
        """Whether `network.participants.first_edge` is a row of the table."""
        return self.table == _STORED

    @property
    def veterans(self) -> str:
        """A relation (id) of those who had an edge before these."""
        if self.is_stored:
            return f"(select id from network.participants where first_edge < {self.start})"
        earlier = f"from {self.table} where rowid < {self.start}"
        return f"(select source as id {earlier} union select target {earlier})"

    def between(self, start: int, end: int) -> str:
        position = f"rowid - {self.start}" if self.start else "rowid"
        return f"""(select {position} as position, source, target, time from {self.table}
            where rowid >= {self.start + start} and rowid < {self.start + end})"""

    def widened(self, time: str) -> str:
        """SQL for a time, in a type that can hold the difference between any two."""
        return f"{time}::hugeint" if isinstance(self.first, int) and self.last - self.first >= 2**63 else time

    def since_first(self, time: str) -> str:
        """Subtracted before it becomes a double, which could not hold a time in nanoseconds."""
        exact = f"({self.widened(time)} - {literal(self.first)})::double"
        return (
            f"(floor(({exact} + {literal(step.lead)}) / {literal(step.length)}) * {literal(step.length)})"
            if (step := self.step)
            else exact
        )

    def elapsed(self, time: float) -> float:
        """What `since_first` gives for one time."""
        exact, step = time - self.first, self.step
        return math.floor((exact + step.lead) / step.length) * step.length if step else exact

    def times_at(self, engine: "Engine", positions: list[int]) -> dict[int, float]:
        rows = ", ".join(str(self.start + position) for position in set(positions))
        query = f"select rowid - {self.start}, time from {self.table} where rowid in (select unnest([{rows}]))"
        return dict(engine.rows(query))

    def scope(self) -> list[str]:
        """The window that was used, where one was asked for."""
        window = self.window.describe()
        return [f"Window: the {self.count:,} edges {window}."] if window else []

    def part(self, engine: "Engine", start: int, end: int) -> "Edges":
        """Those in a range of positions."""
        first, last = _time_range(engine, self.table, self.start + start, self.start + end)
        is_whole = self.is_whole and end - start == self.count
        return replace(self, start=self.start + start, count=end - start, first=first, last=last, is_whole=is_whole)


def new_table(engine: "Engine", query: str, stage: str | None = None) -> str:
    """Stores a query's rows until the engine closes, and gives their name."""
    name = f"rows_{next(_table_numbers)}"
    engine.run(f"create table {name} as {query}", stage)
    return name


def select_edges(
    engine: "Engine", network: Network, since: str | None, until: str | None, exclude: tuple[str, ...]
) -> Edges:
    """The engine must be reading the network."""
    report = network.report
    first, last = _time_range(engine, _STORED, 0, report.edges)
    opened = first
    window = read_window(since, until, report.time_unit, first, last)
    table = _without(engine, exclude, window) if exclude else _STORED
    start, end = 0, report.edges
    if since or until or exclude:
        start, end = engine.row(
            f"select count(*) filter ({window.is_before()}), count(*) filter (not {window.is_after()}) from {table}"
        )
        if end - start < 2:
            raise _too_few(end - start, network, window)
        first, last = _time_range(engine, table, start, end)
    is_whole = end - start == report.edges
    return Edges(
        table,
        start,
        end - start,
        first,
        last,
        report.time_unit,
        report.integer_ids,
        window,
        is_whole,
        first - opened,
        read_origin(engine) or Origin(),
    )


def tick(engine: "Engine", edges: Edges) -> float:
    """How finely times were recorded: the least gap between two distinct ones, at both ends of a long log."""
    if edges.unit == timeline.YEAR and isinstance(edges.first, int):
        return 1

    def least_gap(start: int, end: int) -> float | None:
        gaps = f"select {edges.widened('time')} - lag(time) over () as gap from {edges.between(start, end)}"
        return engine.value(f"select min(gap) from ({gaps}) where gap > 0")

    count = edges.count
    ends = [least_gap(0, _ENDS_EDGES), least_gap(count - _ENDS_EDGES, count)] if count > 2 * _ENDS_EDGES else [None]
    return min(filter(None, ends), default=None) or least_gap(0, count) or 1


def end_of_coverage(engine: "Engine", edges: Edges) -> float:
    """Up to when an edge would have been recorded: where the window ends, or the data if that is sooner."""
    step = tick(engine, edges)
    end = engine.value(f"select max(time) from {_STORED}") + step
    if until := edges.window.until:
        return min(end, until.start + step if until.end is None else until.end)
    return end


def _time_range(engine: "Engine", table: str, start: int, end: int) -> tuple[float, float]:
    first, last = (engine.value(f"select time from {table} where rowid = {row}") for row in (start, end - 1))
    return first, last


def _without(engine: "Engine", names: tuple[str, ...], window: Window) -> str:
    found = dict(
        engine.rows(f"""select coalesce(name, id::varchar) as shown, id from network.participants
            where shown in (select unnest({literal(names)}))""")
    )
    if unknown := [name for name in names if name not in found]:
        message = f"--exclude: no participant is named {unknown[0]!r}. Names must match exactly."
        raise Impossible(message, options=("exclude",))
    ids = f"select unnest({literal(list(found.values()))})"
    kept = f"source not in ({ids}) and target not in ({ids}) and not {window.is_after()}"
    return new_table(engine, f"from {_STORED} where {kept} order by rowid", "filtering")


def _too_few(edges: int, network: Network, window: Window) -> Impossible:
    left = " ".join(filter(None, ["One edge is left" if edges == 1 else "No edges are left", window.describe()]))
    return Impossible(
        f"{left}; the network runs from {network.report.first_time} to {network.report.last_time}. "
        "Widen --since and --until, or exclude fewer participants.",
        options=("since", "until", "exclude"),
    )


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
