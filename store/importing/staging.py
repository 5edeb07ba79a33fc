"""Reading every row into a temporary table, each with a verdict: kept, or dropped for a reason."""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum

import duckdb

from store.engine import Engine, literal
from store.errors import ReadError
from store.importing import times
from store.importing.times import TimeReading
from store.options import ReadOptions
from store.readers import cells
from store.readers.table import Table


class Status(IntEnum):
    KEPT = 0
    NOT_A_ROW = 1
    EMPTY_ENDPOINT = 2
    MISSING_TIME = 3
    PLACEHOLDER_TIME = 4
    ZERO_COUNT = 5
    UNREADABLE_TIME = 6
    UNREADABLE_COUNT = 7
    # These two send the read round again with a wider type.
    NEEDS_TEXT_IDS = 8
    NEEDS_FRACTIONS = 9


@dataclass(frozen=True)
class Part:
    """One file of a network. A table of node times has its id as both ends."""

    table: Table
    source: int
    target: int
    time: int | None
    count: int | None = None


@dataclass
class Staged:
    """A temporary table (source, target, time, status[, finer][, copies]) in file order."""

    name: str
    integer_ids: bool
    time: TimeReading
    has_copies: bool
    # The rowid at which each file ends.
    ends: list[int] = field(default_factory=list)
    statuses: Counter[int] = field(default_factory=Counter)

    def recount(self, engine: Engine) -> None:
        self.statuses = Counter(dict(engine.rows(f"select status, count(*) from {self.name} group by 1")))


def stage(engine: Engine, name: str, parts: list[Part], options: ReadOptions, *, text_ids: bool) -> Staged:
    """Starts with the narrow, fast types that the samples suggest, and widens them if any row needs it."""
    ids = [cell for part in parts for end in (part.source, part.target) for cell in part.table.column(end)]
    integer_ids = not text_ids and all(cell.isdigit() or not cell or cell[0] in "#%" for cell in ids)
    staged = Staged(name, integer_ids, _time_reading(engine, parts, options), parts[0].count is not None)
    while True:
        _fill(engine, staged, parts)
        if staged.statuses[Status.NEEDS_TEXT_IDS]:
            staged.integer_ids = False
        elif staged.statuses[Status.NEEDS_FRACTIONS]:
            staged.time = times.ANY_NUMBER
        else:
            break
    for status in () if options.skip_bad_rows else (Status.UNREADABLE_TIME, Status.UNREADABLE_COUNT):
        if staged.statuses[status]:
            raise _unreadable(engine, staged, parts, status)
    return staged


def _time_reading(engine: Engine, parts: list[Part], options: ReadOptions) -> TimeReading:
    if parts[0].time is None:
        return TimeReading("0", "bigint")
    while True:
        texts = " union all ".join(f"select time_text from ({_cells(part)})" for part in parts)
        sample = [cell for part in parts for cell in times.time_text(part.table, part.time or 0)[1]]
        try:
            if not cells.present(sample):
                present = f"from ({texts}) where lower(trim(time_text)) not in {cells.MISSING} limit 1000"
                sample = [text.strip() for (text,) in engine.rows(present)]
            return times.choose_reading(engine, parts[0].table.label, sample, texts, options.time_format)
        except duckdb.InvalidInputException as error:
            _repair(next((part.table for part in parts if part.table.repair), parts[0].table), error)


def _fill(engine: Engine, staged: Staged, parts: list[Part]) -> None:
    id_type = "integer" if staged.integer_ids else "varchar"
    extras = ", finer decimal(38, 18)" * bool(staged.time.finer) + ", copies bigint" * staged.has_copies
    engine.run(f"""create or replace temp table {staged.name} (
        source {id_type}, target {id_type}, time {staged.time.type}, status utinyint{extras})""")
    staged.ends = []
    for number, part in enumerate(parts, 1):
        stage_name = "reading" if len(parts) == 1 else f"reading file {number} of {len(parts)}"
        while True:
            try:
                columns = "source, target, time, status" + ", finer" * bool(staged.time.finer)
                rows = f"select {columns}{', copies' * staged.has_copies} from ({_judged(staged, part)})"
                engine.run(f"insert into {staged.name} {rows}", stage_name)
                break
            except (duckdb.OutOfMemoryException, duckdb.InterruptException):
                raise
            except (duckdb.Error, UnicodeError) as error:
                _repair(part.table, error)
        staged.ends.append(engine.value(f"select count(*) from {staged.name}"))
    staged.recount(engine)


def _repair(table: Table, error: Exception) -> None:
    if isinstance(error, duckdb.IOException) and "write" in str(error):
        raise error
    if table.repair is None:
        cause = str(error).splitlines()[0].partition("Error: ")[2]
        raise ReadError(f"{table.label} is damaged or malformed ({cause}). Copy or write it again.") from None
    table.repair(table)


def _cells(part: Part) -> str:
    time = "'0'" if part.time is None else times.time_text(part.table, part.time)[0]
    count = "'1'" if part.count is None else f"c{part.count}"
    return f"""select c{part.source} as source_text, c{part.target} as target_text, {time} as time_text,
        {count} as count_text, c0 as first_text, * from ({part.table.query})"""


