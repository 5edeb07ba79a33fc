"""Reading --since and --until as times of one network."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from store import timeline
from store.errors import Impossible
from store.quoting import literal

_NUMBER = r"[+-]?(\d{1,30}(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?"
_DAY = r"\d{4}-\d\d-\d\d|\d{8}|\d{4}-W\d\d-\d"


@dataclass(frozen=True)
class Period:
    """What a bound names: the times from `start` to just before `end`, or one moment if there is no end."""

    start: float
    end: float | None = None

    @property
    def last(self) -> float:
        return self.start if self.end is None else self.end

    def distance_to(self, first: float, last: float) -> float:
        return max(first - self.last, self.start - last, 0)


@dataclass(frozen=True)
class Window:
    since: Period | None
    until: Period | None
    unit: str | None

    def is_before(self) -> str:
        """SQL for an edge that is too early."""
        return f"time < {literal(self.since.start)}" if self.since else "false"

    def is_after(self) -> str:
        if not self.until:
            return "false"
        return f"time {'>' if self.until.end is None else '>='} {literal(self.until.last)}"

    def describe(self) -> str | None:
        parts = []
        if self.since:
            parts.append(f"from {self._shown(self.since.start, self.since)}")
        if self.until:
            relation = "up to and including" if self.until.end is None else "before"
            parts.append(f"{relation} {self._shown(self.until.last, self.until)}")
        return " and ".join(parts) or None

    def _shown(self, time: float, period: Period) -> str:
        date = timeline.show(time, self.unit).removesuffix("T00:00:00Z")
        is_counted = self.unit in timeline.MICROSECONDS and self.unit != timeline.DATE
        return f"{timeline.show(time, None)} ({date})" if is_counted and period.end is None else date


def is_bound(text: str) -> bool:
    """Whether it is a number or a date that exists, and so could be a time of some network."""
    return bool(_number(text) or _dates(text))


def read_window(since: str | None, until: str | None, unit: str | None, first: float, last: float) -> Window:
    """`first` and `last` are the network's own times, which tell a year from a count where both could be meant."""
    return Window(
        _period(since, "since", unit, first, last) if since else None,
        _period(until, "until", unit, first, last) if until else None,
        unit,
    )


def _period(text: str, option: str, unit: str | None, first: float, last: float) -> Period:
    number = _number(text) if unit != timeline.DATE else None
    if unit is None:
        if number is None:
            raise _refusal(option, f"takes a number, not {text!r}: this network's times are plain numbers.")
        return number
    if unit == timeline.YEAR:
        return _years(text, option, number)
    date = _date(text, unit)
    if number and date:
        if number.distance_to(first, last) == date.distance_to(first, last) == 0:
            example = timeline.show_day(date.start if option == "since" else date.last, unit)
            raise _refusal(
                option,
                f"{text} could be a date or a count of {unit}, and this network has times at both. "
                f"Write {text}.0 for the count, or a date with dashes, such as {example}.",
            )
        return min(number, date, key=lambda reading: reading.distance_to(first, last))
    if reading := number or date:
        return reading
    raise _refusal(option, f"takes a date such as 2020, 2020-06, 2020-06-30 or 2020-06-30T12:00, not {text!r}.")


def _years(text: str, option: str, number: Period | None) -> Period:
    if number and len(text.partition(".")[0].lstrip("+-")) <= len("2020"):
        return Period(number.start, number.start + 1) if isinstance(number.start, int) else number
    if dates := _dates(text):
        start, end = dates
        edge = start if option == "since" else end
        if edge == datetime(start.year + (option == "until"), 1, 1, tzinfo=UTC):
            return Period(start.year, start.year + 1)
    raise _refusal(option, f"takes a year such as 2020, not {text!r}: this network's times are years.")


def _number(text: str) -> Period | None:
    if not re.fullmatch(_NUMBER, text):
        return None
    return Period(int(text) if text.lstrip("+-").isdigit() else float(text))


def _date(text: str, unit: str) -> Period | None:
    if not (dates := _dates(text)):
        return None
    start, end = dates
    return Period(timeline.from_date(start, unit), timeline.from_date(end, unit) if end else None)


def _dates(text: str) -> tuple[datetime, datetime | None] | None:
    """The start of the year, month, day or moment that is named, and the start of the next."""
    try:
        if re.fullmatch(r"\d{4}", text):
            return datetime(int(text), 1, 1, tzinfo=UTC), datetime(int(text) + 1, 1, 1, tzinfo=UTC)
        if month := re.fullmatch(r"(\d{4})-?(\d\d)", text):
            start = datetime.fromisoformat(f"{month[1]}-{month[2]}-01T00Z")
            return start, (start + timedelta(days=31)).replace(day=1)
        if re.fullmatch(_DAY, text):
            start = datetime.fromisoformat(f"{text}T00Z")
            return start, start + timedelta(days=1)
        if re.match(rf"({_DAY})[T ]", text):
            start = datetime.fromisoformat(text)
            return start if start.tzinfo else start.replace(tzinfo=UTC), None
    except (ValueError, OverflowError):
        pass
    return None


def _refusal(option: str, reason: str) -> Impossible:
    return Impossible(f"--{option} {reason}", options=(option,))
