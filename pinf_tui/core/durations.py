"""Ages and horizons, in "days", in "years", or in a network's plain numbers, whose unit is ""."""

import math
import re
from datetime import date
from fractions import Fraction
from typing import TYPE_CHECKING

from pinf_tui.core.errors import InvalidSettings
from store.timeline import DAYS_IN_A_YEAR as DAYS_IN_A_YEAR
from store.timeline import age_unit

if TYPE_CHECKING:
    from store.queries.reading import Reading

DAYS, YEARS, PLAIN = "days", "years", ""
# In days, with the letters that stand for each in a horizon.
_LENGTHS = {
    "second": (Fraction(1, 86_400), "s"),
    "minute": (Fraction(1, 1440), "min"),
    "hour": (Fraction(1, 24), "h"),
    "day": (Fraction(1), "d"),
    "week": (Fraction(7), "w"),
    "month": (DAYS_IN_A_YEAR / 12, "mo"),
    "year": (DAYS_IN_A_YEAR, "y"),
}
_ROUND_SECONDS = (1, 10, 60, 600, 3600, 6 * 3600)
_ROUND_DAYS = (1, 2, 4, 7, 14, 30, 61, 91, 183)
_ROUND_YEARS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 500)
_READABLE_RATE = 0.2
# From so many steps on, a part of one is lost in a bin.
_MANY_STEPS = 100


def ladder(unit: str, shortest: float, longest: float) -> list[Fraction]:
    """The round durations from `shortest`, which must be above 0, to `longest`. Exact, since ages often equal them."""
    if unit == YEARS:
        ages = list(map(Fraction, _ROUND_YEARS))
    elif unit == DAYS:
        ages = [seconds * _LENGTHS["second"][0] for seconds in _ROUND_SECONDS]
        ages += [*map(Fraction, _ROUND_DAYS), *(years * DAYS_IN_A_YEAR for years in _ROUND_YEARS)]
    else:
        powers = range(math.floor(math.log10(shortest)), math.floor(math.log10(longest)) + 2)
        ages = [digit * Fraction(10) ** power for power in powers for digit in (1, 2, 5)]
    return [age for age in ages if shortest <= float(age) <= longest]


def round_ages(reading: "Reading", shortest: Fraction, longest: Fraction) -> list[Fraction]:
    """Those at which a log's bins are cut, in the unit of ages."""
    unit, _ = age_unit(reading.edges.unit)
    # One just outside the range may be moved into it.
    near = ladder(unit, float(shortest) / 2, float(longest) * 2)
    moved = {on_a_step(reading, age) for age in near}
    return sorted(age for age in moved if float(shortest) <= float(age) <= float(longest))


def on_a_step(reading: "Reading", age: Fraction) -> Fraction:
    """A bin must hold whole steps, or its exposure would not match its gains."""
    step = Fraction(reading.tick) / age_unit(reading.edges.unit)[1]
    return round(age / step) * step if reading.edges.step and age < _MANY_STEPS * step else age


def parse_horizon(text: str, unit: str) -> Fraction:
    """Such as 90d or 1y. A bare number is in the unit itself."""
    match = re.fullmatch(r"(\d{1,20}\.?\d{0,20}|\.\d{1,20})\s*([a-z]*)", str(text).strip().lower())
    if not match or not Fraction(match[1]):
        raise _invalid(f"takes a duration above 0, such as 90d or 1y, not {text!r}.")
    number, word = Fraction(match[1]), match[2]
    if not word:
        return number
    if unit == PLAIN:
        raise _invalid(f"takes a bare number, not {text!r}: this network's times have no unit.")
    for name, (days, letters) in _LENGTHS.items():
        if word in (letters, name, f"{name}s"):
            return number * days if unit == DAYS else number * days / DAYS_IN_A_YEAR
    raise _invalid(f"knows the units {', '.join(letters for _, letters in _LENGTHS.values())}, not {word!r}.")


