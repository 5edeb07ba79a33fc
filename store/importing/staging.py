"""Reading every row into a table, each with a verdict: kept, or dropped for a reason."""

from functools import partial

from store.engine import Engine
from store.importing import bad_rows, date_parsing, number_parsing, replies, spellings
from store.importing.judging import Staged, judged_query
from store.importing.number_parsing import TimeReading
from store.importing.parts import UNREADABLE, Part, Status, with_repairs
from store.options import ReadOptions
from store.readers import cell_types

# Rows that look like the finished edges are staged here, in the network's own file, which saves copying them.
IN_PLACE = "network.staged"


def stage(engine: Engine, parts: list[Part], options: ReadOptions, *, text_ids: bool) -> Staged:
    """Starts with the narrow, fast types that the samples suggest, and widens them if any row needs it."""
    if any(part.time and not part.time.is_plain for part in parts):
        engine.load("times")
    if parts[0].post_id is not None:
        replies.find_parents(engine, parts, keep_ids=options.keep_ids)
    sample = [time for part in parts if part.time for time in part.time_sample(engine)]
    files = sum(len(part.table.labels) for part in parts)
    name = f"staged_{engine.new_path().name}"
    staged = Staged(name, _time_reading(engine, parts, sample), files, has_copies=parts[0].count is not None)
    if text_ids or not all(part.has_integer_ids for part in parts):
        spellings.collect(engine, staged, parts)
    elif not staged.extras and not parts[0].left_out and _is_sorted(sample):
        staged.name = IN_PLACE

    _fill(engine, staged, parts)
    while _widen(engine, staged, parts, sample):
        engine.run(f"drop table {staged.name}")
        staged.name = name
        _fill(engine, staged, parts)
    for status in UNREADABLE:
        if staged.statuses[status] and not (options.skip_bad_rows and staged.statuses[Status.KEPT]):
            raise bad_rows.explain(engine, staged, parts, status, sample)
    for part in parts:
        part.drop_copy(engine)
    return staged


def _is_sorted(times: list[str]) -> bool:
    numbers = cell_types.numbers(times)
    return numbers == sorted(numbers) if numbers else times == sorted(times)


def _time_reading(engine: Engine, parts: list[Part], sample: list[str]) -> TimeReading:
    if parts[0].time is None:
        return TimeReading("0", "bigint")
    table = next((part.table for part in parts if part.table.repair), parts[0].table)
    label, format_ = parts[0].table.label, parts[0].time.format
    return with_repairs(table, lambda: date_parsing.choose_reading(engine, label, sample, _all_times(parts), format_))


def _all_times(parts: list[Part]) -> str:
    return " union all ".join(part.times_query() for part in parts)


def _widen(engine: Engine, staged: Staged, parts: list[Part], sample: list[str]) -> bool:
    """Whether anything changed."""
    format_ = parts[0].time.format if parts[0].time else None
    if staged.statuses[Status.NEEDS_TEXT_IDS]:
        spellings.collect(engine, staged, parts)
        return True
    if staged.statuses[Status.NEEDS_FRACTIONS]:
        staged.time = number_parsing.fractional_reading(engine, parts[0].table.label, [], _all_times(parts), format_)
        return True
    if staged.statuses[Status.UNREADABLE_TIME] and not staged.time.is_date and all(map(cell_types.is_year, sample)):
        # Bare years came first, and finer dates follow.
        later = bad_rows.unreadable_times(engine, staged, parts)
        reading = _time_reading(engine, parts, [*later, *sample])
        staged.time = reading if reading.is_date else staged.time
        return reading.is_date
    return False


def _fill(engine: Engine, staged: Staged, parts: list[Part]) -> None:
    id_type = "integer" if staged.integer_ids else "ubigint"
    types = {"source": id_type, "target": id_type, "time": staged.time.type, "status": "utinyint", **staged.extras}
    kind = "table" if staged.name == IN_PLACE else "temp table"
    engine.run(f"create {kind} {staged.name} ({', '.join(f'{name} {type_}' for name, type_ in types.items())})")

    def insert(part: Part, files_before: int) -> None:
        columns = ", ".join(f"file + {files_before}" if name == "file" else name for name in types)
        progress = "reading" if len(parts) == 1 else f"reading file {files_before + 1} of {staged.files}"
        engine.run(f"insert into {staged.name} select {columns} from ({judged_query(staged, part)})", progress)

    files = 0
    for part in parts:
        with_repairs(part.table, partial(insert, part, files))
        files += len(part.table.labels)
    staged.recount(engine)
