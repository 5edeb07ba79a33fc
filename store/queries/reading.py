"""One reading of a log: who counts, when it was observed, and how fine its times are.

The lifetime, groups, forecasts and rankings share it. The paper's H does not use it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import pairwise

from store import timeline
from store.engine import Engine
from store.errors import Impossible
from store.queries.selection import Edges, tick
from store.queries.splits import LEAST_COVERED
from store.queries.time_steps import SHORTEST_MONTH_DAYS, find_step, find_ties
from store.queries.window import read_window
from store.quoting import literal

# Those first seen this early in the span may have been there before the log began.
_OPENING = 0.05
# Sources act once if this share of those with several edges make them all at one time.
_AT_ONE_TIME = 0.95
# A network has two sides if its ends share under this part of their ids.
_SHARED_IDS = 0.01
# If the first edges clearly show one side, and sources that act again, the rest need not be grouped.
_FIRST_LOOK, _CLEARLY_SHARED, _CLEARLY_UNDATED, _FEWEST_SOURCES = 20_000, 0.05, 0.7, 200
# Strays are among this share of the edges at one end. They come at under a tenth of the pace of the share beside
# them, and take over this share of the span.
_END, _BESIDE_END, _STRAY_PACE, _STRAY_TIME = 0.01, 0.05, 0.1, 0.01
# A last step is unfinished if it has under this share of the edges that the steps before it lead one to expect. That
# matters for months and years, and wherever the steps are this few.
_FINISHED, _FEW_STEPS = 0.9, 400
_SIDES = {"out-degree": "source", "in-degree": "target"}


@dataclass(frozen=True)
class Reading:
    """Times are as stored, and count from the first edge that was observed."""

    # Those of the time in which the log was observed. Their `since_first` gives whole steps where there are any.
    edges: Edges
    # The degree whose gains count.
    influence: str
    # Papers, patents and rulings are dated: born when they make their edges. Anyone else is born with a first edge.
    is_dated: bool
    # A relation (id) of those who count, or None for everyone.
    side: str | None
    # One step of time, else the least gap between two times.
    tick: float
    # What one gain is, such as "citation".
    noun: str
    # Such as "each 'author'", and what was left out of the log, in words.
    whose: str
    left_out: list[str]
    # A relation (id, birth) of the dated participants.
    dates: str | None = None

    @property
    def ends(self) -> tuple[str, ...]:
        """The columns of an edge that gain by it."""
        return self.edges.ends(self.influence)

    @property
    def span(self) -> float:
        return self.edges.elapsed(self.edges.last) + self.tick

    @property
    def opening(self) -> float:
        """For how long after the first edge those who appear may be veterans."""
        return 0 if self.is_dated else _OPENING * self.span

    @property
    def period(self) -> str:
        """Such as "2009-09-29 to 2016-03-06", and no finer than the times are."""
        edges = self.edges
        unit, day = timeline.age_unit(edges.unit)
        days = self.tick / day
        slack = self._slack if edges.step and days <= 1 else 0
        dates = [self.date_at(-slack), self.date_at(self.span - self.tick - slack)]
        if unit != "days" or not all(dates) or 1 < days < SHORTEST_MONTH_DAYS:
            return " to ".join(timeline.show_day(time, edges.unit) for time in (edges.first, edges.last))
        letters = len("2020" if days > 360 else "2020-06" if days >= SHORTEST_MONTH_DAYS else "2020-06-30")
        return " to ".join(str(date)[:letters] for date in dates)

    @property
    def description(self) -> str:
        """The reading in one line."""
        fineness = f", by the {_step_name(self.edges)}" if self.edges.step and self.edges.unit else ""
        left_out = f" Left out: {'; '.join(self.left_out)}." if self.left_out else ""
        return f"Counts the {self.noun}s of {self.whose}, {self.period}{fineness}.{left_out}"

    @property
    def counted(self) -> str:
        """A relation (id) of all who count, veterans included."""
        return self.side or "(select id from network.participants)"

    @property
    def first_edges(self) -> str:
        """A relation (id, position) of those who count and are first seen in these edges."""
        edges = self.edges
        if edges.is_stored:
            found = f"""select id, first_edge - {edges.start} as position from network.participants
                where first_edge >= {edges.start} and first_edge < {edges.start + edges.count}"""
        else:
            mentions = f"select unnest([source, target]) as id, position from {edges.relation}"
            found = (
                f"select id, min(position) as position from ({mentions}) group by id having id not in {edges.veterans}"
            )
        return f"(from ({found}) where id in {self.side})" if self.side else f"({found})"

    @property
    def relation(self) -> str:
        """(id, birth) of those who were born during the edges. Undated ones of the opening are among them."""
        return (
            self.dates
            or f"(select id, time as birth from {self.first_edges} join {self.edges.relation} using (position))"
        )

    def date_at(self, elapsed: float) -> datetime | None:
        """By the writer's calendar. None where times are not dates."""
        edges, step = self.edges, self.edges.step
        if not step:
            return timeline.to_date(edges.first + elapsed, edges.unit)
        return timeline.to_date(step.calendar_start + elapsed + self._slack, edges.unit)

    def elapsed_at(self, date: datetime) -> float:
        """The least time that lies on or after a date."""
        edges, step = self.edges, self.edges.step
        time = timeline.from_date(date, edges.unit)
        if not step:
            return time - edges.first
        return math.ceil((time - step.calendar_start - self._slack) / step.length) * step.length

    def calendar(self, months: int) -> list[tuple[datetime, float]]:
        """The start of each period of so many months, from the first edge's to the one after the last edge's.

        Each is a date and a time. Empty where times are not dates.
        """
        first, last = self.date_at(0), self.date_at(self.span - self.tick)
        if not first or not last:
            return []
        start, end = ((date.year * 12 + date.month - 1) // months for date in (first, last))
        counts = [min(max(period * months, 12), 9999 * 12) for period in range(start, end + 2)]
        dates = [datetime(count // 12, count % 12 + 1, 1, tzinfo=UTC) for count in counts]
        return [(date, self.elapsed_at(date)) for date in dates]

    @property
    def _slack(self) -> float:
        """A month's start is never more than 4 days from that of a mean month."""
        unit, day = timeline.age_unit(self.edges.unit)
        return min(4 * float(day), self.tick / 7) if unit == "days" else 0


def time_of(reading: Reading, text: str) -> float:
    """From the first edge to a date of --cohorts, which is read as --since reads it."""
    edges = reading.edges
    try:
        since = read_window(text, None, edges.unit, edges.first, edges.last).since
    except Impossible as error:
        raise Impossible(str(error).replace("--since", "--cohorts"), options=("cohorts",)) from None
    assert since
    date = timeline.to_date(since.start, edges.unit)
    return reading.elapsed_at(date) if date else edges.elapsed(since.start)


def read_log(engine: Engine, edges: Edges, influence: str | None, columns: Mapping[str, str]) -> Reading:
    """`influence` is the degree that the user asked for, if any. `columns` names those of the source and the target."""
    engine.progress("reading the log", None)
    has_table = engine.has_table("dates")
    has_two_sides, sources_act_once = _kind_of_ends(engine, edges)
    if has_table:
        is_dated = not has_two_sides or bool(
            engine.rows("from network.dates join network.edges on id = target limit 1")
        )
    else:
        is_dated = sources_act_once and not has_two_sides
    if influence is None:
        is_for_targets = is_dated or (has_two_sides and (sources_act_once or has_table))
        influence = "in-degree" if is_for_targets else "out-degree" if has_two_sides else "degree"
    end = _SIDES.get(influence) if has_two_sides else None

    edges, step, left_out = _observed(engine, edges, may_start_later=not is_dated)
    noun = _noun(edges, influence, is_dated=is_dated, is_one_side=bool(end))
    column = columns.get(end, end) if end else ""
    whose = (
        f"each {column!r}"
        if column.casefold() not in (end, "") and not column.isdigit()
        else f"each {end or 'participant'}"
    )
    if has_table and (unlinked := engine.value("select count(*) - count(id) from network.dates")):
        dated = engine.value("select count(*) from network.dates")
        left_out.append(f"the {unlinked:,} of {dated:,} dated ids that have no edge")
    side = f"(select distinct {end} as id from network.edges)" if end else None
    dates = _dates(edges, has_table, side) if is_dated else None
    return Reading(edges, influence, is_dated, side, step, noun, whose, left_out, dates)


def _kind_of_ends(engine: Engine, edges: Edges) -> tuple[bool, bool]:
    """Whether there are two sides, and whether each source acts once. Of the whole log: in a window anyone might."""
    if not edges.has_direction:
        return False, False

    def among(rows: str) -> tuple[float, int, int]:
        shared, ids, several, at_one_time = engine.row(f"""
            select count(*) filter (edges > 0 and is_target), count(*),
                count(*) filter (edges > 1), count(*) filter (edges > 1 and is_one_time)
            from (select source as id, count(*) as edges, min(time) = max(time) as is_one_time from {rows} group by id)
            full join (select distinct target as id, true as is_target from {rows}) using (id)""")
        return shared / ids, several, at_one_time

    total = engine.value("select count(*) from network.edges")
    looked_at = max(_FIRST_LOOK, total // 100)
    shared, several, at_one_time = among(f"(from network.edges where rowid < {looked_at})")
    is_clear = shared >= _CLEARLY_SHARED and several >= _FEWEST_SOURCES and at_one_time < _CLEARLY_UNDATED * several
    if not is_clear and looked_at < total:
        shared, several, at_one_time = among("network.edges")
    has_two_sides = shared < _SHARED_IDS
    return has_two_sides, (several > 0 or has_two_sides) and at_one_time >= _AT_ONE_TIME * several


def _dates(edges: Edges, has_table: bool, side: str | None) -> str:
    # Every source with an edge is in the table of dates, if there is one.
    dates = "network.dates" if has_table else "(select source as id, min(time) as time from network.edges group by 1)"
    tests = ["id is not null", f"time between {literal(edges.first)} and {literal(edges.last)}"]
    if not edges.is_whole:
        tests.append(f"id in (select unnest([source, target]) from {edges.relation})")
    if side:
        tests.append(f"id in {side}")
    return f"(select id, time as birth from {dates} where {' and '.join(tests)})"


def _observed(engine: Engine, edges: Edges, *, may_start_later: bool) -> tuple[Edges, float, list[str]]:
    """The edges of the time in which the log was really kept, their step or tick, and what was left out.

    Silence before or after that would count as time in which everyone was watched and gained nothing.
    """
    ties, least_gap, whole, left_out = find_ties(engine, edges), tick(engine, edges), edges, []
    shortest = max(ties.usual_gap, least_gap)
    if not edges.window.until and (late := _strays(engine, edges, shortest, at_start=False)):
        edges = edges.part(engine, 0, edges.count - late)
        day = timeline.show_day(whole.last, edges.unit)
        left_out.append(f"the last {_edges(late).removeprefix('1 ')} (to {day}), when the log had all but stopped")
    if may_start_later and not edges.window.since and (early := _strays(engine, edges, shortest, at_start=True)):
        edges = edges.part(engine, early, edges.count)
        day = timeline.show_day(whole.first, edges.unit)
        left_out.append(f"the first {_edges(early).removeprefix('1 ')} (from {day}), before it got going")
    edges = replace(edges, step=find_step(ties, edges, least_gap, whole.first))
    if not edges.window.until and (unfinished := _unfinished(engine, edges)):
        left_out.append(f"the last {_step_name(edges)}, which looks unfinished with {_edges(unfinished)}")
        edges = edges.part(engine, 0, edges.count - unfinished)
    return edges, edges.step.length if edges.step else least_gap, left_out


def _strays(engine: Engine, edges: Edges, shortest: float, *, at_start: bool) -> int:
    """The k edges at one end that maximise (a tenth of the pace beside them) · (the time that they take) − k."""
    most, beside = int(_END * edges.count), int(_BESIDE_END * edges.count)
    if not most:
        return 0
    last = edges.count - 1
    inner = [most, most + beside] if at_start else [last - most - beside, last - most]
    times = edges.times_at(engine, inner)
    pace = beside / max(times[inner[1]] - times[inner[0]], shortest)
    span, time = edges.last - edges.first, edges.since_first("time")
    if at_start:
        candidates = f"select position as k, {time} as taken from {edges.between(1, most + 1)}"
    else:
        rows = edges.between(last - most, last)
        candidates = f"select {last} - position as k, {span}::double - {time} as taken from {rows}"
    scored = f"select *, {literal(_STRAY_PACE * pace)} * taken - k as excess from ({candidates})"
    k, taken, excess = engine.row(f"{scored} order by excess desc limit 1")
    # Without them there must still be some time to observe.
    return k if excess > 0 and _STRAY_TIME * span < taken < span else 0


def _unfinished(engine: Engine, edges: Edges) -> int:
    """The edges of the last step, if it has too few of them, and no finer times show that it is whole."""
    unit, unit_length = timeline.age_unit(edges.unit)
    step, last = edges.step, edges.elapsed(edges.last)
    if not step or last < 2 * step.length:
        return 0
    is_long = bool(unit) and step.length >= unit_length * (SHORTEST_MONTH_DAYS if unit == "days" else 1)
    if not is_long and last > _FEW_STEPS * step.length:
        return 0
    steps = {
        round(back): (count, spread)
        for back, count, spread in engine.rows(f"""
            select ({literal(last)} - {edges.since_first("time")}) / {literal(step.length)} as back,
                count(*), max({edges.widened("time")}) - min(time)
            from {edges.relation} where back < 3.5 group by back""")
    }
    (in_last, covered), earlier = steps[0], [steps.get(back, (0, 0))[0] for back in (1, 2, 3)]
    # Steady growth would otherwise hide that a part is missing.
    expected = earlier[0] + max(min(later - sooner for later, sooner in pairwise(earlier)), 0)
    return in_last if in_last < _FINISHED * expected and covered < LEAST_COVERED * step.length else 0


def _noun(edges: Edges, influence: str, *, is_dated: bool, is_one_side: bool) -> str:
    if edges.is_activity:
        return "event"
    noun = "response" if edges.origin.options.get("replies") else "link"
    if is_dated and influence == "in-degree":
        return "citation"
    if influence == "degree" or is_one_side:
        return noun
    return f"incoming {noun}" if influence == "in-degree" else f"outgoing {noun}"


def _step_name(edges: Edges) -> str:
    assert edges.step
    unit, unit_length = timeline.age_unit(edges.unit)
    length, year = float(edges.step.length / unit_length), float(timeline.DAYS_IN_A_YEAR)
    names = {1 / 24: "hour", 1: "day", 7: "week", year / 24: "half month", year / 12: "month", year / 4: "quarter"}
    for each, name in (names | {year: "year"} if unit == "days" else {1: "year"}).items():
        if math.isclose(length, each, rel_tol=0.002):
            return name
    if unit == "days" and length < 1:
        length, unit = (length * 24, "hours") if length > 1 / 24 else (length * 24 * 60, "minutes")
    return f"step of {float(f'{length:.3g}'):,.15g} {unit}".rstrip()


def _edges(count: int) -> str:
    return "1 edge" if count == 1 else f"{count:,} edges"