def in_words(duration: float, unit: str, *, whole: bool = False) -> str:
    """Such as "24 days" or "1.5 years". `whole` rounds to a whole number from 2 on, for an estimate."""
    if unit == PLAIN:
        return f"{rounded(duration, 2 if whole else 3)} time unit{'' if duration == 1 else 's'}"
    count, name = _natural(duration, unit, whole)
    return f"{count} {name}" if count == "1" else f"{count} {name}s"


def briefly(duration: float, unit: str, *, whole: bool = False) -> str:
    """Such as "24 d"."""
    if unit == PLAIN:
        return rounded(duration, 3)
    count, name = _natural(duration, unit, whole)
    return f"{count} {_LENGTHS[name][1]}"


def axis_ticks(youngest: float, oldest: float, unit: str) -> list[tuple[float, str]]:
    """Round ages for a logarithmic axis, with their labels."""
    if unit == PLAIN:
        ages = [float(age) for age in ladder(unit, youngest, oldest)]
        powers_of_ten = [age for age in ages if f"{age:e}".startswith("1")]
        return [(age, rounded(age, 3)) for age in (powers_of_ten if len(powers_of_ten) > 2 else ages)]
    marks = [float(days) for days, _ in _LENGTHS.values()] if unit == DAYS else [1.0]
    year = marks[-1]
    marks += [year * years for years in ((10, 100) if oldest > 100 * youngest else (2, 5, 10, 20, 50, 100))]
    marks = [mark for mark in marks if youngest <= mark <= oldest]
    if len(marks) < 2:
        marks = [float(age) for age in ladder(unit, youngest, oldest)]
    return [(mark, in_words(mark, unit)) for mark in marks]


def middle_age(start: float, end: float) -> float:
    """Where a range of ages is drawn."""
    return math.sqrt(start * end) if start else end / 2


def rate_unit(smallest: float, unit: str) -> tuple[float, str]:
    """The shortest unit of time in which that rate is readable: what to multiply it by, and words such as "a month"."""
    if unit == PLAIN:
        power = max(math.ceil(math.log10(_READABLE_RATE / smallest)), 0) if smallest else 0
        return 10.0**power, f"per {10**power:,} time units" if power else "per time unit"
    for name, words in (("hour", "an hour"), ("day", "a day"), ("month", "a month")) if unit == DAYS else ():
        if smallest * (days := float(_LENGTHS[name][0])) >= (1 if name == "hour" else _READABLE_RATE):
            return days, words
    return float(DAYS_IN_A_YEAR) if unit == DAYS else 1, "a year"


def rate_in_words(rate: float, unit: str, noun: str = "") -> str:
    """Such as "5 a year", or with a noun "5 citations a year"."""
    factor, words = rate_unit(rate, unit)
    return " ".join(filter(None, [rounded(rate * factor), noun, words]))


def name_of_period(start: date, months: int) -> str:
    """Such as "2020-06", "2020-Q2", "2020" or "2020-2024"."""
    if months == 1:
        return f"{start.year}-{start.month:02}"
    if months == 3:
        return f"{start.year}-Q{start.month // 3 + 1}"
    return str(start.year) if months == 12 else f"{start.year}-{start.year + months // 12 - 1}"


def rounded(value: float, digits: int = 2) -> str:
    """To that many significant digits, but with all of its whole part, and with an exponent only if it is extreme."""
    if value and not 1e-5 <= abs(value) < 1e12:
        return f"{value:.{digits}g}"
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def _natural(duration: float, unit: str, whole: bool) -> tuple[str, str]:
    """The count in the largest unit that suits it. Weeks and months are used where they come out nearly whole."""

    def shown(count: float) -> str:
        return rounded(count, 1 if whole and count >= 2 else 2)

    if unit == YEARS:
        return shown(float(duration)), "year"
    for name, (days, _) in reversed(_LENGTHS.items()):
        count = float(duration / days)
        is_nearly_whole = count > 0.5 and abs(count - round(count)) < 0.02
        if is_nearly_whole:
            return f"{round(count):,}", name
        if count >= {"month": 2, "week": math.inf}.get(name, 1):
            return shown(count), name
    return rounded(count), "second"


def _invalid(reason: str) -> InvalidSettings:
    return InvalidSettings(f"--horizon {reason}", options=("horizon",))
