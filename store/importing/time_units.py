"""Checks that need the whole time column: its unit, mixed units, and placeholder times."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from store import limits, timeline
from store.engine import Engine
from store.errors import AmbiguousInput
from store.importing.parts import Part, Status
from store.importing.staging import Staged
from store.importing.time_columns import EXCEL
from store.importing.time_parsing import UNITS
from store.quoting import literal
from store.readers import headings
from store.readers.cell_types import UNIX_SCALES, UNIX_SECONDS, unix_unit

_PLACEHOLDER_DATES = [(1, 1, 1), (1900, 1, 1), (1970, 1, 1), (9999, 12, 31)]
_UNIT_NAMES = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
_KEEP_THE_NUMBERS = {"they are not Unix times; keep the numbers as they are": {"time_format": "number"}}
_DAY = 86_400 * 10**6
# 1980 to 2050 as a spreadsheet counts days. As days since 1970 they would start in 2050.
_SERIAL_DATES = (29_221, 54_789)
_SMALL = 1e6
_YEAR_1000 = datetime(1000, 1, 1, tzinfo=UTC).timestamp()
_DATE_WORDS = {"date", "datetime", "datum", "fecha"}
_MONTH_WORDS = {"month", "yearmonth", "yyyymm", "ym"}
# Each pattern, its digits, and its first year. Earlier dates with hours or minutes would share their
# range with today's Unix times.
_COMPACT_DATES = (
    ("%Y%m", 6, 1900),
    ("%Y%m%d", 8, 1800),
    ("%Y%m%d%H", 10, 1970),
    ("%Y%m%d%H%M", 12, 1970),
    ("%Y%m%d%H%M%S", 14, 1800),
)
_LAST_COMPACT_YEAR = 2100


def settle_unit(engine: Engine, staged: Staged, part: Part, label: str) -> str | None:
    """Finds the unit and marks placeholders, which only count as such where the unit is known."""
    if staged.time.unit or part.time is None:
        return staged.time.unit
    format_, name = part.time.format, set(headings.words(part.table.column_name(part.time.indices[0])))
    low, high = _range_without_placeholders(engine, staged)
    if not staged.time.is_date and low is not None and _SERIAL_DATES[0] <= low <= high <= _SERIAL_DATES[1]:
        _ask_about_serial_dates(staged, label, low, name, format_)
    if not staged.time.is_date and format_ is None and _read_compact_dates(engine, staged, low, name):
        low, high = _range_without_placeholders(engine, staged)
    if staged.time.is_date:
        unit: str | None = timeline.DATE
    elif format_ in UNITS:
        unit = None if format_ == "number" else format_
    else:
        unit = None if low is None else _clear_unit(engine, staged, label, low, high)
    if low is None:
        return unit
    if unit is None and format_ is None and (likely := unix_unit(high)):
        note = f"The times have no known unit. If they are Unix {_UNIT_NAMES[likely]}, say --time-format {likely}."
        staged.time = replace(staged.time, note=note)
    if unit in (timeline.DATE, timeline.YEAR) or (unit in UNIX_SCALES and abs(low) >= UNIX_SECONDS[0]):
        far = f"(time < {literal(low - (high - low))} or time > {literal(high + (high - low))})"
        placeholder = f"status = {Status.KEPT} and {far}"
        if engine.rows(f"from {staged.name} where {placeholder} limit 1"):
            engine.run(f"update {staged.name} set status = {Status.PLACEHOLDER_TIME} where {placeholder}")
            staged.recount(engine)
    return unit


def _ask_about_serial_dates(staged: Staged, label: str, example: float, name: set[str], format_: str | None) -> None:
    # A whole number that is called a timestamp is more likely a second of the day.
    is_named_date = name & _DATE_WORDS or (name & {"timestamp", "created"} and staged.time.type == "double")
    if format_ == "days" or (format_ is None and is_named_date):
        raise AmbiguousInput(
            f"{label}: are times such as {example} a spreadsheet's dates? As days since 1970 they would be after 2050.",
            {"yes": {"time_format": EXCEL}, "no, plain numbers": {"time_format": "number"}},
        )


def _range_without_placeholders(engine: Engine, staged: Staged) -> tuple[Any, ...]:
    days = [timeline.from_date(datetime(*day, tzinfo=UTC), timeline.DATE) for day in _PLACEHOLDER_DATES]
    if staged.time.is_date:
        # A placeholder saved in local time lies some hours from midnight.
        ranges = [(day - _DAY // 2, day + _DAY) for day in days]
    else:
        # The same days in Unix seconds and milliseconds, and the last second of the year 9999.
        seconds = [time // 10**6 for time in (*days, days[-1] + _DAY - 1)]
        ranges = [(time, time) for time in (-1, *seconds, *(1000 * second for second in seconds))]
    tests = [f"time between {low} and {high}" for low, high in ranges]
    return engine.row(f"""select min(time), max(time) from {staged.name}
        where status = {Status.KEPT} and not ({" or ".join(tests)})""")


def _clear_unit(engine: Engine, staged: Staged, label: str, low: float, high: float) -> str | None:
    if limits.FIRST_YEAR <= low <= high <= limits.LAST_YEAR:
        return timeline.YEAR
    lowest, highest = unix_unit(low), unix_unit(high)
    first_unix, last_unix = UNIX_SECONDS
    if highest and low < _SMALL:
        strays, between, unix = engine.row(f"""select count(*) filter (time < {_SMALL} and time not in (0, -1)),
            count(*) filter (time between {_SMALL} and {first_unix}), count(*) filter (time > {first_unix})
            {staged.kept}""")
        if abs(low) < _SMALL and not between and 2 * strays < unix:
            raise AmbiguousInput(
                f"{label}: among Unix times, {strays:,} row(s) have a small number such as {low}, perhaps from a "
                "total or a shifted column. Fix or delete them.",
                _KEEP_THE_NUMBERS,
            )
    if lowest is None:
        return _unit_before_1973(engine, staged, low, high)
    if highest is None or lowest == highest:
        return highest
    # A counter that runs on from one unit's range into the next has no unit.
    scale = UNIX_SCALES[lowest]
    if engine.rows(f"{staged.kept} and time >= {last_unix * scale} and time < {first_unix * 1000 * scale} limit 1"):
        return None
    raise AmbiguousInput(
        f"{label} mixes Unix {_UNIT_NAMES[lowest]} ({low}) with {_UNIT_NAMES[highest]} ({high}), which would "
        "put the edges in the wrong order. Convert them to one unit.",
        _KEEP_THE_NUMBERS,
    )


def _unit_before_1973(engine: Engine, staged: Staged, low: float, high: float) -> str | None:
    """Small numbers may as well be a counter. But no counter starts far below zero, or steps in whole days."""
    first_unix, last_unix = UNIX_SECONDS
    for unit, scale in UNIX_SCALES.items():
        if max(-low, high) >= first_unix * scale and low >= _YEAR_1000 * scale and high < last_unix * scale:
            are_mostly_large, are_whole_days = engine.row(f"""
                select avg((abs(time::double) > {_SMALL * scale})::int) > 0.5,
                    bool_and(time % {_DAY * scale // 10**6} = 0)
                {staged.kept} and time <> -1""")
            return unit if are_mostly_large and (low < -_SMALL * scale or are_whole_days) else None
    return None


def _read_compact_dates(engine: Engine, staged: Staged, low: float | None, name: set[str]) -> bool:
    """20200131 sorts well as a number, but the next day is 70 later."""
    if staged.time.type != "bigint" or not low:
        return False
    digits = str(low)
    for pattern, length, first_year in _COMPACT_DATES:
        if len(digits) == length and first_year <= int(digits[:4]) < _LAST_COMPACT_YEAR:
            if pattern == "%Y%m" and not name & _MONTH_WORDS and not _runs_through_months(engine, staged):
                continue
            date = f"epoch_us(try_strptime(time::varchar, '{pattern}'))"
            is_other = f"time > 0 and (length(time::varchar) <> {len(digits)} or {date} is null)"
            if not engine.rows(f"{staged.kept} and {is_other} limit 1"):
                engine.run(f"update {staged.name} set time = coalesce({date}, 0)", "reading dates")
                staged.time = replace(staged.time, is_date=True)
    return staged.time.is_date


def _runs_through_months(engine: Engine, staged: Staged) -> bool:
    """202003 may also be a quarter, or a week. Over a year's end those stay under 5, or pass 12."""
    return engine.value(
        f"select min(time) // 100 < max(time) // 100 and max(time % 100) > 4 {staged.kept} and time > 0"
    )
