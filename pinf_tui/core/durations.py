"""Ages and horizons, in "days", in "years", or in a network's plain numbers, whose unit is ""."""

import math
import re
from fractions import Fraction

from pinf_tui.core.errors import InvalidSettings

DAYS, YEARS, PLAIN = "days", "years", ""
DAYS_IN_A_YEAR = Fraction("365.25")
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
_SECOND_RUNGS = (1, 10, 60, 600, 3600, 6 * 3600)
_DAY_RUNGS = (1, 2, 4, 7, 14, 30, 61, 91, 183)
_YEAR_RUNGS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 500)


def ladder(unit: str, shortest: float, longest: float) -> list[Fraction]:
    """The round durations from `shortest`, which must be above 0, to `longest`. Exact, since ages often equal them."""
    if unit == YEARS:
        rungs = list(map(Fraction, _YEAR_RUNGS))
    elif unit == DAYS:
        rungs = [seconds * _LENGTHS["second"][0] for seconds in _SECOND_RUNGS]
        rungs += [*map(Fraction, _DAY_RUNGS), *(years * DAYS_IN_A_YEAR for years in _YEAR_RUNGS)]
    else:
        powers = range(math.floor(math.log10(shortest)), math.floor(math.log10(longest)) + 2)
        rungs = [digit * Fraction(10) ** power for power in powers for digit in (1, 2, 5)]
    return [rung for rung in rungs if shortest <= float(rung) <= longest]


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


def in_words(duration: float, unit: str) -> str:
    """Such as "24 days" or "1.5 years"."""
    if unit == PLAIN:
        return f"{rounded(duration, 3)} time units"
    count, name = _natural(duration, unit)
    return f"{count} {name}" if count == "1" else f"{count} {name}s"


def briefly(duration: float, unit: str) -> str:
    """Such as "24 d"."""
    if unit == PLAIN:
        return rounded(duration, 3)
    count, name = _natural(duration, unit)
    return f"{count} {_LENGTHS[name][1]}"


def axis_ticks(youngest: float, oldest: float, unit: str) -> list[tuple[float, str]]:
    """Round ages for a logarithmic axis, with their labels."""
    if unit == PLAIN:
        rungs = [float(rung) for rung in ladder(unit, youngest, oldest)]
        powers_of_ten = [rung for rung in rungs if f"{rung:e}".startswith("1")]
        return [(rung, rounded(rung, 3)) for rung in (powers_of_ten if len(powers_of_ten) > 2 else rungs)]
    marks = [float(days) for days, _ in _LENGTHS.values()] if unit == DAYS else [1.0]
    year = marks[-1]
    marks += [year * years for years in ((10, 100) if oldest > 100 * youngest else (2, 5, 10, 20, 50, 100))]
    marks = [mark for mark in marks if youngest <= mark <= oldest]
    if len(marks) < 2:
        marks = [float(rung) for rung in ladder(unit, youngest, oldest)]
    return [(mark, in_words(mark, unit)) for mark in marks]


def middle_age(start: float, end: float) -> float:
    """Where a range of ages is drawn."""
    return math.sqrt(start * end) if start else end / 2


def per_unit(unit: str) -> str:
    """Ends a rate, as in "0.05 a day"."""
    return {DAYS: "a day", YEARS: "a year", PLAIN: "per time unit"}[unit]


def rounded(value: float, digits: int = 2) -> str:
    """To that many significant digits, but with all of its whole part, and with an exponent only if it is extreme."""
    if value and not 1e-5 <= abs(value) < 1e12:
        return f"{value:.{digits}g}"
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def _natural(duration: float, unit: str) -> tuple[str, str]:
    """The count in the largest unit that suits it. Weeks and months are used where they come out nearly whole."""
    if unit == YEARS:
        return rounded(float(duration)), "year"
    for name, (days, _) in reversed(_LENGTHS.items()):
        count = float(duration / days)
        is_nearly_whole = count > 0.5 and abs(count - round(count)) < 0.02
        if is_nearly_whole:
            return f"{round(count):,}", name
        if count >= {"month": 2, "week": math.inf}.get(name, 1):
            return rounded(count), name
    return rounded(count), "second"


def _invalid(reason: str) -> InvalidSettings:
    return InvalidSettings(f"--horizon {reason}", options=("horizon",))
