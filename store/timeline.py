"""What stored times mean: their unit, and how they are shown."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction

DATE = "date"
YEAR = "year"
DAYS_IN_A_YEAR = Fraction("365.25")
MICROSECONDS: dict[str | None, Fraction] = {
    DATE: Fraction(1),
    "s": Fraction(10**6),
    "ms": Fraction(10**3),
    "us": Fraction(1),
    "ns": Fraction(1, 1000),
    "minutes": Fraction(60 * 10**6),
    "hours": Fraction(3600 * 10**6),
    "days": Fraction(86400 * 10**6),
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def show(time: float, unit: str | None) -> str:
    if unit in MICROSECONDS and (moment := to_date(time, unit)):
        return moment.isoformat().replace("+00:00", "Z")
    return str(time).removesuffix(".0")


def show_day(time: float, unit: str | None) -> str:
    """Without the time of day, where there is one."""
    return show(time, unit).partition("T")[0]


def to_date(time: float, unit: str | None) -> datetime | None:
    """None for a plain number, or for a time outside the calendar."""
    try:
        if unit == YEAR:
            return datetime(int(time), 1, 1, tzinfo=UTC)
        if not unit:
            return None
        length = MICROSECONDS[unit]
        exact = (
            time * length.numerator if isinstance(time, int) and length.denominator == 1 else Fraction(time) * length
        )
        return _EPOCH + timedelta(microseconds=round(exact))
    except (OverflowError, ValueError):
        return None


def from_date(moment: datetime, unit: str | None) -> int | float:
    if unit == YEAR:
        return moment.year
    value = (moment - _EPOCH) // timedelta(microseconds=1) / MICROSECONDS[unit]
    return int(value) if value.denominator == 1 else float(value)


def age_unit(unit: str | None) -> tuple[str, Fraction]:
    """What ages are given in ("days", "years", or "" for plain numbers), and how long one of those is as stored."""
    if unit in MICROSECONDS:
        return "days", MICROSECONDS["days"] / MICROSECONDS[unit]
    return "years" if unit == YEAR else "", Fraction(1)
