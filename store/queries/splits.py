"""Snapshots by time: equal durations, and the periods of the calendar."""

from dataclasses import dataclass
from datetime import UTC, datetime

from store import timeline
from store.engine import Engine
from store.errors import Impossible
from store.queries.selection import Edges, end_of_coverage
from store.quoting import literal

# A last period with less than this would be taken for a whole one that is quiet.
LEAST_COVERED = 0.9
_LEAST_COVERED_AT_FIRST = 0.5


@dataclass(frozen=True)
class Intervals:
    edges: Edges
    # SQL for the interval of `time`, from 0.
    snapshot: str
    # One more than there are intervals.
    bounds: list[str]
    notes: tuple[str, ...] = ()


def equal_durations(edges: Edges, count: int) -> Intervals:
    first, span = edges.first, edges.last - edges.first
    if not span:
        raise _refusal("All edges have one time, so there is no duration to split. Use --split edges.")
    if isinstance(span, int):
        time = "time::hugeint" if span * count >= 2**63 else "time"
        snapshot = f"({time} - {literal(first)}) * {count} // {span}"
    else:
        snapshot = f"floor((time - {literal(first)}) * {count} / {literal(span)})"
    bounds = [first + span * index / count for index in range(count)] + [edges.last]
    return Intervals(edges, f"least({snapshot}, {count - 1})", [timeline.show(bound, edges.unit) for bound in bounds])


def calendar_periods(engine: Engine, edges: Edges, period: str, most: int) -> Intervals:
    """Without a last period that the data covers only in part."""
    opening = _start_of_period(edges, period, literal(edges.first))
    part, length = ("day", 7) if period == "week" else (period, 1)

    def periods_since_first(time: str) -> str:
        return f"date_diff('{part}', {opening}, {_start_of_period(edges, period, time)}) // {length}"

    count = engine.value(f"select {periods_since_first(literal(edges.last))}") + 1
    if count > most + 1:
        raise _wrong_count(period, count, most)
    starts = f"select ({opening} + interval 1 {period} * n::integer)::date from range({count + 1}) as t(n) order by n"
    bounds = [str(day) for (day,) in engine.rows(starts)]
    start, end = (_as_stored(day, edges) for day in bounds[-2:])
    covered = (end_of_coverage(engine, edges) - start) / (end - start)
    if not 2 <= (periods := count - 1 if covered < LEAST_COVERED else count) <= most:
        raise _wrong_count(period, periods, most)
    notes = _short_opening(edges, period, bounds)
    if periods < count:
        whole = engine.value(f"select count(*) from {edges.relation} where time < {literal(start)}")
        notes.append(
            f"The last {period}, from {bounds[-2]}, is left out of H, with {edges.count - whole:,} of the edges: "
            f"the data covers only {int(covered * 100)}% of it."
        )
        edges, bounds = edges.part(engine, 0, whole), bounds[:-1]
    return Intervals(edges, periods_since_first("time"), bounds, tuple(notes))


def _short_opening(edges: Edges, period: str, bounds: list[str]) -> list[str]:
    """Its arrivals alone reach the oldest age, and they had less time to gain at first."""
    start, end = (_as_stored(day, edges) for day in bounds[:2])
    if (covered := (end - edges.first) / (end - start)) >= _LEAST_COVERED_AT_FIRST:
        return []
    return [
        f"The data covers only {int(covered * 100)}% of the first {period}, whose arrivals set H at the oldest age. "
        "--burn-in 1 leaves them out."
    ]


def _as_stored(day: str, edges: Edges) -> float:
    return timeline.from_date(datetime.fromisoformat(f"{day}T00Z"), edges.unit)


def _start_of_period(edges: Edges, period: str, time: str) -> str:
    """SQL for the date on which the period of a time starts."""
    _check_calendar(edges, period)
    if edges.unit == timeline.YEAR:
        return f"make_date(floor({time})::integer, 1, 1)"
    scale = timeline.MICROSECONDS[edges.unit]
    microseconds = f"floor({time} * {scale.numerator}::hugeint // {scale.denominator})::bigint"
    return f"date_trunc('{period}', make_timestamp({microseconds}))::date"


def _check_calendar(edges: Edges, period: str) -> None:
    if edges.unit is None:
        raise _refusal(
            f"Going by the {period} needs dates, and this network's times are plain numbers. Import it again with "
            "--time-format s, ms, us, ns, minutes, hours, days, year or excel."
        )
    if edges.unit == timeline.YEAR and period != "year":
        raise _refusal(f"This network's times are years, so it can go by the year but not by the {period}.")
    earliest, latest = (timeline.from_date(datetime(year, 1, 8, tzinfo=UTC), edges.unit) for year in (1, 9998))
    if not earliest <= edges.first <= edges.last <= latest:
        raise _refusal(f"Read as {edges.unit}, the times are not dates. Import again with another --time-format.")


def _wrong_count(period: str, count: int, most: int) -> Impossible:
    return _refusal(
        f"--split {period} needs 2 to {most:,} whole {period}s, and the data has {count:,}. "
        "Choose another period, or change the data's range with --since and --until."
    )


def _refusal(message: str) -> Impossible:
    return Impossible(message, options=("split",))
