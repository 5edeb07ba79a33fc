"""The round ages at which a network's bins are cut, in the unit of ages."""

from fractions import Fraction

from pinf_tui.model import durations
from store import timeline
from store.births import Births


def rungs(births: Births, shortest: Fraction, longest: Fraction) -> list[Fraction]:
    unit, _ = timeline.age_unit(births.edges.unit)
    # A rung just outside the range may be moved into it.
    near = durations.ladder(unit, float(shortest) / 2, float(longest) * 2)
    moved = {on_a_step(births, rung) for rung in near}
    return sorted(rung for rung in moved if float(shortest) <= float(rung) <= float(longest))


def on_a_step(births: Births, age: Fraction) -> Fraction:
    """Where dates go by weeks or months, a bin must hold whole ticks, or its exposure would not match its gains."""
    if not births.edges.grain:
        return age
    tick = Fraction(births.tick) / timeline.age_unit(births.edges.unit)[1]
    return round(age / tick) * tick
