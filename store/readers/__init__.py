"""From files to tables of text cells.

`unpack` gives plain files, and `survey` looks at their bytes once. Then the reader of each format gives a `table`:
`text`, `typed` (Parquet and data in memory), `json`, `xlsx`, `graph_xml` or `mbox`. `layout` finds the delimiter and
the header, `inner_fields` reaches into records, and `headings` and `cell_types` say what names and values look like.
"""

import re
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any

from store.engine import Engine
from store.options import ReadOptions
from store.readers import cell_types, typed
from store.readers.inner_fields import add_inner_fields
from store.readers.table import Table, all_names, is_among, needed_names
from store.readers.unpack import Member

_SIGNATURES = {b"PAR1": "typed", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_SUFFIXES = {
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    **dict.fromkeys([".gexf", ".graphml"], "graph_xml"),
    ".parquet": "typed",
    ".mbox": "mbox",
}
# The line that starts a mail in an mbox, and the first of its headers (RFC 4155).
_FIRST_MAIL = rb"From .*\d:\d\d.*\n[\w-]+:"
_HEAD_BYTES = 2048
_LISTED_FILES = 20
# These read a run of files that are laid out alike as one table.
_JOINING = ("text", "typed", "json", "mbox")


def read_tables(engine: Engine, members: list[Member], options: ReadOptions, needed: int) -> list[Table]:
    """`needed` is the number of columns that a data row has at least. Empty files give no table."""
    tables: list[Table] = []
    for format_, run in groupby(members, lambda member: _format_of(member, options)):
        # Imported on demand, because each reader brings its own library.
        reader = import_module(f"{__name__}.{format_}")
        if format_ in _JOINING:
            tables += reader.read(engine, list(run), options, needed)
        else:
            tables += filter(None, (reader.read(engine, member, options, needed) for member in run))
    for table in tables:
        add_inner_fields(table, options)
    return _with_named_columns(tables, options, {member.label for member in members if member.is_found})


def read_frame(engine: Engine, data: Any, label: str = typed.LABEL, options: ReadOptions | None = None) -> Table | None:
    table = typed.read_in_memory(engine, data, label)
    if table and options:
        add_inner_fields(table, options)
    return table


def _format_of(member: Member, options: ReadOptions) -> str:
    with member.path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    start = head.removeprefix(b"\xef\xbb\xbf").translate(None, b" \t\r\n")
    if not start:
        return "text"
    if start.lower().startswith((b"<?xml", b"<gexf", b"<graphml", b"<!doctype", b"<!--", b"<html")):
        return "graph_xml"
    if format_ := _SIGNATURES.get(head[:4]) or _SUFFIXES.get(member.suffix):
        return format_
    if start.startswith((b'{"', b'[{"', b"[[")) and not options.delimiter:
        return "json"
    return "mbox" if re.match(_FIRST_MAIL, head) else "text"


def _with_named_columns(tables: list[Table], options: ReadOptions, found: set[str]) -> list[Table]:
    """An export holds more than its edges. Of the files `found` in one, those that lack a named column are left out."""

    def lacking(table: Table) -> int:
        return sum(not is_among(name, table.header or []) for name in needed_names(options))

    widths = {table.width for table in tables if not lacking(table)}
    if not widths:
        # The error that follows should be about the file that comes closest.
        return sorted(tables, key=lacking)

    def is_other(table: Table) -> bool:
        # Of a table that was cut into several files, only the first has the header.
        columns = map(table.column, range(table.width))
        is_a_piece = table.header is None and table.width in widths and any(map(cell_types.holds_times, columns))
        return lacking(table) > 0 and not is_a_piece and found.issuperset(table.labels)

    kept, others = [], []
    for table in tables:
        if is_other(table):
            others += [Path(label).name for label in table.labels]
        else:
            kept.append(table)
    _add_empty_columns([table for table in kept if table.header and found.issuperset(table.labels)], options)
    if others:
        more = f" and {len(others) - _LISTED_FILES:,} more" if len(others) > _LISTED_FILES else ""
        listed = ", ".join(others[:_LISTED_FILES]) + more
        kept[0].notes.append(f"Left out {len(others):,} file(s) that lack the named columns: {listed}.")
    return kept


def _add_empty_columns(tables: list[Table], options: ReadOptions) -> None:
    """A writer of records leaves out a key that is empty in all of a file, such as one that --where names."""
    for name in all_names(options):
        without = [table for table in tables if not is_among(name, table.header or [])]
        for table in without if len(without) < len(tables) else []:
            table.add_column(name, "null::varchar", [""] * len(table.sample))
