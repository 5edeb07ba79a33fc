"""How text becomes a number, exactly: SQL that gives it, or null."""

import re
from dataclasses import dataclass

from store.engine import Engine
from store.errors import AmbiguousInput
from store.quoting import literal
from store.readers import cell_types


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
            f"{label}: in times such as {example!r}, does the mark group thousands? Say with --time-format.",
            {"yes": {"time_format": "thousands"}, "no, it is a decimal mark": {"time_format": "number"}},
        )
    return _any_number(_POINTED)


def _any_number(text: str) -> TimeReading:
    return TimeReading(
        f"case when regexp_full_match({text}, {literal(cell_types.NUMBER)}) and isfinite(try_cast({text} as double)) "
        f"then ({text})::double end",
        "double",
        f"case when length(time_text) > 15 then try_cast({text} as decimal(38, 18)) end",
    )


def elapsed_reading() -> TimeReading:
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


def ask_about_bare_dates(label: str, sample: list[str]) -> None:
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
            f"{label}: are times such as {sample[0]!r} dates or numbers? Say with --time-format.",
            {**answers, "numbers": {"time_format": "number"}},
        )
