"""How a column of text becomes times: SQL that gives a number, or null where the text is unreadable."""

import re
from dataclasses import replace
from datetime import datetime

import duckdb

from store import limits
from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing import number_parsing
from store.importing.number_parsing import TimeReading
from store.importing.time_text import EXCEL, EXCEL_EPOCH
from store.quoting import literal
from store.readers import cell_types

UNITS = ("s", "ms", "us", "ns", "minutes", "hours", "days", "year", "number")
_ORDERS = ("day-first", "month-first")
_FORMATS = (*_ORDERS, *UNITS, EXCEL, "thousands")
_NUMERIC_DATE = r"^(?:[A-Za-z]+,? +)?(\d{1,2})([-./]) ?(\d{1,2})[-./] ?(\d{4}|\d\d)(?:\D|$)"
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_NAMED_DATES = ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%d %B %Y", "%B %d, %Y")
_DAY_MS = 86_400_000
# Casts take `20-01-02` for the year 20, and the quick one would drop an offset.
_QUICK_ISO = r"""case
    when time_text like '____-__-__ __:__:__' or time_text like '____-__-__T__:__:__' or time_text like '____-__-__'
        then epoch_us(try_cast(time_text as timestamp))
    when time_text like '____-__' then epoch_us(try_cast(time_text || '-01' as timestamp))
    when time_text like '____-__-__%' and regexp_matches(time_text, '(:\d\d|\.\d+)(Z|[+-]\d\d:?\d*)?$')
        then epoch_us(try_cast(time_text as timestamptz)) end"""
_BARE_YEAR = rf"""case when regexp_full_match(trim(time_text), '\d{{4}}(\.0+)?') then
    case when time_text::integer between {limits.FIRST_YEAR} and {limits.LAST_YEAR}
        then epoch_us(make_date(time_text::integer, 1, 1)) end end"""


def choose_reading(engine: Engine, label: str, sample: list[str], texts: str, format_: str | None) -> TimeReading:
    """`texts` is a query of the whole column, for what the sample cannot settle."""
    if format_ and "%" in format_:
        return _pattern_reading(engine, format_, sample)
    if format_ and format_ not in _FORMATS:
        raise ReadError(
            f"--time-format takes {', '.join(_FORMATS)} or a pattern such as '%d.%m.%Y %H:%M', not {format_!r}.",
            options=("time_format",),
        )
    if format_ == EXCEL:
        days = "try_cast(replace(time_text, ',', '.') as double)"
        since_epoch = f"case when {days} > 0 then try(round({days} * {_DAY_MS})::bigint * 1000) end"
        return TimeReading(f"epoch_us(date '{EXCEL_EPOCH}') + {since_epoch}", "bigint", is_date=True)
    not_years = [cell for cell in sample if not cell_types.is_year(cell)]
    if format_ not in (*UNITS, "thousands") and cell_types.holds_dates(not_years):
        return _date_reading(engine, label, sample, texts, format_)
    if cell_types.mostly(sample, re.compile(cell_types.ELAPSED, re.IGNORECASE).fullmatch):
        return number_parsing.elapsed_reading()
    if format_ is None:
        number_parsing.ask_about_bare_dates(label, sample)
    if all(re.fullmatch(r"-?\d+", cell) or not cell_types.is_time(cell) for cell in sample):
        return number_parsing.WHOLE
    return number_parsing.fractional_reading(engine, label, sample, texts, format_)


def _pattern_reading(engine: Engine, pattern: str, sample: list[str]) -> TimeReading:
    try:
        engine.rows(f"select try_strptime('', {literal(pattern)})")
    except duckdb.Error:
        message = f"--time-format {pattern!r} is not a valid strptime pattern."
        raise ReadError(message, options=("time_format",)) from None
    engine.load("times")
    return _dates(by_pattern(pattern), sample)


def by_pattern(pattern: str) -> str:
    """strptime, without its guesses: it takes BST for Bangladesh, and the `03` of 2003 for the year 3."""
    moment = f"try_strptime(trim(time_text), {literal(pattern)})"
    if "%Z" in pattern and "%z" not in pattern:
        with_offset = f"try_strptime(zone_as_offset(trim(time_text)), {literal(pattern.replace('%Z', '%z'))})"
        moment = f"if(regexp_matches(time_text, '[A-Z][a-z]+/[A-Z]'), {moment}, {with_offset})"
    if "%Y" not in pattern:
        return f"epoch_us({moment})"
    is_written_out = f"year(moment) >= {limits.FIRST_YEAR} or contains(time_text, strftime(moment, '%Y'))"
    return f"list_transform([{moment}], lambda moment: case when {is_written_out} then epoch_us(moment) end)[1]"


def _date_reading(engine: Engine, label: str, sample: list[str], texts: str, order: str | None) -> TimeReading:
    engine.load("times")
    day_first = order == "day-first" if order else _settle_order(engine, label, sample, texts)
    quick = _QUICK_ISO
    if pattern := _common_pattern(sample, day_first):
        # strptime takes a two-digit year for one in antiquity.
        moment = f"try_strptime(time_text, {literal(pattern)})"
        quick = f"case when {moment} >= '{limits.FIRST_YEAR}-01-01' then epoch_us({moment}) end"
    any_date = f"epoch_us(any_date(time_text, {literal(day_first is True)}))"
    if day_first is None:
        # No numeric date was in the sample, so nothing has settled the order of one.
        any_date = f"case when not regexp_matches(time_text, {literal(_NUMERIC_DATE)}) then {any_date} end"
    # Outside a `case`, DuckDB would work out for every row what the slow readings have in common.
    slow = f"case when time_text is not null then coalesce({_BARE_YEAR}, {any_date}) end"
    return replace(_dates(f"coalesce({quick}, {slow})", sample), is_iso=True)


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
        clock = _CLOCKS[min(example.count(":"), 2)]
        raise AmbiguousInput(
            f"{label}: in dates such as {example!r} the year could come first or last. Say which with --time-format.",
            {"year first": {"time_format": f"%y-%m-%d{clock}"}, **_order_answers(_ORDERS[:1] if days[0] else _ORDERS)},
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
                _order_answers(_ORDERS),
            )
    return days[0] >= days[1]


def _order_answers(orders: tuple[str, ...]) -> dict[str, dict[str, str]]:
    return {order.replace("-", " "): {"time_format": order} for order in orders}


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
