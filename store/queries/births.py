"""When participants are born, and what counts as their gains.

Papers, patents and rulings are dated: each makes its edges at one time, and gains those that others make to it.
Anyone else is born with a first edge.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

from store import timeline
from store.engine import Engine
from store.origin import has_two_sides
from store.queries import selection
from store.queries.gains import DEGREE_ENDS
from store.queries.selection import Edges, tick
from store.quoting import literal

_AT_ONE_TIME = 0.95
# Those first seen this early in the span may have been there before the log began.
_OPENING = 0.05
# A sample that is this clear saves grouping all the edges by source.
_SAMPLED_EDGES, _LEAST_SAMPLED_SOURCES, _CLEARLY_UNDATED = 200_000, 500, 0.7
# In days. A month's start is never more than 4 days from that of a mean month.
_GRAINS = (Fraction("365.25") / 12, Fraction(7))
_DRIFT = Fraction(1, 7)
# Strays are at most one in this many edges, beyond a gap of this share of the others' span, and of this many ticks.
_EDGES_FOR_A_STRAY, _GAP_SHARE, _GAP_TICKS = 1000, 0.1, 10
_LONGEST_GAPS = 20


@dataclass(frozen=True)
class Births:
    edges: Edges
    # (id, birth) of those who were born during the edges. Undated ones of the opening are among them.
    relation: str
    is_dated: bool
    # The degree whose gains count.
    influence: str
    tick: float
    # For undated participants, a relation (id, position) of the edge that each was born with.
    first_edges: str | None = None

    @property
    def ends(self) -> tuple[str, ...]:
        """The columns of an edge that gain by it."""
        return DEGREE_ENDS[self.influence]

    @property
    def span(self) -> float:
        return self.edges.elapsed(self.edges.last) + self.tick

    @property
    def opening(self) -> float:
        """For how long after the first edge those who appear may be veterans."""
        return 0 if self.is_dated else _OPENING * self.span


def find_births(engine: Engine, edges: Edges, influence: str) -> Births:
    """`influence` is one of the degrees. Dated participants gain in-degree whatever it is."""
    engine.progress("finding births", None)
    least_gap = tick(engine, edges)
    edges, step = on_even_steps(engine, without_late_strays(engine, edges), least_gap)
    has_dates = engine.has_table("dates")
    if has_dates or _sources_act_at_one_time(engine):
        return Births(edges, _dated(edges, has_dates), True, "in-degree", step)
    edges = noting_early_strays(engine, edges, least_gap)
    first_edges = _first_edges(edges)
    if len(ends := DEGREE_ENDS[influence]) == 1 and has_two_sides(engine):
        # Those of the other side can never gain.
        side = f"select id from network.participants where prefix(name, '{ends[0]}:')"
        first_edges = f"(from {first_edges} where id in ({side}))"
    relation = f"(select id, time as birth from {first_edges} join {edges.relation} using (position))"
    return Births(edges, relation, False, influence, step, first_edges)


def _sources_act_at_one_time(engine: Engine) -> bool:
    """Of the whole network, since in a short window anyone might."""

    def among(sources: str) -> tuple[int, int]:
        return engine.row(f"""select count(*), count(*) filter (first = last) from (
            select min(time) as first, max(time) as last from network.edges where {sources}
            group by source having count(*) > 1)""")

    if (one_in := engine.value("select count(*) from network.edges") // _SAMPLED_EDGES) > 1:
        several, at_one_time = among(f"hash(source) < {2**64 // one_in}")
        if several >= _LEAST_SAMPLED_SOURCES and at_one_time < _CLEARLY_UNDATED * several:
            return False
    several, at_one_time = among("true")
    return several > 0 and at_one_time >= _AT_ONE_TIME * several


def _dated(edges: Edges, has_dates: bool) -> str:
    # Every source with an edge is in the table of dates, if there is one.
    dates = "network.dates" if has_dates else "(select source as id, min(time) as time from network.edges group by 1)"
    tests = [f"time between {literal(edges.first)} and {literal(edges.last)}"]
    if not edges.is_whole:
        tests.append(f"id in (select unnest([source, target]) from {edges.relation})")
    return f"(select id, time as birth from {dates} where {' and '.join(tests)})"


def _first_edges(edges: Edges) -> str:
    if edges.is_stored:
        return f"""(select id, first_edge - {edges.start} as position from network.participants
            where first_edge >= {edges.start} and first_edge < {edges.start + edges.count})"""
    mentions = f"select unnest([source, target]) as id, position from {edges.relation}"
    return f"(select id, min(position) as position from ({mentions}) group by id having id not in {edges.veterans})"


def on_even_steps(engine: Engine, edges: Edges, tick: float) -> tuple[Edges, float]:
    """Where dates go by weeks or months, the edges with that `grain`, and the tick in whole grains.

    Months differ in length, so the same age in months would otherwise fall on either side of a bin's bound.
    """
    unit, day = timeline.age_unit(edges.unit)
    days = Fraction(tick) / day
    if unit != "days" or days <= 1 or days % 1:
        return edges, tick
    elapsed = [
        Fraction(time - edges.first) / day for (time,) in engine.rows(f"select distinct time from {edges.relation}")
    ]
    for grain in _GRAINS:
        steps = round(days / grain)
        if steps and all(abs(each / grain - round(each / grain)) < _DRIFT for each in elapsed):
            return replace(edges, grain=float(grain * day)), float(steps * grain * day)
    return edges, tick


def without_late_strays(engine: Engine, edges: Edges) -> Edges:
    """The silence before them would count as time in which everyone was watched and gained nothing."""
    for position, before, after in _long_gaps(engine, edges, edges.count - _most_strays(edges), edges.count):
        gap = after - before
        # The tick comes last, since finding it may read every edge.
        if 0 < _GAP_SHARE * (before - edges.first) < gap and gap > _GAP_TICKS * selection.tick(engine, edges):
            note = (
                f"Ages and the pace leave out {_strays(edges.count - position)}, "
                f"from {timeline.show_day(after, edges.unit)} on, long after the rest."
            )
            return replace(edges.head(engine, position), notes=(*edges.notes, note))
    return edges


def noting_early_strays(engine: Engine, edges: Edges, tick: float) -> Edges:
    """These may as well be how the network began, so they stay."""
    for position, before, after in reversed(_long_gaps(engine, edges, 1, 1 + _most_strays(edges))):
        if after - before > max(_GAP_SHARE * (edges.last - after), _GAP_TICKS * tick):
            note = (
                f"The log opens with {_strays(position)}, long before the rest, so veterans may count as newcomers. "
                f"--since {timeline.show_day(after, edges.unit)} starts with the rest."
            )
            return replace(edges, notes=(*edges.notes, note))
    return edges


def _most_strays(edges: Edges) -> int:
    return edges.count // _EDGES_FOR_A_STRAY


def _long_gaps(engine: Engine, edges: Edges, start: int, stop: int) -> list[tuple[int, float, float]]:
    """The longest before the edges in a range: the position of the edge after each, and the times on both sides."""
    gap = f"({edges.widened('time')} - before)::double"
    steps = f"select position, lag(time) over (order by position) as before, time from {edges.between(start - 1, stop)}"
    return engine.rows(f"""select position, before, time from ({steps}) where {gap} > 0
        qualify row_number() over (order by {gap} desc, position) <= {_LONGEST_GAPS} order by position""")


def _strays(count: int) -> str:
    return "one stray edge" if count == 1 else f"{count:,} stray edges"
