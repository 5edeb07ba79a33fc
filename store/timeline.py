"""What stored times mean: their unit, and how they are shown and typed."""

import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction

from store.errors import Impossible

DATE = "date"
YEAR = "year"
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
    if unit in MICROSECONDS:
        try:
            moment = _EPOCH + timedelta(microseconds=round(Fraction(time) * MICROSECONDS[unit]))
            return moment.isoformat().replace("+00:00", "Z")
        except OverflowError:
            pass
    return str(time).removesuffix(".0")


def from_date(moment: datetime, unit: str | None) -> int | float:
    if unit == YEAR:
        return moment.year
    value = (moment - _EPOCH) // timedelta(microseconds=1) / MICROSECONDS[unit]
    return int(value) if value.denominator == 1 else float(value)


def bound(text: str, unit: str | None, *, upper: bool) -> tuple[str, int | float]:
    """A comparison for --since or --until. Both include the whole year, month or day that they name."""
    option = "--until" if upper else "--since"
    text = text.strip()
    is_number = re.fullmatch(r"[+-]?\d{1,30}(\.\d*)?([eE][+-]?\d\d?)?", text)
    names_year = unit in MICROSECONDS and re.fullmatch(r"\d{4}", text)
    if is_number and not names_year and unit != DATE:
        return "<=" if upper else ">=", int(text) if text.lstrip("+-").isdigit() else float(text)
    if unit is None:
        raise Impossible(f"This network's times are plain numbers, so {option} takes a number, not {text!r}.")
    try:
        start = datetime.fromisoformat(text + "-01-01"[len(text) - 4 :] if len(text) in (4, 7) else text)
        start = start if start.tzinfo else start.replace(tzinfo=UTC)
        if not upper or len(text) > 10 or unit == YEAR:
            return "<=" if upper else ">=", from_date(start, unit)
        after = start + timedelta(days={4: 366, 7: 31}.get(len(text), 1))
        return "<", from_date(after.replace(day=1) if len(text) in (4, 7) else after, unit)
    except (ValueError, OverflowError):
        raise Impossible(
            f"{option} takes a date such as 2020, 2020-06, 2020-06-30 or 2020-06-30T12:00, not {text!r}."
        ) from None
