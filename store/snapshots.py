"""Cutting a network's edges into snapshots, and finding when each participant arrives."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from store import limits, timeline
from store.engine import Engine
from store.errors import Impossible
from store.quoting import literal


@dataclass(frozen=True)
class Slicing:
    snapshots: int
    split: str
    ties: str
    since: str | None
    until: str | None
    exclude: tuple[str, ...]


@dataclass(frozen=True)
class Snapshots:
    """The view `snapshotted` (position, source, target, time, snapshot) and the view `arrivals`
    (id, arrival) go with these lists, which have one entry for each snapshot."""

    starts: list[str]
    ends: list[str]
    edges: list[int]
    arrivals: list[int]
    # n_i for those who arrive in the snapshot.
    present: list[int]
    # The share of boundaries that fall between two edges with one time.
    tie_share: float


def take_snapshots(engine: Engine, slicing: Slicing, unit: str | None) -> Snapshots:
    table = _kept_edges(engine, slicing, unit)
    edges, first, last = engine.row(f"select count(*), min(time), max(time) from {table}")
    if edges < 2:
        cure = " Widen --since and --until, or exclude fewer participants." * (table != "network.edges")
        raise Impossible(f"{'One edge is' if edges else 'No edges are'} left, and --snapshots needs at least 2.{cure}")
    count, bounds = slicing.snapshots, None
    snapshot = f"rowid * {count} // {edges}"
    if slicing.split == "time":
        snapshot, bounds = _equal_durations(count, first, last, unit)
    elif slicing.split != "edges":
        snapshot, bounds = _calendar(engine, slicing.split, first, last, unit)
        count = len(bounds) - 1
    elif slicing.ties == "together":
        engine.run(
            f"""create table tied as select source, target, time, min(rowid) over (partition by time) as leader
            from {table} order by rowid""",
            "grouping ties",
        )
        table, snapshot = "tied", f"leader * {count} // {edges}"
    if edges < count:
        raise Impossible(
            f"{edges:,} edges cannot fill {count:,} snapshots. The largest that works is "
            f"--snapshots {edges}{', with --split time' * (slicing.split not in ('edges', 'time'))}."
        )

    engine.run(f"""create view snapshotted as
        select rowid as position, source, target, time, ({snapshot})::integer as snapshot from {table}""")
    if table == "network.edges" and bounds is None:
        engine.run(f"""create view arrivals as
            select id, (first_edge::bigint * {count} // {edges})::integer as arrival from network.participants""")
    else:
        engine.run(
            """create table arrivals as select id, min(snapshot) as arrival from (
                select source as id, snapshot from snapshotted union all select target, snapshot from snapshotted)
            group by id""",
            "finding arrivals",
        )
    return _describe(engine, count, bounds, unit)


def _describe(engine: Engine, count: int, bounds: list[str] | None, unit: str | None) -> Snapshots:
    rows = engine.rows(f"""
        select first, last, coalesce(edges, 0), coalesce(arrived, 0),
            coalesce(sum(arrived) over (order by snapshot), 0)
        from range({count}) as every(snapshot)
        left join (select snapshot, min(time) as first, max(time) as last, count(*) as edges
                   from snapshotted group by 1) using (snapshot)
        left join (select arrival as snapshot, count(*) as arrived from arrivals group by 1) using (snapshot)
        order by snapshot""")
    firsts, lasts, edges, arrivals, present = map(list, zip(*rows, strict=True))
    inside_ties = sum(before[1] is not None and before[1] == after[0] for before, after in pairwise(rows))

    def shown(times: list[float | None]) -> list[str]:
        return ["" if time is None else timeline.show(time, unit) for time in times]

    starts, ends = (bounds[:-1], bounds[1:]) if bounds else (shown(firsts), shown(lasts))
    return Snapshots(starts, ends, edges, arrivals, present, inside_ties / max(count - 1, 1))


def _kept_edges(engine: Engine, slicing: Slicing, unit: str | None) -> str:
    tests = []
    for text, upper in ((slicing.since, False), (slicing.until, True)):
        if text:
            comparison, time = timeline.bound(text, unit, upper=upper)
            tests.append(f"time {comparison} {literal(time)}")
    if slicing.exclude:
        found = dict(
            engine.rows(f"""select coalesce(name, id::varchar) as shown, id from network.participants
                where shown in (select unnest({literal(slicing.exclude)}))""")
        )
        if unknown := [name for name in slicing.exclude if name not in found]:
            raise Impossible(f"--exclude: no participant is named {unknown[0]!r}. Names must match exactly.")
        ids = f"select unnest({literal(list(found.values()))})"
        tests.append(f"source not in ({ids}) and target not in ({ids})")
    if not tests:
        return "network.edges"
    engine.run(f"create table kept as from network.edges where {' and '.join(tests)} order by rowid", "filtering")
    return "kept"


def _equal_durations(count: int, first: float, last: float, unit: str | None) -> tuple[str, list[str]]:
    span = last - first
    if not span:
        raise Impossible("All edges have one time, so there is no duration to split. Use --split edges.")
    if isinstance(span, int):
        wide = "::hugeint" if span * count >= 2**63 else ""
        snapshot = f"(time{wide} - {literal(first)}) * {count} // {span}"
    else:
        snapshot = f"floor((time - {literal(first)}) * {count} / {literal(span)})"
    bounds = [first + span * index / count for index in range(count)] + [last]
    return f"least({snapshot}, {count - 1})", [timeline.show(bound, unit) for bound in bounds]


def _calendar(engine: Engine, period: str, first: float, last: float, unit: str | None) -> tuple[str, list[str]]:
    if unit is None:
        raise Impossible(
            f"--split {period} needs dates, and this network's times are plain numbers. Import it again with "
            "--time-format s, ms, us, ns, minutes, hours, days or year, or use --split time."
        )
    if unit == timeline.YEAR and period != "year":
        raise Impossible("This network's times are years, so the only calendar split is --split year.")

    def start_of_period(time: str) -> str:
        if unit == timeline.YEAR:
            return f"make_date(floor({time})::integer, 1, 1)"
        scale = timeline.MICROSECONDS[unit]
        microseconds = f"floor({time} * {scale.numerator}::hugeint // {scale.denominator})::bigint"
        return f"date_trunc('{period}', make_timestamp({microseconds}))::date"

    def periods_since_first(time: str) -> str:
        part, length = ("day", 7) if period == "week" else (period, 1)
        return f"date_diff('{part}', {start_of_period(literal(first))}, {start_of_period(time)}) // {length}"

    earliest, latest = (timeline.from_date(datetime(year, 1, 8, tzinfo=UTC), unit) for year in (1, 9998))
    if not earliest <= first <= last <= latest:
        raise Impossible(f"Read as {unit}, the times are not dates. Import again with another --time-format.")
    count = engine.value(f"select {periods_since_first(literal(last))}") + 1
    if not 2 <= count <= limits.SNAPSHOTS:
        raise Impossible(
            f"--split {period} makes {count:,} snapshot{'s' * (count != 1)}; 2 to {limits.SNAPSHOTS:,} are "
            "allowed. Choose another period, or narrow the data with --since and --until."
        )
    bounds = engine.rows(f"""select ({start_of_period(literal(first))} + interval 1 {period} * n::integer)::date
        from range({count + 1}) as periods(n) order by n""")
    return periods_since_first("time"), [str(day) for (day,) in bounds]
