"""How a column of text becomes times: SQL that gives a number, or null where the text is unreadable."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice, product

import duckdb

from store import limits
from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing.time_columns import EXCEL, EXCEL_EPOCH
from store.quoting import literal
from store.readers import cell_types

UNITS = ("s", "ms", "us", "ns", "minutes", "hours", "days", "year", "number")
# Sums and squares of larger numbers would overflow in the analyses.
LARGEST_TIME = 1e30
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

# The strptime patterns to offer for times that could not be read.
_DAY_FIELDS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y", "%d %b %y")
_PERIODS = [period.replace(" ", gap) for period, gap in product(("%b %y", "%B %y", "%y %b", "%m %Y", "%Y %j"), "-/. ")]
_DAYS = [
    *(fields.replace(" ", gap) for fields, gap in product(_DAY_FIELDS, ("-", "/", ".", " ", "_", ":", ""))),
    "%Y年%m月%d日",
    "%Y년 %m월 %d일",
]
_ODD_CLOCKS = ("%H:%M:%S", "%H:%M", "%H.%M.%S", "%H.%M", "%H-%M-%S", "%H%M", "%H%M%S", "%Hh%M", "%I:%M %p", "%H")
_ENDINGS = ["", *(gap + clock for gap, clock in product(" T_-:", _ODD_CLOCKS))]
_MOST_OFFERED = 3


@dataclass(frozen=True)
class TimeReading:
    """SQL over `time_text` and its cast `time_number`. `finer` orders times that `value` cannot tell apart."""

    value: str
    type: str
    finer: str | None = None
    is_date: bool = False
    # Whether dates are read as they come, without a pattern.
    is_iso: bool = False
    # The unit of numbers that are not dates, where their spelling shows it.
    unit: str | None = None
    note: str | None = None


# The plain cast would also take `007`, `1.5` and `1e3`.
WHOLE = TimeReading(
    """case when time_number::varchar = time_text then time_number
        when try_cast(trim(time_text) as bigint)::varchar = trim(time_text) then time_number end""",
    "bigint",
)
_POINTED = "replace(trim(time_text), ',', '.')"
IS_NUMBER = f"regexp_full_match(trim(time_text), {literal(cell_types.NUMBER)})"
IS_ANY_NUMBER = f"({IS_NUMBER} or regexp_full_match(trim(time_text), {literal(cell_types.GROUPED)}))"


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
    if format_ in (None, "year") and _are_seasons(engine, sample, texts):
        note = f"Times such as {sample[0]} are seasons, and count as their first year."
        return TimeReading("try_cast(trim(time_text)[:4] as bigint)", "bigint", note=note)
    not_years = [cell for cell in sample if not cell_types.is_year(cell)]
    if format_ not in (*UNITS, "thousands") and cell_types.holds_dates(not_years):
        return _date_reading(engine, label, sample, texts, format_)
    if cell_types.mostly(sample, re.compile(cell_types.ELAPSED, re.IGNORECASE).fullmatch):
        return _elapsed_reading()
    if format_ is None:
        _ask_about_bare_dates(label, sample)
    if all(re.fullmatch(r"-?\d+", cell) or not cell_types.is_time(cell) for cell in sample):
        return WHOLE
    return fractional_reading(engine, label, sample, texts, format_)


def _are_seasons(engine: Engine, sample: list[str], texts: str) -> bool:
    """2011-12 is a month, unless every time names a year and the next, and they are not all the same."""

    def is_season(text: str) -> bool:
        years = re.fullmatch(r"(\d{4})[-/–](\d\d?|\d{4})", text)
        return bool(years and str(int(years[1]) + 1).endswith(years[2]))

    if not cell_types.mostly(sample, is_season, 1):
        return False
    found = engine.rows(f"""select distinct trim(time_text) as text from ({texts})
        where lower(text) not in {cell_types.MISSING_SQL} limit {limits.LAST_YEAR - limits.FIRST_YEAR}""")
    return len(found) > 1 and all(is_season(text) for (text,) in found)


def _pattern_reading(engine: Engine, pattern: str, sample: list[str]) -> TimeReading:
    try:
        engine.rows(f"select try_strptime('', {literal(pattern)})")
    except duckdb.Error:
        message = f"--time-format {pattern!r} is not a valid strptime pattern."
        raise ReadError(message, options=("time_format",)) from None
    engine.load("times")
    return _dates(_by_pattern(pattern), sample)


def _by_pattern(pattern: str) -> str:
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
            f"{label}: in dates such as {example!r} the year could come first or last. Which is it?",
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
                f"{label}: dates such as {example!r} fit both day-first and month-first order. Which is it?",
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


def fractional_reading(engine: Engine, label: str, sample: list[str], texts: str, format_: str | None) -> TimeReading:
    """For numbers that are not all plain integers. A comma or a point may be a decimal mark or group thousands."""
    marked = [cell for cell in sample if cell_types.is_time(cell) and not re.fullmatch(r"[+-]?\d+", cell)]
    if format_ != "thousands" and not all(re.fullmatch(cell_types.GROUPED, cell) for cell in marked):
        return _any_number(_POINTED)
    plain, example, surely_grouped, surely_decimal, comma_is_decimal = engine.row(f"""
        select count(*) filter (regexp_full_match(text, '[+-]?\\d+')), min(text) filter (grouped and number),
            min(text) filter (grouped and not number),
            count(*) filter (number and not grouped and regexp_matches(text, '[.,]')),
            bool_or(regexp_matches(text, '^[^,]*[^,0-9+-][0-9]{{3}},|^[+-]?[0-9]+(\\.[0-9]{{3}})+$') and grouped)
        from (select trim(time_text) as text, regexp_full_match(text, {literal(cell_types.GROUPED)}) as grouped,
                {IS_NUMBER} as number from ({texts}))""")
    if surely_grouped or format_ == "thousands":
        groups = "[^0-9,+-]" if comma_is_decimal else "[^0-9.+-]"
        is_grouped = f"regexp_full_match(trim(time_text), {literal(cell_types.GROUPED)})"
        return _any_number(
            f"replace(if({is_grouped}, regexp_replace(time_text, '{groups}', '', 'g'), trim(time_text)), ',', '.')"
        )
    if plain and example and not surely_decimal and format_ is None:
        raise AmbiguousInput(
            f"{label}: in times such as {example!r}, does the mark group thousands?",
            {"yes": {"time_format": "thousands"}, "no, it is a decimal mark": {"time_format": "number"}},
        )
    return _any_number(_POINTED)


def _any_number(text: str) -> TimeReading:
    return TimeReading(
        f"""case when regexp_full_match({text}, {literal(cell_types.NUMBER)})
            and abs(try_cast({text} as double)) <= {LARGEST_TIME} then ({text})::double end""",
        "double",
        f"case when length(time_text) > 15 then try_cast({text} as decimal(38, 18)) end",
    )


def _elapsed_reading() -> TimeReading:
    """Seconds, from a time of day that may follow a count of days."""
    names = "['days', 'hours', 'minutes', 'seconds', 'half']"
    parts = f"regexp_extract(lower(trim(time_text)), {literal(f'^{cell_types.ELAPSED}$')}, {names})"
    hours = "if(p.half = '', p.hours::int, p.hours::int % 12 + if(p.half = 'p', 12, 0))"
    seconds = f"((('0' || p.days)::bigint * 24 + {hours}) * 60 + p.minutes::int) * 60 + ('0' || p.seconds)::double"
    return TimeReading(
        f"list_transform([{parts}], lambda p: case when p.hours <> '' then {seconds} end)[1]",
        "double",
        unit="s",
        note="The times have no date, so day 0 is shown as 1970-01-01.",
    )


def _ask_about_bare_dates(label: str, sample: list[str]) -> None:
    """31012020 would sort by its day."""
    day, month, year, short_year = r"(0[1-9]|[12]\d|3[01])", r"(0[1-9]|1[0-2])", r"(19|20)\d\d", r"\d\d"
    patterns = {"%d%m%Y": day + month + year, "%m%d%Y": month + day + year}
    # Many a count of six digits could be a date, but no count starts with a zero.
    if any(cell.startswith("0") for cell in sample):
        patterns |= {
            "%y%m%d": short_year + month + day,
            "%d%m%y": day + month + short_year,
            "%m%d%y": month + day + short_year,
        }
    fitting = [name for name, pattern in patterns.items() if all(re.fullmatch(pattern, cell) for cell in sample)]
    if fitting and len(set(sample)) > 1:
        answers = {f"dates as {name}": {"time_format": name} for name in fitting}
        raise AmbiguousInput(
            f"{label}: are times such as {sample[0]!r} dates or numbers?",
            {**answers, "numbers": {"time_format": "number"}},
        )


def fitting_patterns(engine: Engine, times: list[str], given: str | None) -> list[str]:
    """The given pattern with a short year if that is all it takes, else the usual ones that fit every time."""
    if not all(re.search(r"\d", time) for time in times):
        return []
    engine.load("times")
    rows = f"unnest({literal(times)}) as times(time_text)"

    def fits(pattern: str) -> bool:
        return engine.value(f"select bool_and({_by_pattern(pattern)} is not null) from {rows}")

    if given and "%Y" in given and fits(given.replace("%Y", "%y")):
        return [given.replace("%Y", "%y")]
    found: list[str] = []
    for day in (*_DAYS, *_PERIODS):
        endings = _ENDINGS if day in _DAYS else [""]
        patterns = [day + ending for ending in endings if _marks(day + ending) == _marks(times[0])]
        found += islice(filter(fits, patterns), 1)
    return found[:_MOST_OFFERED]


def _marks(text: str) -> str:
    """What stands between the numbers and words of a time, or between the fields of a pattern."""
    return re.sub("[%0-9A-Za-z]", "", text)