def _is_blank(part: Part) -> str:
    """Looks at the other columns too, where there are few enough to be worth reading for it."""
    used = {part.source, part.target, part.time or 0}
    columns = range(part.table.width) if part.table.width <= 8 else sorted(used)
    return " and ".join(f"coalesce({_trimmed(f'c{index}')}, '') = ''" for index in columns)


def _trimmed(text: str) -> str:
    """trim() is slow, and few cells need it."""
    padded = f"ascii({text}) <= 32 or suffix({text}, ' ') or suffix({text}, chr(9))"
    return f"case when {padded} then trim({text}, ' ' || chr(9) || chr(10)) else {text} end"


def _judged(staged: Staged, part: Part) -> str:
    def participant(end: str) -> str:
        if not staged.integer_ids:
            return f"nullif({_trimmed(f'{end}_text')}, '')"
        if part.table.only_digits:
            return f"case when not prefix({end}_text, '0') or {end}_text = '0' then {end}_number end"
        return times.exact_integer(f"{end}_text", f"{end}_number", "integer")

    time = "time_number" if part.table.only_digits and staged.time == times.WHOLE else staged.time.value
    copies = r"try_cast(regexp_extract(count_text, '^ *(\d{1,15})([.,]0*)? *$', 1) as bigint)"
    whole = "source >= 0 and target >= 0" if staged.integer_ids else "source is not null and target is not null"
    comment, marked = _comment_tests(part.table)
    header = part.table.header
    repeated_header = "false"
    if header:
        ends = {"source_text": part.source, "target_text": part.target}
        repeated_header = " and ".join(f"trim({text}) = {literal(header[end])}" for text, end in ends.items())
    missing = cells.MISSING + (("0", "-1", "0000-00-00", "0000-00-00 00:00:00") if staged.time.is_date else ())
    may_be_marked = marked != "false" and not (staged.integer_ids and 0 in (part.source, part.target))
    unmarked = " and not coalesce(ascii(first_text) <= ascii('%'), false)"
    return f"""
        select *, case
            when {whole} and time is not null and copies > 0{unmarked * may_be_marked} then {Status.KEPT}
            when ({_is_blank(part)}) or {comment} or ({marked} and time is null) then {Status.NOT_A_ROW}
            when {repeated_header} and (time is null or {part.time is None}) then {Status.NOT_A_ROW}
            when time is null and lower(trim(coalesce(time_text, ''))) not in {missing} then
                if({staged.time.type == "bigint" and not staged.time.is_date} and {times.IS_NUMBER},
                    {Status.NEEDS_FRACTIONS}, {Status.UNREADABLE_TIME})
            when coalesce(trim(source_text), '') = '' or coalesce(trim(target_text), '') = ''
                then {Status.EMPTY_ENDPOINT}
            when time is null then {Status.MISSING_TIME}
            when copies is null then {Status.UNREADABLE_COUNT}
            when copies = 0 then {Status.ZERO_COUNT}
            when {whole} then {Status.KEPT}
            else {Status.NEEDS_TEXT_IDS if staged.integer_ids else Status.EMPTY_ENDPOINT} end as status
        from (
            select *, {participant("source")} as source, {participant("target")} as target, {time} as time,
                {staged.time.finer or "null"} as finer, {copies if staged.has_copies else 1} as copies
            from (
                select *, try_cast(source_text as integer) as source_number,
                    try_cast(target_text as integer) as target_number, try_cast(time_text as bigint) as time_number
                from ({_cells(part)})))"""


def _comment_tests(table: Table) -> tuple[str, str]:
    """SQL for "is a comment" and for "starts like one". Among numbers, `#x` cannot be a hashtag."""
    if table.comments is None:
        return "false", "false"
    marked = "regexp_matches(first_text, '^ *[#%]')"
    unmarked = [cell for cell in table.column(0) if cell and cell[0] not in "#%"]
    if unmarked and all(map(cells.is_time, unmarked)):
        return marked, marked
    return r"regexp_matches(first_text, '^ *[#%]($|[\s#%])')", marked


def _unreadable(engine: Engine, staged: Staged, parts: list[Part], status: Status) -> ReadError:
    position = engine.value(f"select min(rowid) from {staged.name} where status = {status}")
    index = next(index for index, end in enumerate(staged.ends) if position < end)
    part, row = parts[index], position - [0, *staged.ends][index]
    is_time = status == Status.UNREADABLE_TIME
    column = (part.time if is_time else part.count) or 0
    value = engine.value(f"select c{column} from ({part.table.query}) limit 1 offset {row}") or ""
    where = part.table.locate(column, value) or f"row {row + 1}"
    what, option = ("a time", "--time or --time-format") if is_time else ("a whole count", "--count")
    others = staged.statuses[status] - 1
    return ReadError(
        f"{part.table.label}, {where}: {value[:60]!r} in column {part.table.column_name(column)} is not "
        f"{what}{f' (nor are {others:,} more)' * bool(others)}. "
        f"Fix it, check {option}, or leave such rows out with --skip-bad-rows."
    )
