"""Tables whose columns have types: Parquet files, and data in memory such as frames, arrays and networkx graphs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import groupby
from numbers import Integral
from typing import Any

import duckdb
import numpy as np

from store.engine import Engine, is_the_machines
from store.errors import ReadError
from store.options import ReadOptions
from store.quoting import identifier
from store.readers.table import WHOLE_NAMES, Table, check_width, file_list, from_query
from store.readers.unpack import Member

LABEL = "the data"
_UNKNOWN_TO_DUCKDB = ("interval", "Sparse", "complex", "float128")
_MISSING_AS_TEXT = ["None", "nan", "NaT", "<NA>"]

# From here on a float cannot hold every whole number. Such are given with an exponent, which shows that.
_EXACT_BELOW = {"DOUBLE": 2**53, "FLOAT": 2**24}
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")
_DATES = ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE")

Schema = list[tuple[str, str]]


def read(engine: Engine, members: list[Member], _options: ReadOptions, _needed: int) -> Iterator[Table]:
    """Parquet. Files that follow each other with the same columns are one table."""

    def schema(member: Member) -> Schema:
        engine.progress("reading", None)
        with _blaming(member):
            return _schema_of(engine, _relation([member]))

    for columns, alike in groupby(members, schema):
        run = list(alike)
        with _blaming(run[0]):
            table = _from_relation(engine, [member.label for member in run], _relation(run), columns)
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
        if is_the_machines(error):
            raise
        raise ReadError(f"{member.label} is not a whole Parquet file. Copy or write it again.") from None


def read_in_memory(engine: Engine, data: Any, label: str) -> Table | None:
    graph = data if hasattr(data, "is_multigraph") else None
    try:
        if graph is not None:
            # Given the view itself, list() would first walk the whole graph to count its edges.
            data = list(iter(data.edges(data=True)))
        if isinstance(data, list) and not data:
            return None
        # networkx lists an edge as its two nodes and a dict. A node is hashable, and so no list.
        has_nodes = _is_edge_list(data) and not any(isinstance(end, list) for edge in data for end in edge[:2])
        data = _by_column(_with_known_types(data) if hasattr(data, "select_dtypes") else data)
        of_integers = []
        if isinstance(data, Mapping):
            of_integers = [index for index, column in enumerate(data.values()) if _holds_integers(column)]
            data = {str(name): _plain(column) for name, column in data.items()}
            if len({column.shape for column in data.values()}) != 1:
                raise ValueError("the columns differ in length")
        view = f"frame_{engine.new_path().name}"
        engine.connection.register(view, data)
        table = _from_relation(engine, [label], view, _schema_of(engine, view))
        if table:
            table.declared = {index: type_ for index, type_ in table.declared.items() if index not in of_integers}
            table.implied = WHOLE_NAMES if has_nodes else {}
            table.is_undirected = graph is not None and not graph.is_directed()
        return table
    except (duckdb.Error, ValueError, TypeError, LookupError, ImportError) as error:
        raise ReadError(
            "Give a path, a data frame, a networkx graph, a mapping of columns, or a tuple of three equally long "
            f"arrays (source, target, time): {str(error).splitlines()[0]}"
        ) from None


def with_index(data: Any) -> Any:
    """For a table of participants, whose ids pandas may hold as the index, and a dict as its keys."""
    if hasattr(data, "reset_index") and (data.ndim == 1 or data.shape[1] == 1 or data.index.name is not None):
        return data if data.index.name in getattr(data, "columns", ()) else data.reset_index()
    if isinstance(data, Mapping) and data and np.ndim(next(iter(data.values()))) == 0:
        return {"id": list(data), "value": list(data.values())}
    return data


def _with_known_types(frame: Any) -> Any:
    """DuckDB refuses a whole pandas frame for one column of periods, intervals or the like, even an unused one."""
    frame = frame.copy(deep=False)
    for place, (_, column) in enumerate(list(frame.items())):
        type_ = getattr(column.dtype, "categories", column).dtype
        if type_.name.startswith("period"):
            frame.isetitem(place, column.astype(type_).dt.start_time)
        elif type_.name.startswith(_UNKNOWN_TO_DUCKDB):
            frame.isetitem(place, column.astype(object))
    return frame


def _is_edge_list(data: Any) -> bool:
    return isinstance(data, list) and isinstance(data[0][-1], Mapping)


def _by_column(data: Any) -> Any:
    if isinstance(data, tuple):
        return dict(zip(("source", "target", "time"), data, strict=True))
    if _is_edge_list(data):
        names = dict.fromkeys(name for edge in data for name in edge[-1])
        attributes = {name: [edge[-1].get(name) for edge in data] for name in names}
        return {**attributes, "source": [edge[0] for edge in data], "target": [edge[1] for edge in data]}
    if isinstance(data, np.ndarray | list):
        rows = np.asarray(data, dtype=None if isinstance(data, np.ndarray) else object)
        names_ = rows.dtype.names
        return {name: rows[name] for name in names_} if names_ else dict(enumerate(rows.T))
    return data


def _holds_integers(column: Any) -> bool:
    """As Python objects, which reach DuckDB as text although they are none."""
    are_objects = isinstance(column, list) or getattr(column, "dtype", None) == np.dtype(object)
    return are_objects and all(issubclass(type_, Integral | None) for type_ in _types_in(column))


def _types_in(column: Any) -> set[type]:
    return set(map(type, column))


def _plain(column: Any) -> Any:
    """DuckDB scans numbers and durations directly. Everything else goes as text, which it takes without pandas."""
    array = _as_array(column)
    if array.dtype.kind in "iuf":
        return np.ascontiguousarray(array)
    if array.dtype.kind == "m":
        return array.astype("timedelta64[us]")
    types = _types_in(array) if array.dtype == object else set()
    if types == {str}:
        return np.ascontiguousarray(array)
    if types == {int}:
        with suppress(OverflowError):
            return array.astype(np.int64)
    # As objects, since DuckDB would sort an array of numpy's own strings again at every scan.
    texts = array.astype(str).astype(object)
    for row in np.flatnonzero(np.isin(texts, _MISSING_AS_TEXT)):
        if not isinstance(array[row], str):
            texts[row] = ""
    return texts


def _as_array(column: Any) -> Any:
    """Left to itself, numpy would round large integers to floats, and turn a NaN among names into a name."""
    if not isinstance(column, list):
        return np.asarray(column)
    types = _types_in(column)
    if any(issubclass(type_, tuple | list) for type_ in types):
        column = [None if cell is None else str(cell) for cell in column]
    return np.asarray(column, dtype=object if types == {int} or str in types else None)


def _schema_of(engine: Engine, relation: str) -> Schema:
    described = engine.connection.sql(f"from {relation}")
    return list(zip(described.columns, map(str, described.types), strict=True))


def _from_relation(engine: Engine, labels: list[str], relation: str, schema: Schema) -> Table | None:
    check_width(labels[0], len(schema))
    texts = ", ".join(f"{_as_text(identifier(name), type_)} as c{index}" for index, (name, type_) in enumerate(schema))
    names = [name for name, _ in schema]
    header = None if all(name.isdigit() for name in names) else names
    table = from_query(engine, labels[0], f"select {texts} from {relation}", header)
    if table is None:
        return None
    columns = [texts, "file_index"] if len(labels) > 1 else [texts]
    for index, (name, type_) in enumerate(schema):
        if type_ in _INTEGERS:
            table.parsed[index] = "integer"
            columns.append(f"{identifier(name)}::bigint as n{index}")
        elif type_ in _EXACT_BELOW:
            table.declared[index] = "float"
        elif type_.startswith(("VARCHAR", "ENUM")):
            table.declared[index] = "text"
        elif type_ == "UUID":
            table.declared[index] = "uuid"
        elif type_ == "INTERVAL":
            table.units[index] = "s"
        elif type_ in _DATES:
            table.parsed[index] = "date"
            columns.append(f"epoch_us({identifier(name)}) as n{index}")
    table.labels, table.scan = labels, f"select {', '.join(columns)} from {relation}"
    return table


def _as_text(column: str, type_: str) -> str:
    if type_ in _EXACT_BELOW:
        # pandas turns a column of ids into floats as soon as one is missing.
        return f"""case when isnan({column}) then null
            when abs({column}) >= {_EXACT_BELOW[type_]} then printf('%.16e', {column}::double)
            when {column} = floor({column}) then {column}::bigint::varchar
            else {column}::varchar end"""
    if type_.endswith("]") or type_.startswith(("STRUCT", "MAP")):
        return f"to_json({column})::varchar"
    if type_.startswith("DECIMAL"):
        return f"regexp_replace({column}::varchar, '\\.0+$', '')"
    if type_ == "BLOB":
        return f"coalesce(try(decode({column})), {column}::varchar)"
    if type_ == "INTERVAL":
        return f"epoch({column})::varchar"
    return f"{column}::varchar"
