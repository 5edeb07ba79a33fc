"""Parquet. Files that follow each other with the same columns are one table."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby

import duckdb

from store import engine
from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.readers.table import Table, file_list
from store.readers.typed import Schema, from_relation, schema_of
from store.readers.unpack import Member


def read(engine: Engine, members: list[Member], _options: ReadOptions, _needed: int) -> Iterator[Table]:
    def schema(member: Member) -> Schema:
        engine.progress("reading", None)
        with _blaming(member):
            return schema_of(engine, _relation([member]))

    for columns, alike in groupby(members, schema):
        run = list(alike)
        with _blaming(run[0]):
            table = from_relation(engine, [member.label for member in run], _relation(run), columns)
        if table:
            table.is_quick = True
            durations = _pandas_durations(engine, run[0])
            table.units |= {index: durations[name] for index, (name, _) in enumerate(columns) if name in durations}
            yield table


def _pandas_durations(engine: Engine, member: Member) -> dict[str, str]:
    """The unit of each, by name. Parquet has no type for them, so pandas writes integers and a note."""
    notes = f"parquet_kv_metadata({file_list([member.path])}) where key = 'pandas'"
    columns = f"select unnest(try(decode(value)::json) -> '$.columns[*]') as noted from {notes}"
    unit = r"regexp_extract(noted ->> 'numpy_type', '^timedelta64\[(.?s)\]$', 1)"
    return dict(engine.rows(f"select noted ->> 'field_name', {unit} as unit from ({columns}) where unit <> ''"))


def _relation(members: list[Member]) -> str:
    return f"read_parquet({file_list([member.path for member in members])}, hive_partitioning = false)"


@contextmanager
def _blaming(member: Member) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, UnicodeError) as error:
        if engine.is_the_machines(error):
            raise
        raise ReadError(f"{member.label} is not a whole Parquet file. Copy or write it again.") from None
