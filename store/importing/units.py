"""Checks that need the whole time column: its unit, mixed units, and placeholder times."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from store import timeline
from store.engine import Engine
from store.errors import AmbiguousInput
from store.importing.rows import Staged, Status
from store.importing.times import UNITS
from store.quoting import literal

_PLACEHOLDER_DATES = [(1, 1, 1), (1900, 1, 1), (1970, 1, 1), (9999, 12, 31)]
_UNIX = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_UNIT_NAMES = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
_KEEP_THE_NUMBERS = {"they are not Unix times; keep the numbers as they are": {"time_format": "number"}}
_DAY = 86_400 * 10**6


def settle_unit(engine: Engine, staged: Staged, label: str, format_: str | None) -> str | None:
    """Finds the unit and marks placeholders, which only count as such where the unit is known."""
    low, high = _range_without_placeholders(engine, staged)
    if not staged.time.is_date and format_ is None and _read_compact_dates(engine, staged, low):
        low, high = _range_without_placeholders(engine, staged)
    if staged.time.is_date:
        unit: str | None = timeline.DATE
    elif format_ in UNITS:
        unit = None if format_ == "number" else format_
    else:
        unit = None if low is None else _clear_unit(engine, staged, label, low, high)
    if low is not None and (unit in (timeline.DATE, timeline.YEAR) or (unit in _UNIX and low >= 1e8)):
        far = f"(time < {literal(low - (high - low))} or time > {literal(high + (high - low))})"
        placeholder = f"status = {Status.KEPT} and {far}"
        if engine.rows(f"from {staged.name} where {placeholder} limit 1"):
            engine.run(f"update {staged.name} set status = {Status.PLACEHOLDER_TIME} where {placeholder}")
            staged.recount(engine)
    return unit


def _range_without_placeholders(engine: Engine, staged: Staged) -> tuple[Any, ...]:
    if staged.time.is_date:
        days = [timeline.from_date(datetime(*day, tzinfo=UTC), timeline.DATE) for day in _PLACEHOLDER_DATES]
        # A placeholder saved in local time lies some hours from midnight.
        ranges = [(day - _DAY // 2, day + _DAY) for day in days]
    else:
        ranges = [(-1, -1), (0, 0)]
    tests = [f"time between {low} and {high}" for low, high in ranges]
    return engine.row(f"""select min(time), max(time) from {staged.name}
        where status = {Status.KEPT} and not ({" or ".join(tests)})""")


def _clear_unit(engine: Engine, staged: Staged, label: str, low: float, high: float) -> str | None:
    if 1000 <= low <= high <= 2200:
        return timeline.YEAR
    lowest, highest = (
        next((unit for unit, scale in _UNIX.items() if 1e8 * scale <= time < 5e9 * scale), None) for time in (low, high)
    )
    if highest and low < 1e6:
        strays, between, unix = engine.row(f"""select count(*) filter (time < 1e6 and time not in (0, -1)),
            count(*) filter (time between 1e6 and 1e8), count(*) filter (time > 1e8)
            from {staged.name} where status = {Status.KEPT}""")
        if abs(low) < 1e6 and not between and 2 * strays < unix:
            raise AmbiguousInput(
                f"{label}: among Unix times, {strays:,} row(s) have a small number such as {low}, perhaps from a "
                "total or a shifted column. Fix or delete them.",
                _KEEP_THE_NUMBERS,
            )
    if lowest is None or highest is None or lowest == highest:
        return lowest if lowest == highest else None
    between = f"time >= {5e9 * _UNIX[lowest]} and time < {1e11 * _UNIX[lowest]}"
    if engine.value(f"select count(*) from {staged.name} where status = {Status.KEPT} and {between}"):
        return None
    raise AmbiguousInput(
        f"{label} mixes Unix {_UNIT_NAMES[lowest]} ({low}) with {_UNIT_NAMES[highest]} ({high}), which would "
        "put the edges in the wrong order. Convert them to one unit.",
        _KEEP_THE_NUMBERS,
    )


def _read_compact_dates(engine: Engine, staged: Staged, low: float | None) -> bool:
    """20200131 sorts well as a number, but the next day is 70 later."""
    # With hours or minutes, dates before 1970 would share their range with today's Unix times.
    for pattern, scale in (("%Y%m%d", 1), ("%Y%m%d%H", 100), ("%Y%m%d%H%M", 10**4), ("%Y%m%d%H%M%S", 10**6)):
        if (
            staged.time.type == "bigint"
            and low
            and (19700101 if scale in (100, 10**4) else 18000101) * scale <= low < 21000101 * scale
        ):
            date = f"epoch_us(try_strptime(time::varchar, '{pattern}'))"
            others = (
                f"status = {Status.KEPT} and time > 0 and (length(time::varchar) <> {len(str(low))} or {date} is null)"
            )
            if not engine.rows(f"from {staged.name} where {others} limit 1"):
                engine.run(f"update {staged.name} set time = coalesce({date}, 0)")
                staged.time = replace(staged.time, is_date=True)
    return staged.time.is_date
