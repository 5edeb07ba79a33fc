"""A table with its columns chosen, and the tests that leave out some of its rows."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import duckdb

from store import engine as engines
from store.engine import Engine
from store.errors import ReadError
from store.importing.time_columns import TimeColumns
from store.quoting import literal
from store.readers import cell_types, headings
from store.readers.table import SAMPLE_ROWS, Table

Result = TypeVar("Result")
SPREADSHEET_ERROR = r"#n/a|#[a-z/0]+[!?]"
_NUMBERED_ID = re.compile(rf"\d+|{cell_types.WHOLE_AS_FLOAT}")
_LARGEST_INTEGER_ID = 2**31 - 1
_ADDING = ("+", "add", "added", "insert")
_REMOVING = ("-", "remove", "removed", "delete", "del")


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
    REPEAT = 10
    LONE_NAME = 11
    UNREADABLE_TIME = 12
    UNREADABLE_COUNT = 13
    OTHER_SEPARATOR = 14
    # These two send the read round again with a wider type.
    NEEDS_TEXT_IDS = 15
    NEEDS_FRACTIONS = 16


UNREADABLE = (Status.OTHER_SEPARATOR, Status.UNREADABLE_TIME, Status.UNREADABLE_COUNT)


class Posts(NamedTuple):
    """The columns of --replies. `within` is that of the chat or thread in which ids are unique."""

    id: int
    parent: int
    within: int | None = None


@dataclass
class Part:
    """One column is both ends in an activity log, in lists of co-authors, and in tables of posts or of node times."""

    table: Table
    source: int
    target: int
    time: TimeColumns | None
    count: int | None = None
    posts: Posts | None = None
    where: tuple[str, ...] = ()

    @property
    def ends(self) -> dict[str, int]:
        return {"source": self.source, "target": self.target}

    @cached_property
    def has_integer_ids(self) -> bool:
        cells = {*self.table.column(self.source), *self.table.column(self.target)}
        ids = [cell for cell in cell_types.present(list(cells)) if cell[0] not in "#%"]
        return bool(ids) and all(_NUMBERED_ID.fullmatch(cell) and float(cell) <= _LARGEST_INTEGER_ID for cell in ids)

    @cached_property
    def is_filtered_out(self) -> str:
        """SQL. A row must have one of the values wanted for each column, and none of the unwanted."""
        values: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for condition in map(_Condition.parse, self.where):
            values[condition.cell(self.table), condition.is_wanted] += condition.spellings
        tests = (
            f"{'not' if are_wanted else ''} list_contains({literal(texts)}, {cell})"
            for (cell, are_wanted), texts in values.items()
        )
        return " or ".join(tests) or "false"

    @property
    def declares_removals(self) -> bool:
        has_weights = self.time is not None and self.time.indices != [2] and self.table.width > 2
        return self.table.konect_format[1:2] == ["dynamic"] and has_weights

    @cached_property
    def operation(self) -> int | None:
        """The column that says whether a row adds its edge or removes it, as DyNetx writes."""
        table = self.table
        for index in range(table.width if self.source != self.target else 0):
            is_named_so = not table.header or headings.hints_at(table.header[index], "operation")
            if is_named_so and all(cell.lower() in _ADDING + _REMOVING for cell in table.column(index)):
                return index
        return None

    @property
    def is_removal(self) -> str:
        if self.declares_removals:
            return "coalesce(prefix(trim(c2), '-'), false)"
        if self.operation is None:
            return "false"
        return f"list_contains({literal(_REMOVING)}, lower(trim(coalesce(c{self.operation}, ''))))"

    def cells_query(self) -> str:
        """The table's own columns, and `time_text`, `is_filtered_out` and `file`."""
        time = self.time.text if self.time else "'0'"
        return f"""select {time} as time_text, {self.is_filtered_out} as is_filtered_out,
            {self.table.file_index} as file, * from ({self.table.query})"""

    def times_query(self) -> str:
        return f"select time_text from ({self.cells_query()}) where not is_filtered_out"

    def time_sample(self, engine: Engine) -> list[str]:
        """The first times that are present."""
        is_sampled = self.time and self.time.is_plain and not self.where
        if self.time and is_sampled and (sample := cell_types.present(self.table.column(self.time.indices[0]))):
            return sample

        def fetch() -> list[str]:
            present = f"lower(trim(time_text)) not in {cell_types.MISSING_SQL}"
            rows = engine.rows(f"from ({self.times_query()}) where {present} limit {SAMPLE_ROWS}")
            return [text.strip() for (text,) in rows]

        return with_repairs(self.table, fetch)


