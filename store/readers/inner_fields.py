"""Columns such as `user.login`, which reach into the JSON records of another column, in a table of any format."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

from store.options import ReadOptions
from store.quoting import literal
from store.readers.table import SAMPLE_ROWS, Table, all_names, is_among

KeyPath = tuple[str, ...]


@dataclass(frozen=True)
class _Field:
    """What some keys reach in the records of one column."""

    column: int
    keys: KeyPath
    # A JSONPath, with [*] for each list of records on the way, and the number of keys before the first.
    path: str
    list_after: int | None
    # For each row of the sample. A list of records gives a value for each.
    values: list[list[Any]]

    @classmethod
    def of(cls, table: Table, column: int, keys: Sequence[str]) -> "_Field":
        values, path, lists = [[_parsed(cell)] for cell in table.column(column)], "$", []
        for place, key in enumerate(keys):
            if any(isinstance(value, list) for row in values for value in row):
                path += "[*]"
                lists.append(place)
            path += "." + json.dumps(key, ensure_ascii=False)
            values = [_fields(row, key) for row in values]
        return cls(column, tuple(keys), path, min(lists, default=None), values)

    @property
    def holding_list(self) -> tuple[int, KeyPath] | None:
        return None if self.list_after is None else (self.column, self.keys[: self.list_after])


def add_inner_fields(table: Table, options: ReadOptions) -> None:
    """Adds a column for each name such as `user.login`, which reaches into the records of the column `user`."""
    header = table.header or []
    fields = {
        name: _Field.of(table, header.index(holder), name[len(holder) + 1 :].split("."))
        for name in all_names(options)
        if (holder := holder_of(name, header)) and not is_among(name, [holder])
    }
    lists = [each.holding_list for each in fields.values() if each.holding_list]
    # Two fields of one list, such as a comment's author and its time, belong together.
    if shared := next((each for each in lists if lists.count(each) > 1), None):
        item = _add_row_for_each(table, _Field.of(table, *shared))
        for name, each in fields.items():
            start = (item, each.keys[each.list_after :]) if each.holding_list == shared else (each.column, each.keys)
            fields[name] = _Field.of(table, *start)
    for name, each in fields.items():
        is_list = each.holding_list is not None
        cells = [_as_cell(values if is_list else values[0]) if values else "" for values in each.values]
        # Only a sample that is the whole table shows that no record has the field.
        if any(cells) or len(cells) >= SAMPLE_ROWS:
            value = f"json_extract_string(c{each.column}, {literal(each.path)})"
            value = f"to_json({value})::varchar" if is_list else value
            table.add_column(name, f"case when json_valid(c{each.column}) then {value} end", cells)


def _add_row_for_each(table: Table, listed: _Field) -> int:
    """Repeats each row for each record of its list, which a new column holds. Gives that column."""
    items = [row[0] if row and isinstance(row[0], list) and row[0] else [None] for row in listed.values]
    table.sample = [list(row) for row, own in zip(table.sample, items, strict=True) for _ in own]
    cell = f"c{listed.column}"
    found = f"case when json_valid({cell}) then json_extract_string({cell}, {literal(listed.path + '[*]')}) end"
    # A row whose list is empty stays, to be counted among those that are dropped.
    table.add_column("", f"unnest(coalesce(nullif({found}, []), [null]))", list(map(json.dumps, chain(*items))))
    return table.width - 1


def holder_of(name: str, keys: Collection[str]) -> str | None:
    """The key that a name means, or that it reaches into."""
    meant = (key for key in keys if is_among(name, [key]))
    return next(meant, None) or next((key for key in keys if name.startswith(f"{key}.")), None)


def _parsed(cell: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    return None


def _fields(values: list[Any], key: str) -> list[Any]:
    records = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [record[key] for record in records if isinstance(record, dict) and record.get(key) is not None]


def _as_cell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
