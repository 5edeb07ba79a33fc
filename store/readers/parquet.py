"""Parquet."""

import duckdb

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.quoting import parquet
from store.readers.table import Table
from store.readers.typed import from_relation
from store.readers.unpack import Member


def read(engine: Engine, member: Member, _options: ReadOptions, _needed: int) -> Table | None:
    try:
        return from_relation(engine, member.label, parquet(member.path))
    except (duckdb.Error, UnicodeError):
        raise ReadError(f"{member.label} is not a whole Parquet file. Copy or write it again.") from None