def trimmed(text: str) -> str:
    """SQL. trim() is slow, and few cells need it."""
    is_padded = f"ascii({text}) <= 32 or suffix({text}, ' ') or suffix({text}, chr(9))"
    return f"case when {is_padded} then trim({text}, ' ' || chr(9) || chr(10)) else {text} end"


def with_repairs(table: Table, read: Callable[[], Result]) -> Result:
    """Runs `read`, and again each time that the table can mend what DuckDB refused."""
    while True:
        try:
            return read()
        except (duckdb.Error, UnicodeError) as error:
            if engines.is_the_machines(error) or isinstance(error, duckdb.InterruptException | duckdb.FatalException):
                raise
            if table.repair is None:
                cause = str(error).splitlines()[0].partition("Error: ")[2]
                files = table.label if len(table.labels) == 1 else f"{table.label}, or a file after it,"
                raise ReadError(f"{files} is damaged or malformed ({cause}). Copy or write it again.") from None
            table.repair(table, error)


@dataclass(frozen=True)
class _Condition:
    """One --where."""

    column: str
    is_wanted: bool
    value: str

    @classmethod
    def parse(cls, text: str) -> "_Condition":
        parsed = re.fullmatch(r"(.+?)(!=|==?)(.*)", text, re.DOTALL)
        if not parsed:
            raise ReadError(f"--where takes COL=VALUE or COL!=VALUE, not {text!r}.", options=("where",))
        return cls(parsed[1], parsed[2] != "!=", parsed[3].strip())

    @property
    def spellings(self) -> list[str]:
        """pandas saves 2 as 2.0 in a column with gaps, and each program spells a truth value its own way."""
        if whole := re.fullmatch(r"(-?\d+)(\.0)?", self.value):
            return [whole[1], f"{whole[1]}.0"]
        if (word := self.value.lower()) in ("true", "false"):
            return [self.value, word, word.title(), word.upper()]
        return [self.value]

    def cell(self, table: Table) -> str:
        index = table.find(self.column, "where")
        return f"coalesce({trimmed(f'c{index}')}, '')"


def check_where(engine: Engine, tables: list[Table], where: tuple[str, ...]) -> list[str]:
    """A value that no row has is often a slip. Returns notes for the report."""

    def first_value(condition: _Condition, test: str) -> str | None:
        def find(table: Table) -> str | None:
            cells = f"select {condition.cell(table)} as cell from ({table.query})"
            return engine.value(f"from ({cells}) where {test} limit 1")

        found = (with_repairs(table, partial(find, table)) for table in tables)
        return next((value for value in found if value is not None), None)

    notes, conditions = [], list(map(_Condition.parse, where))
    for text, condition in zip(where, conditions, strict=True):
        if first_value(condition, f"list_contains({literal(condition.spellings)}, cell)") is not None:
            continue
        other = first_value(condition, f"lower(cell) = lower({literal(condition.value)})")
        if other and replace(condition, value=other) not in conditions:
            meant = f"{condition.column}{'=' if condition.is_wanted else '!='}{other}"
            raise ReadError(
                f"--where {text!r}: no row has that value, but some have {other!r}. Letter case counts.",
                {f"use {other}": {"where": tuple(meant if each == text else each for each in where)}},
                ("where",),
            )
        notes.append(f"No row has the value of --where {text!r}.")
    return notes
