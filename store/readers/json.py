"""JSON and JSON Lines: records that are objects or arrays, alone or under a key such as "edges"."""

import json
import re
from collections.abc import Sequence
from typing import Any

import duckdb

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.quoting import exact_path, literal
from store.readers.table import SAMPLE_ROWS, Table, check_width, from_query, spool_rows
from store.readers.unpack import Member

_LARGEST_RECORD = 256 << 20
_WRAPPERS = ("edges", "links", "elements", "data", "records", "rows")


def read(engine: Engine, member: Member, options: ReadOptions, _needed: int) -> Table | None:
    path = member.path
    with path.open("rb") as file:
        head = file.read(4096)
    try:
        encoding = options.encoding or json.detect_encoding(head)
        if encoding != "utf-8":
            path = engine.new_path(".json")
            path.write_text(member.path.read_text(encoding), "utf-8")
        lines_of_arrays = re.match(rb"\s*\[[^\[{\n]*\]\s*\n\s*\[", head)
        largest = min(max(path.stat().st_size, 1 << 20), _LARGEST_RECORD if _is_wrapped(head) else 16 << 20)
        records = f"""select json from read_json_objects({exact_path(path)}, hive_partitioning = false,
            format = '{"newline_delimited" if lines_of_arrays else "auto"}', compression = 'uncompressed',
            maximum_object_size = {largest})"""
        return _table(engine, member.label, records)
    except (duckdb.Error, ValueError, LookupError, TypeError) as error:
        where = re.search(r"in (line \d+|record/value \d+)", str(error))
        raise ReadError(
            f"{member.label}{', ' + where[1] if where else ''}: this is not valid JSON with one record "
            "for each edge. Fix it, or save it as CSV."
        ) from None


def _is_wrapped(head: bytes) -> bool:
    return head.lstrip().startswith(b"{") and not re.search(rb"\}\s*\n\{", head)


def _table(engine: Engine, label: str, records: str) -> Table | None:
    sample = [json.loads(text) for (text,) in engine.rows(f"{records} limit {SAMPLE_ROWS}")]
    if len(sample) == 1 and isinstance(whole := sample[0], dict):
        if by_column := _columns_of(whole):
            rows = ([_text(cell) for cell in row] for row in zip(*by_column.values(), strict=True))
            return from_query(engine, label, spool_rows(engine, rows, len(by_column)), list(by_column))
        for key in _WRAPPERS:
            if isinstance(whole.get(key), list | dict):
                items = (
                    f"unnest(json_extract(json, '$.{key}[*]'))" if isinstance(whole[key], list) else f"json -> '{key}'"
                )
                return _table(engine, label, f"select {items} as json from ({records})")
    if sample and all(
        isinstance(record, dict) and isinstance(record.get("data"), dict) and len(record) < 3 for record in sample
    ):
        return _table(engine, label, f"select json -> 'data' as json from ({records})")
    if not sample:
        return None
    keys = list(dict.fromkeys(key for record in sample if isinstance(record, dict) for key in record))
    check_width(label, len(keys))
    pointers = ["/" + key.replace("~", "~0").replace("/", "~1") for key in keys]
    pointers = pointers or [f"/{index}" for index in range(len(sample[0]) if isinstance(sample[0], list) else 1)]
    columns = []
    for index, pointer in enumerate(pointers):
        cell = f"json_extract_string(json, {literal(pointer)})"
        kinds = {type(record.get(keys[index])) for record in sample if isinstance(record, dict)} if keys else set()
        if dict in kinds:
            inner = (f"json_extract_string(json, {literal(f'{pointer}/{key}')})" for key in ("id", "$date", "$oid"))
            cell = f"coalesce({', '.join(inner)}, {cell})"
        if list in kinds:
            items = f"json_extract_string(json_extract(json, {literal(pointer)}), '$[*]')"
            cell = f"if(starts_with({cell}, '['), array_to_string({items}, ';'), {cell})"
        columns.append(f"{cell} as c{index}")
    return from_query(engine, label, f"select {', '.join(columns)} from ({records})", keys or None)


def _columns_of(whole: dict[str, Any]) -> dict[str, Sequence[Any]]:
    """The shapes in which pandas writes a frame by column. Empty for any other."""
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):
        return dict(zip(map(str, whole["columns"]), zip(*whole["data"], strict=True), strict=True))
    columns = {name: list(cells.values()) if isinstance(cells, dict) else cells for name, cells in whole.items()}
    are_plain = all(
        isinstance(cells, list) and not any(isinstance(cell, dict | list) for cell in cells)
        for cells in columns.values()
    )
    return columns if are_plain and len(columns) > 1 and len(set(map(len, columns.values()))) == 1 else {}


def _text(cell: object) -> str:
    return "" if cell is None else str(cell)
