"""Reading every row into a table, each with a status: kept, or dropped for a reason.

A staged row holds a number for each end: the id itself, or the code of a text in the table of spellings. So rows stay
small, and every check of the names looks at each only once.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from store import limits
from store.engine import Engine
from store.errors import Answers, ReadError
from store.importing import time_parsing
from store.importing.parts import UNREADABLE, Part, Status, trimmed, with_repairs
from store.importing.row_sql import RowSql, code_of
from store.importing.time_parsing import TimeReading
from store.options import ReadOptions
from store.readers import cell_types
from store.readers.table import SAMPLE_ROWS

# Rows that look like the finished edges are staged here, in the network's own file, which saves copying them.
IN_PLACE = "network.staged"
# Up to this share of the rows, or one row, can be slips. More are a kind of row, which must not be thrown away.
_SLIPS = 0.05
_TRIED_TIMES = 30
_OTHER_ZONE = r":\d\d (?!UTC|GMT|[ECMP][SD]T)[A-Z]{2,3}T\b"
_EXPECTED = {
    Status.UNREADABLE_TIME: ("a time", ("time", "time_format")),
    Status.UNREADABLE_COUNT: ("a whole count", ("count",)),
    Status.OTHER_SEPARATOR: ("separated as the other rows are", ("delimiter",)),
}


def check_edges(count: int) -> None:
    if count > limits.EDGES:
        raise ReadError(f"That is {count:,} edges; the limit is {limits.EDGES:,}.")


@dataclass
class Staged:
    """A table (source, target, time, status) in file order. Some imports need `finer`, `copies` or `file` too."""

    name: str
    time: TimeReading
    files: int
    has_copies: bool
    # A table (name, code), or None where the ids are integers.
    spellings: str | None = None
    # The column that numbers the rows of the files.
    position: str = "rowid"
    statuses: Counter[int] = field(default_factory=Counter)

    @property
    def integer_ids(self) -> bool:
        return self.spellings is None

    @property
    def kept(self) -> str:
        return f"from {self.name} where status = {Status.KEPT}"

    def rows_of(self, part: Part) -> str:
        """A query of the part's cells, with the columns of a staged row."""
        return RowSql(part, self.time, integer_ids=self.integer_ids).query

    def recount(self, engine: Engine) -> None:
        self.statuses = Counter(dict(engine.rows(f"select status, count(*) from {self.name} group by 1")))

    def rewrite(self, engine: Engine, query: str, stage: str) -> None:
        """Replaces the rows by those of a query over them."""
        name = f"staged_{engine.new_path().name}"
        engine.run(f"create temp table {name} as {query}", stage)
        engine.run(f"drop table {self.name}")
        self.name = name
        self.recount(engine)

    def drop_rows(self, engine: Engine, test: str, status: Status) -> None:
        engine.run(f"update {self.name} set status = {status} where status = {Status.KEPT} and ({test})", "checking")
        self.recount(engine)

    def forget_unused_names(self, engine: Engine) -> None:
        if set(self.statuses) != {Status.KEPT}:
            used = f"select source {self.kept} union select target {self.kept}"
            engine.run(
                f"create or replace temp table {self.spellings} as from {self.spellings} where code in ({used})",
                "finding participants",
            )


@dataclass(frozen=True)
class Reading:
    """How `stage` reads the rows."""

    text_ids: bool
    # Whether the names of all rows fit in memory. If not, a file that is quick to read is read again for them.
    names_fit: bool = True
    # Further texts to stage as their codes: for each name of a column, its SQL for each part.
    codes: dict[str, list[str]] = field(default_factory=dict)


