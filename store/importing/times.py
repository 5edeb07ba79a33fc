"""How a column of text becomes times: SQL that gives a number, or null where the text is unreadable."""

import re
from datetime import datetime

import duckdb

from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing.numbers import WHOLE, TimeReading, ask_about_bare_dates, fractional_reading
from store.quoting import literal
from store.readers import cells, headings
from store.readers.table import Table

UNITS = ("s", "ms", "us", "ns", "minutes", "hours", "days", "year", "number")
_ORDERS = ("day-first", "month-first")
_NUMERIC_DATE = r"^(?:[A-Za-z]+,? +)?(\d{1,2})([-./]) ?(\d{1,2})[-./] ?(\d{4}|\d\d)(?:\D|$)"
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_NAMED_DATES = ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%d %B %Y", "%B %d, %Y")


def time_text(table: Table, column: int) -> tuple[str, list[str]]:
    """The time's SQL and its sample. It takes in a date's clock time, or a year's month and day."""
    names = [name.lower() for name in table.header or []]
    if names[column : column + 1] == ["year"] and "month" in names:
        parts, gap = [names.index(name) for name in ("year", "month", "day") if name in names], "-"
    else:
        parts, gap = [column, *_clock_columns(table, column)], " "
    if len(parts) == 1:
        return f"c{column}", table.column(column)
    joined = [gap.join(row).strip(gap) for row in zip(*map(table.column, parts), strict=True)]
    text = f"trim(concat_ws('{gap}', {', '.join(f'trim(c{index})' for index in parts)}), '{gap}')"
    return f"if(lower(trim(coalesce(c{column}, ''))) in {cells.MISSING_SQL}, null, {text})", joined


def _clock_columns(table: Table, date: int) -> list[int]:
    if not cells.holds_dates(table.column(date)) or any(":" in cell for cell in table.column(date)):
        return []
    named = headings.named(table.header or [], "time", exactly=True)
    clocks = [
        index for index in (date + 1, *named) if index < table.width and cells.holds_clock_times(table.column(index))
    ][:1]
    while clocks and clocks[-1] + 1 < table.width:
        following = cells.present(table.column(clocks[-1] + 1))
        if not following or not all(re.fullmatch(cells.CLOCK_SUFFIX, cell, re.IGNORECASE) for cell in following):
            break
        clocks.append(clocks[-1] + 1)
    return clocks


def choose_reading(engine: Engine, label: str, sample: list[str], texts: str, format_: str | None) -> TimeReading:
    """`texts` is a query of the whole column, for what the sample cannot settle."""
    sample = cells.present(sample)
    if format_ and "%" in format_:
        try:
            engine.rows(f"select try_strptime('', {literal(format_)})")
        except duckdb.Error:
            raise ReadError(f"--time-format {format_!r} is not a valid strptime pattern.") from None
        return _dates(f"epoch_us(try_strptime(trim(time_text), {literal(format_)}))", sample)
    if format_ and format_ not in (*UNITS, *_ORDERS, "thousands"):
        raise ReadError(
            f"--time-format takes {', '.join((*_ORDERS, *UNITS))}, thousands or a pattern such as '%d.%m.%Y %H:%M', "
            f"not {format_!r}."
        )
    if format_ in (*UNITS, "thousands") or not cells.holds_dates(sample):
        if format_ is None:
            ask_about_bare_dates(label, sample)
        if all(re.fullmatch(r"-?\d+", cell) or not cells.is_time(cell) for cell in sample):
            return WHOLE
        return fractional_reading(engine, label, sample, texts, format_)

    engine.load("times")
    day_first = format_ == "day-first" if format_ else _settle_order(engine, label, sample, texts)
    # Casts take `20-01-02` for the year 20, and the quick one would drop an offset.
    readings = [
        """case when instr(time_text, '-') <> 5 then null
            when strlen(time_text) = 19 and instr(time_text, ':') = 14 and time_text like '%:__'
                or strlen(time_text) = 10
                then epoch_us(try_cast(time_text as timestamp))
            when regexp_matches(time_text, '(:\\d\\d|\\.\\d+)(Z|[+-]\\d\\d:?\\d*)?$')
                then epoch_us(try_cast(time_text as timestamptz)) end"""
    ]
    if pattern := _common_pattern(sample, day_first):
        # strptime takes a two-digit year for one in antiquity.
        quick = f"try_strptime(time_text, {literal(pattern)})"
        readings = [f"case when {quick} >= '1000-01-01' then epoch_us({quick}) end"]
    readings.append(f"epoch_us(any_date(time_text, {literal(day_first is True)}))")
    if day_first is None:
        # No numeric date was in the sample, so nothing has settled the order of one.
        readings[-1] = f"case when not regexp_matches(time_text, {literal(_NUMERIC_DATE)}) then {readings[-1]} end"
    return _dates(f"coalesce({', '.join(readings)})", sample)


def _dates(microseconds: str, sample: list[str]) -> TimeReading:
    beyond_microseconds = r":\d\d[.,]\d{6}(\d+)"
    finer = None
    if any(re.search(beyond_microseconds, cell) for cell in sample):
        finer = f"try_cast('0.0' || regexp_extract(time_text, '{beyond_microseconds}', 1) as decimal(38, 18))"
    return TimeReading(microseconds, "bigint", finer, is_date=True)


def _settle_order(engine: Engine, label: str, sample: list[str], texts: str) -> bool | None:
    """Whether the day comes first, from the whole column. None where no date leaves that open."""
    found = [match for cell in sample if (match := re.match(_NUMERIC_DATE, cell))]
    if not found:
        return None
    example = found[0].string
    days = [sum(int(match[part]) > 12 for match in found) for part in (1, 3)]
    if all(match[2] == "-" and len(match[4]) == 2 and int(match[4]) <= 31 and int(match[3]) <= 12 for match in found):
        raise AmbiguousInput(
            f"{label}: in dates such as {example!r} the year could come first or last. Say which with --time-format.",
            {
                "year first": {"time_format": "%y-%m-%d" + _CLOCKS[min(example.count(":"), 2)]},
                **{order.replace("-", " "): {"time_format": order} for order in _ORDERS[: 1 if days[0] else 2]},
            },
        )
    if not any(days):
        *days, differ = engine.row(f"""
            select count(*) filter (a > 12), count(*) filter (b > 12), count(*) filter (a <> b) from (
                select try_cast(p.a as int) as a, try_cast(p.b as int) as b from (
                    select regexp_extract(trim(time_text), {literal(_NUMERIC_DATE)}, ['a', 'gap', 'b']) as p
                    from ({texts})))""")
        if differ and not any(days):
            raise AmbiguousInput(
                f"{label}: dates such as {example!r} fit both day-first and month-first order. "
                "Say which with --time-format.",
                {order.replace("-", " "): {"time_format": order} for order in _ORDERS},
            )
    return days[0] >= days[1]


def _common_pattern(sample: list[str], day_first: bool | None) -> str | None:
    """The strptime pattern of the first date, if it has a simple one: several times faster than `any_date`."""
    if sample[0][4:5] == "-":
        return None
    order = "%d/%m/" if day_first else "%m/%d/"
    dates = [*_NAMED_DATES, "%Y/%m/%d"]
    if day_first is not None:
        dates += [(order + year).replace("/", gap) for year in ("%Y", "%y") for gap in "/.-"]
    for pattern in (date + clock for date in dates for clock in _CLOCKS):
        try:
            datetime.strptime(sample[0], pattern)
        except ValueError:
            continue
        return pattern
    return None
