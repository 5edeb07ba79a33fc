"""Data that is already in memory: a data frame, a networkx graph, a mapping of columns, or arrays."""

from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral
from typing import Any

import duckdb
import numpy as np

from store.engine import Engine
from store.errors import ReadError
from store.readers.table import Table
from store.readers.typed import from_relation, schema_of

LABEL = "the data"
_MISSING_AS_TEXT = ["None", "nan", "NaT", "<NA>"]


def read_frame(engine: Engine, data: Any, label: str = LABEL) -> Table | None:
    try:
        if hasattr(data, "is_multigraph"):
            # Given the view itself, list() would first walk the whole graph to count its edges.
            data = list(iter(data.edges(data=True)))
        if isinstance(data, list) and not data:
            return None
        data = _by_column(_periods_as_dates(data))
        of_integers = []
        if isinstance(data, Mapping):
            of_integers = [index for index, column in enumerate(data.values()) if _holds_integers(column)]
            data = {str(name): _plain(column) for name, column in data.items()}
            if len({column.shape for column in data.values()}) != 1:
                raise ValueError("the columns differ in length")
        view = f"frame_{engine.new_path().name}"
        engine.connection.register(view, data)
        table = from_relation(engine, [label], view, schema_of(engine, view))
        if table:
            table.declared = {index: type_ for index, type_ in table.declared.items() if index not in of_integers}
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


def _periods_as_dates(data: Any) -> Any:
    """DuckDB does not read pandas's periods."""
    if not hasattr(data, "select_dtypes"):
        return data
    periods = [name for name, type_ in data.dtypes.items() if str(type_).startswith("period[")]
    if periods:
        data = data.copy(deep=False)
    for name in periods:
        data[name] = data[name].dt.start_time
    return data


def _by_column(data: Any) -> Any:
    if isinstance(data, tuple):
        return dict(zip(("source", "target", "time"), data, strict=True))
    if isinstance(data, list) and isinstance(data[0][-1], Mapping):
        # As networkx lists edges. Its nodes may be any object.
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
