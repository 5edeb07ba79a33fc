"""Reading every row into a temporary table, each with a verdict: kept, or dropped for a reason."""

import duckdb

from store.engine import Engine
from store.errors import ReadError
from store.importing import numbers, times
from store.importing.numbers import TimeReading
from store.importing.rows import UNREADABLE, Part, Staged, Status, cells_query, judged_query
from store.options import ReadOptions
from store.readers import cells
from store.readers.table import Table


def stage(engine: Engine, name: str, parts: list[Part], options: ReadOptions, *, text_ids: bool) -> Staged:
    """Starts with the narrow, fast types that the samples suggest, and widens them if any row needs it."""
    integer_ids = not text_ids and all(part.has_numbered_ids for part in parts)
    staged = Staged(name, integer_ids, _time_reading(engine, parts, options), parts[0].count is not None)
    while True:
        _fill(engine, staged, parts)
        if staged.statuses[Status.NEEDS_TEXT_IDS]:
            staged.integer_ids = False
        elif staged.statuses[Status.NEEDS_FRACTIONS]:
            staged.time = numbers.fractional_reading(
                engine, parts[0].table.label, [], _time_texts(parts), options.time_format
            )
        else:
            break
    for status in () if options.skip_bad_rows else UNREADABLE:
        if staged.statuses[status]:
            raise _unreadable(engine, staged, parts, status)
    return staged


def _time_reading(engine: Engine, parts: list[Part], options: ReadOptions) -> TimeReading:
    if parts[0].time is None:
        return TimeReading("0", "bigint")
    while True:
        texts = _time_texts(parts)
        sample = [cell for part in parts for cell in times.time_text(part.table, part.time or 0)[1]]
        try:
            if not cells.present(sample):
                present = f"from ({texts}) where lower(trim(time_text)) not in {cells.MISSING_SQL} limit 1000"
                sample = [text.strip() for (text,) in engine.rows(present)]
            return times.choose_reading(engine, parts[0].table.label, sample, texts, options.time_format)
        except duckdb.InvalidInputException as error:
            _repair(next((part.table for part in parts if part.table.repair), parts[0].table), error)


def _time_texts(parts: list[Part]) -> str:
    return " union all ".join(f"select time_text from ({cells_query(part)})" for part in parts)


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
                rows = f"select {columns}{', copies' * staged.has_copies} from ({judged_query(staged, part)})"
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


def _unreadable(engine: Engine, staged: Staged, parts: list[Part], status: Status) -> ReadError:
    position = engine.value(f"select min(rowid) from {staged.name} where status = {status}")
    index = next(index for index, end in enumerate(staged.ends) if position < end)
    part, row = parts[index], position - [0, *staged.ends][index]
    is_time = status == Status.UNREADABLE_TIME
    column = {Status.UNREADABLE_TIME: part.time, Status.UNREADABLE_COUNT: part.count}.get(status) or 0
    value = engine.value(f"select c{column} from ({part.table.query}) limit 1 offset {row}") or ""
    where = part.table.locate(column, value) or f"row {row + 1}"
    what, option = ("a time", "--time or --time-format") if is_time else ("a whole count", "--count")
    if status == Status.OTHER_SEPARATOR:
        what, option = "separated as the other rows are", "--delimiter"
    if is_time and staged.time.is_date and cells.is_date(value.strip()):
        what = "a valid date in the order of the others"
    others = staged.statuses[status] - 1
    return ReadError(
        f"{part.table.label}, {where}: {value[:60]!r} in column {part.table.column_name(column)} is not "
        f"{what}{f' (nor are {others:,} more)' * bool(others)}. "
        f"Fix it, check {option}, or leave such rows out with --skip-bad-rows."
    )
