"""A table with its columns chosen, and the query of the cells that matter."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import TypeVar

import duckdb

from store import engine
from store.engine import Engine
from store.errors import ReadError
from store.importing.time_text import TimeColumns
from store.readers import cell_types
from store.readers.table import SAMPLE_ROWS, Table

Result = TypeVar("Result")
# Up to this many columns are all read, to tell a blank row from one that lacks its ends.
_FEW_COLUMNS = 8
_NUMBERED_ID = re.compile(rf"\d+|{cell_types.WHOLE_AS_FLOAT}")
_LARGEST_INTEGER_ID = 2**31 - 1


class Status(IntEnum):
    KEPT = 0
    NOT_A_ROW = 1
    EMPTY_ENDPOINT = 2
    MISSING_TIME = 3
    PLACEHOLDER_TIME = 4
    ZERO_COUNT = 5
    FILTERED_OUT = 6
    REMOVAL = 7
    NO_PARENT = 8
    NO_AUTHOR = 9
    UNREADABLE_TIME = 10
    UNREADABLE_COUNT = 11
    OTHER_SEPARATOR = 12
    # These two send the read round again with a wider type.
    NEEDS_TEXT_IDS = 13
    NEEDS_FRACTIONS = 14


UNREADABLE = (Status.OTHER_SEPARATOR, Status.UNREADABLE_TIME, Status.UNREADABLE_COUNT)


@dataclass
class Part:
    """A table of node times has its id as both ends. In a table of posts, the target is the parent's id."""

    table: Table
    source: int
    target: int
    time: TimeColumns | None
    count: int | None = None
    post_id: int | None = None
    # Rows that are no edges: SQL that finds them, by their status.
    left_out: dict[Status, str] = field(default_factory=dict)
    # A temporary table that stands in for the file, once there is one.
    copy: str | None = None

    @property
    def rows(self) -> str:
        return f"from {self.copy}" if self.copy else self.table.query

    @property
    def target_text(self) -> str:
        return f"c{self.target}" if self.post_id is None else "parent_author"

    @property
    def read_columns(self) -> list[int]:
        if self.table.comments is not None and self.table.width <= _FEW_COLUMNS:
            return list(range(self.table.width))
        filters = re.findall(r"\bc(\d+)\b", re.sub("'[^']*'", "", " ".join(self.left_out.values())))
        times = self.time.indices if self.time else []
        used = [self.source, self.target, self.count, self.post_id, *times, *map(int, filters)]
        if self.table.comments is not None:
            used += [0, 1]
        return sorted({index for index in used if index is not None})

    @cached_property
    def has_integer_ids(self) -> bool:
        ids = self.table.column(self.source)
        if self.post_id is None:
            ids += self.table.column(self.target)
        ids = [cell for cell in set(cell_types.present(ids)) if cell[0] not in "#%"]
        return bool(ids) and all(_NUMBERED_ID.fullmatch(cell) and float(cell) <= _LARGEST_INTEGER_ID for cell in ids)

    def cells_query(self) -> str:
        """The table's own columns, and `source_text`, `target_text`, `time_text`, `left_out` and `file`."""
        tests = " ".join(f"when {test} then {status}" for status, test in self.left_out.items())
        left_out = f"case {tests} end" if tests else "null"
        time = self.time.text if self.time else "'0'"
        return f"""select c{self.source} as source_text, {self.target_text} as target_text,
            {time} as time_text, {left_out} as left_out, {self.table.file_index} as file, * from ({self.rows})"""

    def times_query(self) -> str:
        return f"select time_text from ({self.cells_query()}) where left_out is null"

    def time_sample(self, engine: Engine) -> list[str]:
        """The first times that are present."""
        if self.time and self.time.is_plain and not self.left_out:
            sample = cell_types.present(self.table.column(self.time.indices[0]))
            if sample:
                return sample

        def fetch() -> list[str]:
            present = f"lower(trim(time_text)) not in {cell_types.MISSING_SQL}"
            rows = engine.rows(f"from ({self.times_query()}) where {present} limit {SAMPLE_ROWS}")
            return [text.strip() for (text,) in rows]

        return with_repairs(self.table, fetch)

    def keep_copy(self, engine: Engine) -> None:
        """For a table that will be read more than once."""
        name = f"cells_{engine.new_path().name}"

        def copy() -> None:
            columns = [f"c{index}" for index in self.read_columns]
            columns += [f"n{index}" for index in self.read_columns if index in self.table.parsed]
            columns.append(f"{self.table.file_index} as file_index")
            engine.run(f"create temp table {name} as select {', '.join(columns)} from ({self.rows})", "reading")

        with_repairs(self.table, copy)
        self.copy = name

    def drop_copy(self, engine: Engine) -> None:
        if self.copy:
            engine.run(f"drop table {self.copy}")
        self.copy = None


def with_repairs(table: Table, read: Callable[[], Result]) -> Result:
    """Runs `read`, and again each time that the table can mend what DuckDB refused."""
    while True:
        try:
            return read()
        except (duckdb.Error, UnicodeError) as error:
            if engine.is_the_machines(error) or isinstance(error, duckdb.InterruptException | duckdb.FatalException):
                raise
            if table.repair is None:
                cause = str(error).splitlines()[0].partition("Error: ")[2]
                files = table.label if len(table.labels) == 1 else f"{table.label}, or a file after it,"
                raise ReadError(f"{files} is damaged or malformed ({cause}). Copy or write it again.") from None
            table.repair(table, error)
