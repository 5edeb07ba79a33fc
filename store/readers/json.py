"""JSON and JSON Lines: records that are objects or arrays, alone, under a key such as "edges", or as pandas writes."""

import json
import re
from dataclasses import dataclass
from typing import Any

import duckdb

from store import failures, limits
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
        head = file.read(4096)
    encoding = encoding or json.detect_encoding(head)
    if encoding != "utf-8":
        path = engine.new_path(".json")
        path.write_text(member.path.read_text(encoding), "utf-8")
    lines_of_arrays = re.match(rb"\s*\[[^\[{\n]*\]\s*\n\s*\[", head)
    is_one_object = head.lstrip().startswith(b"{") and not re.search(rb"\}\s*\n\{", head)
    limit = limits.JSON_DOCUMENT_BYTES if is_one_object else limits.JSON_RECORD_BYTES
    return f"""select json from read_json_objects({exact_path(path)}, hive_partitioning = false,
        format = '{"newline_delimited" if lines_of_arrays else "auto"}', compression = 'uncompressed',
        maximum_object_size = {min(max(path.stat().st_size, _LEAST_BUFFER_BYTES), limit)})"""


def _explain(label: str, error: Exception) -> Exception:
    if isinstance(error, duckdb.Error) and isinstance(explained := failures.explain(error), OSError | MemoryError):
        return explained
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
        top = self._hold(f"{records} limit 2")
        if self.engine.value(f"select count(*) = 1 and bool_and(prefix(json, '{{')) from {top}"):
            return self._unwrapped(top)
        return self._by_record(records)

    def _hold(self, query: str) -> str:
        name = f"json_{self.engine.new_path().name}"
        self.engine.run(f"create temp table {name} as {query}", "reading")
        return name

    def _unwrapped(self, whole: str) -> Table | None:
        """One object holds everything."""
        members = self._hold(f"select unnest(json_keys(json)) as key, unnest(json -> '$.*') as json from {whole}")
        # An array starts with [ and an object with {.
        starts = dict(self.engine.rows(f"select key, chr(ascii(json)) from {members} limit {limits.COLUMNS + 1}"))

        def member(key: str, path: str = "$") -> str:
            return f"select unnest(json_extract(json, '{path}')) as json from {members} where key = {literal(key)}"

        if starts.get("columns") == starts.get("data") == "[":
            names = [str(json.loads(name)) for (name,) in self.engine.rows(member("columns", "$[*]"))]
            return self._by_record(f"from {self._hold(member('data', '$[*]'))}", names)
        for key in self.wrappers:
            if starts.get(key) == "[":
                return self._by_record(f"from {self._hold(member(key, '$[*]'))}")
            if starts.get(key) == "{":
                return self.table(f"select json from {members} where key = {literal(key)}")
        if set(starts.values()) == {"{"} and self._is_by_row(members, list(starts)):
            return self._by_record(f"select json from {members}")
        if len(starts) > 1 and set(starts.values()) in ({"["}, {"{"}):
            return self._by_column(members, list(starts), "$[*]" if "[" in starts.values() else "$.*")
        return self._by_record(f"from {whole}")

    def _is_by_row(self, members: str, keys: list[str]) -> bool:
        """pandas writes an object for each column, or with orient="index" for each row."""
        inner = self.engine.value(f"select json_keys(json)[:{limits.COLUMNS + 1}] from (from {members} limit 1)")
        if headings.names_two_ends(inner) != headings.names_two_ends(keys):
            return headings.names_two_ends(inner)
        are_numbered = [all(map(str.isdigit, names)) for names in (keys, inner)]
        return are_numbered[0] if are_numbered[0] != are_numbered[1] else len(keys) > len(inner)

    def _by_column(self, members: str, keys: list[str], path: str) -> Table | None:
        check_width(self.label, len(keys))
        lists = self._hold(f"select key, json_extract_string(json, '{path}') as cells from {members}")
        if self.engine.value(f"select count(distinct len(cells)) from {lists}") > 1:
            raise ValueError("the columns differ in length")
        columns = (
            f"(select unnest(cells) as c{index} from {lists} where key = {literal(key)})"
            for index, key in enumerate(keys)
        )
        rows = self._hold(f"from {' positional join '.join(columns)}")
        return from_query(self.engine, self.label, f"from {rows}", keys)

    def _by_record(self, records: str, names: list[str] | None = None) -> Table | None:
        sample = [json.loads(text) for (text,) in self.engine.rows(f"from ({records}) limit {SAMPLE_ROWS}")]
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
        return from_query(self.engine, self.label, f"select {columns} from ({records})", keys or names)


def _cell(key: str, values: list[Any]) -> str:
    pointer = "/" + key.replace("~", "~0").replace("/", "~1")
    pointers = [f"{pointer}/{inner}" for inner in _INNER_KEYS if any(isinstance(value, dict) for value in values)]
    return f"coalesce({', '.join(f'json_extract_string(json, {literal(each)})' for each in [*pointers, pointer])})"
