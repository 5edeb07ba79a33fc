"""The round ages at which a log's bins are cut, in the unit of ages."""

from fractions import Fraction

from pinf_tui.core import durations
from store import timeline
from store.queries.reading import Reading

# From so many steps on, a part of one is lost in a bin.
_MANY_STEPS = 100


def round_ages(reading: Reading, shortest: Fraction, longest: Fraction) -> list[Fraction]:
    unit, _ = timeline.age_unit(reading.edges.unit)
    # One just outside the range may be moved into it.
    near = durations.ladder(unit, float(shortest) / 2, float(longest) * 2)
    moved = {on_a_step(reading, age) for age in near}
    return sorted(age for age in moved if float(shortest) <= float(age) <= float(longest))


def on_a_step(reading: Reading, age: Fraction) -> Fraction:
    """A bin must hold whole steps, or its exposure would not match its gains."""
    step = Fraction(reading.tick) / timeline.age_unit(reading.edges.unit)[1]
    return round(age / step) * step if reading.edges.step and age < _MANY_STEPS * step else age