def stage(engine: Engine, parts: list[Part], options: ReadOptions, reading: Reading) -> Staged:
    """Starts with the narrow, fast types that the samples suggest, and widens them if any row needs it."""
    if any(part.time and not part.time.is_plain for part in parts):
        engine.load("times")
    sample = [time for part in parts if part.time for time in part.time_sample(engine)]
    files, number = sum(len(part.table.labels) for part in parts), engine.new_path().name
    staged = Staged(f"staged_{number}", _time_reading(engine, parts, sample), files, parts[0].count is not None)
    if reading.text_ids or not all(part.has_integer_ids for part in parts):
        staged.spellings = f"spellings_{number}"
    elif not (_extra_columns(staged) or reading.codes or parts[0].where) and _is_sorted(sample):
        staged.name = IN_PLACE

    _fill(engine, staged, parts, reading)
    while (time := _wider_time(engine, staged, parts, sample)) or staged.statuses[Status.NEEDS_TEXT_IDS]:
        engine.run(f"drop table {staged.name}")
        staged.name, staged.time = f"staged_{number}", time or staged.time
        if staged.statuses[Status.NEEDS_TEXT_IDS]:
            staged.spellings = f"spellings_{number}"
        _fill(engine, staged, parts, reading)
    for status in UNREADABLE:
        if staged.statuses[status] and not (options.skip_bad_rows and staged.statuses[Status.KEPT]):
            raise _explain(engine, staged, parts, status, sample)
    if staged.statuses[Status.REMOVAL] and not parts[0].declares_removals:
        _keep_unmatched_removals(engine, staged, parts[0])
    return staged


def _is_sorted(times: list[str]) -> bool:
    numbers = cell_types.numbers(times)
    return numbers == sorted(numbers) if numbers else times == sorted(times)


def _time_reading(engine: Engine, parts: list[Part], sample: list[str]) -> TimeReading:
    if parts[0].time is None:
        return TimeReading("0", "bigint")
    table = next((part.table for part in parts if part.table.repair), parts[0].table)
    label, format_ = parts[0].table.label, parts[0].time.format
    return with_repairs(table, lambda: time_parsing.choose_reading(engine, label, sample, _all_times(parts), format_))


def _all_times(parts: list[Part]) -> str:
    return " union all ".join(part.times_query() for part in parts)


def _wider_time(engine: Engine, staged: Staged, parts: list[Part], sample: list[str]) -> TimeReading | None:
    if staged.statuses[Status.NEEDS_FRACTIONS]:
        format_ = parts[0].time.format if parts[0].time else None
        return time_parsing.fractional_reading(engine, parts[0].table.label, [], _all_times(parts), format_)
    if staged.statuses[Status.UNREADABLE_TIME] and not staged.time.is_date and all(map(cell_types.is_year, sample)):
        # Bare years came first, and finer dates may follow.
        reading = _time_reading(engine, parts, [*_unreadable_times(engine, staged, parts), *sample])
        return reading if reading.is_date else None
    return None


def _extra_columns(staged: Staged) -> dict[str, str]:
    needed = {"finer": bool(staged.time.finer), "copies": staged.has_copies, "file": staged.files > 1}
    types = {"finer": "decimal(38, 18)", "copies": "bigint", "file": "integer"}
    return {name: type_ for name, type_ in types.items() if needed[name]}


def _fill(engine: Engine, staged: Staged, parts: list[Part], reading: Reading) -> None:
    id_type = "integer" if staged.integer_ids else "ubigint"
    types = {"source": id_type, "target": id_type, "time": staged.time.type, "status": "utinyint"}
    types |= _extra_columns(staged) | dict.fromkeys(reading.codes, "ubigint")
    ends = ["source"] if parts[0].source == parts[0].target else ["source", "target"]
    reads_once = staged.spellings and (reading.names_fit or not all(part.table.is_quick for part in parts))
    if reads_once:
        types |= {f"{end}_text": "varchar" for end in ends}
    kind = "table" if staged.name == IN_PLACE else "temp table"
    columns = ", ".join(f"{name} {type_}" for name, type_ in types.items())
    engine.run(f"create or replace {kind} {staged.name} ({columns})")

    def insert(number: int, files_before: int) -> None:
        texts = "".join(f", {sql[number]} as {name}" for name, sql in reading.codes.items())
        rows = f"select *{texts} from ({staged.rows_of(parts[number])})"
        values = {name: f"if({name} is null, null, {code_of(name)})" for name in reading.codes}
        values["file"] = f"file + {files_before}"
        selected = ", ".join(values.get(name, name) for name in types)
        progress = "reading" if len(parts) == 1 else f"reading file {files_before + 1} of {staged.files}"
        engine.run(f"insert into {staged.name} select {selected} from ({rows})", progress)

    files = 0
    for number, part in enumerate(parts):
        with_repairs(part.table, partial(insert, number, files))
        files += len(part.table.labels)
    staged.recount(engine)
    if staged.spellings:
        if reads_once:
            texts = " union all ".join(f"select {end} as code, {end}_text as text from {staged.name}" for end in ends)
        else:
            both = "unnest([source, target]) as code, unnest([source_text, target_text]) as text"
            texts = " union all ".join(f"select {both} from ({staged.rows_of(part)})" for part in parts)
        engine.run(
            f"""create or replace temp table {staged.spellings} as select distinct {trimmed("text")} as name, code
            from (select distinct code, text from ({texts})) where code is not null""",
            "finding participants",
        )
    if reads_once:
        engine.run("; ".join(f"alter table {staged.name} drop column {end}_text" for end in ends))


