"""Data that is already in memory: a data frame, a mapping of columns, or arrays."""

from collections.abc import Mapping
from typing import Any

import duckdb
import numpy as np

from store.engine import Engine
from store.errors import ReadError
from store.readers.table import Table
from store.readers.typed import from_relation

LABEL = "the data"


def read_frame(engine: Engine, data: Any) -> Table | None:
    try:
        if isinstance(data, tuple):
            data = dict(zip(("source", "target", "time"), data, strict=True))
        elif isinstance(data, list) and data and isinstance(data[0][-1], Mapping):
            # As networkx lists edges.
            attributes = {name: [row[-1].get(name) for row in data] for name in data[0][-1]}
            data = {**attributes, "source": [row[0] for row in data], "target": [row[1] for row in data]}
        elif isinstance(data, np.ndarray | list):
            rows = np.asarray(data, dtype=None if isinstance(data, np.ndarray) else object)
            names = rows.dtype.names
            data = {name: rows[name] for name in names} if names else dict(enumerate(rows.T))
        if isinstance(data, Mapping):
            data = {str(name): _plain(column) for name, column in data.items()}
            if len({column.shape for column in data.values()}) != 1:
                raise ValueError("the columns differ in length")
        engine.connection.register("frame", data)
        return from_relation(engine, LABEL, "frame")
    except (duckdb.Error, ValueError, TypeError, LookupError, ImportError) as error:
        raise ReadError(
            "Give a path, a data frame, a mapping of columns, or a tuple of three equally long arrays "
            f"(source, target, time): {str(error).splitlines()[0]}"
        ) from None


def _plain(column: Any) -> Any:
    """DuckDB scans numbers directly. Everything else goes as text, which it takes without pandas."""
    array = np.asarray(column)
    if array.dtype.kind in "iuf":
        return np.ascontiguousarray(array)
    missing = (array != array) | np.equal(array.astype(object), np.array(None))
    return np.where(missing, "", array.astype(str))
