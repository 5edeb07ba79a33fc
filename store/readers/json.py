"""JSON and JSON Lines: records that are objects or arrays, alone, as a list inside one object, or as pandas writes.

DuckDB reads the records. Python parses a sample of them, and finds them inside an object, which DuckDB does slowly.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby, product
from pathlib import Path
from typing import Any

import duckdb

from store import limits
from store.engine import Engine, is_the_machines
from store.errors import ReadError
from store.options import ReadOptions
from store.quoting import literal
from store.readers import headings
from store.readers.inner_fields import KeyPath, holder_of
from store.readers.table import (
    SAMPLE_ROWS,
    WHOLE_NAMES,
    Table,
    all_names,
    check_width,
    choose_sheet,
    file_list,
    from_query,
    needed_names,
)
from store.readers.unpack import Member

# Where an object has several lists, these keys say which one is meant, best first.
_EDGE_KEYS = ("edges", "links", "elements", "data", "records", "rows")
_NODE_KEYS = ("nodes", "elements", "data", "records", "rows")
# Where an object that stands for a participant or a date has its value.
_VALUE_KEYS = ("id", "$date", "$oid")
_LOGIN_KEYS = ("login", "username", "screen_name", "name", "email")
_HEAD_BYTES = 4096
_LEAST_BUFFER_BYTES = 1 << 20
_SPACE = re.compile(r"[\s,:]*")
_LIST_OF_RECORDS = re.compile(r"\[\s*[\[{]")
# An object that starts as {"source": {"0": 7
_NUMBERED_COLUMN = re.compile(r'\s*\{\s*"[^"\d][^"]*"\s*:\s*\{\s*"\d+"\s*:\s*[^\s{]')
# It keeps nothing of what it parses, since only the end of a value is wanted.
_SKIPPING = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len)


@dataclass(frozen=True)
class _Records:
    """A file that holds nothing but records: in one array, or one after another."""

    path: Path
    format: str = "auto"
    # For records that are arrays: the names of their cells.
    header: tuple[str, ...] = ()
    is_graph: bool = False
    is_undirected: bool = False


@dataclass(frozen=True)
class _File:
    label: str
    records: _Records
    # By its key or its place, where a column's value may be, best first.
    pointers: dict[str, list[str]]
    has_keys: bool


def read(engine: Engine, members: list[Member], options: ReadOptions, _needed: int) -> Iterator[Table]:
    """Files with the same keys are one table. So are those that have the named columns, whatever else they have."""
    names = needed_names(options)
    are_ends_named = options.source in names and (options.target in names or options.replies or options.no_target)

    def kind(file: _File) -> object:
        has_all = are_ends_named and all(holder_of(name, file.pointers) for name in names)
        return replace(file.records, path=Path()), has_all or list(file.pointers)

    files = (_opened(engine, member, options) for member in members)
    for _, run in groupby(filter(None, files), kind):
        if table := _table(engine, list(run)):
            yield table


def _find_records(engine: Engine, member: Member, options: ReadOptions) -> _Records:
    path = member.path
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    encoding = options.encoding or json.detect_encoding(head)
    if encoding != "utf-8":
        path = _saved(engine, path.read_text(encoding))
    with path.open("rb") as file:
        head = file.read(limits.JSON_RECORD_BYTES).lstrip()
    if re.match(rb"\[[^\[{\n]*\]\s*\n\s*\[", head):
        return _Records(path, "newline_delimited")
    if not head.startswith(b"{") or re.search(rb"\}[ \t\r]*\n\s*\{", head):
        return _Records(path)
    if path.stat().st_size > limits.JSON_DOCUMENT_BYTES:
        raise _too_large(member.label)
    return _inside_object(engine, member, path, options) or _Records(path)


def _inside_object(engine: Engine, member: Member, path: Path, options: ReadOptions) -> _Records | None:
    """None where the object is itself a record."""
    text = path.read_text("utf-8")
    if _NUMBERED_COLUMN.match(text) and (records := _numbered_columns(engine, path)):
        return records
    spans, end = _spans(text, text.index("{"))
    if text[end:].strip():
        return None
    if ("columns",) in spans and ("data",) in spans:
        header = tuple(map(str, json.loads(text[spans["columns",]])))
        return _Records(_saved(engine, text[spans["data",]]), header=header)
    # As networkx and the JSON Graph Format write a graph: its nodes beside its edges.
    graphs = {path[:-1] for path in spans if path[-1:] in (("edges",), ("links",)) and (*path[:-1], "nodes") in spans}
    not_wanted = set() if member.is_about_nodes else {(*graph, "nodes") for graph in graphs}
    lists = [
        path for path, span in spans.items() if _LIST_OF_RECORDS.match(text, span.start) and path not in not_wanted
    ]
    if not lists or _has_columns([path[0] for path in spans if path], options):
        return _as_pandas_writes(engine, json.loads(text, parse_float=str))
    first_records = {
        path: json.JSONDecoder().raw_decode(text, _after_space(text, spans[path].start + 1))[0] for path in lists
    }
    chosen = _chosen_list(member, first_records, options)
    is_undirected = text[spans.get((*chosen[:-1], "directed"), slice(0))] == "false"
    return _Records(_saved(engine, text[spans[chosen]]), is_graph=chosen[:-1] in graphs, is_undirected=is_undirected)


def _chosen_list(member: Member, first_records: dict[KeyPath, Any], options: ReadOptions) -> KeyPath:
    """The one that --sheet names; else the one whose records have the ends and a time, or that has a usual key."""
    paths = list(first_records)
    if options.sheet is None:
        if not member.is_about_nodes:
            objects = {path: record for path, record in first_records.items() if isinstance(record, dict)}
            paths = [path for path, record in objects.items() if _has_columns(list(record), options)] or paths
            undated = [path for path in objects if not headings.named(list(objects[path]), "time", exactly=False)]
            paths = [path for path in paths if path not in undated] or paths
        for key in _NODE_KEYS if member.is_about_nodes else _EDGE_KEYS:
            paths = [path for path in paths if path[-1] == key] or paths
        paths = [path for path in paths if path[-1] != "nodes"] or paths
        if len(paths) == 1:
            return paths[0]
    named = {".".join(path): path for path in paths}
    return named[choose_sheet(member, list(named), options, "lists of records")]


def _has_columns(keys: list[str], options: ReadOptions) -> bool:
    names = needed_names(options)
    return all(holder_of(name, keys) for name in names) if names else headings.names_two_ends(keys)


def _spans(text: str, start: int, path: KeyPath = ()) -> tuple[dict[KeyPath, slice], int]:
    """Where the value at `start` lies, or each value inside it if it is an object; and its end."""
    if text[start] == "{" and len(path) < limits.JSON_WRAPPERS:
        spans: dict[KeyPath, slice] = {}
        at = _after_space(text, start + 1)
        # An object with more keys than that is data, and no wrapper.
        for _ in range(limits.COLUMNS + 1):
            if text[at] == "}":
                return spans, at + 1
            key, at = _SKIPPING.raw_decode(text, at)
            inner, at = _spans(text, _after_space(text, at), (*path, str(key)))
            spans |= inner
            at = _after_space(text, at)
    end = _SKIPPING.raw_decode(text, start)[1]
    return {path: slice(start, end)}, end


def _after_space(text: str, start: int) -> int:
    return match.end() if (match := _SPACE.match(text, start)) else start


def _numbered_columns(engine: Engine, path: Path) -> _Records | None:
    """pandas's default, with a key for each row of each column. Python's parser slows down on so many keys."""
    whole = f"json_{engine.new_path().name}"
    relation = _relation([_Records(path)], limits.JSON_DOCUMENT_BYTES)
    engine.run(f"create temp table {whole} as select json from {relation}", "reading")
    keys, types = engine.row(f"select json_keys(json), json_type(json, '$.*') from {whole}")
    if set(types) != {"OBJECT"} or len(keys) > limits.COLUMNS:
        return None
    paths = [literal(f"$.{json.dumps(key, ensure_ascii=False)}.*") for key in keys]
    texts = [
        engine.value(f"select array_to_string(json_extract(json, {each}), chr(10)) from {whole}") for each in paths
    ]
    engine.run(f"drop table {whole}")
    rows = map(",".join, zip(*((text or "").split("\n") for text in texts), strict=True))
    return _Records(_saved(engine, f"[[{'],['.join(rows)}]]"), header=tuple(keys))


def _as_pandas_writes(engine: Engine, whole: dict[str, Any]) -> _Records | None:
    """An array or an object for each column, or with orient="index" an object for each row. Else None."""
    while wrapper := next((key for key in (*_EDGE_KEYS, "nodes") if isinstance(whole.get(key), dict)), None):
        whole = whole[wrapper]
    keys, values = list(whole), list(whole.values())
    types = set(map(type, values))
    if types == {dict} and _is_by_row(keys, list(values[0])):
        return _Records(_saved(engine, json.dumps(values)))
    if len(keys) < 2 or types not in ({dict}, {list}):
        return None
    rows = zip(*(column.values() if types == {dict} else column for column in values), strict=True)
    return _Records(_saved(engine, json.dumps(list(rows))), header=tuple(keys))


def _is_by_row(outer: list[str], inner: list[str]) -> bool:
    outer_names_ends, inner_names_ends = (headings.names_two_ends(keys[: limits.COLUMNS]) for keys in (outer, inner))
    if outer_names_ends != inner_names_ends:
        return inner_names_ends
    outer_is_numbered, inner_is_numbered = (all(map(str.isdigit, keys)) for keys in (outer, inner))
    return outer_is_numbered if outer_is_numbered != inner_is_numbered else len(outer) > len(inner)


def _saved(engine: Engine, text: str) -> Path:
    path = engine.new_path(".json")
    path.write_text(text, "utf-8")
    return path


def _relation(run: list[_Records], limit: int = limits.JSON_RECORD_BYTES) -> str:
    """A record is a row with the one column `json`."""
    largest = min(max(_LEAST_BUFFER_BYTES, *(each.path.stat().st_size for each in run)), limit)
    return f"""read_json_objects({file_list([each.path for each in run])}, hive_partitioning = false,
        format = '{run[0].format}', compression = 'uncompressed', maximum_object_size = {largest})"""


def _opened(engine: Engine, member: Member, options: ReadOptions) -> _File | None:
    """With the columns of its first records, and any named one that comes later. None if it has no records."""
    engine.progress("reading", None)
    with _blaming(member.label):
        records = _find_records(engine, member, options)
        relation = _relation([records])
        sample = [json.loads(text) for (text,) in engine.rows(f"select json from {relation} limit {SAMPLE_ROWS}")]
        if not sample:
            return None
        objects = [record for record in sample if isinstance(record, dict)]
        if not any(objects):
            places = map(str, range(len(sample[0]) if isinstance(sample[0], list) else 1))
            return _File(member.label, records, {place: [_pointer(place)] for place in places}, has_keys=False)
        root, names = "", all_names(options)
        # Cytoscape wraps each edge.
        if all(isinstance(record.get("data"), dict) and len(record) < 3 for record in objects):
            root, objects = "/data", [record["data"] for record in objects]
        pointers = _columns_of(objects, root, names)
        for key in [name.partition(".")[0] for name in names if not holder_of(name, pointers)]:
            later = f"from {relation} where json_exists(json, {literal(root + _pointer(key))}) limit 1"
            if len(sample) == SAMPLE_ROWS and engine.rows(later):
                pointers[key] = [root + _pointer(key)]
        return _File(member.label, records, pointers, has_keys=True)


def _columns_of(objects: list[dict[str, Any]], root: str, names: list[str]) -> dict[str, list[str]]:
    """A record inside a record stands for its id. If it has a login too, either could be meant, so both are columns."""
    inner_keys: dict[str, set[str]] = {}
    for record in objects:
        for key, value in record.items():
            inner_keys.setdefault(key, set()).update(value if isinstance(value, dict) else ())
    columns: dict[str, list[str]] = {}
    logins: dict[str, list[str]] = {}
    for key, inner in inner_keys.items():
        pointer = root + _pointer(key)
        is_opened = any(name.startswith(f"{key}.") for name in names)
        columns[key] = [*(f"{pointer}/{each}" for each in _VALUE_KEYS if each in inner and not is_opened), pointer]
        logins |= {f"{key}.{each}": [f"{pointer}/{each}"] for each in _LOGIN_KEYS if each in inner}
    keys = list(columns)
    ends = product(*(headings.named(keys, end, exactly=False) for end in ("source", "target")))
    return (
        columns if any(headings.are_counterparts(keys[one], keys[other]) for one, other in ends) else columns | logins
    )


def _table(engine: Engine, run: list[_File]) -> Table | None:
    first, relation = run[0], _relation([file.records for file in run])
    label = first.label if len(run) == 1 else f"{first.label}, or a file after it"

    def refuse(_table: Table, error: Exception) -> None:
        with _blaming(label):
            raise error

    pointers: dict[str, list[str]] = {}
    for file in run:
        pointers |= {key: max(pointers.get(key, []), own, key=len) for key, own in file.pointers.items()}
    check_width(first.label, len(pointers))
    values = [", ".join(f"json_extract_string(json, {literal(each)})" for each in own) for own in pointers.values()]
    columns = ", ".join(f"coalesce({value}) as c{index}" for index, value in enumerate(values))
    header = list(pointers if first.has_keys else first.records.header) or None
    with _blaming(label):
        table = from_query(engine, first.label, f"select {columns} from {relation}", header)
    if table:
        table.labels, table.scan = [file.label for file in run], f"select {columns}, file_index from {relation}"
        table.repair, table.is_undirected = refuse, first.records.is_undirected
        table.implied = WHOLE_NAMES if first.records.is_graph else {}
    return table


def _pointer(key: str) -> str:
    """As RFC 6901 writes a key."""
    return "/" + key.replace("~", "~0").replace("/", "~1")


@contextmanager
def _blaming(label: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        message = f"{label} is nested too deeply to be an edge list. Save one flat record for each edge."
        raise ReadError(message) from None
    except (duckdb.Error, ValueError, LookupError, TypeError) as error:
        if is_the_machines(error):
            raise
        if "maximum_object_size" in str(error):
            raise _too_large(label) from None
        where = re.search(r"(?:in|:) (line \d+|record/value \d+)", str(error))
        place = f"{label}, {where[1]}" if where else label
        raise ReadError(
            f"{place}: this is not valid JSON with one record for each edge. Fix it, or save it as CSV."
        ) from None


def _too_large(label: str) -> ReadError:
    return ReadError(
        f"{label} has a JSON value past the limit: {limits.JSON_RECORD_BYTES >> 20} MiB for a record, and "
        f"{limits.JSON_DOCUMENT_BYTES >> 20} MiB for one object around all edges. Save it as JSON Lines or CSV."
    )
