"""JSON and JSON Lines: records that are objects or arrays, alone, under a key such as "edges", or as pandas writes."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from store import engine, limits
from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.quoting import exact_path, literal
from store.readers import headings
from store.readers.table import SAMPLE_ROWS, Table, check_width, from_query
from store.readers.unpack import Member

_EDGE_WRAPPERS = ("edges", "links", "elements", "data", "records", "rows")
_NODE_WRAPPERS = ("nodes", "elements", "data", "records", "rows")
# Where an object that stands for a participant or a date has its value.
_INNER_KEYS = ("id", "$date", "$oid")
_MOST_KEYS = limits.COLUMNS + 1
_HEAD_BYTES = 4096
_LEAST_BUFFER_BYTES = 1 << 20


def read(engine: Engine, member: Member, options: ReadOptions, _needed: int) -> Table | None:
    def refuse(_table: Table | None, error: Exception) -> None:
        raise _explain(member.label, error) from None

    wrappers = _NODE_WRAPPERS if member.lists_participants else _EDGE_WRAPPERS
    try:
        table = _Reader(engine, member.label, wrappers).table(_records(engine, member, options.encoding))
    except (duckdb.Error, ValueError, LookupError, TypeError, RecursionError) as error:
        raise _explain(member.label, error) from None
    if table:
        table.repair = refuse
    return table


def _records(engine: Engine, member: Member, encoding: str | None) -> str:
    path = member.path
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    encoding = encoding or json.detect_encoding(head)
    if encoding != "utf-8":
        path = engine.new_path(".json")
        path.write_text(member.path.read_text(encoding), "utf-8")
    lines_of_arrays = re.match(rb"\s*\[[^\[{\n]*\]\s*\n\s*\[", head)
    is_one_object = head.lstrip().startswith(b"{") and not re.search(rb"\}\s*\n\{", head)
    limit = limits.JSON_DOCUMENT_BYTES if is_one_object else limits.JSON_RECORD_BYTES
    largest = min(max(path.stat().st_size, _LEAST_BUFFER_BYTES), limit)
    return _read_json(path, "newline_delimited" if lines_of_arrays else "auto", largest)


def _read_json(path: Path, format_: str, largest: int) -> str:
    return f"""select json from read_json_objects({exact_path(path)}, hive_partitioning = false,
        format = '{format_}', compression = 'uncompressed', maximum_object_size = {largest})"""


def _explain(label: str, error: Exception) -> Exception:
    if engine.is_the_machines(error):
        return error
    if isinstance(error, RecursionError):
        return ReadError(f"{label} is nested too deeply to be an edge list. Save one flat record for each edge.")
    if "maximum_object_size" in str(error):
        return ReadError(
            f"{label} has a JSON value past the limit: {limits.JSON_RECORD_BYTES >> 20} MiB for a record, and "
            f"{limits.JSON_DOCUMENT_BYTES >> 20} MiB for one object around all edges. Save it as JSON Lines or CSV."
        )
    where = re.search(r"in (line \d+|record/value \d+)", str(error))
    place = f"{label}, {where[1]}" if where else label
    return ReadError(f"{place}: this is not valid JSON with one record for each edge. Fix it, or save it as CSV.")


@dataclass
class _Reader:
    """A record is a row of a query with the one column `json`. Python only ever parses a sample of them."""

    engine: Engine
    label: str
    wrappers: tuple[str, ...]
    depth: int = 0

    def table(self, records: str) -> Table | None:
        self.depth += 1
        if self.depth > limits.JSON_WRAPPERS:
            raise RecursionError
        top = self._hold(f"{records} limit {SAMPLE_ROWS}")
        if self.engine.value(f"select count(*) = 1 and bool_and(prefix(json, '{{')) from {top}"):
            return self._unwrapped(top)
        return self._by_record(records, top)

    def _hold(self, query: str) -> str:
        name = f"json_{self.engine.new_path().name}"
        self.engine.run(f"create temp table {name} as {query}", "reading")
        return name

    def _as_lines(self, whole: str, path: str) -> str:
        """The values at a path, as records. DuckDB's unnest would take time in the square of their number."""
        copy = self.engine.new_path(".jsonl")
        lines = f"select array_to_string(json_extract(json, {literal(path)}), chr(10)) from {whole}"
        self.engine.run(f"copy ({lines}) to {literal(copy)} (format csv, header false, quote '', escape '')", "reading")
        largest = min(max(copy.stat().st_size, _LEAST_BUFFER_BYTES), limits.JSON_RECORD_BYTES)
        return _read_json(copy, "newline_delimited", largest)

    def _unwrapped(self, whole: str) -> Table | None:
        """One object holds everything."""
        keys, types = self.engine.row(
            f"select json_keys(json)[:{_MOST_KEYS}], json_type(json, '$.*')[:{_MOST_KEYS}] from {whole}"
        )
        type_of = dict(zip(keys, types, strict=True))
        if type_of.get("columns") == type_of.get("data") == "ARRAY":
            names = self.engine.value(f"select json ->> '$.columns[*]' from {whole}")
            return self._by_record(self._as_lines(whole, "$.data[*]"), names=names)
        for key in self.wrappers:
            if type_of.get(key) == "ARRAY":
                return self._by_record(self._as_lines(whole, f"$.{key}[*]"))
            if type_of.get(key) == "OBJECT":
                return self.table(f"select json -> '{key}' as json from {whole}")
        if set(types) == {"OBJECT"} and self._is_by_row(whole, keys):
            return self._by_record(self._as_lines(whole, "$.*"))
        if len(keys) > 1 and set(types) in ({"ARRAY"}, {"OBJECT"}):
            return self._by_column(whole, keys, "[*]" if types[0] == "ARRAY" else ".*")
        return self._by_record(f"from {whole}", whole)

    def _is_by_row(self, whole: str, keys: list[str]) -> bool:
        """pandas writes an object for each column, or with orient="index" for each row."""
        inner = self.engine.value(f"select json_keys(json, {literal(_pointer(keys[0]))})[:{_MOST_KEYS}] from {whole}")
        if headings.names_two_ends(inner) != headings.names_two_ends(keys):
            return headings.names_two_ends(inner)
        are_numbered = [all(map(str.isdigit, names)) for names in (keys, inner)]
        return are_numbered[0] if are_numbered[0] != are_numbered[1] else len(keys) > len(inner)

    def _by_column(self, whole: str, keys: list[str], each: str) -> Table | None:
        check_width(self.label, len(keys))
        columns = []
        for index, key in enumerate(keys):
            column = f"(select json_extract(json, {literal(_pointer(key))}) as json from {whole})"
            columns.append(self._hold(f"select json ->> '$' as c{index} from ({self._as_lines(column, f'${each}')})"))
        if len({self.engine.value(f"select count(*) from {column}") for column in columns}) > 1:
            raise ValueError("the columns differ in length")
        return from_query(
            self.engine, self.label, f"from {self._hold('from ' + ' positional join '.join(columns))}", keys
        )

    def _by_record(self, records: str, top: str | None = None, names: list[str] | None = None) -> Table | None:
        """`top` is a table of the first records."""
        top = top or self._hold(f"{records} limit {SAMPLE_ROWS}")
        sample = [json.loads(text) for (text,) in self.engine.rows(f"from {top}")]
        if not sample:
            return None
        # Cytoscape wraps each edge.
        if all(isinstance(each, dict) and isinstance(each.get("data"), dict) and len(each) < 3 for each in sample):
            return self.table(f"select json -> 'data' as json from ({records})")
        objects = [record for record in sample if isinstance(record, dict)]
        keys = list(dict.fromkeys(key for record in objects for key in record))
        if keys:
            cells = [_cell(key, [record.get(key) for record in objects]) for key in keys]
        else:
            cells = [_cell(str(index), []) for index in range(len(sample[0]) if isinstance(sample[0], list) else 1)]
        check_width(self.label, len(cells))
        columns = ", ".join(f"{cell} as c{index}" for index, cell in enumerate(cells))
        if table := from_query(self.engine, self.label, f"select {columns} from {top}", keys or names):
            table.scan = f"select {columns} from ({records})"
        return table


def _pointer(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")


def _cell(key: str, values: list[Any]) -> str:
    pointer = _pointer(key)
    pointers = [f"{pointer}/{inner}" for inner in _INNER_KEYS if any(isinstance(value, dict) for value in values)]
    return f"coalesce({', '.join(f'json_extract_string(json, {literal(each)})' for each in [*pointers, pointer])})"
