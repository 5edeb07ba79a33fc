"""The round ages at which a network's bins are cut, in the unit of ages."""

from fractions import Fraction

from pinf_tui.model import durations
from store import timeline
from store.births import Births


def rungs(births: Births, shortest: Fraction, longest: Fraction) -> list[Fraction]:
    unit, _ = timeline.age_unit(births.edges.unit)
    near = durations.ladder(unit, float(shortest) / 2, float(longest) * 2)
    return sorted(
        {rung for each in near if float(shortest) <= float(rung := on_a_step(births, each)) <= float(longest)}
    )


def on_a_step(births: Births, age: Fraction) -> Fraction:
    """Where dates go by weeks or months, a bin must hold whole ticks, or its exposure would not match its gains."""
    if not births.edges.grain:
        return age
    tick = Fraction(births.tick) / timeline.age_unit(births.edges.unit)[1]
    return round(age / tick) * tick
