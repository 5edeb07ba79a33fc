"""Times that would distort ages: dates that only name a week or a month, and strays far from the rest."""

from dataclasses import replace
from fractions import Fraction

from store import selection, timeline
from store.engine import Engine
from store.selection import Edges

# In days. A month's start is never more than 4 days from that of a mean month.
_GRAINS = (Fraction("365.25") / 12, Fraction(7))
_DRIFT = Fraction(1, 7)
# Strays are at most one in this many edges, beyond a gap of this share of the others' span, and of this many ticks.
_EDGES_FOR_A_STRAY, _GAP_SHARE, _GAP_TICKS = 1000, 0.1, 10
_LONGEST_GAPS = 20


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