def _keep_unmatched_removals(engine: Engine, staged: Staged, part: Part) -> None:
    """Only what was added can be removed. Any other `delete` is an action, and any other `-` a sign."""
    pair = "(least(source, target), greatest(source, target))"
    edges = f"status = {Status.REMOVAL} and {pair} not in (select {pair} {staged.kept})"
    if unmatched := engine.value(f"select count(*) from {staged.name} where {edges}"):
        # In a column of signs, or mostly of actions, the others match only by chance.
        if set(part.table.column(part.operation or 0)) <= {"+", "-"} or 2 * unmatched > staged.statuses[Status.REMOVAL]:
            edges = f"status = {Status.REMOVAL}"
        engine.run(f"update {staged.name} set status = {Status.KEPT} where {edges}", "checking")
        staged.recount(engine)


def _unreadable_times(engine: Engine, staged: Staged, parts: list[Part]) -> list[str]:
    rows = " union all ".join(f"select time_text, status from ({staged.rows_of(part)})" for part in parts)
    found = engine.rows(f"select time_text from ({rows}) where status = {Status.UNREADABLE_TIME} limit {SAMPLE_ROWS}")
    return [text.strip() for (text,) in found]


def _explain(engine: Engine, staged: Staged, parts: list[Part], status: Status, sample: list[str]) -> ReadError:
    """Why a row cannot be read, where it is, and which option would help."""
    place, value, column = _first_with(engine, staged, parts, status)
    count, kept = staged.statuses[status], staged.statuses[Status.KEPT]
    what, options = _EXPECTED[status]
    patterns, time = [], parts[0].time
    if status == Status.UNREADABLE_TIME:
        if staged.time.is_iso and kept and cell_types.is_date(value.strip()):
            what = "a valid date in the order of the others"
        if not staged.time.is_date and cell_types.is_number(value.strip()):
            what = f"a time within ±{time_parsing.LARGEST_TIME:g}"
        if re.search(_OTHER_ZONE, value):
            what = "a time with a zone that means one thing, such as +01:00 or Europe/London"
        if time and (len(time.indices) == 1 or time.format):
            times = [*_unreadable_times(engine, staged, parts)[:_TRIED_TIMES], *sample[:_TRIED_TIMES]]
            patterns = time_parsing.fitting_patterns(engine, times, time.format)

    remedies: Answers = {f"read the times as {pattern}": {"time_format": pattern} for pattern in patterns}
    cure = f"Fix it, or check {' and '.join('--' + name.replace('_', '-') for name in options)}."
    if patterns:
        cure = f"These times fit {' or '.join(f'--time-format {pattern!r}' for pattern in patterns)}."
    elif kept and count <= max(1, _SLIPS * staged.statuses.total()):
        cure += " --skip-bad-rows leaves such rows out."
        remedies = {"leave such rows out": {"skip_bad_rows": True}}
    others = f" (nor are {count - 1:,} more)" if count > 1 else ""
    return ReadError(f"{place}: {value[:60]!r} in column {column} is not {what}{others}. {cure}", remedies, options)


def _first_with(engine: Engine, staged: Staged, parts: list[Part], status: Status) -> tuple[str, str, str]:
    """The file and line of the first such row, its bad value, and the name of that column."""
    for part in parts:
        if status == Status.UNREADABLE_TIME and part.time:
            indices, shown = part.time.indices, "time_text"
        else:
            indices = [part.count or 0] if status == Status.UNREADABLE_COUNT else [0]
            shown = f"c{indices[0]}"
        found = engine.rows(f"""select file, number, c{indices[-1]}, {shown} from (
            select *, row_number() over () as number from ({staged.rows_of(part)}))
            where status = {status} limit 1""")
        for file, number, cell, value in found:
            where = part.table.locate(file, indices[-1], cell or "") or f"row {number}"
            return f"{part.table.labels[file]}, {where}", value or "", ",".join(map(part.table.column_name, indices))
    raise ReadError(f"{parts[0].table.label} changed while it was read. Import it again.")
